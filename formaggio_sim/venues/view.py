"""A venue as text and in the picture. A mechanism overrides what it adds."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from formaggio_sim.records import Player, Rules, State, Turn
from formaggio_sim.sections import GridSpace, Venue
from meeple_sim.kit import Canvas

V = TypeVar("V", bound=Venue)
Point = tuple[float, float]

QUADRANT_WIDTH = 426
SPACE_WIDTH = 50
SPACE_HEIGHT = 42
COLUMNS = 7  # of spaces, in a venue with no shape of its own


@dataclass(frozen=True)
class View(Generic[V]):
    config: V
    rules: Rules
    state: State
    players: list[Player]  # as the viewer knows them
    venue: int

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

    def remark(self, space: int) -> str:
        """What the text says of a space, beyond its entry in the rules file."""
        return ""

    def tag(self, space: int) -> str:
        """A few letters for the picture of a space."""
        return ""

    def cells(self) -> list[Point]:
        """The row and column at which each space is drawn, from 0."""
        return [
            (space.row - 1, space.column - 1)
            if isinstance(space, GridSpace)
            else divmod(index, COLUMNS)
            for index, space in enumerate(self.config.spaces.values())
        ]

    def draw(self, canvas: Canvas, corners: list[Point], x: float, y: float) -> float:
        """Add its pieces, among the spaces at `corners` or from (x, y) down. Returns the bottom."""
        return y

    @staticmethod
    def write(canvas: Canvas, lines: list[str], x: float, y: float) -> float:
        """Lines of text below (x, y). Returns the bottom."""
        for line in lines:
            y = canvas.paragraph(x, y + 14, line, QUADRANT_WIDTH) - 14
        return y
