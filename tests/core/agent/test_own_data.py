"""A run is never resumed with other weights, wherever a user's agent got them."""

import json
import time
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

import meeple_sim as ms
from agents import kit
from experiments import simulate
from experiments.runner import cluster
from experiments.runner.plan import make_plan
from meeple_sim.agent.specs import parse_spec
from meeple_sim.compiled import array_of
from meeple_sim.kit import Array, Record, jit
from tests.support import run_python


def best(view, weights):
    return max(view.legal_actions, key=lambda action: weights[action])


class Loading:
    def __init__(self, stem="weights"):
        self.weights = np.load(f"{stem}.npy")  # a name that is written nowhere whole

    def act(self, view):
        return best(view, self.weights)


class Slotted:
    __slots__ = ("weights",)
    __init__ = Loading.__init__
    act = Loading.act


class Caching(Loading):
    loaded: ClassVar = {}

    def __init__(self):
        self.weights = self.loaded["last"] = Loading().weights


class Modelled:
    """Its numbers lie inside a library's object."""

    def __init__(self):
        self.model = CubicSpline(range(7), Loading().weights)

    def act(self, view):
        return best(view, self.model(range(7)))


class Lazy:
    def __init__(self, path):
        self.path = path

    def act(self, view):
        return best(view, np.load(self.path))


def reading(view):
    return best(view, np.load("weights.npy"))


class Chatty(Loading):
    """What differs each time that it is made is no weight, and nor is its log."""

    def __init__(self):
        super().__init__()
        self.born = time.perf_counter_ns()
        self.rng = np.random.default_rng()

    def act(self, view):
        with Path("moves.log").open("a") as log:
            log.write("moved\n")
        return super().act(view)


@pytest.fixture(autouse=True)
def weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("weights.npy", np.arange(7.0))
    Path("moves.log").touch()


@pytest.mark.parametrize(
    ("make", "changed"),
    [
        (lambda: Loading, "its attribute weights"),
        (lambda: partial(Loading, stem="weights"), "its attribute weights"),
        (lambda: Slotted, "its attribute weights"),
        (lambda: Caching, "its attribute weights"),
        (lambda: Chatty, "its attribute weights"),
        (lambda: Modelled, "its attribute model"),
        (Modelled, "a library's object"),
        (lambda: f"{__name__}:Lazy:path=weights.npy", "the file weights.npy"),
        (lambda: Lazy(Path("weights.npy")), "the file weights.npy"),
        (lambda: reading, "the file weights.npy"),
    ],
)
def test_a_resume_takes_the_same_weights_and_refuses_others(make, changed):
    def play(**options):
        return simulate("connect_four", [make(), "random"], 2, out="run", threads=1, **options)

    play()
    np.save("weights.npy", np.arange(7.0))
    assert play(resume=True).complete
    np.save("weights.npy", -np.arange(7.0))
    with pytest.raises(ms.MeepleError, match=f"cannot resume .*: {changed} has changed"):
        play(resume=True)


def test_a_run_that_kept_only_the_digest_of_the_code_resumes():
    simulate("connect_four", Loading, 2, out="run", threads=1)
    settings = json.loads(Path("run/run.json").read_text())
    for agent in settings["agents"]:
        agent["hashes"] = {"code": agent["hashes"]["code"]}
    Path("run/run.json").write_text(json.dumps(settings))
    assert simulate("connect_four", Loading, 2, out="run", resume=True).complete


class Weighted(Record):
    weights: Array[float]
    world: kit.World


@jit
def first(memory, root):
    return root.choices[0]


def test_what_a_compiled_agent_prepares_counts_too():
    def prepare(game, options):
        return Weighted(weights=array_of(float, Loading().weights), world=kit.new_world(game))

    agent = kit.CompiledAgent(choose=first, memory=Weighted, prepare=prepare)
    game = ms.load_game("connect_four")
    before = parse_spec(agent).own_digests(game)
    np.save("weights.npy", -np.arange(7.0))
    after = parse_spec(agent).own_digests(game)
    assert [part for part in before if before[part] != after[part]] == ["its attribute weights"]


BOT = """
from numpy.polynomial import Polynomial
class Bot:
    def __init__(self):
        self.model = Polynomial([1, 2])
        self.model.words = set("abcdefgh")
    def act(self, view): pass
"""


def test_another_process_finds_the_same_digests(monkeypatch):
    Path("bot.py").write_text(BOT)
    script = "from meeple_sim.agent import specs\n"
    script += "print(specs.parse_spec('bot:Bot').own_digests(None))"
    found = []
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        found.append(run_python("-c", script, cwd=Path.cwd())[0])
    assert found[0] == found[1] and "its attribute model" in found[0]


@pytest.mark.parametrize(
    ("agent", "changed"),
    [(Loading, "its attribute weights"), (Lazy("weights.npy"), "the file weights.npy")],
)
def test_a_worker_with_other_weights_is_refused(agent, changed):
    plan = make_plan(ms.load_game("connect_four"), [agent], 2, 0)
    job = (cluster._settings(plan), cluster.code_digest(plan), None)
    cluster._check(*job)
    np.save("weights.npy", -np.arange(7.0))
    with pytest.raises(ms.MeepleError, match=f"it differs in {changed}"):
        cluster._check(*job)
