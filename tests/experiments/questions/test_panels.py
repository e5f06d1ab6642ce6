"""An analysis trains the expert first where the shipped panel does not fit its rules."""

import shutil

import pytest

import meeple_sim as ms
from agents.expert.panel import read_panel, shipped_file
from experiments import balance, balance_by_players, compare, load_run, simulate, sweep, tournament
from experiments.learning import fitting
from experiments.results.report import Report
from meeple_sim.compiled import cache

TINY = {"games": 4, "expert_games": 8, "players": 2}
CHANGED = {"overrides": {"palaces": 3}}


@pytest.fixture(autouse=True)
def trained(tmp_path_factory, monkeypatch):
    """The games of each training that was not found in the cache, which begins empty."""
    folder = tmp_path_factory.mktemp("cache")
    train = fitting.Fitting.train
    games = []

    class PanelCache:
        """The kernels keep their usual folder, or they would compile again."""

        path = folder

        def __getattr__(self, name):
            def in_own_folder(*arguments):
                with monkeypatch.context() as patch:
                    patch.setattr(cache, "_folders", lambda: [folder])
                    return getattr(cache, name)(*arguments)

            return in_own_folder

    def noting(self, *arguments):
        games.append(self.game)
        return train(self, *arguments)

    monkeypatch.setattr(fitting, "cache", PanelCache())
    monkeypatch.setattr(fitting.Fitting, "train", noting)
    monkeypatch.setattr(
        fitting, "_SETTINGS", fitting._SETTINGS.model_copy(update={"round_games": 8})
    )
    monkeypatch.setattr(fitting.forecast, "_PILOT_SECONDS", 0.02)
    return games


@pytest.fixture
def no_pages(monkeypatch):
    monkeypatch.setattr(Report, "write", lambda *_: None)


def shipped():
    return read_panel(shipped_file(ms.load_game("bombay")))


def test_the_shipped_panel_plays_the_rules_that_it_learnt(trained):
    result = tournament("bombay", ["expert", "random"], 4, expert_games=8)
    assert (trained, result.runs["games"].settings["panel"]) == ([], None)
    assert "the expert is the shipped panel" in " ".join(result.findings)


def test_changed_rules_are_learnt_once_and_kept_with_the_runs(meeple, trained, tmp_path, caplog):
    command = "balance bombay --agent expert --players 2 --set palaces=3 --games 4 --expert-games 8"
    status, _, _ = meeple(f"{command} --out a")
    (notice,) = caplog.messages
    assert (status, "so the lab trains first" in notice, "takes about" in notice) == (0, True, True)
    page = (tmp_path / "a/report.html").read_text(encoding="utf-8")
    assert "first trained on these rules: 8 games for each of" in page
    game = ms.load_game("bombay", 2, **CHANGED)
    file = tmp_path / "a/panels/expert.safetensors"
    panel = read_panel(file)
    rows = load_run("a/level-0").results
    assert (panel.mismatch(game), panel.header.games) == ("", shipped().header.games + 8)
    direct = simulate(game, f"expert:path={file}", 4, record=True).results
    assert set(rows.agent) == {"expert"}
    assert rows.drop(columns="agent").equals(direct.drop(columns="agent"))

    in_memory = balance("bombay", "expert", **TINY, **CHANGED).runs["expert"]
    assert in_memory.results.equals(rows) and in_memory.replay(3).end.is_terminal
    assert trained == [game]

    shutil.rmtree(fitting.cache.path)
    (tmp_path / "a").rename("moved")
    assert load_run("moved/level-0").replay(3).end.is_terminal
    min(tmp_path.glob("moved/level-0/*/*.parquet")).unlink()
    assert meeple(f"{command} --out moved --resume")[0] == 0
    assert (load_run("moved/level-0").results.equals(rows), trained) == (True, [game])
    status, _, errors = meeple(f"{command}0 --out moved --resume")
    assert (status, "panel.games is 80, was 8" in errors, trained) == (2, True, [game])


@pytest.mark.usefixtures("no_pages")
def test_a_damaged_panel_is_named_and_made_again(trained, tmp_path):
    job = {"agents": ["expert", "random"], "out": tmp_path, "resume": True, **TINY, **CHANGED}
    tournament("bombay", **job)
    file = tmp_path / "panels" / "expert.safetensors"
    (cached,) = fitting.cache.path.iterdir()
    content = file.read_bytes()
    for path in (file, cached):
        path.write_bytes(path.read_bytes()[:-8] + b"\x01" * 8)
    with pytest.raises(ms.MeepleError, match=r"expert\.safetensors is not the file that the run"):
        load_run(tmp_path / "games").replay(0)
    tournament("bombay", **job)
    assert (file.read_bytes(), len(trained)) == (content, 2)


def test_bad_input_is_refused_before_any_training(trained, tmp_path):
    with pytest.raises(ms.MeepleError, match="matches no action"):
        tournament("bombay", ["expert", "expert:ban=fly"], **TINY, **CHANGED)
    (tmp_path / "panels").mkdir()
    with pytest.raises(ms.MeepleError, match="already holds panels"):
        balance("bombay", "expert", **TINY, **CHANGED, out=tmp_path)
    assert not trained


def test_both_sides_of_a_comparison_get_the_same_training(trained):
    result = compare("bombay", "expert", 4, expert_games=8, **CHANGED)
    assert trained == [ms.load_game("bombay"), ms.load_game("bombay", **CHANGED)]
    before, after = (run.settings["panel"] for run in result.runs.values())
    assert {key for key in before if before[key] != after[key]} == {"file", "hash"}
    assert "trained on each of the two rule sets" in " ".join(result.findings)


def test_a_sweep_trains_only_to_confirm(trained):
    result = sweep("bombay", {"palaces": [2, 3]}, "expert", 4, expert_games=8)
    assert trained == [ms.load_game("bombay"), ms.load_game("bombay", overrides=result.best)]
    with_panels = [name for name, run in result.runs.items() if run.settings["panel"]]
    assert with_panels == ["confirm-0-before", "confirm-0-after"]
    assert "tries the settings as it is" in " ".join(result.findings)


def test_each_count_has_a_panel_of_its_own(trained):
    balance_by_players("bombay", "expert", 2, players=[2, 3], expert_games=8, **CHANGED)
    assert [game.players for game in trained] == [2, 3]


def test_a_game_that_ships_no_panel_gets_one_from_nothing(trained):
    result = sweep("connect_four", {"rows": [6]}, "expert", **TINY)
    assert all(run.settings["panel"]["start"] is None for run in result.runs.values())
    assert (len(trained), "from nothing" in " ".join(result.findings)) == (1, True)
    with pytest.raises(ms.MeepleError, match="rows = 5 changes what the expert observes"):
        sweep("connect_four", {"rows": [5]}, "expert", **TINY)
