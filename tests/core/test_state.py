"""The Game and State API, and what it refuses."""

import json
import random

import numpy as np
import pytest

import meeple_sim as ms
from tests.support import GAMES


@pytest.fixture
def game():
    return ms.load_game("bombay")


def test_actions_by_id_or_name(game):
    by_name = game.new_state(7)
    by_id = game.new_state(7)
    by_name.apply("  Move   Plain1 ")
    by_id.apply(np.int64(game.action_id("move plain1")))
    assert by_name.to_dict() == by_id.to_dict() != game.new_state(7).to_dict()
    assert game.action_name(game.action_id("sell yellow")) == "sell yellow"


@pytest.mark.parametrize(
    ("action", "seat", "message"),
    [
        ("sel yellow", None, "unknown action 'sel yellow'; the nearest is 'sell yellow'"),
        ("move post1", None, "seat 0 may not play 'move post1' now; the nearest is 'move post7'"),
        (39, None, "must be from 0 to 38, not 39"),
        (-1, None, "must be from 0 to 38, not -1"),
        (0.0, None, "must be a whole number"),
        (False, None, "must be a whole number"),
        ("consolidate", 1, "seat 1 is not to move; seat 0 is"),
        ("consolidate", 4, "seat must be from 0 to 3"),
    ],
)
def test_an_illegal_action_raises_and_changes_nothing(game, action, seat, message):
    state = game.new_state()
    with pytest.raises(ms.MeepleError, match=message):
        state.apply(action, seat)
    assert state.to_dict() == game.new_state().to_dict()


def test_the_end_of_a_game(game):
    state = game.new_state()
    assert state.legal_actions(seat=1) == []
    while not state.is_terminal:
        state.apply("consolidate")
    assert (state.to_move, state.current_player, state.legal_actions()) == ((), None, [])
    with pytest.raises(ms.IllegalActionError, match="the game is over"):
        state.apply("consolidate")


@pytest.mark.parametrize(
    "method", ["observe", "determinize", "statistics", "describe", "legal_actions"]
)
@pytest.mark.parametrize("seat", [-1, 4, "0"])
def test_a_seat_is_checked_before_it_reaches_a_kernel(game, method, seat):
    with pytest.raises(ms.MeepleError, match="seat must be"):
        getattr(game.new_state(), method)(seat)


def test_unknown_games_players_and_seeds(game):
    with pytest.raises(ms.MeepleError, match="unknown game 'bombai'; the nearest is 'bombay'"):
        ms.load_game("bombai")
    with pytest.raises(ms.MeepleError, match="from 2 to 5, not 6; the nearest is 5"):
        ms.load_game("bombay", 6)
    with pytest.raises(ms.MeepleError, match="seed must be from 0"):
        game.new_state(-1)


def test_a_determinized_copy_cannot_foresee_chance(game):
    def next_stock(state):
        while state.record.set == 0:
            state.apply("consolidate")
        return tuple(state.record.stock)

    state = game.new_state(5)
    assert len({next_stock(state.copy()) for _ in range(5)}) == 1
    assert len({next_stock(state.determinize(0, seed)) for seed in range(20)}) > 5


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("format", 4, "reads formats up to 3, not 4"),
        ("game", "chess", "it is of 'chess'"),
        ("players", 3, "it has 3 players, not 4"),
        ("version", 99, "rules version 99 is unknown"),
        ("rules/palaces", 4, r"other rules \(palaces\)"),
        ("chance", "xyz", "16 hexadecimal digits"),
        ("position/players/0/site", 200, "an elephant is off the map"),
        ("position/players/0/site", 300, "position.players.0.site: 300 does not fit"),
        ("position/players/0/site", "1", "must be int"),
        ("position/stock", [1], "must be a list of 4"),
        ("position/stok", [], "the nearest is 'stock'"),
    ],
)
def test_a_wrong_saved_state_is_refused(game, path, value, message):
    saved = target = json.loads(json.dumps(game.new_state().to_dict()))
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("/"))
    for step in steps:
        target = target[step]
    target[last] = value
    with pytest.raises(ms.MeepleError, match=message):
        game.state_from_dict(saved)


def test_the_actions_that_a_move_lists_are_never_stale():
    state = ms.load_game("bombay").new_state()
    state.apply("consolidate")
    listed = state.legal_actions()
    state.legal_actions().clear()  # the caller's own list
    twin = state.copy()
    twin.apply("consolidate")
    assert state.legal_actions() == listed == state.legal_actions(1)

    record = twin.record
    twin.apply("consolidate")
    record.set = twin.game.rules_record.sets  # through a record that was taken before the move
    assert twin.is_terminal and twin.legal_actions() == []

    state.position.call("random_playout", state.position.buffer, 0, 0)
    assert state.is_terminal and state.legal_actions() == []


@pytest.mark.parametrize("name", GAMES)
def test_legal_actions_are_the_games_own_in_rising_order(name):
    state = ms.load_game(name).new_state(seed=1)
    dice = random.Random(0)
    while not state.is_terminal:
        expected = sorted(state.copy().position.choices(state.to_move[0]))
        assert state.legal_actions() == state.legal_actions(state.current_player) == expected
        state.apply(dice.choice(expected))
    assert state.to_move == ()
