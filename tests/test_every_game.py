"""What must hold for every installed game."""

import copy
import itertools
import pickle
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meeple_sim as ms
from agents import make_agent
from meeple_sim.compiled import as_numpy
from tests import golden
from tests.support import GAMES, ROOT, load_edition, moves, player_counts, run_python, tables

TABLES = [(name, *table) for name in GAMES for table in tables(name)]
AGENTS = [
    "random",
    "heuristic",
    "mcts:sims=30",
    "mcts:sims=30,rollout=random",
    "flat:sims=30",
    "expert",
    "expert:sims=8",
]


def position(state):
    return as_numpy(state.record).tobytes()


def positions(game, seed, every):
    """Copies from along one game."""
    state = game.new_state(seed)
    return [state.copy() for _ in itertools.islice(moves(state, seed), 0, None, every)]


@pytest.mark.parametrize(("name", "edition", "players"), TABLES)
@pytest.mark.checked
def test_conformance(name, edition, players):
    assert ms.check_game(load_edition(name, edition, players), games=2).games == 2


@pytest.mark.parametrize(("name", "edition", "players"), TABLES)
def test_golden_games(name, edition, players):
    golden.check(load_edition(name, edition, players))


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.extras
def test_golden_games_without_jit(name):
    script = (
        "import sys; from tests import golden, support\n"
        f"for t in support.tables({name!r}): golden.check(support.load_edition({name!r}, *t))\n"
        "print('numba' in sys.modules)"
    )
    assert run_python("-c", script, NUMBA_DISABLE_JIT=1)[0] == "False\n"


@pytest.mark.parametrize("name", GAMES)
@settings(max_examples=12)
@given(data=st.data(), seed=st.integers(0, 2**63 - 1), randomness=st.sampled_from([0, 0.1, 0.4]))
def test_invariants_hold_through_a_game(name, data, seed, randomness):
    game = ms.load_game(name, data.draw(st.sampled_from(player_counts(name))))
    state = game.new_state(seed)
    for seat, _ in moves(state, seed, randomness):
        game.definition.check_state(game.rules_record, state.record)
        seen = state.observe(seat)
        assert seen.shape == (game.observation_size,)
        assert 0 <= seen.min() <= seen.max() <= 1
    scores = state.scores()
    shares = state.win_shares()
    assert (sum(state.score_parts().values()) == scores).all()
    assert shares.sum() == pytest.approx(1)
    assert (scores[shares > 0] == scores.max()).all()


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("spec", AGENTS)
def test_no_agent_peeks(name, spec):
    game = ms.load_game(name)
    for step, state in enumerate(positions(game, 3, every=7)):
        seat = state.to_move[-1]
        alike = (state, state.determinize(seat, step))  # other secrets, and other chance to come
        assert len({make_agent(spec, game, step).act(each, seat) for each in alike}) == 1


@pytest.mark.parametrize("name", GAMES)
def test_thinking_leaves_the_game_alone(name):
    game = ms.load_game(name)
    quiet = game.new_state(4)
    pondered = game.new_state(4)
    thinker = make_agent("mcts:sims=10", game)
    for seat, action in moves(quiet):
        thinker.act(pondered)
        pondered.apply(action, seat)
    assert pondered.to_dict() == quiet.to_dict()


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_copies_in_mid_game_finish_alike_and_independently(name, duplicate):
    game = ms.load_game(name, 3)
    state = game.new_state(2)
    agent = make_agent("mcts:sims=5,rollout=random", game, 2)
    for _ in range(30):
        state.apply(agent.act(state))
    other_game, other_state, other_agent = duplicate((game, state, agent))
    midway = position(state)
    for each, player in ((other_state, other_agent), (state, agent)):
        assert position(each) == midway
        while not each.is_terminal:
            each.apply(player.act(each))
    assert other_game == game
    assert other_state.to_dict() == state.to_dict()


def cells_of(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from cells_of(item, (*path, key))
    else:
        yield path


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.checked
def test_a_corrupted_save_is_refused_or_safe_to_play(name):
    """With NUMBA_BOUNDSCHECK=1, any overrun in the games that are accepted raises."""
    game = ms.load_game(name)
    dice = random.Random(0)
    states = positions(game, 1, every=11)
    accepted = 0
    tries = 250
    fields = {}  # so that a long array is not picked more often than a single number
    for path in cells_of(states[0].to_dict()["position"]):
        fields.setdefault(tuple(step for step in path if isinstance(step, str)), []).append(path)
    for _ in range(tries):
        saved = dice.choice(states).to_dict()
        *steps, last = dice.choice(dice.choice(list(fields.values())))
        holder = saved["position"]
        for step in steps:
            holder = holder[step]
        old = holder[last]
        edges = [
            -1,
            0,
            old - 1,
            old + 1,
            100,
            127,
            255,
            2**15 - 1,
            2**31 - 1,
            old ^ 1 << dice.randrange(63),
        ]
        holder[last] = not old if isinstance(old, bool) else dice.choice(edges)
        try:
            state = game.state_from_dict(saved)
        except ms.MeepleError:
            continue
        accepted += 1
        for seat in range(game.players):
            assert state.describe(seat)
            assert state.statistics(seat)
            assert state.determinize(seat).observe(seat).max() <= 1
        state.position.call("random_playout", state.position.buffer, 0, accepted)
        assert state.win_shares().sum() == pytest.approx(1)
    assert 0 < accepted < tries


@pytest.mark.parametrize("name", GAMES)
def test_no_library_code_outside_its_package_names_a_game(name):
    for package in ("meeple_sim", "agents", "experiments", "benchmarks"):
        for path in (ROOT / package).rglob("*.py"):
            assert name not in path.read_text(encoding="utf-8").lower(), path
