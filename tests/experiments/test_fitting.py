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
from experiments import (
    balance,
    balance_by_players,
    compare,
    load_run,
    simulate,
    sweep,
    tournament,
    tune,
)
from experiments.questions.shared.analysis import Analysis
from experiments.questions.tune import search, study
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


@pytest.fixture
def no_checks(monkeypatch):
    """A search looks neither at the other counts, nor at which components were used."""
    monkeypatch.setattr(study.OtherCounts, "play", lambda *_: [])
    monkeypatch.setattr(study, "_lost", lambda _, *settings: [[]] * len(settings))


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


def panels_of(result, stem):
    return [run.settings["panel"] for name, run in result.runs.items() if name.startswith(stem)]


def test_a_sweep_learns_its_range_first_and_confirms_with_other_panels(trained, caplog, tmp_path):
    vary = {"palaces": [3, 2], "palace_sites": ["any", "open_country"]}
    result = sweep("bombay", vary, "expert", **TINY, expert_members=2, out=tmp_path)
    assert "first learns the whole range" in caplog.messages[0]
    first, *others = panels_of(result, "setting")
    assert (others, first["ranges"]["palaces"], len(trained)) == ([first] * 3, [2, 3], 3)
    panel = read_panel(tmp_path / "setting-0" / first["file"])
    for number in range(4):
        assert panel.mismatch(result.runs[f"setting-{number}"].game) == ""
    assert panel.mismatch(ms.load_game("bombay", 2, overrides={"palaces": 4}))
    assert [each["ranges"] for each in panels_of(result, "confirm")] == [{}, {}]
    said = " ".join(result.findings)
    assert "one panel, which was first trained across their range" in said
    assert "8 games for each of 2 members" in said and "had not learnt" not in said
    # At the other counts it plays the winner too, which it has not learnt.
    assert "shipped panel, which was trained on these rules" not in said


@pytest.mark.usefixtures("no_pages", "no_checks")
def test_a_sweep_resumes_and_replays_from_the_panel_in_its_folder(trained, cache, tmp_path):
    job = {"vary": {"palaces": "2..3"}, **TINY, "expert_members": 1, "out": tmp_path}
    whole = sweep("bombay", **job).runs["setting-1"].results
    shutil.rmtree(cache)
    shutil.rmtree(tmp_path / "setting-1")
    again = sweep("bombay", **job, resume=True).runs["setting-1"]
    assert (again.results.equals(whole), len(trained)) == (True, 3)
    assert again.replay(3).end.is_terminal and again.fitted_weights()


@pytest.mark.usefixtures("no_checks")
def test_the_panel_follows_from_the_range_alone(trained):
    job = {"agent": "expert", **TINY, "expert_members": 1}
    one = sweep("bombay", {"palaces": "2..3", "palace_toll": [2]}, seed=1, **job)
    two = sweep("bombay", {"palace_toll": [2], "palaces": [3, 2]}, seed=2, **job)
    assert panels_of(one, "setting") == panels_of(two, "setting")
    assert "had not learnt" not in " ".join(one.findings)


@pytest.mark.usefixtures("no_checks")
def test_a_count_at_which_nothing_varies_needs_no_panel_for_the_range():
    vary = {"with_players.2.palaces": [2, 3]}
    result = sweep("bombay", vary, **TINY | {"players": [2, 3]}, expert_members=1)
    assert [bool(each) for each in panels_of(result, "setting-0")] == [True, False]
    assert "With 2 players, the settings were played by one panel," in " ".join(result.findings)


@pytest.mark.usefixtures("no_pages", "no_checks")
def test_a_sweep_that_was_begun_without_its_range_goes_on_so(trained, tmp_path, monkeypatch):
    job = {"vary": {"start_rupees": "2..3"}, **TINY, **CHANGED, "expert_members": 1}
    job |= {"out": tmp_path, "resume": True}
    with monkeypatch.context() as earlier:
        earlier.setattr(Analysis, "begun_with", lambda *_: {})
        sweep("bombay", **job)
    shutil.rmtree(tmp_path / "setting-1")
    result = sweep("bombay", **job)
    assert panels_of(result, "setting") == panels_of(result, "confirm-0-before") * 2
    said = " ".join(result.findings)
    assert "tries the settings without learning them" in said and "their range" not in said


@pytest.mark.extras
@pytest.mark.usefixtures("no_checks")
def test_tuning_learns_the_settings_that_the_rules_allow(trained):
    """The last seat's rupees do not exist where all seats share one number."""
    vary = {"start_rupees": [2, [2, 3]], "start_rupees.1": "0..900"}
    start = {"start_rupees": [2, 2]}
    result = tune("bombay", vary, **TINY, expert_members=1, trials=3, overrides=start)
    first, *others = panels_of(result, "trial")
    assert (first["ranges"], others) == ({"start_rupees.1": [0, 900]}, [first] * 2)
    assert "had not learnt" not in " ".join(result.findings)


@pytest.mark.usefixtures("no_checks")
def test_a_setting_outside_what_was_learnt_is_reported(monkeypatch):
    monkeypatch.setattr(search, "sample", lambda _: [{"palaces": 2}, {"palaces": 3}])
    result = sweep("bombay", {"palaces": "2..4"}, **TINY, expert_members=1)
    assert "had not learnt 1 of the 3 settings" in " ".join(result.findings)


@pytest.mark.usefixtures("no_checks")
@pytest.mark.parametrize("agent", ["heuristic", "expert:path=shipped"])
def test_an_agent_that_does_not_learn_sweeps_as_it_is(agent, trained):
    said = " ".join(sweep("bombay", {"palaces": [2, 3]}, agent, **TINY).findings)
    assert (trained, "trained" in said) == ([], False)
    assert ("plays as it is" in said) == agent.startswith("expert")


@pytest.mark.extras
@pytest.mark.usefixtures("no_checks")
def test_one_panel_learns_two_editions():
    result = sweep("florence", {"edition": [2, 3]}, **TINY | {"players": 3}, expert_members=1)
    first, second = panels_of(result, "setting")
    assert first == second and "had not learnt" not in " ".join(result.findings)


def test_a_range_is_trained_as_long_as_its_rule_sets_would_be_up_to_sixteen(monkeypatch):
    monkeypatch.setattr(fitting, "FURTHER_SHARE", 1 / 1000)  # of 40,000
    games = [ms.load_game("bombay", overrides={"start_rupees": each}) for each in range(3, 21)]
    found = [fitting.fitting_for(games[0], Fit(across=games[:n] * 2)) for n in (1, 2, 16, 18)]
    assert [each.games for each in found] == [40, 80, 640, 640]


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
    game = ms.load_game("bombay", 2, **CHANGED)
    first, wanted = (fitting.fitting_for(game, Fit(games=32, members=1)) for _ in range(2))
    whole = first.trained(1, False)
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
