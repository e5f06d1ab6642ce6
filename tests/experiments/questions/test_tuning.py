import itertools
import re
import shutil
import tomllib

import numpy as np
import pytest
from scipy import special

import meeple_sim as ms
from experiments import balance, compare, load_run, sweep, tune
from experiments.questions.tune import optimiser, study
from experiments.questions.tune.optimiser import new_study, optimise, simpler_setting
from experiments.questions.tune.ranges import Interval, read_ranges, sample
from experiments.questions.tune.result import Outcome, Trial
from experiments.questions.tune.rules_file import to_toml
from experiments.questions.tune.search import exploring_games
from experiments.results.report import Report
from experiments.stats.spread import Shares
from meeple_sim.agent.specs import parse_spec
from tests.support import TWIN_BOARDS


@pytest.fixture
def quick(monkeypatch):
    """With no page, and no look at which components were used."""
    monkeypatch.setattr(Report, "write", lambda *_: None)
    monkeypatch.setattr(study, "_lost", lambda _, *settings: [[]] * len(settings))


def trial_of(setting, shares):
    """Known exactly, and not fair."""
    exact = Shares(np.array([shares]), np.zeros((len(shares), len(shares))), 1000)
    return Trial(0, setting, setting, [Outcome(len(shares), 1000, exact, None)])


@pytest.mark.extras
def test_a_planted_board_is_found_and_swept_away():
    planted = {"rules": TWIN_BOARDS, "overrides": {"boards.2.headquarters.points": 3}}
    found = balance("formaggio", "heuristic", 2000, **planted)
    assert "Board 2 is too strong" in found.findings[0]
    vary = {"boards.2.headquarters.points": range(4)}
    result = sweep("formaggio", vary, "heuristic", 4000, by="board", tolerance=4, **planted)
    assert (result.best, result.verdict) == ({"boards.2.headquarters.points": 1}, "fair")
    assert result.tables["confirmation"].before_verdict[0] == "unfair"
    seeds = {name: run.settings["seed"] for name, run in result.runs.items()}
    assert seeds["setting-0"] == seeds["setting-3"] != seeds["confirm-0-after"]


def test_several_keys_make_a_grid_and_other_agents_confirm(quick):
    vary = {"start_rupees": "2,[2,3,3,3]", "palaces": "4..5"}
    result = sweep("bombay", vary, "random", 50, confirm="mcts:sims=1", confirm_games=8)
    tried = result.tables["settings"][["rule.start_rupees", "rule.palaces"]].to_numpy().tolist()
    assert tried == [[2, 4], [2, 5], [[2, 3, 3, 3], 4], [[2, 3, 3, 3], 5]]
    assert result.tables["confirmation"].games.tolist() == [50, 8]


@pytest.mark.extras
def test_a_planted_seat_is_tuned_away(tmp_path, quick):
    job = {"vary": {"start_rupees.2": "0..30"}, "games": 3000, "trials": 16, "out": tmp_path}
    job |= {"overrides": {"start_rupees": [2, 3, 12, 2]}, "tolerance": 7, "agent": "heuristic"}
    result = tune("bombay", **job)
    assert result.best["start_rupees.2"] in (1, 2, 3)
    assert (result.tables["confirmation"].before_verdict[0], result.verdict) == ("unfair", "fair")
    assert result.tables["settings"].setting.is_unique
    shutil.rmtree(tmp_path / "trial-9")
    assert tune("bombay", **job, resume=True).to_dict() == result.to_dict()


@pytest.mark.extras
def test_tuning_puts_back_a_rule_that_does_not_matter(quick):
    """What three players start with does nothing in a game of two."""
    start = {"start_rupees": [12, 2], "with_players.3.start_rupees": 2}
    vary = {"start_rupees.0": "0..12", "with_players.3.start_rupees": "0..900"}
    result = tune("bombay", vary, "heuristic", 300, trials=8, players=2, overrides=start)
    assert list(result.to_dict()["changes"]) == ["start_rupees.0"]
    assert result.tables["effects"].query("clear").rule.unique().tolist() == ["start_rupees.0"]


