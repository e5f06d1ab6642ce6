"""A game's own words and panels, for people who play or watch it. Plain Python."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from meeple_sim.compiled import Record
from meeple_sim.engine.canvas import SEAT_COLOURS, Canvas
from meeple_sim.rules.schema import Section

C = TypeVar("C", bound=Section)
R = TypeVar("R", bound=Record)
S = TypeVar("S", bound=Record)

PANEL_WIDTH = 340  # three fit side by side on a laptop, and one across a phone
YOU = "You"


@dataclass(frozen=True)
class PlayerNames:
    """What the players are called. `names[seat]` is "You", a name, or by default "Seat 2"."""

    given: Sequence[str] = tuple(f"Seat {seat}" for seat in range(len(SEAT_COLOURS)))

    def __getitem__(self, seat: int) -> str:
        return self.given[seat]

    def owning(self, seat: int, thing: str) -> str:
        """Such as "Your cards" or "Ada's cards"."""
        return f"Your {thing}" if self[seat] == YOU else f"{self[seat]}'s {thing}"

    def initial(self, seat: int) -> str:
        """What marks a seat's pieces, beside their colour. No two seats have the same."""
        if self[seat] == f"Seat {seat}":
            return str(seat)
        letters = [name[0].upper() for name in self.given]
        return letters[seat] if letters.count(letters[seat]) == 1 else str(seat + 1)


@dataclass(frozen=True)
class Move(Generic[S]):
    """An action, and the state on either side of it."""

    seat: int  #: that makes it
    action: int  #: its id
    name: str  #: of the action
    before: S  #: the state before it
    after: S  #: and after it
    points: int  #: that it adds to the mover's score, secret parts aside


@dataclass(frozen=True)
class Offer:
    """A legal action, as it is put to a person."""

    title: str  #: what the move is
    cost: str = ""  #: what it takes, in words
    gain: str = ""  #: what it brings
    badge: str = ""  #: a few letters to show on its shape
    button: bool = False  #: it gets a button even if it has a shape
    caution: str = ""  #: a sentence that the person must confirm, if it spends something scarce


@dataclass(frozen=True)
class Bidding:
    """A choice between raising and dropping out, which a highest bid can make in advance."""

    lot: str  #: tells this auction from every other in the game
    amounts: range  #: that the bidder can afford, from what `bid` would offer now
    bid: str  #: the name of the action that raises
    drop: str  #: and of the one that drops out
    caution: Callable[[int], str] | None = None  #: as an offer's, for winning at that amount


class Guide(Generic[C, R, S]):
    """A game's own words and panels.

    Override what the game can say better. An empty answer leaves it to the framework.
    """

    #: The parts of a rival's score that rest on secrets. In a game with hidden information, None
    #: means all of them.
    secret_parts: ClassVar[tuple[str, ...] | None] = None
    tie_break: ClassVar[str] = ""  #: what the game's `tie_break` counts, such as "florins"
    names = PlayerNames()  # set by whoever shows the game

    def __init__(self, config: C, rules: R) -> None:
        self.config = config
        self.rules = rules

    def summary(self) -> list[str]:
        """The rules in a few short paragraphs, with the numbers in force."""
        return []

    def round_name(self, number: int) -> str:
        """What players call a round, which is counted from 0."""
        return f"Round {number + 1}"

    def track(self, state: S) -> list[str]:
        """A short label for each round of the round track."""
        return []

    def prompt(self, state: S, seat: int) -> str:
        """What a seat that is to move has to decide."""
        return ""

    def warning(self, state: S, seat: int) -> str:
        """What a seat that is to move must not overlook, such as that the game is about to end."""
        return ""

    def offer(self, move: Move[S]) -> Offer | None:
        """Chance in `move.after` is only a sample, so name nothing that was drawn."""
        return None

    def obstacles(self, state: S, seat: int) -> dict[str, str]:
        """For each action that looks possible and is not, by its name, a sentence on why."""
        return {}

    def tell(self, move: Move[S], openly: bool) -> str:
        """A line for the log. Unless `openly`, it holds only what every seat saw."""
        return ""

    def bidding(self, state: S, seat: int) -> Bidding | None:
        """The auction in which a seat that is to move must raise or drop out, if there is one."""
        return None

    def reckoning(self, state: S) -> list[str]:
        """At the end, sentences on whatever the parts of the score leave unexplained."""
        return []

    def brief(self, state: S, seat: int) -> str:
        """About one screen of text, with what matters for the seat's decision."""
        return ""

    def panels(self, state: S, seat: int, openly: bool) -> dict[str, Canvas]:
        """What the seat sees, as titled pictures, the most useful first. `openly` shows secrets."""
        return {}


def counted(number: int, noun: str) -> str:
    """Such as "1 rupee" or "1,300 florins"."""
    return f"{number:,} {noun}{'' if abs(number) == 1 else 's'}"


def joined(*phrases: str) -> str:
    """Those that are not empty, as in "a, b and c"."""
    *others, last = [phrase for phrase in phrases if phrase] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def first_reason(reasons: Mapping[str, object]) -> str:
    """For `obstacles`: the first of these sentences whose condition holds, if any does."""
    return next((reason for reason, holds in reasons.items() if holds), "")
