"""Hands a gift to one seat in the middle of play. Its kernel compiles only when one is given."""

import functools

from meeple_sim.compiled import Bytes, Kernel, Record, call, jit, view_as
from meeple_sim.engine import dispatch
from meeple_sim.engine.contract import Definition
from meeple_sim.engine.dispatch import Engine
from meeple_sim.engine.gifts import NOT_YET, NOTHING, REFUSED, TAKEN, Gift, Gifts
from meeple_sim.engine.position import Position
from meeple_sim.engine.setup import Setup
from meeple_sim.errors import MeepleError, require, unknown


class Handout(Record):
    """A gift in a run of games. Zeroed, it stands for none, and is never due."""

    entry: int
    thing: int
    amount: int
    round: int  # from 0
    # In the game in play.
    seat: int
    outcome: int


def gifts_of(game: Setup) -> Gifts:
    if game.definition.analysts.gifts is None or game.definition.analysts.give is None:
        raise MeepleError(f"{game.title} declares no gifts; docs/games.md says how to add them")
    return game.definition.analysts.gifts(game.config, game.rules_record)


def find_gift(game: Setup, name: str) -> Gift:
    """By its exact name. A run that is read from a file reaches a kernel only through this."""
    declared = gifts_of(game)
    known = {gift.name: gift for gift in (*declared.sums, *declared.gifts, NOTHING)}
    if name not in known:
        raise MeepleError(unknown("gift", name, known))
    return known[name]


def checked_gift_round(game: Setup, number: object) -> int:
    """From 1. A game that counts no rounds takes its gifts at the start."""
    if game.definition.round is not None:
        return game.checked_round(number)
    require(number == 1, f"{game.title} has no rounds, so a gift can only be given in round 1")
    return 1


def new_handout(game: Setup, name: str, round_number: int) -> Handout:
    gift = find_gift(game, name)
    number = checked_gift_round(game, round_number)
    entry = giving_kernel(game.definition).address
    return Handout(entry=entry, thing=gift.thing, amount=gift.amount, round=number - 1)


@functools.cache
def giving_kernel(game: Definition) -> Kernel[[Engine, Bytes, Handout, int]]:
    Rules = game.rules
    State = game.state
    hand_over = game.analysts.give
    assert hand_over is not None

    def give(engine: Engine, state: Bytes, handout: Handout, key: int) -> int:
        if max(dispatch.round_of(engine, state), 0) < handout.round:
            return NOT_YET
        if handout.amount == 0:
            return TAKEN
        rules = view_as(engine.rules, Rules)
        position = view_as(state, State)
        return hand_over(rules, position, handout.seat, handout.thing, handout.amount, key)

    return Kernel(give, game.name, game.check_bounds)


@jit
def begin(handout: Handout, deal: int, players: int) -> None:
    """The gift goes round the seats, a seat for each deal."""
    handout.seat = deal % players
    handout.outcome = NOT_YET if handout.entry else REFUSED


@jit
def hand_out(handout: Handout, engine: Engine, state: Bytes, key: int) -> int:
    """Before each decision, while the outcome is NOT_YET. Returns the new `to_move`."""
    handout.outcome = call(handout.entry, engine, state, handout, key)
    return dispatch.to_move(engine, state)


def hand_out_if_due(handout: Handout, position: Position) -> None:
    """`hand_out`, for games that are played from Python."""
    with position.lock:
        if handout.outcome == NOT_YET and position.call("to_move"):
            game = position.setup
            memory = position.memory
            give = giving_kernel(game.definition)
            handout.outcome = give(game.engine, memory, handout, position.key)


def give_now(position: Position, gift: Gift, seat: int) -> int:
    """For a position at the start of a round. Returns the outcome."""
    handout = Handout(thing=gift.thing, amount=gift.amount, seat=seat, outcome=NOT_YET)
    hand_out_if_due(handout, position)
    return handout.outcome
