"""Turns are simultaneous: their order changes nothing, and none shows before the board rotates."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents import make_agent
from meeple_sim.compiled import bytes_of
from tests.formaggio.table import load, only_cards, position, rotate, table, table_1
from tests.support import play

# Everyone draws from a deck that is nearly empty, which is where turns could collide.
CONTESTED = only_cards({"soft gold": 3, "hard bronze": 4, "blue silver": 5}) | {
    f"boards.{board}.barn": {"cost": 0, "resource": "orders"} for board in "1234"
}
GAMES = [load(2), load(3), load(4), load(4, CONTESTED)]
AGENTS = ["random", "heuristic", "mcts:sims=30,rollout=random", "mcts:sims=30,rollout=heuristic"]


def take_turn(state, seat, rng):
    """A whole turn at random, which ends late. Returns its actions."""
    actions = []
    end = state.game.action_id("end")
    while end not in actions:
        choices = [action for action in state.legal_actions(seat) if action != end]
        stop = not choices or (end in state.legal_actions(seat) and rng.random() < 0.1)
        actions.append(end if stop else rng.choice(choices))
        state.apply(actions[-1], seat)
    return actions


def view(state, seat):
    parts = {name: by_seat[seat] for name, by_seat in state.score_parts().items()}
    return state.observe(seat).tolist(), state.legal_actions(seat), state.describe(seat), parts


@settings(max_examples=40)
@given(st.sampled_from(GAMES), st.integers(0, 2**32), st.integers(0, 2**32))
def test_any_interleaving_of_the_same_choices_gives_the_same_position(game, seed, shuffle):
    in_order = game.new_state(seed)
    mixed = game.new_state(seed)
    rng = random.Random(seed)
    shuffler = random.Random(shuffle)
    while not in_order.is_terminal:
        turns = {seat: take_turn(in_order, seat, rng) for seat in in_order.to_move}
        order = [seat for seat, actions in turns.items() for _ in actions]
        shuffler.shuffle(order)
        for seat in order:
            mixed.apply(turns[seat].pop(0), seat)
        assert bytes(bytes_of(mixed.record)) == bytes(bytes_of(in_order.record))


def forks(game, seed):
    """For each turn: its start, and copies in which seat 0 has played some or all of its turn."""
    state = game.new_state(seed)
    rng = random.Random(seed)
    while not state.is_terminal:
        start = state.copy()
        actions = take_turn(state, 0, rng)
        cuts = {len(actions), rng.randint(1, len(actions))}
        yield start, [play(start.copy(), *actions[:cut], seat=0) for cut in cuts]
        for seat in state.to_move:
            take_turn(state, seat, rng)


@pytest.mark.parametrize("game", GAMES, ids=["2", "3", "4", "contested"])
def test_seat_1_sees_and_scores_nothing_of_seat_0s_turn(game):
    for start, later in forks(game, seed=1):
        for state in later:
            assert position(state) != position(start)
            assert view(state, 1) == view(start, 1)
            assert position(state.determinize(1)) == position(start)


@pytest.mark.parametrize("spec", AGENTS)
@pytest.mark.parametrize("game", GAMES[2:], ids=["4", "contested"])
def test_seat_1_plays_the_same_turn_whatever_seat_0_has_done(game, spec):
    def turn_of_seat_1(state):
        agent = make_agent(spec, game, seed=5)
        actions = []
        while 1 in state.to_move:
            actions.append(agent.act(state, seat=1))
            state.apply(actions[-1], 1)
        return actions, state.observe(1).tolist()

    for start, later in forks(game, seed=2):
        alone = turn_of_seat_1(start)
        assert [turn_of_seat_1(state) for state in later] == [alone] * len(later)


def test_a_last_cheese_is_hidden_until_the_turn_ends():
    start = table(overrides={"cheese_tokens": 1})
    state = play(start.copy(), "make vigneto 4", "end")
    assert view(state, 1) == view(start, 1)
    assert not rotate(state.determinize(1)).is_terminal
    assert rotate(state).is_terminal


def test_a_majority_is_lost_only_when_the_board_rotates():
    state = rotate(play(table_1("regioni"), "make regioni 1"))
    token = state.record.region_tokens[0]
    play(state, "make regioni 12", seat=1)
    assert state.score_parts()["regioni"][0] == token
    assert rotate(state).score_parts()["regioni"][0] == 3


def test_determinize_keeps_the_seats_own_turn_and_reopens_the_others():
    start = table_1()
    own = play(start.copy(), "make banca 2", "end", seat=3)
    state = play(own.copy(), "gather 2 soft", "end", seat=0)
    assert state.to_move == (1, 2)
    assert state.determinize(3).to_move == (0, 1, 2)
    assert position(state.determinize(3)) == position(own)


def test_search_cannot_foresee_an_order_card():
    state = table(resource="orders")
    samples = (play(state.determinize(0, seed), "gather 1 soft") for seed in range(100))
    assert len({tuple(sample.record.players[0].orders) for sample in samples}) == 9
