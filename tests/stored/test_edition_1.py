"""What version 0.1.0 stored of the games that have a new edition needs no new option."""

import shutil

import pandas as pd
import pytest

import meeple_sim as ms
from experiments import load_run, load_selfplay, simulate
from meeple_sim.errors import announce
from tests.stored.test_stopped import sums_by_run
from tests.support import STORED

PLAYERS = {"florence": 3, "formaggio": 2}
ANALYSES = {
    "florence": "compare florence --agent heuristic --set start_florins=3000",
    "formaggio": "balance formaggio --agent heuristic",
}


@pytest.fixture(params=PLAYERS)
def name(request, tmp_path):
    """With what was stored of that game in the current folder of `meeple`."""
    shutil.copytree(STORED / "edition-1" / request.param, tmp_path, dirs_exist_ok=True)
    announce.cache_clear()
    return request.param


def assert_as_stored(runs, file):
    expected = pd.read_csv(file, index_col=["run", "seat"])
    found = sums_by_run({name: load_run(folder) for name, folder in runs.items()})
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_index_type=False)


def test_a_run_replays_and_resumes(name, meeple, caplog):
    assert (load_run("run").games, load_run("run").replay(0).start.game.edition) == (1, 1)
    command = f"simulate {name} --agent heuristic --games 6 --seed 1 --players {PLAYERS[name]}"
    status, _, errors = meeple(f"{command} --out run --resume --set edition=2")
    assert (status, f"run: it is for edition 1 of {name}, not 2" in errors) == (2, True)
    status, output, _ = meeple(f"{command} --out run --resume")
    newest = ms.load_game(name).edition
    assert (status, f"edition 1, and the newest is {newest}" in output) == (0, True)
    assert f"Playing edition 1 of {name}, to match what was begun in run." in caplog.messages
    assert_as_stored({"run": "run"}, "run.csv")


def test_self_play_resumes(name, meeple):
    command = f"selfplay {name} --agent heuristic --games 2 --seed 1 --players {PLAYERS[name]}"
    assert load_selfplay("selfplay").games == 1
    assert meeple(f"{command} --out selfplay --resume")[0] == 0
    (rows,) = load_selfplay("selfplay").batches(10**6)
    found = pd.Series(rows["action"]).groupby([rows["game"], rows["seat"]]).agg(["size", "sum"])
    expected = pd.read_csv("selfplay.csv")
    assert found.to_numpy().tolist() == expected[["size", "sum"]].to_numpy().tolist()


def test_an_analysis_resumes(name, meeple, tmp_path):
    options = f"--games 6 --players {PLAYERS[name]} --out analysis --resume"
    assert meeple(f"{ANALYSES[name]} {options}")[0] == 0
    folders = sorted(path.parent for path in tmp_path.glob("analysis/*/run.json"))
    labels = {"level-0": "heuristic"}
    assert_as_stored({labels.get(each.name, each.name): each for each in folders}, "analysis.csv")
    assert "edition 1," in (tmp_path / "analysis" / "report.html").read_text(encoding="utf-8")


def test_weights_choose_their_edition(name, meeple, caplog):
    weights = "policy:path=policy.safetensors"
    rivals = " --agent heuristic" * (PLAYERS[name] - 1)
    assert meeple(f"simulate {name} --agent {weights}{rivals} --games 6 --seed 1 --out a")[0] == 0
    assert caplog.messages == [f"Playing edition 1 of {name}, to match policy.safetensors."]
    assert_as_stored({"run": "a"}, "policy.csv")
    rated = f"tournament {name} --agent random --agent {weights} --players {PLAYERS[name]}"
    assert meeple(f"{rated} --games 2")[0] == 0
    with pytest.raises(ms.MeepleError, match="choose that with --set edition=1"):
        simulate(ms.load_game(name, PLAYERS[name]), weights)
