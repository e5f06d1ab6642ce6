import dataclasses
import importlib
import itertools
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest

import meeple_sim as ms
from agents import kit, make_agent
from agents.chances import Chances
from agents.expert.panel import shipped_file
from benchmarks.own_agents import twins
from experiments import selfplay, simulate
from experiments.runner.batch import Simulator
from experiments.runner.plan import make_plan
from meeple_sim.agent.specs import parse_spec
from meeple_sim.compiled import Bool, array_of
from meeple_sim.files import file_hash
from tests.agents.kit import probes
from tests.support import GAMES, ROOT, moves, run_python
from tests.wager import WAGER

PROBE = f"{probes.__name__}:PROBE"


@pytest.fixture(autouse=True)
def examples(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")


def decisions(game, every):
    state = game.new_state(3)
    for step, _ in enumerate(moves(state, 3)):
        if step % every == 0 and len(state.legal_actions(seat := state.to_move[-1])) > 1:
            yield state, seat


def ask(spec, state, seat=None):
    """The memory of the seat that was asked."""
    probes.made.clear()
    make_agent(spec, state.game).act(state, seat)
    return probes.made[state.current_player if seat is None else seat]


def last_position(game, world):
    return ms.State(game, world.private[0].state, 0)


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.checked
def test_a_world_answers_as_a_state_does(name):
    game = ms.load_game(name)
    for state, seat in decisions(game, 13):
        memory = ask(PROBE, state, seat)
        assert (kit.as_numpy(memory.observation) == state.observe(seat)).all()
        assert np.flatnonzero(kit.as_numpy(memory.legal)).tolist() == state.legal_actions(seat)
        assert memory.mover == seat and memory.hint in state.legal_actions(seat)
        before, after = (last_position(game, each) for each in (memory.world, memory.other))
        assert before.key(seat) == state.key(seat) and after.key() != before.key()
        scores = after.scores()
        leads = [score - np.delete(scores, seat).max() for seat, score in enumerate(scores)]
        expected = np.column_stack([scores, leads, after.ranks(), after.win_shares()])
        assert (kit.as_numpy(memory.figures).reshape(expected.shape) == expected).all()
        assert [each.decisions for each in probes.made].count(0) == game.players - 1


def test_a_world_keeps_to_the_agents_ban():
    state = ms.load_game("formaggio").new_state()
    *kept, banned = state.legal_actions()
    memory = ask(f"{PROBE}:ban={state.game.action_name(banned)}", state)
    assert np.flatnonzero(kit.as_numpy(memory.legal)).tolist() == kept and memory.hint in kept


@pytest.mark.parametrize(
    ("how", "message"),
    [
        (probes.ILLEGAL, "not legal in its world"),
        (probes.FORGED, "not legal in its world"),
        (probes.NO_SUCH_ACTION, "not legal in its world"),
        (probes.WRONG_SEAT, "not to move"),
        (probes.NO_SEAT, "not to move"),
        (probes.FINISHED, "game is over"),
        (probes.ALIASED, "game is over"),
        (probes.FAR_SEAT, "a seat that the game does not have"),
        (probes.FAR_VIEW, "a seat that the game does not have"),
        (probes.UNSAMPLED, "before sample or copy"),
        (probes.STALE, "before sample or copy"),
        (probes.UNMADE, r"give it new_world\(game\)"),
        (probes.FOREIGN, "made for another game"),
        (probes.OWN_ROOT, "only the root that choose was given"),
        (probes.STRAY, "chose an action that is not among its choices"),
        (probes.VANDAL, "chose an action that is not among its choices"),
        (probes.WEIGH_STRAY, "weighed an action"),
        (probes.WEIGH_NAN, "negative or not finite"),
        (probes.NO_HEURISTIC, "a game that has none"),
        (probes.NO_EXPERT, "based on ExpertOptions"),
    ],
)
@pytest.mark.checked
def test_a_misuse_raises(how, message):
    game = ms.load_game(WAGER)
    agent = make_agent(f"{PROBE}:how={how}", game)
    state = game.new_state()
    with pytest.raises(ms.MeepleError, match=message):
        agent.act(state), agent.act(state)
    assert state == game.new_state()


def test_even_its_private_fields_hold_no_secret():
    game = ms.load_game(WAGER)
    state = game.new_state(1)
    state.record.coin = 2
    assert state.position.memory[probes.COIN_BYTE] == 2
    wins = simulate(game, f"{PROBE}:how={probes.SPY}", 900).results.query("seat == 0").win
    assert 0.28 < wins.mean() < 0.39  # a third, as for any guess


def test_self_play_records_its_weights(tmp_path):
    spec = f"{PROBE}:how={probes.WEIGHTS}"
    (rows,) = selfplay(ms.load_game(WAGER), spec, 2, out=tmp_path).batches(100)
    assert rows["policy"][:, :6] == pytest.approx(np.tile(np.arange(6) / 15, (2, 1)))


def test_the_experts_value():
    game = ms.load_game("bombay")
    state = next(itertools.islice(decisions(game, 9), 6, None))[0]
    members = parse_spec("expert").members(game)
    found = [ask(f"{probes.__name__}:VALUER:member={member}", state) for member in members]
    figures = np.array([kit.as_numpy(each.figures).reshape(game.players, -1) for each in found])
    wins = figures[:, :, 1].sum(axis=0)
    assert wins / wins.sum() == pytest.approx(Chances(game)(state))
    assert figures[:, :, 0].mean(axis=0).argmax() == wins.argmax()
    end = last_position(game, found[0].world)
    leads = (end.scores() - end.scores().mean()) * game.players / (game.players - 1)
    assert end.is_terminal and figures[0, :, 2] == pytest.approx(leads)
    assert (figures[0, :, 3] == end.win_shares()).all()
    record = simulate(game, probes.VALUER, 1).settings["agents"][0]
    assert (record["spec"], record["members"]) == (f"{probes.__name__}:VALUER", members)
    assert record["hashes"]["path"] == file_hash(shipped_file(game)) and record["hashes"]["code"]


@pytest.mark.parametrize("name", GAMES)
def test_the_example_does_not_peek(name):
    game = ms.load_game(name)
    spec = "rolling_horizon:RHEA:generations=5"
    for step, (state, seat) in enumerate(decisions(game, 7)):
        alike = (state, state.determinize(seat, step))  # other secrets, and other chance to come
        assert len({make_agent(spec, game, step).act(each, seat) for each in alike}) == 1


@pytest.mark.parametrize("name", GAMES)
def test_the_example_plays_as_it_would_on_the_raw_engine(name):
    by_kit, inside = (
        simulate(name, [each.changing(generations=3)], 2, record=True, threads=threads).results
        for each, threads in zip(twins(), (2, 1), strict=True)
    )
    pd.testing.assert_frame_equal(by_kit.drop(columns="agent"), inside.drop(columns="agent"))


def test_the_example_beats_random_and_survives_a_pickle():
    spec = "rolling_horizon:RHEA:generations=10"
    assert simulate("bombay", [spec, *["random"] * 3], 40).summary().win_low[spec] > 0.5
    agent = make_agent(spec, game := ms.load_game("bombay"), 4)
    assert pickle.loads(pickle.dumps(agent)).act(game.new_state()) == agent.act(game.new_state())


def test_a_stop_ends_its_search():
    game = ms.load_game("bombay")
    stop = array_of(Bool, [True])
    endless = "rolling_horizon:RHEA:generations=1000000,population=1000"
    assert len(Simulator(make_plan(game, [endless], 1, 0), stop).play(range(1))) == 0


def test_its_digest_follows_its_code_and_its_scratch_space(tmp_path, monkeypatch):
    source = (ROOT / "examples" / "rolling_horizon.py").read_text("utf-8")
    digests = []
    monkeypatch.syspath_prepend(tmp_path)
    edits = [("", ""), ("# labels", "# Labels"), ("value > best", "value >= best")]
    edits += [
        ("    generations: int\n", "    generations: float\n"),
        ("n=options.p", "n=1+options.p"),
    ]
    for number, (old, new) in enumerate(edits):
        assert old in source
        (tmp_path / f"edited_{number}.py").write_text(source.replace(old, new), "utf-8")
        importlib.invalidate_caches()
        digests.append(parse_spec(f"edited_{number}:RHEA").code())
    assert digests[0] == digests[1] and len(set(digests)) == 4


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"choose": lambda memory, root: 0}, "choose must be marked @jit"),
        ({"choose": kit.is_over}, r"choose must be a function of \(memory, root\)"),
        ({"prepare": lambda game: None}, r"prepare must be a function of \(game, options\)"),
        ({"memory": dict}, "memory must be a subclass of Record"),
        ({"options": probes.Options()}, "options must be a subclass of Section"),
        ({"prepare": lambda game, options: None}, "prepare must return a Memory, not NoneType"),
    ],
)
def test_a_faulty_definition_is_refused(fields, message):
    with pytest.raises(ms.MeepleError, match=message):
        make_agent(dataclasses.replace(probes.PROBE, **fields), ms.load_game(WAGER))


@pytest.mark.extras
def test_the_example_is_found_in_the_current_folder_and_loads_no_expert(tmp_path):
    shutil.copy(ROOT / "examples" / "rolling_horizon.py", tmp_path)
    script = """
import sys, meeple_sim as ms, agents
game = ms.load_game("bombay")
print(agents.make_agent("rolling_horizon:RHEA:horizon=2,ban=buy", game).act(game.new_state()) >= 0)
print("agents.expert.network" in sys.modules)
"""
    assert run_python("-P", "-c", script, cwd=tmp_path)[0].split() == ["True", "False"]
