import json
import pickle
import shutil
from typing import ClassVar

import numba
import numpy as np
import pandas as pd
import pytest

import meeple_sim as ms
from agents import make_agent
from experiments import load_run, simulate, tournament
from experiments.play.saves import load_session, save_session
from experiments.play.session import Session
from meeple_sim.agent.specs import parse_spec, write_spec
from meeple_sim.envs import vector_env
from meeple_sim.kit import jit
from tests.support import ROOT, moves, run_python
from tests.wager import WAGER

HERE = "tests.core.agent.test_own_agents"


class Dice:
    def __init__(self, skip=0):
        self.skip = skip

    def act(self, view):
        return view.rng.choice(view.legal_actions[self.skip :])


class Last:
    def act(self, view):
        return view.game.action_name(view.legal_actions[-1])


@jit
def last(observation, choices, key):
    best = 0
    for action in choices:
        best = max(best, action)
    return best


last_by_numba = numba.njit(lambda observation, choices, key: choices.max())


class Spy:
    """Reads the coin from whatever state it can reach."""

    def act(self, view):
        return f"call {view._sample.record.coin}"


class Witness:
    seen: ClassVar = []

    def act(self, view):
        self.seen.append((self, view))
        return view.legal_actions[0]


@jit
def echo(observation, choices, key):
    total = 0.0
    for value in observation:
        total += value
    return choices[int(total * 16) % len(choices)]


class Broken:
    def __init__(self, how):
        self.how = how

    def act(self, view):
        if self.how == "raises":
            raise ZeroDivisionError("mine")
        return {"illegal": "take blue", "nothing": None}[self.how]


@jit
def stray(observation, choices, key):
    return 1000


@jit
def vandal(observation, choices, key):
    choices[0] = 100_000_000
    return choices[0]


@jit
def numpy_user(observation, choices, key):
    return observation.argmax()


class Mute:
    pass


def test_a_class_and_both_kinds_of_jitted_function_play_the_same_games():
    specs = [f"{HERE}:Last", last, f"{HERE}:last_by_numba"]
    runs = [simulate("bombay", [spec, "random"], 4).results.drop(columns="agent") for spec in specs]
    state = ms.load_game("bombay").new_state()
    assert make_agent(Last, state.game).act(state) == state.legal_actions()[-1]
    for other in runs[1:]:
        pd.testing.assert_frame_equal(other, runs[0])


def test_its_luck_follows_from_the_seed_on_any_number_of_threads():
    one, three, other = (
        simulate("formaggio", Dice, 6, seed, threads=threads).results
        for seed, threads in ((1, 1), (1, 3), (2, 1))
    )
    pd.testing.assert_frame_equal(one, three)
    assert one.score.tolist() != other.score.tolist()


def test_it_takes_options_and_bans():
    run = simulate("bombay", f"{HERE}:Dice:skip=1,ban=buy", 2)
    assert run.settings["agents"][0]["options"] == {"skip": 1}
    used = {ms.load_game("bombay").action_name(each) for each in run.results.actions.explode()}
    assert "move hill" in used
    assert not used & {"buy", "consolidate"}


def test_it_plays_in_a_tournament_and_as_an_opponent():
    standings = tournament("bombay", [Dice, last, "heuristic"], 12).tables["standings"]
    assert standings.agent[0] == "heuristic"
    for opponent in (Last, last):
        env = vector_env("bombay", 2, players=2, opponents=opponent, seat=1)
        env.reset(seed=0)
        expected = env.game.new_state(0)
        while expected.current_player == 0:
            expected.apply(expected.legal_actions()[-1])
        assert pickle.loads(pickle.dumps(env)).copy_state(0).to_dict() == expected.to_dict()


def test_even_its_private_state_holds_no_secret():
    wins = simulate(ms.load_game(WAGER), Spy, 900).results.query("seat == 0").win
    assert 0.28 < wins.mean() < 0.39  # a third, as for any guess


