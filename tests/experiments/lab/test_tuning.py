import shutil

import numpy as np
import pytest
from scipy import special

from experiments import balance, sweep, tune
from experiments.lab.tuning.optimiser import new_study, optimise
from experiments.lab.tuning.ranges import Interval, read_ranges
from experiments.lab.tuning.search import Trial
from experiments.stats.spread import Shares
from meeple_sim import MeepleError
from tests.support import TWIN_BOARDS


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


def test_several_keys_make_a_grid_and_other_agents_confirm():
    vary = {"start_rupees": "2,[2,3,3,3]", "palaces": "4..5"}
    result = sweep("bombay", vary, "random", 50, confirm="mcts:sims=1", confirm_games=8)
    tried = result.tables["settings"][["rule.start_rupees", "rule.palaces"]].to_numpy().tolist()
    assert tried == [[2, 4], [2, 5], [[2, 3, 3, 3], 4], [[2, 3, 3, 3], 5]]
    assert result.tables["confirmation"].games.tolist() == [50, 8]


@pytest.mark.extras
def test_a_planted_seat_is_tuned_away(tmp_path):
    job = {"vary": {"start_rupees.2": "0..30"}, "games": 3000, "trials": 16, "out": tmp_path}
    job |= {"overrides": {"start_rupees": [2, 3, 12, 2]}, "tolerance": 7, "agent": "heuristic"}
    result = tune("bombay", **job)
    assert result.best["start_rupees.2"] in (1, 2, 3)
    assert (result.tables["confirmation"].before_verdict[0], result.verdict) == ("unfair", "fair")
    assert result.tables["settings"].setting.is_unique
    shutil.rmtree(tmp_path / "trial-9")
    assert tune("bombay", **job, resume=True).to_dict() == result.to_dict()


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
        return Trial(setting, None, Shares(shares[None], np.zeros((4, 4)), 1000))

    with new_study(seed) as study:
        optimise(study, ranges, play, 60, seed)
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
def test_tuning_resumes_under_an_optuna_that_suggests_otherwise(tmp_path, monkeypatch):
    import optuna

    def tried():
        vary = {"start_rupees": range(100), "palaces": [3, 4, 5]}
        found = tune("bombay", vary, "random", 20, trials=4, out=tmp_path, resume=True)
        return found.tables["settings"].setting.tolist()

    before, sampler = tried(), optuna.samplers.TPESampler
    monkeypatch.setattr(optuna.samplers, "TPESampler", lambda seed: sampler(seed=seed + 1))
    assert tried() == before
    (tmp_path / "suggestions.json").unlink()  # the first release kept none
    for _ in range(2):
        with pytest.raises(MeepleError, match="this Optuna suggests another setting for trial-0"):
            tried()
    monkeypatch.undo()
    assert tried() == before
