"""Agents that are given as themselves, and that no import could find."""

import functools
import gc
import pickle
import threading
import weakref
from dataclasses import dataclass

import pandas as pd
import pytest

import meeple_sim as ms
from agents import make_agent
from experiments import ablate, load_run, simulate, tournament
from meeple_sim.agent.specs import parse_spec
from meeple_sim.envs import vector_env


@dataclass  # so it has no hash
class Nth:
    place: int = 0

    def act(self, view):
        return view.legal_actions[self.place]


@dataclass(slots=True)
class Slotted:
    def act(self, view):
        return view.legal_actions[-1]


class Remembering:
    """It keeps what it has seen, and has no hook."""

    def __init__(self):
        self.seats = set()

    def act(self, view):
        self.seats.add(view.seat)
        assert self.seats == {view.seat}
        return view.legal_actions[-1]


class CalledRemembering:
    __init__ = Remembering.__init__
    __call__ = Remembering.act


def nth(view, place):
    return view.legal_actions[place]


def local_class():
    class Local:
        def act(self, view):
            return view.legal_actions[-1]

    return Local


LAST = Nth(-1)
FORMS = {
    "__memory__:Nth": lambda: Nth(-1),
    "__memory__:Slotted": Slotted,
    "__memory__:act": lambda: Nth(-1).act,
    "__memory__:nth": lambda: functools.partial(nth, place=-1),
    "__memory__:Nth ": lambda: functools.partial(Nth, place=-1),
    "__memory__:lambda": lambda: lambda view: view.legal_actions[-1],
    "__memory__:lambda ": lambda: lambda view, a=0, b=0: view.legal_actions[-1],
    "__memory__:lambda  ": lambda: lambda observation, choices, key: choices[-1],
    "__memory__:Local": local_class,
    f"{__name__}:LAST": lambda: f"{__name__}:LAST",
}


def rows(agent):
    return simulate("bombay", [agent, "random"], 2, threads=1).results


@pytest.mark.parametrize("label", FORMS)
def test_every_form_plays_as_the_class_does(label):
    expected = rows(f"{__name__}:Nth:place=-1")
    found = rows(FORMS[label]())
    pd.testing.assert_frame_equal(found.drop(columns="agent"), expected.drop(columns="agent"))
    assert set(found.agent) == {label.strip(), "random"}
    state = ms.load_game("bombay").new_state()
    agent = pickle.loads(pickle.dumps(make_agent(FORMS[label](), state.game)))
    assert agent.act(state) == state.legal_actions()[-1]


def test_agents_in_python_share_one_kernel():
    assert len({parse_spec(each).definition.entry.address for each in (Nth, LAST, Slotted)}) == 1


def test_instances_are_named_in_order():
    bots = [Nth(), Nth(), Nth()]
    bots[2].name = "2nd try!"
    run = simulate("bombay", bots, 3, threads=2)
    assert run.manifest.labels == [f"__memory__:{n}" for n in ("Nth", "Nth_2", "_2nd_try_")]


@pytest.mark.parametrize("make", [Remembering, lambda: Remembering().act, CalledRemembering])
def test_an_instance_carries_nothing_from_one_seat_to_another(make):
    assert simulate("bombay", make(), 1).complete
    assert simulate("bombay", [make(), "random"], 2, players=2, threads=1).complete  # in rotation
    env = vector_env("bombay", 1, opponents=make(), seat=3)
    assert env.reset(seed=0)[1]["seat"].tolist() == [3]


def test_a_model_of_stable_baselines_is_shared_by_the_copies():
    class Model:
        calls = 0

        def __init__(self):
            self.lock = threading.Lock()  # like a trained one, it cannot be copied

        def get_parameters(self):
            return {}

    class Predicting(Remembering):
        def act(self, view):
            self.model.calls += 1
            return super().act(view)

    bot = Predicting()
    bot.model = Model()
    simulate("bombay", bot, 1)
    assert bot.model.calls > 0 and not bot.seats


def test_analyses_and_environments_tell_instances_of_one_class_apart():
    first, last = Nth(0), Nth(-1)
    standings = tournament("bombay", [first, last], 4).tables["standings"].set_index("agent")
    named = [f"{__name__}:Nth:place={place}" for place in (0, -1)]
    expected = tournament("bombay", named, 4).tables["standings"].set_index("agent")
    assert list(standings.score[["__memory__:Nth", "__memory__:Nth_2"]]) == list(
        expected.score[named]
    )
    assert ablate("bombay", "buy", last, 4).tables["bans"].games[0] == 4
    envs = [vector_env("bombay", 1, players=3, opponents=o, seat=2) for o in ([first, last], named)]
    for env in envs:
        env.reset(seed=0)
    assert envs[0].copy_state(0) == envs[1].copy_state(0)


def test_a_resume_takes_an_equal_agent_and_refuses_another(tmp_path):
    begun = Nth(-1)
    simulate("bombay", begun, 2, out=tmp_path)
    assert simulate("bombay", Nth(-1), 2, out=tmp_path, resume=True).complete
    with pytest.raises(ms.MeepleError, match="a value that it reads"):
        simulate("bombay", Nth(0), 2, out=tmp_path, resume=True)
    assert load_run(tmp_path).replay(1).end.is_terminal


def test_it_is_not_kept_alive_and_its_name_then_says_so():
    agent = Nth(-1)
    label = simulate("bombay", agent, 1).manifest.labels[0]
    reference = weakref.ref(agent)
    del agent
    gc.collect()
    assert reference() is None
    with pytest.raises(ms.MeepleError, match="pass the agent itself again"):
        parse_spec(label)


def test_a_job_on_another_thread_does_not_take_its_name():
    mine = Nth(0)
    theirs = Nth(-1)
    label = simulate("bombay", mine, 1).manifest.labels[0]
    other = threading.Thread(target=simulate, args=("bombay", theirs, 1))
    other.start(), other.join()
    assert parse_spec(label).definition.source is mine


class Locked:
    def __init__(self):
        self.lock = threading.Lock()

    def begin_game(self):
        pass

    act = Nth.act


class Deaf(Nth):
    def observe_move(self, move):
        pass


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: lambda: 0, r"must take \(observation, choices, key\), or \(view\)"),
        (lambda: functools.partial(Nth, plaice=1), "plaice"),
        (lambda: make_agent("random", ms.load_game("bombay")), "pass what it was made from"),
        (Locked, "each seat needs a copy"),
        (Deaf, r"observe_move must take \(self, move, view\)"),
        (object, "must be a spec"),
    ],
)
def test_what_cannot_play_is_refused(make, message, tmp_path):
    with pytest.raises(ms.MeepleError, match=message):
        simulate("bombay", make(), 1, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.extras
def test_it_travels_to_a_cluster():
    from distributed import Client

    places = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=1, threads_per_worker=1, processes=False, **places) as one:
        found = simulate("bombay", [Nth(-1), "random"], 2, cluster=one).results
        with pytest.raises(ms.MeepleError, match="cannot be sent to a cluster"):
            simulate("bombay", functools.partial(nth, place=threading.Lock()), 2, cluster=one)
    pd.testing.assert_frame_equal(found, rows(Nth(-1)))
