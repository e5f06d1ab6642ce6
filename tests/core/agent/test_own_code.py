"""Where a user's agent lives, and what tells one form of it from another."""

import sys
import types

import numpy as np
import pytest

import meeple_sim as ms
from agents import make_agent
from meeple_sim.agent.own_code import code_digest, playing
from meeple_sim.agent.specs import parse_spec
from meeple_sim.envs import vector_env
from tests.support import run_python

BOT = """
import functools
import numpy as np
import helper
WEIGHTS, TABLE, SEEN = {"buy": 1}, np.arange(5000), []

class Base:
    patience = 2

@functools.cache
def worth(action, scale=3):
    return WEIGHTS.get(action) or TABLE[action] * helper.factor()

class Bot(Base):
    def act(self, view):
        SEEN.append(view)
        return max(view.legal_actions, key=worth)

def unused():
    return 4
"""
HELPER = "RATE = 7\ndef factor(): return RATE\n"
FIRST = "class Bot:\n    def act(self, view): return view.legal_actions[0]\n"


@pytest.fixture
def module(monkeypatch):
    def module(name, source):
        monkeypatch.setitem(sys.modules, name, made := types.ModuleType(name))
        exec(source, vars(made))
        return made

    return module


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("max(", "min(", True),
        ('"buy": 1', '"buy": 2', True),
        ("np.arange(5000)", "np.arange(5000) - (np.arange(5000) == 2500)", True),
        ("patience = 2", "patience = 3", True),
        ("scale=3", "scale=4", True),
        ("RATE = 7", "RATE = 8", True),
        ("class Base", "# A remark\n\nclass Base", False),
        ("return 4", "return 5", False),
    ],
)
def test_the_digest_follows_the_code_and_values_that_are_reached(
    old, new, counts, tmp_path, monkeypatch
):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    digests = []
    for folder, edit in (("before", old), ("after", new)):
        (tmp_path / folder).mkdir()
        for name, source in (("bot", BOT), ("helper", HELPER)):
            (tmp_path / folder / f"{name}.py").write_text(source.replace(old, edit))
        monkeypatch.syspath_prepend(tmp_path / folder)
        digests.append(parse_spec("bot:Bot").code())
        del sys.modules["bot"], sys.modules["helper"]
    assert (digests[0] != digests[1]) == counts


def test_what_an_agent_notes_in_play_is_no_edit(module):
    cell = module("cell", BOT.replace("import helper", ""))
    before = code_digest(cell.Bot)
    with playing([cell.Bot]):
        cell.SEEN.append(1)
    assert code_digest(cell.Bot) == before
    cell.WEIGHTS["buy"] = 5
    assert code_digest(cell.Bot) != before


def test_compiled_code_is_never_played_with_a_value_that_has_changed(module, tmp_path, monkeypatch):
    state = ms.load_game("bombay").new_state()
    legal = state.legal_actions()
    make_agent("random", state.game).act(state)
    monkeypatch.setenv("MEEPLE_CACHE_DIR", str(tmp_path))
    function = "def {}(observation, choices, key): return ACTION\n"
    source = "import numba\nfrom meeple_sim.kit import jit\n"
    source += f"@jit\n{function.format('ours')}@numba.njit\n{function.format('theirs')}"
    cell = module("cell", source)
    cell.ACTION = legal[0]
    assert [make_agent(f, state.game).act(state) for f in (cell.ours, cell.theirs)] == [
        legal[0]
    ] * 2
    cell.ACTION = legal[1]
    assert make_agent(cell.theirs, state.game).act(state) == legal[1]
    with pytest.raises(ms.MeepleError, match="changed after it was compiled"):
        make_agent(cell.ours, state.game)


class Predicting:
    def act(self, view):
        return np.array(view.legal_actions[-1])  # as Stable-Baselines3's `predict` gives it


def test_an_array_with_no_dimension_is_an_action_everywhere():
    state = ms.load_game("bombay").new_state()
    action = make_agent(Predicting, state.game).act(state)
    assert action == state.legal_actions()[-1]
    twin = state.copy()
    state.apply(action), twin.apply(np.array(action), np.array(0))
    assert twin.to_dict() == state.to_dict()


class Counting:
    begun = longest = 0

    def begin_game(self):
        Counting.begun += 1
        self.decisions = 0

    def act(self, view):
        self.decisions += 1
        Counting.longest = max(Counting.longest, self.decisions)
        return view.legal_actions[0]


def test_it_is_told_when_a_game_begins_and_games_side_by_side_do_not_share_it():
    def play(size, games):
        Counting.begun = Counting.longest = ended = 0
        env = vector_env("bombay", size, players=2, opponents=Counting, seat=1)
        env.reset(seed=[0] * size)
        while ended < size * games:
            ended += env.step(np.zeros(size, int))[2].sum()
        return Counting.begun, Counting.longest

    games, decisions = play(1, 1)
    assert games == 1 and play(3, 2) == (6, decisions)  # passing throughout, all are as long
    state = ms.load_game("bombay").new_state()
    agent = make_agent(Counting, state.game)
    Counting.begun = 0
    agent.act(state), agent.act(state), agent.begin_game(), agent.act(state)
    assert Counting.begun == 2


def test_a_file_may_bear_the_name_of_one_of_our_agents(tmp_path, monkeypatch):
    with pytest.raises(ms.MeepleError, match="agent policy: 'Bot' must read key=value"):
        parse_spec("policy:Bot")
    (tmp_path / "policy.py").write_text(FIRST)
    (tmp_path / "agents.py").write_text(FIRST)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert parse_spec("policy:Bot").is_own and not parse_spec("policy:path=a").is_own
    del sys.modules["policy"]
    with pytest.raises(ms.MeepleError, match=r"your agents\.py is hidden by the module agents"):
        parse_spec("agents:Bot")


@pytest.mark.parametrize("file", ["agents.py", "agents/__init__.py"])
def test_a_file_that_hides_our_package_is_named(file, tmp_path):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text(FIRST)
    script = """
import gymnasium
try:
    gymnasium.make("bombay_sim:Bombay-v0")
except ValueError as error:
    print(error)
"""
    assert (
        f"{file} hides the installed package 'agents'" in run_python("-c", script, cwd=tmp_path)[0]
    )


@pytest.mark.extras
def test_an_opponent_from_a_notebook_cell_plays_in_spawned_workers():
    script = f"""{FIRST}
import gymnasium as gym, numpy as np
make = lambda: gym.make("bombay_sim:Bombay-v0", opponents=Bot, seat=3)
made = make()
env = gym.vector.AsyncVectorEnv([make, lambda: made], context="spawn")
print((env.reset(seed=[5, 5])[0] == made.reset(seed=5)[0]).all())
env.close()
"""
    assert run_python("-c", script)[0] == "True\n"
