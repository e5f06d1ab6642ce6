"""Batched agents play exactly the games of a Python agent that makes the same choices."""

import pickle
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

import meeple_sim as ms
from agents import BatchSearch, make_agent
from experiments import selfplay, simulate
from experiments.runner.batch import Simulator
from experiments.runner.plan import make_plan
from experiments.store.manifest import GiftRecord
from meeple_sim.compiled import Bool, new_array
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.engine.handouts import gifts_of
from tests.agents.batched.support import ignorant
from tests.support import GAMES, moves

FOUR = ms.load_game("connect_four")


def pick(observation, mask, key):
    """Depends on everything that it is given."""
    choices = np.flatnonzero(mask)
    return choices[(np.flatnonzero(observation).sum() + key % 1000) % len(choices)]


class Single:
    def act(self, view):
        return pick(view.observation, view.action_mask, view.key & MAX_SEED)


class Many:
    def __init__(self, batch_size=5):
        self.batch_size = batch_size
        self.sizes = []

    def act_batch(self, observations, masks, keys):
        self.sizes.append(len(masks))
        return list(map(pick, observations, masks, keys))


class Answers:
    def __init__(self, answer):
        self.answer = answer

    def act_batch(self, observations, masks):
        return self.answer(masks)


class Counter:
    """A Python agent whose choices show whether it was told of its own game, and no other."""

    def begin_game(self):
        self.total = 0

    def observe_move(self, move, view):
        self.total += len(move.name)

    def act(self, view):
        return view.legal_actions[self.total % len(view.legal_actions)]


def rows_of(table):
    return pa.table(table).drop_columns("agent").to_pylist()


def played(game, agents, games, **changes):
    plan = make_plan(game, agents, games, seed=3).with_manifest(**changes)
    return rows_of(Simulator(plan).play(range(games)))


@pytest.mark.parametrize(("batch_size", "threads"), [(1, 1), (5, 1), (5, 3), (512, 1)])
def test_results_depend_on_neither_the_batch_size_nor_the_threads(batch_size, threads):
    expected = simulate(FOUR, [Single, "random"], 24, threads=1).results
    found = simulate(FOUR, [Many(batch_size), "random"], 24, threads=threads).results
    assert rows_of(found) == rows_of(expected)


def test_one_call_serves_every_game_that_waits_and_a_finished_one_is_replaced():
    agent = Many(8)
    rows = played(FOUR, [agent], 40)
    assert max(agent.sizes) == 8
    assert agent.sizes[:40] == [8] * 40  # longer than most games
    assert sum(agent.sizes) <= sum(row["decisions"] for row in rows)


@pytest.mark.parametrize("name", GAMES)
def test_bans_gifts_openings_and_other_agents_work_side_by_side(name):
    game = ms.load_game(name)
    gift = GiftRecord(name=gifts_of(game).gifts[0].name, round=2)

    def rows(kind, other):
        agents = [f"{__name__}:{kind}:ban=*a*", other, "expert", "heuristic"]
        return played(game, agents, 4, gift=gift, opening=3)

    found = rows("Many", Many(3))
    assert found == rows("Single", Single)
    assert any(row["restricted"] for row in found) and any(row["gifted"] for row in found)


def test_a_python_agent_with_hooks_is_told_only_of_its_own_game():
    assert played(FOUR, [Many, Counter], 12) == played(FOUR, [Single, Counter], 12)


def test_self_play_stores_the_same_rows(tmp_path):
    def data(agent, folder):
        written = selfplay(FOUR, [agent, "mcts:sims=4"], 12, out=tmp_path / folder, threads=1)
        return next(written.batches(10**6))

    np.testing.assert_equal(data(Many, "many"), data(Single, "single"))


@pytest.mark.parametrize("threads", [1, 2])
def test_rollouts_and_analyses_are_batched(threads):
    states = FOUR.new_states(12, threads=threads)
    agent = Many(4)
    assert states.rollout([agent, Counter]) == states.rollout([Single, Counter])
    assert max(agent.sizes) == 4
    agent.sizes.clear()
    make_agent(agent, FOUR).analyse(states)
    assert sorted(agent.sizes) == ([4, 4, 4] if threads == 1 else [2, 2, 4, 4])


def test_a_stop_keeps_the_games_that_ended_in_order():
    stop = new_array(Bool, 1)

    class Stopping(Many):
        def act_batch(self, observations, masks, keys):
            stop[0] = len(self.sizes) == 60
            return super().act_batch(observations, masks, keys)

    agent = Stopping()
    simulator = Simulator(make_plan(FOUR, [agent], 40, seed=3), stop)
    rows = rows_of(simulator.play(range(40)))
    whole = played(FOUR, [Single], 40)
    assert 0 < len(rows) < len(whole) and rows == whole[: len(rows)]
    stop[0] = False
    assert rows_of(simulator.play(range(40))) == whole


@pytest.mark.parametrize("name", GAMES)
def test_what_it_is_given_is_the_same_whatever_the_secrets(name):
    given = []

    class Spy:
        def act_batch(self, observations, masks, keys, views):
            given.append((observations, masks, keys, [view._sample.to_dict() for view in views]))
            return masks.argmax(axis=1)

    state = ms.load_game(name).new_state(1)
    first, second = (make_agent(Spy(), state.game) for _ in range(2))
    for step, (seat, _) in enumerate(moves(state)):
        if step % 25 == 0:
            first.act(state, seat)
            second.act(state.determinize(seat, step), seat)
    assert len(given) > 4
    np.testing.assert_equal(given[::2], given[1::2])


