"""Wherever the expert is made, it first learns rules that the shipped panel has not."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import meeple_sim as ms
from agents import make_agent
from agents.expert import fitting
from agents.expert.panel import read_panel, shipped_file
from agents.expert.training import PanelTraining
from experiments import balance, balance_by_players, compare, load_run, simulate, sweep, tournament
from experiments.results.report import Report
from meeple_sim.agent.fitting import Fit
from meeple_sim.envs import vector_env

TINY = {"games": 4, "expert_games": 8, "players": 2}
CHANGED = {"overrides": {"palaces": 3}}


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    """The panels' alone, or the kernels would compile again."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(fitting.cache, "writable_folder", lambda: folder)
    return folder


@pytest.fixture(autouse=True)
def trained(cache, monkeypatch):
    """The games of each training that was not found in the cache, which begins empty."""
    train = fitting.PanelFitting._train
    games = []

    def noting(self, *arguments):
        games.append(self.game)
        return train(self, *arguments)

    monkeypatch.setattr(fitting.PanelFitting, "_train", noting)
    monkeypatch.setattr(fitting, "FURTHER_SHARE", 1e-9)
    monkeypatch.setattr(
        fitting, "_SETTINGS", fitting._SETTINGS.model_copy(update={"round_games": 8})
    )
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


def test_changed_rules_are_learnt_once_and_kept_with_the_runs(
    meeple, trained, cache, tmp_path, caplog
):
    command = "balance bombay --agent expert --players 2 --set palaces=3 --games 4 --expert-games 8"
    status, _, _ = meeple(f"{command} --out a")
    (notice,) = caplog.messages
    assert (status, "so it learns these rules first" in notice) == (0, True)
    page = (tmp_path / "a/report.html").read_text(encoding="utf-8")
    assert "first trained on these rules: 8 games for each of" in page
    game = ms.load_game("bombay", 2, **CHANGED)
    (file,) = tmp_path.glob("a/panels/*")
    panel = read_panel(file)
    rows = load_run("a/level-0").results
    assert (panel.mismatch(game), panel.header.games) == ("", shipped().header.games + 8)
    direct = simulate(game, f"expert:path={file}", 4).results
    assert set(rows.agent) == {"expert"}
    assert rows.drop(columns="agent").equals(direct.drop(columns="agent"))

    in_memory = balance("bombay", "expert", **TINY, **CHANGED).runs["expert"]
    assert in_memory.results.equals(rows) and in_memory.replay(3).end.is_terminal
    assert trained == [game]

    shutil.rmtree(cache)
    (tmp_path / "a").rename("moved")
    assert load_run("moved/level-0").replay(3).end.is_terminal
    min(tmp_path.glob("moved/level-0/*/*.parquet")).unlink()
    assert meeple(f"{command} --out moved --resume")[0] == 0
    assert (load_run("moved/level-0").results.equals(rows), trained) == (True, [game])
    status, _, errors = meeple(f"{command}0 --out moved --resume")
    assert (status, "panel.games is 80, was 8" in errors, trained) == (2, True, [game])


@pytest.mark.usefixtures("no_pages")
def test_a_damaged_panel_is_named_and_made_again(trained, cache, tmp_path):
    job = {"agents": ["expert", "random"], "out": tmp_path, "resume": True, **TINY, **CHANGED}
    tournament("bombay", **job)
    (file,) = tmp_path.glob("panels/*")
    (cached,) = cache.glob("*.safetensors")
    content = file.read_bytes()
    for path in (file, cached):
        path.write_bytes(path.read_bytes()[:-8] + b"\x01" * 8)
    with pytest.raises(ms.MeepleError, match=r"\.safetensors is not the file that the run"):
        load_run(tmp_path / "games").fitted_weights()
    assert load_run(tmp_path / "games").replay(0).end.is_terminal  # from its actions
    tournament("bombay", **job)
    assert (file.read_bytes(), len(trained)) == (content, 2)


def test_bad_input_is_refused_before_any_training(trained, tmp_path):
    with pytest.raises(ms.MeepleError, match="matches no action"):
        tournament("bombay", ["expert", "expert:ban=fly"], **TINY, **CHANGED)
    (tmp_path / "level-0").mkdir()
    with pytest.raises(ms.MeepleError, match="already holds level-0"):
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
    # At the other counts it plays the winner too, which it has not learnt.
    assert "shipped panel, which was trained on these rules" not in " ".join(result.findings)


def test_each_count_has_a_panel_of_its_own(trained):
    balance_by_players("bombay", "expert", 2, players=[2, 3], expert_games=8, **CHANGED)
    assert [game.players for game in trained] == [2, 3]


def test_a_game_that_ships_no_panel_gets_one_from_nothing(trained):
    result = sweep("connect_four", {"rows": [6]}, "expert", **TINY)
    assert all(run.settings["panel"]["start"] is None for run in result.runs.values())
    assert (len(trained), "from nothing" in " ".join(result.findings)) == (1, True)
    with pytest.raises(ms.MeepleError, match="rows = 5 changes what the expert observes"):
        sweep("connect_four", {"rows": [5]}, "expert", **TINY)


def test_a_run_trains_the_expert_and_keeps_it(trained, cache, tmp_path):
    run = simulate("bombay", "expert", **TINY, **CHANGED, out=tmp_path / "run")
    stored = json.loads((tmp_path / "run/run.json").read_bytes())
    assert read_panel(tmp_path / "run" / stored["panel"]["file"]).mismatch(run.game) == ""
    assert (stored["agents"][0]["trained_for"], trained) == ("", [run.game])
    shutil.rmtree(cache)
    assert load_run((tmp_path / "run").rename(tmp_path / "moved")).replay(3).end.is_terminal


def test_an_agent_and_an_environment_share_one_training(trained):
    game = ms.load_game("bombay", 2, **CHANGED)
    with ThreadPoolExecutor(2) as pool:
        agents = list(pool.map(make_agent, ["expert"] * 2, [game] * 2))
    vector_env(game, 2, opponents="expert").reset(seed=0)
    assert trained == [game]
    assert agents[0].spec == "expert"


def test_a_panel_that_is_named_plays_as_it_is_and_the_run_says_so(trained):
    run = simulate("bombay", "expert:path=shipped", 2, players=2, **CHANGED)
    assert (trained, run.settings["panel"]) == ([], None)
    assert run.settings["agents"][0]["trained_for"] == "other rules (palaces)"


def test_a_stopped_training_goes_on_from_its_checkpoint(cache, monkeypatch):
    wanted = fitting.fitting_for(ms.load_game("bombay", 2, **CHANGED), Fit(games=32, members=1))
    whole = wanted.trained(1, False)
    for path in cache.iterdir():
        path.unlink()
    play_round = PanelTraining.play_round
    rounds = []

    def stopping_once(self, pool):
        rounds.append(self.rounds_done)
        if len(rounds) == 3:
            raise KeyboardInterrupt
        return play_round(self, pool)

    monkeypatch.setattr(PanelTraining, "play_round", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        wanted.trained(1, False)
    assert (wanted.trained(1, False) == whole, rounds) == (True, [0, 1, 2, 2, 3])
