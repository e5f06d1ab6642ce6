"""A variant through the commands, and what they store of it."""

import json
import shutil
import sys

import pytest

import meeple_sim as ms
from agents.expert.panel import read_panel, shipped_file
from experiments import load_run, simulate, train
from experiments.play.saves import Saved, load_session, save_session
from experiments.play.session import Session
from experiments.play.web.lobby import Choice, Lobby
from meeple_sim.engine import finding
from meeple_sim.envs import vector_env
from tests.support import ROOT, run_python

EXAMPLE = ROOT / "examples" / "house_rule.py"
MINE = "three_in_a_row:THREE"
SOURCE = """
from connect_four.game import has_line
from meeple_sim.kit import jit, variant

UP = 1

@jit
def three_up(rules, discs):
    return has_line(rules, discs) or discs & discs >> UP & discs >> 2 * UP != 0

THREE = variant("connect_four", "three_up", {has_line: three_up})
"""


def forget():
    """As a new process would have."""
    for module in ("three_in_a_row", "house_rule"):
        sys.modules.pop(module, None)
    finding._supplied.clear()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "three_in_a_row.py").write_text(SOURCE)
    shutil.copy(EXAMPLE, tmp_path)
    yield tmp_path
    forget()


def edit(folder):
    (folder / "three_in_a_row.py").write_text(SOURCE.replace("UP = 1", "UP = 7"))
    forget()


def test_the_example_is_short_and_the_visitor_pays():
    assert len(EXAMPLE.read_text().splitlines()) < 20
    for name, rupees, left in (
        ("house_rule:VISITOR_PAYS", 2, 1),
        ("house_rule:VISITOR_PAYS", 0, 0),
        ("bombay", 2, 2),
    ):
        game = ms.load_game(name)
        state = game.definition.state()
        state.action_points = 9
        state.players[0].rupees = rupees
        state.plots[5].palace_owner = 1
        move = next(action for action, told in enumerate(game.action_names) if "move" in told) + 5
        game.definition.apply(game.rules_record, state, 0, move, 0)
        assert [player.rupees for player in state.players[:2]] == [left, 1]


@pytest.mark.extras
def test_the_example_is_compared_with_its_parent_by_a_trained_expert(meeple, folder):
    command = "compare house_rule:VISITOR_PAYS --games 40 --expert-games 32 --expert-members 2"
    status, output, _ = meeple(f"{command} --threads 1")
    assert status == 0
    told = "bombay_sim.palaces.collect_toll is replaced by house_rule.visitor_pays"
    assert told in " ".join(output.split())
    out = folder / "runs" / "visitor_pays-compare"
    before, after = (load_run(out / side) for side in ("before", "after"))
    assert (before.manifest.game, after.manifest.game) == ("bombay", "visitor_pays")
    assert before.manifest.seed == after.manifest.seed
    alike = [run.manifest.panel.model_dump(exclude={"file", "hash"}) for run in (before, after)]
    assert alike[0] == alike[1] and alike[0]["start"]
    learnt = read_panel(after.path / after.manifest.panel.file)
    assert learnt.header.games > read_panel(shipped_file(after.game)).header.games
    assert (learnt.mismatch(after.game), after.replay(3).end.is_terminal) == ("", True)
    assert meeple("check house_rule:VISITOR_PAYS --players 3 --games 3")[0] == 0


def test_the_heuristic_plays_by_it():
    for name, wins in ((MINE, True), ("connect_four", False)):
        state = ms.load_game(name).new_state()
        for column in (0, 1, 0, 6):
            state.apply(column)
        agents = (ms.Agent("heuristic", state.game, seed) for seed in range(20))
        assert ({agent.act(state) for agent in agents} == {0}) == wins


def test_compare_sets_it_against_its_parent_unless_a_value_changes(meeple, folder):
    assert meeple(f"compare {MINE} --agent random --games 200 --base-set rows=5 --out a")[0] == 0
    before, after = (load_run(folder / "a" / side) for side in ("before", "after"))
    assert (before.manifest.game, after.manifest.game) == ("connect_four", "three_up")
    assert before.manifest.rules["rows"] == after.manifest.rules["rows"] == 5
    # Random players make the same moves until the first line, which the variant can only hasten.
    assert (after.results.decisions <= before.results.decisions).all()
    assert after.results.decisions.sum() < before.results.decisions.sum()
    summary = json.loads((folder / "a" / "summary.json").read_text())
    assert "has_line is replaced by three_in_a_row.three_up" in " ".join(summary["findings"])
    assert meeple(f"compare {MINE} --agent random --games 20 --set rows=5 --out b")[0] == 0
    assert load_run(folder / "b" / "before").manifest.game == "three_up"


