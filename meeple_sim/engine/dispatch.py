"""Any game, as search and batch kernels see it: its entry points, over opaque bytes.

Code written against this compiles once for all games. Nothing here checks its arguments.
"""

from typing import Annotated

from meeple_sim.compiled import Array, Bytes, Float32, Int32, Record, call, jit
from meeple_sim.engine.arrays import Actions
from meeple_sim.engine.contract import MAX_PLAYERS

NO_ROUNDS = -1


class Entries(Record):
    """The addresses of the kernels of `entries` that every use of a game needs."""

    reset: int
    to_move: int
    legal_actions: int
    apply: int
    standings: int
    observe: int
    determinize: int
    heuristic: int
    measure: int
    label: int
    round: int
    random_playout: int


class Stretch(Record):
    """Up to STRETCH cells of one feature that lie side by side in the game's observation record."""

    source: Int32
    target: Int32  # in the flat observation
    length: Int32
    scale: Float32


class Engine(Record):
    """One game under one rule set. Read-only, so threads share it."""

    entries: Entries
    rules: Bytes
    players: int
    observation_size: int
    observed: Array[Stretch]  # in order of target, each with room for STRETCH cells at both ends
    cramped: Array[Stretch]  # those without
    measured: Array[Int32]  # where each statistic lies in the game's record
    action_count: int
    label_count: int


class Standing(Record):
    score: int
    tie_break: int
    rank: int  # 1 is first; players who are level share a rank
    win: float


class Standings(Record):
    seats: Annotated[Array[Standing], MAX_PLAYERS]
    parts: Array[Int32]  # by seat, then part


class Assessment(Record):
    """A position as one seat would weigh it. The lead and margin count the rivals' secrets."""

    score: int
    lead: float  # over the rivals' mean score; alone, the score
    margin: float  # over the best rival's
    traits: Array[Float32]  # or the observation, in a game that has none
    trait_bytes: Bytes  # the same memory


@jit
def reset(engine: Engine, state: Bytes, key: int) -> None:
    call(engine.entries.reset, engine, state, key)


@jit
def to_move(engine: Engine, state: Bytes) -> int:
    """A bit for each seat that may act; 0 once the game is over."""
    return call(engine.entries.to_move, engine, state)


@jit
def legal_actions(engine: Engine, state: Bytes, seat: int, buffer: Actions) -> Actions:
    """The part of `buffer` that now holds the legal actions of a seat that is to move."""
    return buffer[: call(engine.entries.legal_actions, engine, state, seat, buffer)]


@jit
def apply(engine: Engine, state: Bytes, seat: int, action: int, key: int) -> int:
    """Play a legal action, and return the new `to_move`."""
    return call(engine.entries.apply, engine, state, seat, action, key)


@jit
def standings(engine: Engine, state: Bytes, out: Standings) -> None:
    call(engine.entries.standings, engine, state, out)


@jit
def observe(engine: Engine, state: Bytes, seat: int, out: Array[Float32]) -> None:
    call(engine.entries.observe, engine, state, seat, out)


@jit
def determinize(engine: Engine, state: Bytes, seat: int, key: int) -> None:
    call(engine.entries.determinize, engine, state, seat, key)


@jit
def heuristic(engine: Engine, state: Bytes, seat: int, choices: Actions, key: int) -> int:
    return call(engine.entries.heuristic, engine, state, seat, choices, key)


@jit
def measure(engine: Engine, state: Bytes, seat: int, out: Array[Int32]) -> None:
    call(engine.entries.measure, engine, state, seat, out)


@jit
def label(engine: Engine, state: Bytes, seat: int, action: int) -> int:
    """What a legal action means here: an index into the labels, or failing them the actions."""
    return call(engine.entries.label, engine, state, seat, action)


@jit
def round_of(engine: Engine, state: Bytes) -> int:
    """The round in play, from 0; NO_ROUNDS if the game has none."""
    return call(engine.entries.round, engine, state)


@jit
def random_playout(engine: Engine, state: Bytes, buffer: Actions, chance: int, rng_key: int) -> int:
    """Finish the game with uniformly random decisions, and return how many there were."""
    return call(engine.entries.random_playout, engine, state, buffer, chance, rng_key)
