"""Vintages: each cheese takes its space's wine tile, and tiles of one vintage score together."""

from typing import Annotated

from pydantic import AfterValidator

from formaggio_sim import sections
from formaggio_sim.records import (
    MAX_SPACES,
    MAX_VINTAGES,
    VENUE_NAMES,
    VINTAGE_DEAL,
    Ladder,
    Rules,
    State,
)
from formaggio_sim.sections import Numbered, Space, Venue, by_name
from formaggio_sim.venues.groups import appraise_groups, outline_groups
from formaggio_sim.venues.mechanism import Grid, Mechanism, Prepared, empty_spaces
from formaggio_sim.venues.tiles import MAX_COLOURS, Colours, deal_tiles, prepare_colours
from formaggio_sim.venues.view import View
from meeple_sim.kit import (
    Array,
    Axis,
    Feature,
    Name,
    Record,
    RulesError,
    UInt8,
    count_bits,
    derive,
    disjoint_union,
    has_bit,
    jit,
    local_ints,
    lowest_bit,
    mark,
    require,
    sized,
    view_as,
    without_lowest,
)

PROMISE = 0.3  # an estimate: the share of the following tile's extra points that a tile earns


class TableSpace(Space):
    colour: Name


class Vintages(Venue):
    vintage_points: sections.Ladder
    tiles: Annotated[
        dict[Name, Annotated[list[Name], sized(1, MAX_SPACES)]],
        sized(1, MAX_COLOURS),
        AfterValidator(by_name),
    ]
    spaces: Numbered[TableSpace]

    @property
    def vintages(self) -> list[str]:
        return sorted({vintage for tiles in self.tiles.values() for vintage in tiles})


class Tables(Record):
    colours: Colours
    vintage_count: UInt8
    vintage_of: Annotated[Array[UInt8], MAX_COLOURS * MAX_SPACES]  # by tile
    points: Ladder


class Seen(Record):
    vintages: Annotated[Grid, MAX_VINTAGES, MAX_SPACES]


@jit
def tables_of(rules: Rules, venue: int) -> Tables:
    return view_as(rules.venues[venue].tables, Tables)


def prepare(config: Vintages, rules: Rules, venue: int) -> Prepared:
    tables = tables_of(rules, venue)
    vintages = config.vintages
    if len(vintages) > MAX_VINTAGES:
        raise RulesError(
            f"{VENUE_NAMES[venue]}.tiles: show {len(vintages)} vintages, "
            f"and the limit is {MAX_VINTAGES}"
        )
    colours = {name: space.colour for name, space in config.spaces.items()}
    tables.colours = prepare_colours(rules, venue, colours, config.tiles)
    tables.vintage_count = len(vintages)
    tables.vintage_of.load(vintages.index(tile) for own in config.tiles.values() for tile in own)
    config.vintage_points.load_into(tables.points)
    shape = (Axis("vintage", vintages), Axis("space", config.spaces))
    return Prepared(features=[Feature("vintages", shape)])


def check(rules: Rules, state: State, venue: int) -> None:
    tables = tables_of(rules, venue)
    vintages = list(state.vintages[: tables.vintage_count])
    dealt = disjoint_union(vintages, "two tiles share a space")
    require(dealt == rules.venues[venue].open, "a tile is lost or astray")
    for colour in tables.colours.each[: tables.colours.count]:
        tiles = list(tables.vintage_of[colour.first_tile :][: colour.tile_count])
        for vintage, spaces in enumerate(vintages):
            require(count_bits(spaces & colour.spaces) <= tiles.count(vintage), "a tile is doubled")


@jit
def deal(rules: Rules, state: State, venue: int, key: int) -> None:
    tables = tables_of(rules, venue)
    tiles = local_ints(MAX_SPACES)
    spaces = rules.venues[venue].open
    deal_tiles(tables.colours, tiles, derive(key, VINTAGE_DEAL))
    while spaces:
        space = lowest_bit(spaces)
        state.vintages[tables.vintage_of[tiles[space]]] |= 1 << space
        spaces = without_lowest(spaces)


@jit
def score(rules: Rules, state: State, venue: int, seat: int) -> int:
    tables = tables_of(rules, venue)
    points = 0
    for spaces in state.vintages[: tables.vintage_count]:
        points += tables.points[count_bits(state.players[seat].cheeses[venue] & spaces)]
    return points


@jit
def observe(rules: Rules, state: State, venue: int, seat: int, seen: Seen) -> None:
    for vintage in range(tables_of(rules, venue).vintage_count):
        mark(seen.vintages[vintage], state.vintages[vintage])


@jit
def appraise(
    rules: Rules,
    state: State,
    venue: int,
    seat: int,
    time_left: float,
    spaces: int,
    worth: Array[float],
) -> None:
    tables = tables_of(rules, venue)
    vintages = state.vintages[: tables.vintage_count]
    cheeses = state.players[seat].cheeses[venue]
    appraise_groups(vintages, tables.points, cheeses, PROMISE * time_left, spaces, worth)


@jit
def outline(rules: Rules, state: State, venue: int, seat: int, figures: Array[float]) -> None:
    tables = tables_of(rules, venue)
    vintages = state.vintages[: tables.vintage_count]
    cheeses = state.players[seat].cheeses[venue]
    empty = empty_spaces(rules, state, venue, seat)
    outline_groups(vintages, tables.points, cheeses, empty, rules.per_point, figures)


class VintagesView(View[Vintages]):
    def scoring(self) -> str:
        return f"Wines of one vintage: {self.config.vintage_points}."

    def remark(self, space: int) -> str:
        return "".join(f"vintage {name}" for name in self._vintage(space))

    def tag(self, space: int) -> str:
        return "".join(f"wine {name}" for name in self._vintage(space))

    def _vintage(self, space: int) -> list[str]:
        """Empty for a closed space."""
        dealt = zip(self.config.vintages, self.state.vintages, strict=False)
        return [name for name, spaces in dealt if has_bit(spaces, space)]


MECHANISM = Mechanism(
    name="vintages",
    schema=Vintages,
    view=VintagesView,
    seen=Seen,
    keeps_state=True,
    prepare=prepare,
    check=check,
    deal=deal,
    score=score,
    observe=observe,
    appraise=appraise,
    outline=outline,
)
