"""What a venue's mechanism gives the game, and the helpers that mechanisms share.

A mechanism is a module that ends in a `Mechanism` and is listed in `registry`. If it must remember
more than where the cheeses are, it adds its fields to the state in `records`, the format of saves.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from formaggio_sim.records import Rules, State
from formaggio_sim.sections import Venue
from formaggio_sim.venues.view import View
from meeple_sim.kit import Array, Feature, Int16, Record, jit, lowest_bit, without_lowest

V = TypeVar("V", bound=Venue)

FIGURES = 5  # traits for each venue
Grid = Array[Array[Int16]]


class FollowUp(NamedTuple):
    """An action of a venue's own, which it demands after a cheese."""

    name: str
    label: str
    resource: int = 0  # that it gains, for the heuristic to price
    amount: int = 0
    routine: bool = (
        False  # one of so many, and so alike, that the expert leaves it to the heuristic
    )


@dataclass(frozen=True, kw_only=True)
class Prepared:
    """What a venue adds to the game's layout."""

    follow_ups: Sequence[FollowUp] = ()  # an `option` below is an index into these
    labels: Sequence[str] = ()
    max_steps: int = 0  # follow-ups in one game
    cheese_steps: int = 0  # follow-ups to one cheese
    turn_features: Sequence[Feature] = ()  # of the observer's turn in progress
    features: Sequence[Feature] = ()
    lone_points: Sequence[float] = ()  # by age, about what the mechanism gives one cheese


@dataclass(frozen=True, kw_only=True)
class Mechanism(Generic[V]):
    name: str  # in a rules file
    schema: type[V]
    view: type[View[V]]  # its text and picture
    seen: type[Record] | None = None  # its fields of the observation
    keeps_state: bool = False  # then it can serve only one venue

    # Plain Python. `prepare` fills `rules.venues[venue].tables`, or raises `RulesError`.
    prepare: Callable[[V, Rules, int], Prepared]
    check: Callable[[Rules, State, int], None] | None = None  # the invariants of its state

    # Marked @jit. After (rules, state, venue) they take what the comments say.
    deal: Callable[[Rules, State, int, int], None] | None = None  # the deal's key
    after_cheese: Callable[[Rules, State, int, int, int], None] | None = None  # seat, space
    follow_ups: Callable[[Rules, State, int, int], int] | None = None  # seat -> legal options
    # seat, option, the deal's key
    play_follow_up: Callable[[Rules, State, int, int, int, int], None] | None = None
    score: Callable[[Rules, State, int, int], int]  # seat
    observe: Callable[[Rules, State, int, int, Any], None] | None = None  # seat, observation

    # For the heuristic and the traits, likewise.
    # seat, time left (from 1 down to 0), spaces, worth: adds the value of a cheese on each space
    appraise: Callable[[Rules, State, int, int, float, int, Array[float]], None]
    appraise_follow_up: Callable[[Rules, State, int, int, int], float] | None = None  # seat, option
    # seat, output: up to FIGURES numbers near 0 to 1 that tell what the seat may yet score here
    outline: Callable[[Rules, State, int, int, Array[float]], None]


@jit
def empty_spaces(rules: Rules, state: State, venue: int, seat: int) -> int:
    """Those that are open and, as far as the seat knows, empty."""
    return rules.venues[venue].open & ~(state.filled[venue] | state.players[seat].cheeses[venue])


@jit
def add_to_each(worth: Array[float], spaces: int, points: float) -> None:
    while spaces:
        worth[lowest_bit(spaces)] += points
        spaces = without_lowest(spaces)


@jit
def next_step(ladder: Array[int], count: int, promise: float) -> float:
    """The points for one more on a ladder, and `promise` of how much steeper it then gets."""
    step = ladder[count + 1] - ladder[count]
    return step + promise * (ladder[count + 2] - ladder[count + 1] - step)
