"""Saved positions that would strand a seat or run a kernel off its arrays are refused."""

import pytest

import meeple_sim as ms
from meeple_sim.rules.merging import merge
from tests.formaggio.table import give, position, rotate, table_1
from tests.support import play

NOW = "players.0"
START = "turn_start.0"

FORGERIES = [
    ({"turn": 41}, "the turn is outside the game"),
    ({"turn": 40}, "runs past its end"),
    ({"moving": 0}, "over too soon"),
    ({"moving": 31}, "an empty seat is to move"),
    ({"moving": 14}, "a follow-up action cannot be played"),
    ({"venues": [1, 1, 2, 3]}, "the venues are wrong"),
    ({"resources": [1, 0, 2, 3]}, "the resources are out of order"),
    ({"vintages.0": 0}, "a tile is lost"),
    ({"region_tokens.0": 99}, "the regions' tokens are wrong"),
    ({"filled.0": 1}, "the filled spaces are not the cheeses'"),
    ({"gondolas": 1 << 32}, "a gondola is on no canal"),
    ({"gondolas": (1 << 25) - 1}, "too many gondolas"),
    ({"deck.0": 5}, "the deck has too many cards"),
    ({"free_on.0.0": 999}, "held for too long"),
    ({f"{NOW}.board": 200}, "a board is unknown"),
    ({f"{NOW}.board": 1}, "changed boards"),
    ({f"{NOW}.board": 7, f"{START}.board": 7}, "a board is unknown"),
    ({f"{NOW}.tokens": 15}, "cheese tokens do not add up"),
    ({f"{NOW}.cheeses.0": 2, f"{NOW}.tokens": 13}, "out of the player's reach"),
    ({f"{START}.cheeses.0": 1 << 21, f"{START}.tokens": 14, "filled.0": 1 << 21}, "open space"),
    ({f"{START}.stock.0": 32767}, "too many resources"),
    ({f"{START}.spent.1": 1}, "more orders are completed"),
    ({f"{START}.this_turn.must_put": True}, "a turn began with something done"),
    ({f"{NOW}.back_on.0": 32767}, "a worker is lost"),
    ({f"{NOW}.orders.0": 1}, "open orders do not add up"),
    ({f"{NOW}.this_turn.drawn.0": 5}, "a card was drawn that was not there"),
    ({f"{NOW}.this_turn.plot": 3}, "a space or parlour is unknown"),
    ({f"{NOW}.this_turn.gondolas_due": 3}, "no canal is free"),
    ({f"{NOW}.this_turn.gondolas_due": 0, f"{NOW}.this_turn.must_put": True}, "unused parlour"),
    ({"players.1.this_turn.gondolas": 1}, "a gondola is astray"),
]


@pytest.fixture(scope="module")
def state():
    """Seat 0 owes two gondolas, on its only two canals."""
    return play(give(rotate(table_1("venezia"), 4), livestock=2), "make venezia 7")


def load_with(state, changes):
    saved = state.to_dict()
    return state.game.state_from_dict(saved | {"position": merge(saved["position"], changes)})


def test_a_save_in_mid_turn_loads(state):
    assert position(load_with(state, {})) == position(state)


@pytest.mark.parametrize(("changes", "message"), FORGERIES, ids=[text for _, text in FORGERIES])
def test_an_impossible_position_is_refused(state, changes, message):
    with pytest.raises(ms.MeepleError, match=message):
        load_with(state, changes)


def test_a_put_with_nowhere_to_go_is_refused():
    state = play(give(table_1(), livestock=2), "milk 2")
    taken = {"cheeses.0": 1 << 5, "tokens": 14}  # the only soft bronze space with no icon
    with pytest.raises(ms.MeepleError, match="no cheese can be put"):
        load_with(state, {"players.1": taken, "turn_start.1": taken, "filled.0": 1 << 5})
