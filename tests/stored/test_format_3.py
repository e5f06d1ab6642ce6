"""What 0.1.0 stored when run.json had format 3 opens whole, and goes on as it would have."""

import json
import shutil

import pandas as pd
import pytest

import experiments
import meeple_sim as ms
from agents.expert.panel import read_panel
from agents.expert.training import PanelTraining
from experiments import load_run
from experiments.play.saves import load_session
from meeple_sim.errors import announce
from tests.stored.test_stopped import sums_by_run
from tests.support import GAMES, ROOT, STORED, legal, sorted_keys

FORMAT_3 = STORED / "format-3"
COMPARE = {"overrides": {"rows": 5}, "games": 8, "expert_games": 32, "expert_members": 2}
TUNE = {"agent": "random", "games": 4, "trials": 3, "explore_games": 4}
TRAINING = {
    "steps": 64,
    "seed": 1,
    "agent": "expert",
    "members": 2,
    "config": {"hidden": [8, 8], "checkpoints": 2, "evaluation_games": 2},
}


def copy_of(name, tmp_path):
    return shutil.copytree(FORMAT_3 / name, tmp_path / name)


def assert_as_stored(runs, name):
    expected = pd.read_csv(FORMAT_3 / f"{name}.csv", index_col=["run", "seat"])
    found = sums_by_run(runs)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_index_type=False)


def assert_replays(run):
    scores = run.results.query("game == 1").score.tolist()
    assert run.replay(1).end.scores().tolist() == scores


@pytest.mark.parametrize("sort", [False, True])
def test_a_run_opens_replays_and_resumes(sort, tmp_path):
    folder = copy_of("run", tmp_path)
    if sort:
        fields = json.loads((folder / "run.json").read_text())
        (folder / "run.json").write_text(json.dumps(sorted_keys(fields)))
    run = load_run(folder)
    assert_as_stored({"run": run}, "run")
    assert_replays(run)
    assert list(run.summary().index) == ["expert", "rival"]
    max(folder.glob("results/*")).unlink()
    agents = ["expert", "heuristic:name=rival"]
    resumed = experiments.simulate("bombay", agents, 4, 1, out=folder, resume=True)
    stored = pd.read_parquet(FORMAT_3 / "run" / "results")
    assert resumed.results[list(stored)].to_csv() == stored.to_csv()


def test_a_run_of_a_house_rule_opens_and_replays(monkeypatch):
    run = load_run(FORMAT_3 / "house-rule")
    assert_as_stored({"run": run}, "house-rule")
    monkeypatch.syspath_prepend(ROOT / "examples")
    ms.load_game("house_rule:VISITOR_PAYS")
    assert_replays(run)


def test_an_analysis_opens_and_replays_with_the_panels_that_it_trained():
    runs = {name: load_run(FORMAT_3 / "compare" / name) for name in ("before", "after")}
    assert_as_stored(runs, "compare")
    for run in runs.values():
        assert set(run.results.member) == {0, 1}
        assert_replays(run)


def test_a_stopped_analysis_resumes_with_the_panels_that_it_trained(tmp_path):
    folder = copy_of("compare", tmp_path)
    for written_last in ("after/results", "tables"):
        shutil.rmtree(folder / written_last)
    (folder / "summary.json").unlink()
    report = experiments.compare("connect_four", **COMPARE, out=folder, resume=True)
    assert_as_stored(report.runs, "compare")


def test_a_stopped_training_of_the_expert_goes_on_by_todays_method(tmp_path, monkeypatch, caplog):
    folder = copy_of("expert", tmp_path)
    play_round = PanelTraining.play_round
    began_with = []

    def noting(training, pool):
        began_with.append(training.panel().tensors["hidden.1.weight"].tolist())
        return play_round(training, pool)

    monkeypatch.setattr(PanelTraining, "play_round", noting)
    announce.cache_clear()
    result = experiments.train("connect_four", folder, **TRAINING, resume=True)
    assert began_with == [read_panel(FORMAT_3 / "expert").tensors["hidden.1.weight"].tolist()]
    (notice,) = caplog.messages
    assert "today's method, for the last 32 games" in notice
    columns = ["steps", "against", "games"]
    expected = pd.read_csv(FORMAT_3 / "expert.csv")
    pd.testing.assert_frame_equal(result.tables["curve"][columns], expected[columns])
    settings = json.loads((folder / "training.json").read_text())["settings"]
    assert (settings["epochs"], settings["batch_size"], settings["hidden"]) == (1, 512, [8, 8])


def with_fields(folder, settings, **fields):
    stored = json.loads((folder / "training.json").read_text())
    stored["settings"] |= settings
    (folder / "training.json").write_text(json.dumps(stored | fields))
    return folder


def test_only_the_settings_that_its_user_chose_still_bind(tmp_path):
    folder = with_fields(copy_of("expert", tmp_path), {"epochs": 3})
    with pytest.raises(ms.MeepleError, match=r"settings: settings\.epochs is 1, was 3$"):
        experiments.train("connect_four", folder, **TRAINING, resume=True)
    config = TRAINING["config"] | {"epochs": 3, "batch_size": 256}  # which was then the default
    job = TRAINING | {"config": config}
    settings = experiments.train("connect_four", folder, **job, resume=True).to_dict()["settings"]
    assert (settings["epochs"], settings["batch_size"]) == (3, 256)


def test_a_finished_training_of_the_expert_stays_as_it_is(tmp_path, caplog):
    folder = with_fields(copy_of("expert", tmp_path), {}, steps=32)
    kept = [folder / "training.json", *folder.rglob("*.safetensors")]
    before = [path.read_bytes() for path in kept]
    result = experiments.train("connect_four", folder, **TRAINING | {"steps": 32}, resume=True)
    assert ([path.read_bytes() for path in kept], caplog.messages) == (before, [])
    assert result.to_dict()["settings"]["epochs"] == 2


@pytest.mark.extras
def test_a_stopped_tuning_plays_the_settings_that_were_suggested(tmp_path):
    folder = copy_of("tune", tmp_path)
    shutil.rmtree(folder / "trial-2")
    vary = {"rows": "4..7", "columns": "5..8"}
    experiments.tune("connect_four", vary, **TUNE, out=folder, resume=True)
    runs = {name: load_run(folder / name) for name in ("trial-0", "trial-1", "trial-2")}
    assert_as_stored(runs, "tune")
    assert runs["trial-2"].game == load_run(FORMAT_3 / "tune" / "trial-2").game


@pytest.mark.parametrize("name", GAMES)
def test_a_saved_state_and_a_saved_game_play_on_to_the_same_end(name):
    expected = json.loads((FORMAT_3 / name / "expected.json").read_text())
    saved = json.loads((FORMAT_3 / name / "state.json").read_text())
    state = ms.load_game(name, saved["players"], saved["rules"]).state_from_dict(saved)
    session = load_session(FORMAT_3 / name / "game.json")
    assert session.state == state
    assert (len(session.log), len(session.undo_steps)) == (expected["moves"], 12)
    assert legal(state, 1) == set(expected["legal"])
    for seat, action in expected["rest"]:
        state.apply(action, seat)
    assert state.is_terminal
    assert state.scores().tolist() == expected["scores"]