def test_the_arrays_are_the_agents_to_keep_or_to_spoil():
    kept = []

    class Spoiler(Many):
        def act_batch(self, observations, masks, keys):
            actions = super().act_batch(observations, masks, keys)
            kept.append((observations, observations.copy()))
            masks[:] = False
            return actions

    assert played(FOUR, [Spoiler()], 6) == played(FOUR, [Single], 6)
    assert all((array == copy).all() for array, copy in kept)


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (lambda masks: np.full(len(masks), 3), r"may not play 'drop 3' now.*row 0"),
        (lambda masks: np.full(len(masks), 7), r"7.*row 0"),
        (lambda masks: np.full(len(masks), -1), r"-1.*row 0"),
        (lambda masks: masks.astype(float), r"integers of shape \(4,\), not float64 of shape"),
        (lambda masks: np.zeros(len(masks)), r"integers of shape \(4,\), not float64"),
        (lambda masks: None, r"integers of shape \(4,\), not object"),
        (lambda masks: [[0], [0, 1]], "that NumPy cannot use"),
    ],
)
def test_a_bad_answer_is_named(answer, complaint):
    with pytest.raises(ms.MeepleError, match=f"agent __memory__:Answers.*{complaint}"):
        simulate(FOUR, Answers(answer), 4, threads=1)


def test_a_policy_must_be_probabilities_over_the_mask():
    def answer(weight):
        cells = np.full((1, 7), weight)
        return Answers(lambda masks: SimpleNamespace(action=[0], policy=cells, action_values=cells))

    state = FOUR.new_state()
    assert make_agent(answer(1 / 7), FOUR).analyse(state).policy == pytest.approx([1 / 7] * 7)
    for weight in (1.0, np.nan):
        with pytest.raises(ms.MeepleError, match="must add up to 1"):
            make_agent(answer(weight), FOUR).analyse(state)


def test_its_exception_reaches_the_caller_and_it_can_play_on():
    agent = Answers(lambda masks: 1 / 0)
    seated = make_agent(agent, FOUR)
    with pytest.raises(ZeroDivisionError):
        simulate(FOUR, agent, 4)
    with pytest.raises(ZeroDivisionError):
        seated.act(FOUR.new_state())
    agent.answer = lambda masks: [2]
    assert seated.act(FOUR.new_state()) == 2


@pytest.mark.parametrize(
    ("members", "complaint"),
    [
        ({"act_batch": lambda self, observations: 0}, r"take \(self, observations, masks\)"),
        ({"begin_game": lambda self: None}, "cannot have begin_game"),
        ({"batch_size": 0}, "batch_size must be from 1"),
    ],
)
def test_a_wrong_form_is_refused_before_a_folder_is_made(members, complaint, tmp_path):
    kind = type("Wrong", (), {"act_batch": lambda self, observations, masks: 0} | members)
    with pytest.raises(ms.MeepleError, match=complaint):
        simulate(FOUR, kind, 2, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_search_is_a_batched_agent_whose_visits_are_stored(tmp_path):
    search = BatchSearch(FOUR, sims=12)

    def data(batch_size):
        agent = search.agent(ignorant(FOUR), temperature=1, batch_size=batch_size)
        written = selfplay(FOUR, agent, 3, out=tmp_path / str(batch_size), threads=1)
        return next(written.batches(10**6))

    rows = data(3)
    np.testing.assert_equal(rows, data(1))
    free = rows["mask"].sum(axis=1) > 1
    assert (rows["policy"][free].max(axis=1) < 1).all()
    assert (np.isfinite(rows["action_values"]) == (rows["policy"] > 0))[free].all()


def test_a_search_takes_a_win_keeps_to_a_ban_and_pickles():
    state = FOUR.new_state()
    for column in (3, 0, 3, 0, 3, 1):
        state.apply(column)
    agent = make_agent(BatchSearch(FOUR, sims=50).agent(ignorant(FOUR)), FOUR)
    found = pickle.loads(pickle.dumps(agent)).analyse(state)
    assert (found.action, found.action_values[3]) == (3, 1)
    assert make_agent(f"{__name__}:SEARCHER:ban=drop 3", FOUR).analyse(state).policy[3] == 0


def test_a_resume_with_other_weights_is_refused(tmp_path):
    def searcher(bias):
        return BatchSearch(FOUR, 2).agent(lambda seen, masks: ignorant(FOUR)(seen + bias, masks))

    simulate(FOUR, searcher(np.zeros(1)), 1, out=tmp_path)
    simulate(FOUR, searcher(np.zeros(1)), 1, out=tmp_path, resume=True)
    with pytest.raises(ms.MeepleError, match="cannot resume"):
        simulate(FOUR, searcher(np.ones(1)), 1, out=tmp_path, resume=True)


@pytest.mark.extras
def test_a_network_in_half_precision_plays_and_may_answer_with_a_tensor():
    import torch

    class Network(torch.nn.Linear):
        def act_batch(self, observations, masks):
            logits = self(torch.from_numpy(observations).bfloat16())
            return logits.where(torch.from_numpy(masks), -torch.inf).argmax(dim=1)

    network = Network(FOUR.observation_size, FOUR.num_actions, dtype=torch.bfloat16)
    assert simulate(FOUR, [network, "random"], 4).games == 4


SEARCHER = BatchSearch(FOUR, sims=20).agent(ignorant(FOUR))
