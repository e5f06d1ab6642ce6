"""The parts of a rules file that the game and its venues' mechanisms share."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, Field

from formaggio_sim.records import (
    AGE_NAMES,
    ICON_NAMES,
    MAX_GAIN,
    MAX_GRID,
    MAX_PLAYERS,
    MAX_SPACES,
    MAX_TOKENS,
    MIN_PLAYERS,
    TYPE_NAMES,
)
from meeple_sim.kit import Array, Name, Section, between, distinct, one_of, sized

ANY = "any"
NOTHING = "none"

T = TypeVar("T")


def _by_number(spaces: dict[str, T]) -> dict[str, T]:
    for name in spaces:
        if not re.fullmatch(r"[1-9][0-9]{0,2}", name):
            raise ValueError(f"a space's name must be a number from 1 to 999, not {name!r}")
    return {name: spaces[name] for name in sorted(spaces, key=int)}


def by_name(table: dict[str, T]) -> dict[str, T]:
    """So that neither a deal nor a saved state depends on the order of a file's lines."""
    return {name: table[name] for name in sorted(table)}


def slashed(values: Iterable[int]) -> str:
    return "/".join(map(str, values))


Points = Annotated[int, between(0, 100)]
Pieces = Annotated[int, between(0, 100)]
Gain = Annotated[int, between(0, MAX_GAIN)]
Coordinate = Annotated[int, between(1, MAX_GRID)]
Numbered = Annotated[dict[str, T], sized(1, MAX_SPACES), AfterValidator(_by_number)]


class ByAge(Section, Generic[T]):
    bronze: T
    silver: T
    gold: T
    platinum: T

    @property
    def in_order(self) -> list[T]:
        return [self.bronze, self.silver, self.gold, self.platinum]


class ByPlayers(Section, Generic[T]):
    one: T = Field(alias="1")
    two: T = Field(alias="2")
    three: T = Field(alias="3")
    four: T = Field(alias="4")

    def of(self, players: int) -> T:
        return {1: self.one, 2: self.two, 3: self.three, 4: self.four}[players]


class Ladder(Section):
    """The points for 1, 2, 3 ... of something, and for each one past the end of the list."""

    points: Annotated[list[Points], sized(1, MAX_TOKENS)]
    each_more: Points

    def of(self, count: int) -> int:
        listed = min(count, len(self.points))
        return [0, *self.points][listed] + (count - listed) * self.each_more

    def load_into(self, target: Array[int]) -> None:
        target.load(map(self.of, range(len(target))))

    def __str__(self) -> str:
        return slashed(self.points) + (f", then {self.each_more} each" if self.each_more else "")


class Space(Section):
    type: Annotated[str, one_of(*TYPE_NAMES)]
    age: Annotated[str, one_of(*AGE_NAMES)]
    icon: Annotated[str, one_of(*ICON_NAMES)] = NOTHING
    min_players: Annotated[int, between(MIN_PLAYERS, MAX_PLAYERS)] = MIN_PLAYERS


class GridSpace(Space):
    row: Coordinate
    column: Coordinate


def check_grid(venue: str, spaces: Mapping[str, GridSpace]) -> None:
    cells = (f"row {space.row}, column {space.column}" for space in spaces.values())
    distinct(f"{venue}.spaces", cells)


class Venue(Section):
    """What every venue has. Its mechanism adds keys, to the venue and to its spaces."""

    mechanism: Name
    points: ByAge[Points] | None = None  # for each cheese, whatever the mechanism adds
    spaces: Mapping[str, Space]