@pytest.mark.extras
@pytest.mark.parametrize("seed", range(3))
def test_tuning_finds_the_level_setting_among_thousands(seed):
    """Each seat's strength is its own parameter plus a hidden head start."""
    ranges = {"a": range(9), "b": range(9), "c": range(2, 11), "d": Interval(0, 8), "e": ["x", "y"]}
    spreads = []

    def play(setting):
        shares = special.softmax(
            0.3 * (np.array([*setting.values()][:4]) + np.array([2, 0, -1, 1]))
        )
        spreads.append(shares.std())
        return trial_of(setting, shares)

    with new_study(seed) as optuna:
        optimise(optuna, ranges, play, 60, seed)
    assert len(spreads) == 60
    assert min(spreads) < 0.003  # one step off gives 0.03


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1, 2,3", [1, 2, 3]),
        ("-1..2", range(-1, 3)),
        ("0.5 .. 2", Interval(0.5, 2)),
        ("any,open_country", ["any", "open_country"]),
        ('[1,2],[3,4],"a,b",{x=1,y=2},false', [[1, 2], [3, 4], "a,b", {"x": 1, "y": 2}, False]),
    ],
)
def test_values_as_they_are_typed(text, values):
    assert read_ranges({"Key": text}) == {"key": values}


@pytest.mark.extras
def test_tuning_resumes_under_an_optuna_that_suggests_otherwise(tmp_path, monkeypatch, quick):
    import optuna

    def tried():
        vary = {"start_rupees": range(100), "palaces": [3, 4, 5]}
        found = tune("bombay", vary, "random", 20, trials=4, players=2, out=tmp_path, resume=True)
        return found.tables["settings"].setting.tolist()

    before = tried()
    sampler = optuna.samplers.TPESampler
    monkeypatch.setattr(optuna.samplers, "TPESampler", lambda seed: sampler(seed=seed + 1))
    assert tried() == before


@pytest.mark.extras
def test_tuning_resumes_with_the_trials_that_another_choice_led_to(tmp_path, monkeypatch, quick):
    """A release that had another winner in mind tried to undo the changes of that one."""
    monkeypatch.setattr(study.OtherCounts, "play", lambda *_: [])
    job = {"vary": {"start_rupees": "0..30", "palaces": [3, 4, 5]}, "trials": 8, "players": 2}

    def tried(out):
        found = tune("bombay", **job, agent="random", games=20, out=tmp_path / out, resume=True)
        return found.tables["settings"].setting.tolist()

    with monkeypatch.context() as earlier:
        earlier.setattr(optimiser, "winner", lambda trials: max(trials, key=lambda it: it.loss))
        begun = tried("stopped")
    for step in (tmp_path / "stopped").glob("step-*"):
        shutil.rmtree(step)
    assert tried("stopped") == begun != tried("fresh")


def test_a_confirmation_of_another_winner_is_kept_beside_the_new_one(tmp_path, monkeypatch, quick):
    job = {"players": 2, "overrides": {"start_rupees": [12, 2]}, "out": tmp_path, "resume": True}
    arguments = ("bombay", {"start_rupees.0": [12, 2]}, "heuristic", 100)
    with monkeypatch.context() as earlier:
        earlier.setattr(study, "winner", lambda trials: trials[0])
        sweep(*arguments, **job)
    stored = {path: path.read_bytes() for path in tmp_path.glob("*/**/*") if path.is_file()}
    for _ in range(2):
        result = sweep(*arguments, **job)
        assert result.best == {"start_rupees.0": 2}
        assert result.tables["confirmation"].change[0] < -0.1
    assert load_run(tmp_path / "reconfirm-0-after").game.parameters["start_rupees"] == [2, 2]
    assert all(path.read_bytes() == content for path, content in stored.items())


def test_unfair_starting_rules_do_not_win_for_changing_nothing(quick):
    """So few games show neither setting to be clearly worse."""
    job = {"players": 2, "overrides": {"start_rupees": [5, 2]}}
    result = sweep("bombay", {"start_rupees.0": [5, 2]}, "heuristic", 60, **job)
    starting, level = result.tables["settings"].spread
    assert starting > level
    assert result.best == {"start_rupees.0": 2}


