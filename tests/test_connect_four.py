"""The example of a game from another package, against OpenSpiel and through every tool."""

import ast
import random

import gymnasium as gym
import numpy as np
import pytest

import meeple_sim as ms
from experiments import ablate, balance, compare, ladder, selfplay, sweep, tournament, train
from meeple_sim import kit
from tests.support import ROOT, play

NAME = "connect_four"
SOURCES = list((ROOT / "examples" / NAME).rglob("*.py"))


def drops(columns, **rules):
    return play(ms.load_game(NAME, overrides=rules).new_state(), *map(int, columns))


def test_it_is_short_and_uses_only_public_names():
    assert sum(len(path.read_text().splitlines()) for path in SOURCES) <= 200
    nodes = [node for path in SOURCES for node in ast.walk(ast.parse(path.read_text()))]
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {node.module for node in imports if "meeple" in node.module} == {
        "meeple_sim",
        "meeple_sim.envs",
        "meeple_sim.kit",
    }
    used = {name.name for node in imports if node.module == "meeple_sim.kit" for name in node.names}
    attributes = (node for node in nodes if isinstance(node, ast.Attribute))
    used |= {node.attr for node in attributes if getattr(node.value, "id", "") == "kit"}
    assert used <= set(kit.__all__)


@pytest.mark.parametrize("rules", [{}, {"columns": 4, "rows": 10}, {"columns": 8, "rows": 6}])
def test_it_keeps_the_contract(rules):
    assert ms.check_game(ms.load_game(NAME, overrides=rules), games=20).games == 20


@pytest.mark.parametrize(
    ("columns", "shares"),
    [
        ("0101010", [1, 0]),  # up
        ("00112263", [0.5, 0.5]),  # three across, and not over
        ("0011223", [1, 0]),  # across
        ("01122323353", [1, 0]),  # rising
        ("65544343313", [1, 0]),  # falling
    ],
)
def test_lines(columns, shares):
    state = drops(columns)
    assert state.is_terminal == (shares == [1, 0])
    assert state.win_shares().tolist() == shares


def test_a_line_does_not_wrap_from_one_column_to_the_next():
    state = drops("1010030", rows=4)
    assert state.describe().splitlines()[:-1] == ["x......", "x......", "ox.....", "ox.o..."]
    assert not state.is_terminal
    with pytest.raises(ms.RulesError, match="8 are too many for 7 columns"):
        ms.load_game(NAME, overrides={"rows": 8})


@pytest.mark.extras
def test_it_matches_openspiel_move_for_move():
    import pyspiel

    ours = ms.load_game(NAME)
    theirs = pyspiel.load_game(NAME)
    dice = random.Random(0)
    draws = 0
    for _ in range(2000):
        state = ours.new_state()
        twin = theirs.new_initial_state()
        while not twin.is_terminal():
            assert state.current_player == twin.current_player()
            assert state.legal_actions() == twin.legal_actions()
            state.apply(action := dice.choice(twin.legal_actions()))
            twin.apply_action(action)
            assert state.describe().splitlines()[:-1] == str(twin).splitlines()
        assert state.is_terminal
        assert (2 * state.win_shares() - 1).tolist() == twin.returns()
        draws += not any(twin.returns())
    assert draws > 0


@pytest.mark.extras
def test_our_search_holds_its_own_against_openspiels():
    from benchmarks.rivals import match

    assert np.mean(match(sims=200, count=400, seed=1)) >= 0.45


def test_it_gets_environments_and_the_lab_for_free(tmp_path):
    env = gym.make("connect_four:ConnectFour-v0", opponents="mcts:sims=10", seat=1)
    assert env.reset(seed=0)[0].sum() == 1
    study = balance(NAME, "random", 20_000, out=tmp_path / "study")
    assert study.seats.win[0] == pytest.approx(0.557, abs=0.01)  # the first player's known edge
    standings = tournament(NAME, ["random", "heuristic", "mcts:sims=300"], 60).tables["standings"]
    assert standings.agent.tolist() == ["mcts:sims=300", "heuristic", "random"]
    assert ablate(NAME, "drop 3", "mcts:sims=32", 400).tables["bans"].win_high[0] < 0.4
    assert compare(NAME, "heuristic", 2000, overrides={"columns": 4}).tables["averages"].clear.any()
    assert len(sweep(NAME, {"rows": "4..6"}, "heuristic", 100).tables["settings"]) == 3
    assert ladder(NAME, games=40, rungs=1).tables["luck"].games[0] == 40
    assert selfplay(NAME, "mcts:sims=20", 5, out=tmp_path / "data").games == 5


@pytest.mark.extras
def test_it_trains(tmp_path):
    curve = train(NAME, tmp_path, 60_000, config={"checkpoints": 1}).tables["curve"]
    assert curve.set_index("against").win_low["random"] > 0.8
