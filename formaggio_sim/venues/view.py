"""A venue as text and in the picture. A mechanism overrides what it adds."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from formaggio_sim.records import Player, Rules, State, Turn
from formaggio_sim.sections import GridSpace, Venue
from meeple_sim.kit import Canvas, PlayerNames

V = TypeVar("V", bound=Venue)
Point = tuple[float, float]

MARGIN = 5
SPACE_WIDTH = 42
SPACE_HEIGHT = 39
COLUMNS = 7  # of spaces, in a venue with no shape of its own


@dataclass(frozen=True)
class View(Generic[V]):
    config: V
    rules: Rules
    state: State
    players: list[Player]  # as the viewer knows them
    venue: int
    names: PlayerNames

    row_gap: ClassVar[int] = 5

    def scoring(self) -> str:
        """How the mechanism scores, in a sentence or two."""
        raise NotImplementedError

    def notes(self) -> list[str]:
        """Lines of text on its pieces."""
        return []

    def owed(self, turn: Turn) -> str:
        """The follow-up that a player who faces the venue must play."""
        return ""

    def prompt(self, turn: Turn) -> str:
        """That follow-up, as a sentence for the player."""
        return f"You {self.owed(turn)}."

    def outcome(self, turn: Turn) -> str:
        """What that follow-up will give, as the gain of the move that led to it."""
        return ""

    def remark(self, space: int) -> str:
        """What the text says of a space, beyond its entry in the rules file."""
        return ""

    def tag(self, space: int) -> str:
        """A few letters for a space, where the text lays the spaces out."""
        return ""

    def cells(self) -> list[Point]:
        """The row and column at which each space is drawn, from 0."""
        return [
            (space.row - 1, space.column - 1)
            if isinstance(space, GridSpace)
            else divmod(index, COLUMNS)
            for index, space in enumerate(self.config.spaces.values())
        ]

    def decorate(self, canvas: Canvas, space: int, x: float, y: float) -> None:
        """Draw what the `tag` says, on a strip of the space whose middle is at (x, y)."""
        canvas.text(x, y, self.tag(space), size=10, anchor="middle", fit=SPACE_WIDTH - 4)

    def draw(self, canvas: Canvas, corners: list[Point]) -> None:
        """Add its pieces, among the spaces at `corners` or below them."""
