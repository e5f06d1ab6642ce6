"""``meeple new``."""

import sys
import tomllib

import pytest

from meeple_sim.engine import finding
from tests.support import run_python


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(finding, "_supplied", {})
    return tmp_path


def test_the_game_passes_its_tests_and_the_commands_that_are_suggested(meeple, folder, monkeypatch):
    status, output, _ = meeple("new high_roll")
    assert status == 0
    project = tomllib.loads((folder / "high_roll" / "pyproject.toml").read_text())["project"]
    address = project["entry-points"]["meeple_sim.games"]["high_roll"]
    assert f"meeple check {address}" in output
    monkeypatch.chdir(folder / "high_roll")
    status, output, errors = meeple(f"check {address} --games 3")
    assert (status, output.count("passed")) == (0, 3) and "warning" not in errors
    status, output, _ = meeple(f"balance {address} --agent heuristic --games 200 --threads 1")
    assert status == 0 and "Wins by seat" in output
    tests = run_python("-m", "pytest", "-q", cwd=folder / "high_roll", NUMBA_DISABLE_JIT=1)
    assert "5 passed" in tests[0]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        *((name, "cannot name a Python") for name in ("my-game", "7up", "Pig", "class", "../up")),
        ("bombay", "an installed game is called bombay"),
        ("random", "a Python module is called random"),
        ("roll", "uses ROLL already"),
        ("mine", "nothing is overwritten"),
    ],
)
def test_a_name_that_would_not_work_is_refused_and_nothing_is_written(
    meeple, folder, name, message
):
    (folder / "mine").write_text("notes")
    status, _, errors = meeple(f"new {name}")
    assert status == 2 and message in errors
    assert [(each.name, each.read_text()) for each in folder.iterdir()] == [("mine", "notes")]
