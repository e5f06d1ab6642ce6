"""Environments whose rules change from one episode to the next."""

import gc
import weakref

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import meeple_sim as ms
from meeple_sim.envs import aec_env, rule_sets, vector_env
from tests.core.envs.support import assert_same, every_copier, make, make_vec, mask_of, pick

LISTED = [
    {"start_rupees": 0},
    {"start_rupees": 8, "action_points": 4},
    {"start_rupees": 2, "costs.move": 2},
]
RANGES = {"start_rupees": (0, 8), "action_points": (3, 4), "costs.move": (1, 2)}
CELLS = [[0, 0, 0], [1, 1, 0], [0.25, 0, 1]]


def draw(rng):
    return LISTED[rng.integers(len(LISTED))]


every_source = pytest.mark.parametrize("rules", [LISTED, draw], ids=["list", "function"])


@every_source
def test_each_episode_is_the_game_of_its_own_rules(rules):
    games = [ms.load_game("bombay", 2, each) for each in LISTED]
    env = vector_env(
        "bombay", 4, players=2, rules=rules, observe_rules=RANGES, self_play=True, threads=2
    )
    observations, info = env.reset(seed=5)
    assert env.observation_space.contains(observations)
    dice = np.random.default_rng(0)
    twins = [None] * 4
    met = [[] for _ in twins]
    while min(map(len, met)) < 3:
        actions = pick(dice, info["action_mask"])
        for index, twin in enumerate(twins):
            number = CELLS.index(observations[index, env.observation_slices["rules"]].tolist())
            if twin is None:
                twin = twins[index] = games[number].new_state(5 + index, len(met[index]))
                met[index].append(number)
            assert env.copy_state(index) == twin
            assert (observations[index, :-3] == twin.observe(info["seat"][index])).all()
            assert rules is draw or info["rule_set"][index] == number
            if twin.is_terminal:
                twins[index] = None
            else:
                assert (info["action_mask"][index] == mask_of(twin, None)).all()
                twin.apply(actions[index])
        observations, _, _, _, info = env.step(actions)
    assert {number for each in met for number in each} == {0, 1, 2}
    assert any(len(set(each)) > 1 for each in met)


