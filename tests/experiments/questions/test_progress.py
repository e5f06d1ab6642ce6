"""What an analysis says before it plays, and its bars. No test here reads a clock."""

import re
import shutil

import pytest

from experiments import balance_by_players, sweep, tournament
from experiments.cli.streams import safe_streams
from experiments.questions.shared.analysis import Analysis
from experiments.results.report import Report
from meeple_sim import progress


@pytest.fixture(autouse=True)
def no_pages(monkeypatch):
    monkeypatch.setattr(Report, "write", lambda *_: None)


def test_a_sweep_counts_its_settings_and_both_sides_of_the_confirmation(capsys, monkeypatch):
    monkeypatch.setattr("experiments.questions.tune.study._QUICKLY_CHECKED", 1)
    only_two = {"players": 2, "overrides": {"start_rupees": [2, 2]}}
    sweep("bombay", {"palaces": [1, 5]}, "random", 60, **only_two, threads=1, progress=True)
    shown = capsys.readouterr().err
    assert re.search(r"(?s)Checking .*2/2 settings.*This plays 240 games.*240/240 games", shown)


def test_it_says_what_it_will_do_before_it_plays_any_move(monkeypatch, capsys):
    monkeypatch.setattr("experiments.runner.batch.Simulator.play", None)
    monkeypatch.setattr(Analysis, "play", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        tournament("bombay", ["random", "mcts:sims=100000"], 8, players=2, progress=True)
    assert "This plays 8 games" in capsys.readouterr().err


def test_a_resume_counts_only_what_is_left(tmp_path, capsys):
    job = {"players": 2, "out": tmp_path, "resume": True, "progress": True}
    tournament("bombay", ["random", "heuristic"], 8, **job)
    assert "plays 8 games" in capsys.readouterr().err
    tournament("bombay", ["random", "heuristic"], 8, **job)
    assert "plays 0 games" in capsys.readouterr().err
    shutil.rmtree(tmp_path / "games" / "results")
    tournament("bombay", ["random", "heuristic"], 8, **job)
    assert "plays 8 games" in capsys.readouterr().err


def test_one_bar_counts_the_levels_and_matches_of_every_player_count(capsys):
    balance_by_players("bombay", ["random", "heuristic"], 6, players=[2, 3], progress=True)
    shown = capsys.readouterr().err
    assert re.search(r"(?s)plays 36 games.*balance by players .*36/36 games", shown)


def test_a_bar_within_another_moves_it_only_in_the_same_unit(capsys):
    with pytest.raises(KeyboardInterrupt), progress.ProgressBar("job", 0, 100, True):
        with progress.ProgressBar("training", 0, 50, True, "rounds") as bar:
            bar.advance(50)
        with progress.ProgressBar("playing", 20, 50, True) as bar:
            bar.advance(10)
            raise KeyboardInterrupt
    assert re.fullmatch(r"job .* 10/100 games .*\n", capsys.readouterr().err)


def test_a_command_draws_its_bars_in_a_terminal(monkeypatch, capsys):
    """A user's control codes are spelt out, but not Rich's own."""
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with safe_streams(), progress.ProgressBar("a \x1b[5m", 0, 2, True) as bar:
        bar.say("halfway")
        bar.advance(2)
    shown = capsys.readouterr().err
    assert "halfway" in shown and "\x1b[2K" in shown
    assert set(re.findall(r"\\x1b\[\w+", shown)) == {r"\x1b[5m"}


@pytest.mark.extras
def test_a_notebook_shows_progress_unasked(tmp_path):
    import nbclient
    import nbformat

    call = "_ = experiments.ablate('bombay', 'take *', 'random', 20, players=2%s)"
    cells = [f"import experiments; {call % ''}", call % ", progress=False"]
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.execute(book, cwd=tmp_path, timeout=600)
    said, bar = (output.data["text/plain"] for output in book.cells[0].outputs)
    assert "This plays 20 games" in said
    assert re.search(r"ablate .*20/20", bar)  # one output, which was redrawn in place
    assert not book.cells[1].outputs
