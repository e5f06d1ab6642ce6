"""Forecasts and progress. No test here reads a clock: each game is given a price."""

import re
import shutil

import pytest

import meeple_sim as ms
from experiments import balance_by_players, sweep, tournament
from experiments.cli.streams import safe_streams
from experiments.questions.shared.agenda import Agenda
from experiments.results.replay import Replay
from experiments.results.report import Report
from experiments.runner import forecast, progress
from experiments.runner.plan import make_plan


@pytest.fixture
def pilots(monkeypatch):
    """A game takes a second for each palace, or ten with the heuristic."""
    played = []

    def price(plan, _):
        played.append(plan)
        return plan.game.parameters["palaces"] * (10 if "heuristic" in plan.agents else 1)

    monkeypatch.setattr(forecast, "_seconds_per_game", price)
    monkeypatch.setattr(Report, "write", lambda *_: None)
    return played


def plan(agents, games, palaces=4, **rules):
    return make_plan(
        ms.load_game("bombay", 2, None, {"palaces": palaces, **rules}), agents, games, 0
    )


def test_games_are_timed_under_their_own_rules_and_a_match_by_its_agents(pilots):
    plans = [plan(["random"], 10, 1), plan(["random"], 10, 5), plan(["heuristic"], 10, 5)]
    plans.append(plan(["heuristic", "random"], 20, 5))
    assert forecast.seconds_for(plans, 2) == 5 * (1 + 5 + 50) + 10 * (50 + 5) / 2
    assert len(pilots) == 3


def test_a_sample_of_many_rule_sets_is_timed(pilots):
    plans = [plan(["random"], 1, start_rupees=rupees) for rupees in range(30)]
    assert (forecast.seconds_for(plans, 1), len(pilots)) == (30 * 4, 16)


def test_a_sweep_is_forecast_under_the_rules_that_it_varies(pilots, capsys):
    only_two = {"players": 2, "overrides": {"start_rupees": [2, 2]}}
    sweep("bombay", {"palaces": [1, 5]}, "random", 60, **only_two, threads=1, progress=True)
    usual = ms.load_game("bombay").parameters["palaces"]
    games, minutes = re.search(
        r"(\d+) minutes to play (\d+) games", capsys.readouterr().err
    ).groups()[::-1]
    assert (int(games), int(minutes)) == (240, 1 + 5 + 2 * usual)


def test_a_resume_forecasts_only_what_is_left(pilots, tmp_path, capsys):
    job = {"players": 2, "out": tmp_path, "resume": True, "progress": True}
    tournament("bombay", ["random", "heuristic"], 8, **job)
    assert "to play 8 games" in capsys.readouterr().err
    tournament("bombay", ["random", "heuristic"], 8, **job)
    assert "to play 0 games" in capsys.readouterr().err
    shutil.rmtree(tmp_path / "games" / "results")
    tournament("bombay", ["random", "heuristic"], 8, **job)
    assert "to play 8 games" in capsys.readouterr().err


def test_all_the_work_of_a_study_is_forecast_and_then_done(pilots, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Replay, "to_html", lambda _: "")
    agendas = []
    showing = Agenda.showing
    monkeypatch.setattr(
        Agenda, "showing", lambda it, title: agendas.append(it) or showing(it, title)
    )
    agents = ["random", "heuristic"]
    balance_by_players("bombay", agents, 2, players=[2], out=tmp_path, progress=True)
    ((work,),) = [[agenda._work for agenda in agendas]]
    steps = ["level-0", "level-1", "match-1", "review-level-0", "review-level-1", "games to watch"]
    assert set(work) == {"report", "players-2/report", *(f"players-2/{each}" for each in steps)}
    assert all(each.seconds > 0 and each.done == 1 for each in work.values())
    assert re.search(r"balance by players .* 100%", capsys.readouterr().err)


def test_the_whole_bar_weighs_each_part_by_its_forecast(capsys):
    parts = [progress.Work(1), progress.Work(3)]
    with pytest.raises(KeyboardInterrupt), progress.whole_job("job", parts):
        with progress.doing(parts[0], "thinking"):
            pass
        with progress.doing(parts[1]), progress.ProgressBar("playing", 20, 50, True) as bar:
            bar.advance(10)  # a third of what was left
            raise KeyboardInterrupt
    assert re.fullmatch(r"job .* 50% .*\n", capsys.readouterr().err)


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
    assert "This takes about" in said
    assert re.search(r"ablate .*100%", bar)  # one output, which was redrawn in place
    assert not book.cells[1].outputs