def test_a_run_replays_only_once_its_code_is_supplied(meeple, folder):
    assert "has_line is replaced" in meeple(f"simulate {MINE} --games 5")[1]
    forget()
    assert load_run("runs/three").games == 5
    status, _, errors = meeple("replay runs/three")
    assert (status, errors.count("\n")) == (2, 1) and f"give {MINE} as the game" in errors
    assert "three_in_a_row" not in sys.modules
    assert "matches the stored result" in meeple(f"replay runs/three --code {MINE}")[1]


def test_a_name_in_a_file_is_never_imported(folder):
    simulate("connect_four", games=2, out="run")
    stored = json.loads((folder / "run" / "run.json").read_text())
    (folder / "run" / "run.json").write_text(json.dumps(stored | {"game": MINE}))
    with pytest.raises(ms.MeepleError, match="unknown game"):
        load_run("run").replay(0)
    save_session(Session(ms.load_game("connect_four").new_state(), 0, "random", 0), folder / "s")
    saved = json.loads((folder / "s").read_text())
    saved["state"]["game"] = MINE
    with pytest.raises(ms.MeepleError, match="unknown game"):
        Lobby().restore(Saved.model_validate(saved))
    with pytest.raises(ms.MeepleError, match="unknown game"):
        Lobby().start(
            Choice(
                game=MINE, variant="standard", players=2, people=[{"seat": 0}], opponent="random"
            )
        )
    assert "three_in_a_row" not in sys.modules


def test_a_run_resumes_neither_as_its_parent_nor_after_an_edit(folder):
    simulate(MINE, games=4, out="ours")
    simulate("connect_four", games=4, out="theirs")
    forget()
    assert simulate(MINE, games=4, out="ours", resume=True).complete
    with pytest.raises(ms.MeepleError, match=f"was 'three_up'; .* give {MINE}"):
        simulate("connect_four", games=4, out="ours", resume=True)
    with pytest.raises(ms.MeepleError, match="game is 'three_up', was 'connect_four'"):
        simulate(MINE, games=4, out="theirs", resume=True)
    edit(folder)
    with pytest.raises(ms.MeepleError, match="the code of three_up, a value that it reads"):
        simulate(MINE, games=4, out="ours", resume=True)


@pytest.mark.extras
def test_an_edit_is_compiled_learnt_and_noticed(folder, caplog):
    from agents.expert.fitting import PanelFitting

    def key(name):
        return PanelFitting(ms.load_game(name), False, 32, 1)._cache_key()

    first = simulate(MINE, games=50, out="run").results.decisions
    panel = train(MINE, "panel", 32, agent="expert", members=1, threads=1).agent
    keys = {key(MINE), key("connect_four")}
    with pytest.raises(ms.MeepleError, match=f"plays 'three_up', not connect_four; .* {MINE}"):
        simulate("connect_four", panel, 1)
    edit(folder)
    assert not simulate(MINE, games=50).results.decisions.equals(first)
    assert len(keys | {key(MINE)}) == 3
    with pytest.raises(ms.MeepleError, match=r"no longer plays out .* the code of three_up"):
        list(load_run("run").replays(range(50)))
    simulate(MINE, panel, 1)
    assert "trained for other code of three_up" in caplog.text


def test_a_table_offers_and_restores_only_the_variant_that_was_given(folder):
    game = ms.load_game(MINE)
    lobby = Lobby(game)
    assert [each["name"] for each in lobby.options()] == [*ms.list_games(), "three_up"]
    choice = Choice(
        game="three_up", variant="standard", players=2, people=[{"seat": 0}], opponent="random"
    )
    save_session(lobby.start(choice), folder / "save.json")
    assert lobby.restore(Saved.read(folder / "save.json")).game == game
    forget()
    for named in (None, "connect_four"):
        with pytest.raises(ms.MeepleError, match=f"give {MINE} as the game"):
            load_session(folder / "save.json", named)
    assert load_session(folder / "save.json", MINE).game.name == "three_up"


def test_an_environment_plays_it():
    env = vector_env(MINE, 1, self_play=True)
    env.reset(seed=0)
    assert [bool(env.step([column])[2][0]) for column in (0, 1, 0, 6, 0)] == [False] * 4 + [True]


def test_any_definition_is_named_without_packaging(meeple):
    assert meeple("simulate tests.wager:WAGER --games 3")[0] == 0
    forget()
    assert "give tests.wager:WAGER as the game" in meeple("replay runs/wager")[2]
    assert meeple("replay runs/wager --code tests.wager:WAGER")[0] == 0


@pytest.mark.extras
def test_dask_workers_play_it_from_a_module_or_from_a_script(folder):
    script = f"""{SOURCE}
if __name__ == "__main__":
    from distributed import Client
    from experiments import simulate
    with Client(n_workers=1, threads_per_worker=1, dashboard_address=None) as client:
        for game in ({MINE!r}, THREE):
            print(simulate(game, games=30, cluster=client).results.decisions.tolist())
"""
    output, _ = run_python("-c", script, cwd=folder)
    assert output.splitlines() == [str(simulate(MINE, games=30).results.decisions.tolist())] * 2