def test_it_sees_what_its_seat_sees_and_serves_no_other_seat():
    game = ms.load_game("florence")
    state = game.new_state(3)
    witness = make_agent(Witness, game)
    compiled = make_agent(echo, game)
    Witness.seen.clear()
    for seat, _ in moves(state):
        if len(choices := state.position.choices(seat)) > 1:
            witness.act(state)
            view = Witness.seen[-1][1]
            assert (view.observation == state.observe(seat)).all()
            assert np.flatnonzero(view.action_mask).tolist() == state.legal_actions()
            assert view.describe() == state.describe(seat) == view.sample().describe(seat)
            total = state.observe(seat).sum(dtype=float)
            assert compiled.act(state) == choices[int(total * 16) % len(choices)]
    assert len({(agent, view.seat) for agent, view in Witness.seen}) == 4
    assert len({agent for agent, _ in Witness.seen}) == 4


@pytest.mark.parametrize(
    ("spec", "error", "message"),
    [
        ("Broken:how=raises", ZeroDivisionError, "mine"),
        ("Broken:how=illegal", ms.IllegalActionError, "Broken: may not play 'take blue' now"),
        ("Broken:how=nothing", ms.IllegalActionError, "must be a whole number, not None"),
        ("stray", ms.IllegalActionError, "stray: chose an action that is not among its choices"),
        ("vandal", ms.IllegalActionError, "not among its choices"),
        ("numpy_user", ms.MeepleError, r"test_own_agents.py, line \d+, in numpy_user: .*'argmax'"),
        ("Broken", ms.MeepleError, "missing a required argument: 'how'"),
        ("Mute", ms.MeepleError, r"needs a method act\(self, view\)"),
        ("Dise", ms.MeepleError, "the nearest is 'Dice'"),
        ("HERE", ms.MeepleError, "neither a class nor a function"),
        ("run_python.__class__.x", ms.MeepleError, "unknown name"),
    ],
)
def test_its_faults_reach_the_caller(spec, error, message):
    with pytest.raises(error, match=message):
        simulate("bombay", f"{HERE}:{spec}", 3)


@pytest.mark.parametrize(
    "value",
    [
        "plain text",
        "12",
        "true",
        "a,b=c",
        "[x",
        ' "q" ',
        "",
        [1, "a,b=2"],
        {"a": 1, "b": [0.5]},
        False,
    ],
)
def test_any_option_survives_being_written_as_a_label(value):
    label = write_spec(f"{HERE}:Dice", {"skip": value, "last": 1})
    spec = parse_spec(label)
    assert (spec.options.model_dump(), spec.label) == ({"skip": value, "last": 1}, label)


def test_a_stored_file_never_imports_the_module_that_it_names(tmp_path):
    simulate("bombay", Last, 1, out=tmp_path / "own")
    simulate("bombay", "random", 1, out=tmp_path / "forged")
    for name in ("own", "forged"):
        settings = json.loads((tmp_path / name / "run.json").read_text())
        for agent in settings["agents"]:
            agent["spec"] = "not_installed:Agent"
        (tmp_path / name / "run.json").write_text(json.dumps(settings))
    assert load_run(tmp_path / "own").replay(0).end.is_terminal  # its actions were recorded
    with pytest.raises(ms.MeepleError, match="does not import"):
        load_run(tmp_path / "forged").replay(0)
    session = Session(ms.load_game("bombay").new_state(), 0, f"{HERE}:Last", 0)
    save_session(session, tmp_path / "game.json")
    with pytest.raises(ms.MeepleError, match=f"add --agent {HERE}:Last"):
        load_session(tmp_path / "game.json", "bombay")
    assert load_session(tmp_path / "game.json", "bombay", f"{HERE}:Last").seat == 0


def test_the_examples_are_found_in_the_current_folder(tmp_path):
    shutil.copy(ROOT / "examples" / "own_agents.py", tmp_path)
    agents = ["own_agents:Greedy", "own_agents:eager", "random"]
    command = ["tournament", "bombay", "--games", 6, *(f"--agent={each}" for each in agents)]
    output, _ = run_python("-P", "-m", "experiments.cli", *command, cwd=tmp_path)
    assert "own_agents:Greedy is rated highest" in output
