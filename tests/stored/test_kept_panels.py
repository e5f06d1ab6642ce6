"""Whatever 0.1.0 began with its shipped panel goes on with that one, which the package keeps."""

import functools
import json
import re
import shutil

import numpy as np
import pytest
import safetensors.numpy

import meeple_sim as ms
from agents.expert.fitting import PanelFitting
from agents.expert.panel import load_panel, read_panel, shipped_file
from agents.expert.settings import Settings
from agents.expert.training import PanelTraining
from experiments import balance, compare, exploit, load_run, rate, simulate, train
from experiments.play.saves import Saved, load_session, read_played, to_bytes
from experiments.play.web.lobby import Lobby
from experiments.questions.rate import protocol
from experiments.questions.shared.analysis import Analysis
from experiments.results.report import Report
from meeple_sim.compiled import as_numpy
from meeple_sim.engine.tensors import checksum
from meeple_sim.errors import announce
from meeple_sim.files import file_hash
from tests.stored.test_format_3 import FORMAT_3, assert_as_stored, copy_of
from tests.support import GAMES

OLD = "shipped-0.1.0"
RELEASED = {
    "bombay": "fc6926907a2d0c27436db7a04b68f99ac84731b0200170b344fefa22c27f73ed",
    "florence": "bf1aaddda0bb8f02a7facb9b8e84c8897343bc95d2c9545edb9cbfffee42650a",
    "formaggio": "a88474285c21ac7b2bf9427b205c2c357508e50b92742b018ff07cc521595894",
}
FITTED = {"players": 2, "overrides": {"palaces": 3}, "expert_games": 32, "expert_members": 1}


@pytest.fixture(autouse=True)
def no_pages(monkeypatch):
    monkeypatch.setattr(Report, "write", lambda *_: None)
    announce.cache_clear()


def old_panel():
    return read_panel(shipped_file(ms.load_game("bombay"), OLD))


def adams_checkpoint(panel, rounds):
    """As 0.1.0 laid it out."""
    members = range(panel.header.members)
    parameters = np.stack([as_numpy(panel.parameters(member)) for member in members])
    moments = dict.fromkeys(("first_moment", "second_moment"), np.zeros_like(parameters))
    return {"rounds": np.array([rounds]), "parameters": parameters, **moments}


@pytest.mark.parametrize("name", GAMES)
def test_a_spec_names_the_released_panel_in_the_newest_edition(name):
    run = simulate(name, f"expert:path={OLD}", 1)
    assert run.game == ms.load_game(name)
    assert run.settings["agents"][0]["hashes"] == {"path": RELEASED[name]}
    first = protocol.protocol_of(run.game, "1")
    assert first.opponents["expert"].panel == RELEASED[name]
    assert file_hash(shipped_file(first.load(name), first.shipped(run.game))) == RELEASED[name]


def test_a_release_that_is_not_kept_is_refused():
    with pytest.raises(ms.MeepleError, match=rf"no panel shipped-0\.0; it has shipped, {OLD}"):
        simulate("bombay", "expert:path=shipped-0.0", 1)


