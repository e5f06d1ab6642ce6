"""`train` for the expert. tests/agents/expert checks what it learns."""

import json
import signal
import sys

import pytest

import meeple_sim as ms
from agents.expert.panel import read_panel, shipped_file
from agents.expert.training import PanelTraining
from experiments import simulate, train
from experiments.results.report import Report
from meeple_sim.errors import announce

SMALL = {"members": 2, "hidden": [16, 8], "round_games": 8, "checkpoints": 3}


@pytest.fixture
def no_pages(monkeypatch):
    """Drawing the curve takes longer than these trainings."""
    monkeypatch.setattr(Report, "write", lambda *_: None)


def small(out, **options):
    return train("bombay", out, 48, agent="expert", players=2, config=SMALL, **options)


def test_the_command_trains_for_every_count_without_pytorch(meeple, tmp_path, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "torch", None)
    (tmp_path / "small.toml").write_text("hidden = [16, 8]\ncheckpoints = 2")
    options = "--players all --set palaces=3 --members 2 --steps 64 --config small.toml --out a"
    status, _, errors = meeple(f"train bombay --agent expert {options}")
    assert (status, "64/64 games a member" in errors) == (0, True)
    page = (tmp_path / "a/report.html").read_text(encoding="utf-8")
    assert "learnt with 2, 3, 4 and 5 players, from nothing" in page
    header = read_panel("a").header
    assert (header.players, header.members, header.games) == ([2, 3, 4, 5], 2, 64)
    summary = json.loads((tmp_path / "a" / "summary.json").read_text())
    curve = [(row["steps"], row["against"], row["games"]) for row in summary["tables"]["curve"]]
    assert (summary["players"], curve) == (4, [(32, "heuristic", 4), (64, "heuristic", 4)])
    assert len(list(tmp_path.glob("a/checkpoints/*.safetensors"))) == 2
    announce.cache_clear()
    assert (
        meeple("simulate bombay --agent expert:path=a --players 3 --set palaces=3 --games 2")[0]
        == 0
    )
    assert not caplog.messages  # so these are the rules that it learnt


@pytest.mark.usefixtures("no_pages")
def test_a_schedule_shares_the_games_among_the_counts(tmp_path, monkeypatch):
    played = []
    play_chunk = PanelTraining._play_chunk

    def counted(training, game, *others):
        played.append(game.players)
        return play_chunk(training, game, *others)

    def trained(out, schedule):
        config = SMALL | {"members": 1, "schedule": schedule}
        train("bombay", tmp_path / out, 48, agent="expert", players=[2, 4], config=config)

    monkeypatch.setattr(PanelTraining, "_play_chunk", counted)
    trained("a", [2, 2, 4])
    assert played == [2, 2, 4, 2, 2, 4]
    for schedule in [4], [2, 3, 4]:
        with pytest.raises(ms.MeepleError, match="each player count that is trained, 2, 4,"):
            trained("b", schedule)
    assert not (tmp_path / "b").exists()


@pytest.mark.usefixtures("no_pages")
def test_a_stopped_training_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    whole = small(tmp_path / "whole", threads=1)
    play_round = PanelTraining.play_round

    def stop_in_round_4(training, pool):
        if training.rounds_done == 3:
            signal.default_int_handler(0, None)
        return play_round(training, pool)

    with monkeypatch.context() as patch:
        patch.setattr(PanelTraining, "play_round", stop_in_round_4)
        with pytest.raises(KeyboardInterrupt):
            small(tmp_path / "cut")
    assert read_panel(tmp_path / "cut").header.games == 16
    (first := min((tmp_path / "cut" / "checkpoints").iterdir())).unlink()
    with pytest.raises(ms.MeepleError, match="seed is 1, was 0"):
        small(tmp_path / "cut", seed=1, resume=True)
    resumed = small(tmp_path / "cut", threads=2, resume=True)
    assert not first.exists()  # so it did not begin again
    assert resumed.weights.read_bytes() == whole.weights.read_bytes()
    assert resumed.tables["curve"].equals(whole.tables["curve"])


@pytest.mark.usefixtures("no_pages")
def test_a_resume_restores_a_lost_panel_and_names_a_damaged_state(tmp_path, caplog):
    panel = small(tmp_path).weights
    content = panel.read_bytes()
    for spoil in panel.unlink, lambda: panel.write_bytes(content[:-4] + bytes(4)):
        spoil()
        caplog.clear()
        assert small(tmp_path, resume=True).weights.read_bytes() == content
        assert "Writing it again" in caplog.text
    state = tmp_path / "resume.safetensors"
    state.write_bytes(state.read_bytes()[:-64] + b"\x01" * 64)
    with pytest.raises(ms.MeepleError, match=r"resume\.safetensors is damaged"):
        small(tmp_path, resume=True)


@pytest.mark.usefixtures("no_pages")
def test_a_training_goes_on_from_a_panel(tmp_path):
    shipped = read_panel(shipped_file(ms.load_game("bombay")))
    job = {"steps": 8, "agent": "expert", "config": {"round_games": 8}}
    first = train("bombay", tmp_path / "a", start="shipped", **job)
    second = read_panel(train("bombay", tmp_path / "b", start=first.path, **job).weights)
    assert second.header.games == shipped.header.games + 16
    moved = abs(second.tensors["hidden.1.weight"] - shipped.tensors["hidden.1.weight"])
    assert 0 < moved.mean() < 0.1 * abs(shipped.tensors["hidden.1.weight"]).mean()
    assert simulate("bombay", first.agent, 2).results.member.notna().all()
    with pytest.raises(ms.MeepleError, match="start is"):
        train("bombay", tmp_path / "b", start="shipped", resume=True, **job)
