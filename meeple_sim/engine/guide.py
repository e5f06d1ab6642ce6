"""A game's own words and panels, for people who play or watch it. Plain Python."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from meeple_sim.compiled import Record
from meeple_sim.engine.canvas import Canvas
from meeple_sim.rules.schema import Section

C = TypeVar("C", bound=Section)
R = TypeVar("R", bound=Record)
S = TypeVar("S", bound=Record)

PANEL_WIDTH = 442  # two fit side by side on a desk, and one across a phone


@dataclass(frozen=True)
class Move(Generic[S]):
    """An action, and the state on either side of it."""

    seat: int
    action: int
    name: str
    before: S
    after: S
    points: int  # that it adds to the mover's score, secret parts aside


@dataclass(frozen=True)
class Offer:
    """A legal action, as it is put to a person."""

    title: str
    cost: str = ""
    gain: str = ""
    badge: str = ""  # a few letters to show on its shape
    button: bool = False  # it gets a button even if it has a shape


@dataclass(frozen=True)
class Bidding:
    """A choice between raising and dropping out, which a highest bid can make in advance."""

    lot: str  # tells this auction from every other in the game
    amounts: range  # that the bidder can afford, from what `bid` would offer now
    bid: str  # the names of the two actions
    drop: str


class Guide(Generic[C, R, S]):
    """Override what the game can say better. An empty answer leaves it to the framework."""

    # The parts of a rival's score that rest on secrets. In a game with hidden information, None
    # means all of them.
    secret_parts: ClassVar[tuple[str, ...] | None] = None

    def __init__(self, config: C, rules: R) -> None:
        self.config = config
        self.rules = rules

    def summary(self) -> list[str]:
        """The rules in a few short paragraphs, with the numbers in force."""
        return []

    def round_name(self, number: int) -> str:
        """What players call a round, which is counted from 0."""
        return f"Round {number + 1}"

    def prompt(self, state: S, seat: int) -> str:
        """What a seat that is to move has to decide."""
        return ""

    def offer(self, move: Move[S]) -> Offer | None:
        """Chance in `move.after` is only a sample, so name nothing that was drawn."""
        return None

    def tell(self, move: Move[S], openly: bool) -> str:
        """A line for the log. Unless `openly`, it holds only what every seat saw."""
        return ""

    def bidding(self, state: S, seat: int) -> Bidding | None:
        """The auction in which a seat that is to move must raise or drop out, if there is one."""
        return None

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