def test_runs_that_had_not_begun_play_the_panel_that_was_fitted(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(PanelFitting, "_from_cache", lambda *_: pytest.fail("it trained again"))
    folder = copy_of("fitted", tmp_path)
    balance("bombay", ["expert", "expert:beam=1"], 4, **FITTED, out=folder, resume=True)
    runs = {path.parent.name: load_run(path.parent) for path in folder.glob("*/run.json")}
    assert_as_stored(runs, "fitted")
    assert caplog.messages == [f"Keeping to an earlier release's panel, which is path={OLD}."]
    assert "chance" in runs["level-0"].replay(0).to_html()  # by a panel that lacks later traits


def test_a_side_that_was_not_yet_trained_is_said_to_differ(tmp_path):
    folder = copy_of("compare", tmp_path)
    shutil.rmtree(folder / "after")
    (folder / "panels/after.safetensors").unlink()
    sizes = {"games": 8, "expert_games": 32, "expert_members": 2}
    report = compare("connect_four", overrides={"rows": 5}, **sizes, out=folder, resume=True)
    assert "it trained by another method" in " ".join(report.findings)


def test_todays_comparison_of_editions_resumes_with_the_panel_of_each(tmp_path):
    job = {"base_overrides": {"edition": 2}, "overrides": {"edition": 3}, "out": tmp_path}
    whole = compare("florence", "expert:path=shipped", 2, **job).runs["after"].settings["agents"]
    shutil.rmtree(tmp_path / "after")
    resumed = compare("florence", "expert:path=shipped", 2, **job, resume=True)
    assert resumed.runs["after"].settings["agents"] == whole


def test_a_study_of_the_size_that_was_usual_resumes_with_no_size_given(tmp_path, monkeypatch):
    """That was half as many games again."""
    monkeypatch.setattr(Analysis, "usual_games", lambda *_: 8)
    monkeypatch.setattr(Report, "write", lambda *_: None)
    study = functools.partial(balance, "bombay", "expert", players=2)
    study(games=12, out=tmp_path / "usual")
    study(games=10, out=tmp_path / "other")
    for folder, games in (("usual", 12), ("new", 8)):
        assert study(out=tmp_path / folder, resume=True).seats.games.tolist() == [games] * 2
    with pytest.raises(ms.MeepleError, match="games is 8, was 10"):
        study(out=tmp_path / "other", resume=True)


def test_a_rating_goes_on_under_protocol_1(tmp_path, monkeypatch):
    files = []
    for path in protocol.files_of(ms.load_game("bombay")):
        files.append(tmp_path / f"{path.parent.name}.toml")
        files[-1].write_text(re.sub(r"deals = \d+", "deals = 2", path.read_text()))
    monkeypatch.setattr(protocol, "files_of", lambda game: files)
    report = rate("bombay", "heuristic", out=copy_of("rate", tmp_path), resume=True)
    assert "protocol 1 of" in report.contents.context
    assert_as_stored(report.runs, "rate")
    assert "protocol 2 of" in rate("bombay", "heuristic").contents.context


def test_a_saved_game_goes_on_against_the_same_rivals():
    file = FORMAT_3 / "expert-game.json"
    session = load_session(file)
    for _ in range(6):
        session.play_rivals()
        session.play(session.state.legal_actions(0)[0])
    expected = json.loads((FORMAT_3 / "expert-game-actions.json").read_text())
    assert [entry.action for entry in session.log] == expected
    for saved in Saved.read(file), Saved.parse(to_bytes(session), "the new save"):
        assert Lobby().restore(saved).agent.spec == read_played(file).agent == f"expert:path={OLD}"


def test_a_training_takes_every_weight_from_adams_checkpoint():
    game = ms.load_game("bombay")
    training = PanelTraining([game], Settings(members=6), 64, 0)
    training.restore(adams_checkpoint(old_panel(), 1))
    now = training.panel()
    then = load_panel(shipped_file(game, OLD), game).for_ranges(now.header.ranges, game)
    assert now.header.games == 32 and len(now.header.traits) > len(old_panel().header.traits)
    assert all(np.array_equal(now.tensors[name], then.tensors[name]) for name in then.tensors)
    with pytest.raises(ms.MeepleError, match="is no checkpoint of this training"):
        training.restore(adams_checkpoint(old_panel().first(2), 1))


def test_a_training_from_the_shipped_panel_keeps_its_start(tmp_path):
    job = {"agent": "expert", "config": {"round_games": 8}}
    whole = train("bombay", tmp_path, 8, start=OLD, **job).weights.read_bytes()
    assert json.loads((tmp_path / "training.json").read_text())["start"] == RELEASED["bombay"]
    (tmp_path / "resume.safetensors").unlink()
    resumed = train("bombay", tmp_path, 8, start="shipped", resume=True, **job)
    assert resumed.weights.read_bytes() == whole


def test_a_stopped_exploit_goes_on_from_its_weights(tmp_path, caplog):
    job = {"games": 8, "training_games": 128, "out": (folder := copy_of("exploit", tmp_path))}
    state = adams_checkpoint(old_panel().first(1), 3)
    file = folder / "training.safetensors"
    file.write_bytes(safetensors.numpy.save(state, {"checksum": checksum(state)}))
    exploit("bombay", "heuristic", **job, resume=True)
    assert "today's method, for the last 32 games" in caplog.text
    games = read_panel(folder / "response.safetensors").header.games
    assert games == old_panel().header.games + 128
