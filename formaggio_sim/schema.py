"""What rules.toml may say. The limits keep every field of `records` from overflowing."""

import re
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, Field

from formaggio_sim.records import (
    AGE_NAMES,
    MAX_BOARDS,
    MAX_CANALS,
    MAX_COLOURS,
    MAX_COST,
    MAX_GAIN,
    MAX_GRID,
    MAX_PLAYERS,
    MAX_REGIONS,
    MAX_SPACES,
    MAX_TOKENS,
    MAX_TURNS,
    MAX_TURNS_AWAY,
    MIN_PLAYERS,
    ORDER_AGE_NAMES,
    QUADRANTS,
    RESOURCE_NAMES,
    RESOURCES,
    SIDES,
    TYPE_NAMES,
    VENUE_NAMES,
)
from meeple_sim.kit import Name, Section, between, one_of, sized

ANY, NOTHING = "any", "none"

T = TypeVar("T")


def _by_number(spaces: dict[str, T]) -> dict[str, T]:
    for name in spaces:
        if not re.fullmatch(r"[1-9][0-9]{0,2}", name):
            raise ValueError(f"a space's name must be a number from 1 to 999, not {name!r}")
    return {name: spaces[name] for name in sorted(spaces, key=int)}


def _by_name(table: dict[str, T]) -> dict[str, T]:
    """So that neither a deal nor a saved state depends on the order of a file's lines."""
    return {name: table[name] for name in sorted(table)}


Points = Annotated[int, between(0, 100)]
Pieces = Annotated[int, between(0, 100)]
Cost = Annotated[int, between(0, MAX_COST)]
Gain = Annotated[int, between(0, MAX_GAIN)]
TurnsAway = Annotated[int, between(1, MAX_TURNS_AWAY)]
GameLength = Annotated[int, between(1, MAX_TURNS)]
Resource = Annotated[str, one_of(*RESOURCE_NAMES)]
Place = Annotated[int, between(0, QUADRANTS - 1)]
Coordinate = Annotated[int, between(1, MAX_GRID)]
Numbered = Annotated[dict[str, T], sized(1, MAX_SPACES), AfterValidator(_by_number)]


class ByAge(Section, Generic[T]):
    bronze: T
    silver: T
    gold: T
    platinum: T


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


class Space(Section):
    type: Annotated[str, one_of(*TYPE_NAMES)]
    age: Annotated[str, one_of(*AGE_NAMES)]
    icon: Annotated[str, one_of(NOTHING, "fruit", "jam")] = NOTHING
    min_players: Annotated[int, between(MIN_PLAYERS, MAX_PLAYERS)] = MIN_PLAYERS


class TableSpace(Space):
    colour: Name


class GridSpace(Space):
    row: Coordinate
    column: Coordinate


class RegionSpace(Space):
    regions: list[Name]


class Vigneto(Section):
    points: ByAge[Points]
    vintage_points: Ladder
    tiles: Annotated[
        dict[Name, Annotated[list[Name], sized(1, MAX_SPACES)]],
        sized(1, MAX_COLOURS),
        AfterValidator(_by_name),
    ]
    spaces: Numbered[TableSpace]

    @property
    def vintages(self) -> list[str]:
        return sorted({vintage for tiles in self.tiles.values() for vintage in tiles})


class Venezia(Section):
    points: ByAge[Points]
    gondolas: Pieces
    start_gondolas: Annotated[int, between(0, MAX_CANALS)]
    launches: ByAge[Gain]
    gondola_points: Annotated[list[Points], sized(SIDES + 1, SIDES + 1)]
    spaces: Numbered[GridSpace]

    @property
    def canals(self) -> dict[str, tuple[int, int]]:
        """Each canal's name, and the indices of the two spaces beside it."""
        spaces = list(enumerate(self.spaces.items()))
        return {
            f"{low}-{high}": (first, second)
            for first, (low, here) in spaces
            for second, (high, there) in spaces[first + 1 :]
            if abs(here.row - there.row) + abs(here.column - there.column) == 1
        }


class RegionValues(Section):
    tokens: list[Points]
    tie: Points


class Regioni(Section):
    regions: Annotated[list[Name], sized(1, MAX_REGIONS)]
    players: ByPlayers[RegionValues]
    spaces: Numbered[RegionSpace]


class Banca(Section):
    points: ByAge[Points]
    line_points: Ladder
    spaces: Numbered[GridSpace]


class StartResources(Section):
    left: Gain
    opposite: Gain


class Plot(Section):
    gain: Gain
    turns: TurnsAway


class Plots(Section):
    one: Plot = Field(alias="1")
    two: Plot = Field(alias="2")
    three: Plot = Field(alias="3")


class OrdersByAge(Section):
    bronze: Pieces
    silver: Pieces
    gold: Pieces


class OrderDeck(Section):
    soft: OrdersByAge
    hard: OrdersByAge
    blue: OrdersByAge


class Parlour(Section):
    cost: Cost
    type: Annotated[str, one_of(*TYPE_NAMES, ANY)]
    age: Annotated[str, one_of(*AGE_NAMES, ANY)]


class Parlours(Section):
    two: Parlour = Field(alias="2")
    three: Parlour = Field(alias="3")
    four: Parlour = Field(alias="4")
    five: Parlour = Field(alias="5")


class Producer(Section):
    cost: Cost
    resource: Resource
    gain: Gain


class Barn(Producer):
    turns: TurnsAway


class Dock(Producer):
    venue: Annotated[str, one_of(*VENUE_NAMES)]


class Headquarters(Section):
    cost: Cost
    resource: Resource
    points: Points


class Board(Section):
    parlours: Parlours
    barn: Barn
    dock: Dock
    greenhouse: Producer
    headquarters: Headquarters


class Config(Section):
    cheese_tokens: Annotated[int, between(1, MAX_TOKENS)]
    max_turns: GameLength
    solo_turns: GameLength
    resource_order: Annotated[list[Resource], sized(RESOURCES, RESOURCES)]
    icon_cost: Gain
    platinum_fills: Annotated[str, one_of(*ORDER_AGE_NAMES, NOTHING)]
    fruit_points: Points
    structure_points: Points
    leftovers_per_point: Annotated[int, between(1, 100)]
    order_points: Ladder
    start_resources: StartResources
    places: ByPlayers[list[Place]]
    ageing: ByAge[TurnsAway]
    gather: Plots
    order_deck: OrderDeck
    boards: Annotated[dict[Name, Board], sized(1, MAX_BOARDS), AfterValidator(_by_name)]
    vigneto: Vigneto
    venezia: Venezia
    regioni: Regioni
    banca: Banca

    @property
    def spaces(self) -> dict[str, dict[str, Space]]:
        """Each venue's spaces by name, in the order of their bits and actions."""
        return {name: getattr(self, name).spaces for name in VENUE_NAMES}
