import itertools
import json
import pickle

import pytest

import meeple_sim as ms
from tests.support import GAMES, moves, play


@pytest.mark.parametrize("name", GAMES)
def test_states_compare_by_value(name):
    game = ms.load_game(name)
    state = game.new_state(5)
    keys = []
    for step, _ in enumerate(moves(state)):
        keys.append(state.key())
        if step % 60 == 7:
            loaded = game.state_from_dict(json.loads(json.dumps(state.to_dict())))
            for twin in (state.copy(), loaded, pickle.loads(pickle.dumps(state))):
                assert twin == state and twin.key() == state.key()
            assert state != play(state.copy(), state.legal_actions()[0])
    assert len(set(keys)) == len(keys)
    assert game.new_state(5) == game.new_state(5) != game.new_state(6) != "a state"


def test_other_chance_makes_another_state_of_the_same_position():
    state = ms.load_game("bombay").new_state()
    assert state.determinize(0) != state and state.determinize(0).key() == state.key()


def test_other_rules_make_another_state():
    one, other = (ms.load_game("bombay", overrides={"costs.move": n}).new_state() for n in (1, 2))
    assert one.key() == other.key() and one != other


def test_a_simultaneous_turn_reaches_one_position_in_any_order():
    start = ms.load_game("formaggio", 3).new_state(2)
    ends = []
    for order in itertools.permutations(range(3)):
        ends.append(state := start.copy())
        for seat in order:
            while seat in state.to_move and state.record.turn == 0:
                state.apply(state.legal_actions(seat)[-1], seat)
    assert len({state.key() for state in ends}) == 1 and ends[0].record.turn == 1


def test_a_seats_key_holds_what_it_knows_and_no_more():
    state = ms.load_game("florence").new_state(1)
    for step, _ in enumerate(moves(state)):
        if step % 25 == 0:
            sample = state.determinize(0, step + 1)
            assert sample.key(0) == state.key(0) != state.key(1)
            assert sample.key(1) != state.key(1) and sample.key() != state.key()


def test_in_a_dict_a_state_stands_for_itself_even_once_it_is_played_on():
    state = ms.load_game("bombay").new_state()
    twin = state.copy()
    notes = {state: "first", twin: "second"}
    state.apply(state.legal_actions()[0])
    assert (notes[state], notes[twin]) == ("first", "second")