@every_source
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP], ids=str)
@pytest.mark.parametrize("limit", [None, 7])
def test_it_matches_sync_vector_env(rules, mode, limit):
    options = {"rules": rules, "observe_rules": RANGES, "opponents": "heuristic"}
    options["max_episode_steps"] = limit
    ours = make_vec("bombay", 2, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([lambda: make("bombay", **options)] * 2, autoreset_mode=mode)
    assert_same(ours.reset(seed=1), theirs.reset(seed=1))
    dice = np.random.default_rng(0)
    endings = 0
    while endings < 6:
        actions = pick(dice, ours.action_masks())
        step = ours.step(actions)
        assert_same(step, theirs.step(actions))
        endings += (step[2] | step[3]).sum()


def test_opponents_play_under_the_rules_of_their_episode():
    def check(view):
        met.add(view.game.parameters["action_points"])
        assert view.legal_actions == view.sample().legal_actions()
        return view.legal_actions[0]

    met = set()
    vector_env("bombay", 8, rules=LISTED, opponents=check, seat=1).reset(seed=0)
    assert met == {3, 4}


def test_a_list_is_drawn_from_evenly():
    _, info = vector_env("bombay", 3000, rules=LISTED, self_play=True).reset(seed=0)
    assert np.abs(np.bincount(info["rule_set"]) - 1000).max() < 100  # about 4 standard errors


@every_copier
@pytest.mark.parametrize("rules", [LISTED, lambda rng: draw(rng)], ids=["list", "lambda"])
def test_a_copy_goes_on_alike(copier, rules):
    options = {"observe_rules": RANGES, "overrides": {"palaces": 4}, "max_episode_steps": 3}
    env = vector_env("bombay", 4, rules=rules, threads=2, **options)
    env.reset(seed=0)
    twin = copier(env)
    for _ in range(6):
        assert [twin.copy_state(n) for n in range(4)] == [env.copy_state(n) for n in range(4)]
        actions = env.action_masks().argmax(axis=1)
        assert_same(twin.step(actions), env.step(actions))
    assert env.copy_state(0).game.parameters["palaces"] == 4


def test_a_list_shows_what_differs_and_other_rules_can_be_shown_on_that_scale():
    env = vector_env("bombay", 1, rules=LISTED, observe_rules=True)
    assert env.observed_rules == RANGES
    unseen = ms.load_game("bombay", overrides={"start_rupees": 6})
    held_out = vector_env(unseen, 1, observe_rules=env.observed_rules)
    assert held_out.observation_space == env.observation_space
    assert held_out.reset(seed=0)[0][0, -3:].tolist() == [0.75, 0, 0]


def test_a_text_gets_a_cell_for_each_choice():
    env = vector_env("bombay", 8, rules=[{}, {"palace_sites": "open_country"}], observe_rules=True)
    observations, info = env.reset(seed=0)
    assert env.observed_rules == {"palace_sites": ("any", "open_country")}
    assert (observations[:, -2:] == np.eye(2)[info["rule_set"]]).all()


def test_a_file_that_is_written_again_is_read_again(tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text("start_rupees = 1")
    env = vector_env("bombay", 1, rules=lambda rng: path)
    for rupees in (3, 4):
        path.write_text(f"start_rupees = {rupees}")
        env.reset(seed=0)
        assert env.copy_state(0).game.parameters["start_rupees"] == rupees


def test_drawn_rule_sets_are_let_go(monkeypatch):
    monkeypatch.setattr(rule_sets, "_KEPT", 2)
    numbers = iter(range(99))
    env = vector_env("bombay", 1, rules=lambda rng: {"start_rupees": next(numbers)})
    games = []
    for _ in range(8):
        env.reset(seed=0)
        games.append(weakref.ref(env.copy_state(0).game))
    gc.collect()
    assert [game() is not None for game in games] == [False] * 6 + [True] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": []}, "at least one rule set"),
        ({"rules": [{}, {"palace": 1}]}, "the nearest is 'palaces'"),
        ({"rules": [{}, 3]}, "a path, a preset's name or a dict, not 3"),
        ({"rules": [{}, ms.load_game("bombay", 2)]}, "rule set 1 seats another number"),
        ({"rules": [ms.load_game("florence")]}, "no rule set of bombay"),
        ({"rules": [{}, {}], "observe_rules": True}, "rule sets that differ"),
        ({"rules": draw, "observe_rules": True}, "give each key's range"),
        ({"observe_rules": ["palaces"]}, "a bool or a dict"),
        ({"observe_rules": {"palace": (0, 1)}}, "the nearest is 'palaces'"),
        ({"observe_rules": {"palaces": (5, 5)}}, "a low and a higher number"),
        ({"observe_rules": {"palaces": (1, 4)}}, "palaces is 5, not from 1 to 4"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ms.MeepleError, match=message):
        vector_env("bombay", 2, **options)


def test_rule_sets_need_the_same_spaces():
    with pytest.raises(ms.RulesError, match="rule set 1 has other actions"):
        vector_env("florence", rules=[{}, {"edition": 1}])
    with pytest.raises(ms.MeepleError, match="only Gymnasium's"):
        aec_env("bombay", rules=LISTED)


def test_a_bad_draw_raises_and_a_reset_mends_it():
    drawn = [{}, {}, {"palaces": 1}, {}]
    env = vector_env("bombay", rules=lambda rng: drawn.pop(0), observe_rules={"palaces": (3, 5)})
    env.reset(seed=0)
    with pytest.raises(ms.RulesError, match="a drawn rule set lies outside observe_rules"):
        env.reset()
    with pytest.raises(ms.MeepleError, match="call reset"):
        env.step([0])
    assert env.reset()[0][0, -1] == 1


def test_all_the_games_are_copied_as_states_unless_their_rules_vary():
    env = vector_env("bombay", 3)
    env.reset(seed=0)
    assert list(env.copy_states()) == [env.copy_state(index) for index in range(3)]
    with pytest.raises(ms.MeepleError, match="use copy_state"):
        vector_env("bombay", rules=LISTED).copy_states()