@pytest.mark.extras
def test_an_effect_is_what_comparing_that_change_gives(quick):
    job = {"agent": "heuristic", "games": 200, "players": 2}
    start = {"start_rupees": [12, 2]}
    vary = {"start_rupees.0": "0..40", "palaces": "3..5"}
    effects = tune("bombay", vary, trials=3, overrides=start, **job).tables["effects"]
    steps = effects.query("level == 0 and value != reference")
    assert set(steps.rule) == set(vary)
    for step in steps.itertuples():
        direct = compare("bombay", base_overrides=start, overrides={step.rule: step.value}, **job)
        same = ["change", "change_low", "change_high"]
        assert steps.loc[step.Index, same].tolist() == direct.tables["shares"].loc[0, same].tolist()


def test_a_change_that_does_nothing_is_left_out(tmp_path, quick):
    """Seat 0's 12 rupees need mending. What the roads are called makes no difference."""
    roads = "the roads between the sites"
    vary = {"start_rupees.0": [12, 1], "origins.roads.what": ["ours", roads]}
    job = {"players": 2, "overrides": {"start_rupees": [12, 2]}, "out": tmp_path}
    result = sweep("bombay", vary, "heuristic", 300, **job)
    assert result.best == {"start_rupees.0": 1, "origins.roads.what": roads}
    assert result.tables["settings"].changes.tolist() == [1, 0, 2, 1]
    assert tomllib.loads(result.to_toml())["start_rupees"] == [1, 2]
    written = ms.load_game("bombay", 2, tmp_path / "best.toml")
    assert written.rules == result.runs["confirm-0-after"].settings["rules"]

    effects = result.tables["effects"].query("level == 0").set_index("value")
    wins = [result.runs[f"setting-{n}"].results.query("seat == 0").win.mean() for n in (0, 2)]
    assert effects.change[[1, 12, "ours"]].tolist() == pytest.approx([wins[1] - wins[0], 0, 0])
    assert effects.clear[[1, "ours"]].tolist() == [True, False]
    (shown,) = (each for each in result.contents.sections if each.title == "Settings tried")
    assert shown.table["start_rupees.0"] == ["1", "1", "12", "12"]


@pytest.mark.extras
def test_a_setting_that_spoils_another_count_is_seen_and_can_be_avoided(quick):
    """Seat 0 is rich with three players only. The first value moves that fault to two."""
    start = {"with_players.3.start_rupees": [20, 2, 2]}
    vary = {"with_players": "{2={start_rupees=[30,2]},3={start_rupees=2}}"}
    alone = sweep("bombay", vary, "heuristic", 300, players=3, overrides=start)
    assert (
        "With 2 players under the heuristic, the winner makes the seats less even"
        in alone.findings[0]
    )
    assert "suits 2 and 3 players" in alone.contents.advice
    assert alone.tables["other_counts"].players.tolist() == [2]  # the others are as they were

    vary["with_players"] += ",{3={start_rupees=2}}"
    both = sweep("bombay", vary, "heuristic", 300, players=[3, 2], overrides=start)
    assert both.best == {"with_players": {"3": {"start_rupees": 2}}}
    assert both.tables["confirmation"].players.tolist() == [2, 3]


def test_a_winner_that_makes_no_game_at_another_count_says_so():
    result = sweep("bombay", {"start_rupees": [[2, 3]]}, "random", 4, players=2)
    assert "With 3, 4 and 5 players the winner makes no game (" in result.findings[0]


@pytest.mark.extras
def test_several_factors_are_judged_together(quick):
    job = {"vary": {"max_turns": [30]}, "agent": "random", "games": 60, "players": 2}
    one, two = (sweep("formaggio", by=by, **job) for by in ("board", ["board", "seat"]))
    assert two.tables["settings"].by.tolist() == ["board", "seat"]
    alone, together = (
        each.tables["confirmed_shares"].query("by == 'board'") for each in (one, two)
    )
    assert alone.change_high.tolist() == together.change_high.tolist()
    assert (together.corrected_high > alone.corrected_high).all()


def test_a_setting_that_prices_a_component_out_of_play_is_flagged():
    result = sweep("formaggio", {"boards.2.barn.cost": [9]}, "heuristic", 200, players=2)
    assert "barn" in result.tables["settings"].out_of_play[0]
    assert re.search(r"winner takes [^.]*barn[^.]* out of play", result.findings[0])


