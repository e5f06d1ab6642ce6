"""What version 0.1.0 left when it was stopped midway resumes to the result that it gave there."""

import shutil

import pandas as pd
import pytest
import safetensors.numpy

import experiments
from meeple_sim import MeepleError
from tests.support import STORED

STOPPED = STORED / "stopped"
ANALYSES = {
    "balance": {"agents": ["random", "heuristic"], "games": 12},
    "compare": {"agent": "heuristic", "games": 12, "overrides": {"palaces": 3}},
    "sweep": {"vary": {"start_rupees": "2..3"}, "agent": "heuristic", "games": 12},
}
TRAINING = {
    "steps": 900,
    "seed": 1,
    "players": 2,
    "config": {"hidden": [2], "games": 4, "checkpoints": 3, "evaluation_games": 2},
}


def sums_by_run(runs):
    rows = pd.concat({name: run.results for name, run in runs.items()}, names=["run"])
    return rows.groupby(["run", "seat"])[["win", "score", "decisions"]].sum()


@pytest.mark.parametrize("name", ANALYSES)
def test_an_analysis_resumes(name, tmp_path):
    folder = shutil.copytree(STOPPED / name, tmp_path / name)
    parts = list(folder.rglob("*.parquet"))
    analysis = getattr(experiments, name)
    report = analysis("bombay", **ANALYSES[name], players=2, out=folder, resume=True)
    expected = pd.read_csv(STOPPED / f"{name}.csv", index_col=["run", "seat"])
    pd.testing.assert_frame_equal(
        sums_by_run(report.runs), expected, check_dtype=False, check_index_type=False
    )
    assert parts and all(part.exists() for part in parts)
    assert (folder / "report.html").exists()


@pytest.mark.extras
def test_a_training_resumes(tmp_path):
    folder = shutil.copytree(STOPPED / "train", tmp_path / "train")
    first = min((folder / "checkpoints").iterdir())
    first.unlink()
    result = experiments.train("bombay", folder, **TRAINING, resume=True)
    assert not first.exists()  # so it did not begin again
    columns = ["steps", "against", "games"]
    expected = pd.read_csv(STOPPED / "train.csv")
    pd.testing.assert_frame_equal(result.tables["curve"][columns], expected[columns])
    weights = safetensors.numpy.load_file(result.weights)
    for name, values in safetensors.numpy.load_file(STOPPED / "train.safetensors").items():
        assert weights[name] == pytest.approx(values, abs=1e-4)  # processors round differently


@pytest.mark.parametrize("recipe", [True, False])
def test_a_study_of_the_agents_that_were_then_usual_asks_for_them(recipe, tmp_path):
    folder = shutil.copytree(STOPPED / "balance", tmp_path / "balance")
    if not recipe:
        (folder / "analysis.json").unlink()
    with pytest.raises(MeepleError, match="spec is 'heuristic', was 'random'"):
        experiments.balance("bombay", games=12, players=2, out=folder, resume=True)
