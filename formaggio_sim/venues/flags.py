"""Flags: a player scores the regions in which they have a cheese, times their spaces' flags."""

from typing import Annotated

from formaggio_sim import icons
from formaggio_sim.records import MAX_REGIONS, MAX_SPACES, VENUE_NAMES, Rules, Spaces, State, bits
from formaggio_sim.sections import ByAge, Gain, Numbered, Space, Venue
from formaggio_sim.venues.mechanism import Mechanism, Prepared, empty_spaces
from formaggio_sim.venues.regions import RegionNames, region_letters, region_titles
from formaggio_sim.venues.view import MARGIN, Point, View
from meeple_sim.kit import (
    Array,
    Canvas,
    Name,
    Record,
    UInt8,
    count_bits,
    distinct,
    has_bit,
    index_of,
    jit,
    listing,
    lowest_bit,
    view_as,
    without_lowest,
)

# Estimates, for early in the game.
REGIONS_TO_COME = 0.5  # the share of the missing regions that a player will yet enter
FLAGS_TO_COME = 2.0  # in spaces with the mean number of flags

_MOST_FLAGS = 3  # that the picture of a space has room for


class FlagSpace(Space):
    region: Name
    flags: Gain | None = None  # in place of those for its age


class Flags(Venue):
    regions: RegionNames
    flags: ByAge[Gain]
    spaces: Numbered[FlagSpace]

    @property
    def flags_by_space(self) -> list[int]:
        return [
            getattr(self.flags, space.age) if space.flags is None else space.flags
            for space in self.spaces.values()
        ]


class Tables(Record):
    region_count: UInt8
    regions: Annotated[Array[Spaces], MAX_REGIONS]
    flags: Annotated[Array[UInt8], MAX_SPACES]
    mean_flags: float


@jit
def tables_of(rules: Rules, venue: int) -> Tables:
    return view_as(rules.venues[venue].tables, Tables)


def prepare(config: Flags, rules: Rules, venue: int) -> Prepared:
    key = VENUE_NAMES[venue]
    tables = tables_of(rules, venue)
    spaces = config.spaces.values()
    distinct(f"{key}.regions", config.regions)
    for name, space in config.spaces.items():
        index_of(f"{key}.spaces.{name}.region", space.region, config.regions)
    tables.region_count = len(config.regions)
    tables.regions.load(bits(space.region == name for space in spaces) for name in config.regions)
    tables.flags.load(config.flags_by_space)
    tables.mean_flags = sum(config.flags_by_space) / len(spaces)
    regions = REGIONS_TO_COME * len(config.regions)
    return Prepared(lone_points=[flags * regions for flags in config.flags.in_order])


@jit
def count_flags(tables: Tables, spaces: int) -> int:
    flags = 0
    while spaces:
        flags += tables.flags[lowest_bit(spaces)]
        spaces = without_lowest(spaces)
    return flags


@jit
def regions_entered(tables: Tables, cheeses: int) -> tuple[int, int]:
    """How many regions hold one of `cheeses`, and all the spaces of those regions."""
    count = spaces = 0
    for region in tables.regions[: tables.region_count]:
        entered = cheeses & region != 0
        count += entered
        spaces |= region * entered
    return count, spaces


@jit
def score(rules: Rules, state: State, venue: int, seat: int) -> int:
    tables = tables_of(rules, venue)
    cheeses = state.players[seat].cheeses[venue]
    regions, _ = regions_entered(tables, cheeses)
    return regions * count_flags(tables, cheeses)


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
    cheeses = state.players[seat].cheeses[venue]
    regions, entered = regions_entered(tables, cheeses)
    to_come = REGIONS_TO_COME * time_left
    for_a_flag = regions + to_come * (tables.region_count - regions)
    for_a_region = count_flags(tables, cheeses) + FLAGS_TO_COME * time_left * tables.mean_flags
    while spaces:
        space = lowest_bit(spaces)
        flags = tables.flags[space]
        entering = (for_a_region + flags * (1 - to_come)) * (not has_bit(entered, space))
        worth[space] += flags * for_a_flag + entering
        spaces = without_lowest(spaces)


@jit
def outline(rules: Rules, state: State, venue: int, seat: int, figures: Array[float]) -> None:
    """Regions and flags; the regions that can still be entered, the points for entering them all,
    and the share of the venue's spaces that would enter one."""
    tables = tables_of(rules, venue)
    cheeses = state.players[seat].cheeses[venue]
    regions, entered = regions_entered(tables, cheeses)
    ways_in = empty_spaces(rules, state, venue, seat) & ~entered
    missing, _ = regions_entered(tables, ways_in)
    flags = count_flags(tables, cheeses) * rules.per_point
    figures[0] = regions / tables.region_count
    figures[1] = flags
    figures[2] = missing / tables.region_count
    figures[3] = flags * missing
    figures[4] = count_bits(ways_in) / rules.venues[venue].space_count


class FlagsView(View[Flags]):
    def scoring(self) -> str:
        return "Score the regions (letters) that hold your cheese, times the flags on your spaces."

    def notes(self) -> list[str]:
        tables = tables_of(self.rules, self.venue)
        lines = []
        for seat, player in enumerate(self.players):
            if cheeses := player.cheeses[self.venue]:
                regions = zip(self.config.regions, tables.regions, strict=False)
                entered = listing(name for name, spaces in regions if cheeses & spaces)
                lines.append(f"seat {seat}: flags {count_flags(tables, cheeses)}; in {entered}")
        return lines

    def tag(self, space: int) -> str:
        region = list(self.config.spaces.values())[space].region
        return f"{region_letters(self.config.regions)[region]} x{self.config.flags_by_space[space]}"

    def decorate(self, canvas: Canvas, space: int, x: float, y: float) -> None:
        """Its region's letter, and its flags."""
        region = list(self.config.spaces.values())[space].region
        flags = self.config.flags_by_space[space]
        letter = region_letters(self.config.regions)[region].upper()
        canvas.box(x - 19, y - 6, 13, 13, stroke=None, label=letter, size=10, radius=2)
        for flag in range(flags if flags <= _MOST_FLAGS else 1):
            icons.flag(canvas, x - 1 + 7.5 * flag, y, 0.55)
        canvas.text(x + 6, y, flags if flags > _MOST_FLAGS else "", size=10)

    def draw(self, canvas: Canvas, corners: list[Point]) -> None:
        """Each seat's regions and flags."""
        tables = tables_of(self.rules, self.venue)
        letters = region_letters(self.config.regions)
        top = canvas.bottom + 13
        for seat, player in enumerate(self.players):
            cheeses = player.cheeses[self.venue]
            regions, _ = regions_entered(tables, cheeses)
            x = MARGIN + 8 + 82 * seat
            icons.chip(canvas, x, top, seat, self.names)
            words = f"{regions} × {count_flags(tables, cheeses)}"
            icons.flag(canvas, x + 18 + canvas.text(x + 12, top, words, size=11), top, 0.6)
        if any(letter != name for name, letter in letters.items()):
            key = listing(region_titles(self.config.regions))
            canvas.paragraph(MARGIN, canvas.bottom + 10, key, canvas.width - 2 * MARGIN, size=11)


MECHANISM = Mechanism(
    name="flags",
    schema=Flags,
    view=FlagsView,
    prepare=prepare,
    score=score,
    appraise=appraise,
    outline=outline,
)