@pytest.mark.parametrize(
    ("name", "overrides", "short"),
    [
        ("florence", {"edition": 1, "bid_step": 50}, {"bid_step": 50}),
        ("florence", {"start_florins": 900}, {"start_florins": 900}),
        ("florence", {"with_players.2.start_florins": 900}, None),
        ("florence", {"start_florins": 900, "with_players.2.start_florins": 2500}, None),
        ("formaggio", {"boards.2.barn.cost": 7}, {"boards": {"2": {"barn": {"cost": 7}}}}),
        ("formaggio", {"boards.4": False}, {"boards": {"4": False}}),
    ],
)
def test_a_rules_file_is_short_and_loads_to_the_same_game(name, overrides, short, tmp_path):
    game = ms.load_game(name, 3, None, overrides)
    (file := tmp_path / "best.toml").write_text(to_toml(game), encoding="utf-8")
    for players in game.player_counts[:3]:
        assert ms.load_game(name, players, file) == ms.load_game(name, players, None, overrides)
    written = tomllib.loads(file.read_text())
    header = {"format": 1, "game": name}
    assert "complete" not in written
    assert short is None or written == header | {"edition": game.edition} | short


def test_rules_in_another_order_are_written_whole():
    rules = ms.load_game("florence").rules
    deck = dict(reversed(rules["professions"].items()))
    game = ms.load_game("florence", rules=rules | {"professions": deck, "key_order": []})
    again = ms.load_game("florence", rules=tomllib.loads(to_toml(game)))
    assert (list(again.parameters["professions"]), again) == (list(deck), game)


def test_a_change_is_undone_by_moving_the_others():
    """The seats are level wherever a + 2 = b. Leaving a at 1 calls for b = 3."""
    ranges = {"a": range(9), "b": range(9)}

    def trial(a, b):
        share = 0.5 + 0.04 * (a + 2 - b)
        return trial_of({"a": a, "b": b}, [share, 1 - share])

    trials = [trial(3, 5), trial(4, 5), trial(3, 7), trial(2, 2)]
    assert simpler_setting(ranges, trials, trials[0], {"a": 1}, 0) == {"a": 1, "b": 3}


def test_a_small_range_is_learnt_whole():
    found = sample({"b": [[1, 2], 7, "x"], "a": range(40, 0, -1)})
    assert sorted((it["a"], str(it["b"])) for it in found) == [
        (a, b) for a in range(1, 41) for b in ("7", "[1, 2]", "x")
    ]


def test_the_sample_of_a_large_range_has_its_corners_and_every_listed_value():
    words = [f"word {number}" for number in range(200)]
    ranges = {"a": range(10**30), "b": Interval(0.1, 0.7), "c": [5, 9, 1, 3], "d": words}
    found = sample(ranges)
    assert len(found) < 250 and found == sample(dict(reversed(ranges.items())))
    corners = itertools.product((0, 10**30 - 1), (0.1, 0.7), (1, 9))
    assert set(corners) <= {(it["a"], it["b"], it["c"]) for it in found}
    assert {it["d"] for it in found} == set(words)
    # Each rule must vary apart from the others, or their effects cannot be told apart.
    together = np.corrcoef([[float(it[key]) for it in found] for key in "abc"])
    assert abs(together - np.eye(3)).max() < 0.25


def test_the_sample_of_many_rules_stays_small():
    found = sample({f"rule {number}": [False, True] for number in range(40)})
    assert len(found) < 200
    assert all({it[key] for it in found} == {False, True} for key in found[0])


def test_the_experts_settings_share_a_budget(quick):
    expert = parse_spec("expert")
    heuristic = parse_spec("heuristic")
    assert [exploring_games(expert, 16_000, runs) for runs in (3, 12, 500)] == [16_000, 8000, 1000]
    assert exploring_games(heuristic, 40_000, 500) == 40_000
    result = sweep("bombay", {"palaces": [3]}, "random", 8, players=2, explore_games=5)
    assert [result.tables[name].games[0] for name in ("settings", "confirmation")] == [5, 8]
