"""Majorities: cheeses give influence, and whoever has the most in a region scores its token."""

from typing import Annotated

from formaggio_sim import icons
from formaggio_sim.records import MAX_REGIONS, REGION_DEAL, VENUE_NAMES, Rules, Spaces, State
from formaggio_sim.sections import ByPlayers, Numbered, Points, Space, Venue
from formaggio_sim.venues.mechanism import Mechanism, Prepared, add_to_each, empty_spaces
from formaggio_sim.venues.regions import RegionNames, region_letters, region_titles
from formaggio_sim.venues.view import MARGIN, Point, View
from meeple_sim.kit import (
    Array,
    Axis,
    Canvas,
    Feature,
    Int16,
    Name,
    Record,
    RulesError,
    Section,
    UInt8,
    count_bits,
    derive,
    distinct,
    index_of,
    jit,
    listing,
    local_ints,
    require,
    shuffled,
    view_as,
)

# Estimates, for the race in a region.
DOUBT = 0.65  # how little today's standing counts
DOUBT_LATE = 0.14  # the same on the last turn, or once the region is full
PROMISE = 1.2  # of the token, for the influence that reaches the best lead
BEST_LEAD = 1.5
SPREAD = 0.54  # the squared distance from that lead at which the promise halves
CLEAR_LEAD = 2  # `outline` tells no larger ones apart


class RegionSpace(Space):
    regions: list[Name]


class RegionValues(Section):
    tokens: list[Points]
    tie: Points


class Majorities(Venue):
    regions: RegionNames
    players: ByPlayers[RegionValues]
    spaces: Numbered[RegionSpace]


class Tables(Record):
    region_count: UInt8
    tie_points: UInt8
    tokens: Annotated[Array[UInt8], MAX_REGIONS]
    influence: Annotated[Array[Spaces], MAX_REGIONS]  # the spaces that give it


class Seen(Record):
    region_tokens: Annotated[Array[Int16], MAX_REGIONS]


@jit
def tables_of(rules: Rules, venue: int) -> Tables:
    return view_as(rules.venues[venue].tables, Tables)


def prepare(config: Majorities, rules: Rules, venue: int) -> Prepared:
    key = VENUE_NAMES[venue]
    tables = tables_of(rules, venue)
    regions = config.regions
    values = config.players.of(rules.players)
    distinct(f"{key}.regions", regions)
    if len(values.tokens) != len(regions):
        raise RulesError(
            f"{key}.players.{rules.players}.tokens: "
            f"there are {len(values.tokens)} for {len(regions)} regions"
        )
    for index, (name, space) in enumerate(config.spaces.items()):
        space_key = f"{key}.spaces.{name}.regions"
        distinct(space_key, space.regions)
        for region in space.regions:
            tables.influence[index_of(space_key, region, regions)] |= 1 << index
    tables.region_count = len(regions)
    tables.tie_points = values.tie
    tables.tokens.load(values.tokens)
    shape = (Axis("region", regions),)
    return Prepared(features=[Feature("region_tokens", shape, max(values.tokens))])


def check(rules: Rules, state: State, venue: int) -> None:
    tables = tables_of(rules, venue)
    dealt = sorted(state.region_tokens[: tables.region_count])
    require(dealt == sorted(tables.tokens[: tables.region_count]), "the regions' tokens are wrong")


@jit
def deal(rules: Rules, state: State, venue: int, key: int) -> None:
    tables = tables_of(rules, venue)
    regions = shuffled(local_ints(MAX_REGIONS), tables.region_count, derive(key, REGION_DEAL))
    for token, region in enumerate(regions):
        state.region_tokens[region] = tables.tokens[token]


@jit
def standing(rules: Rules, state: State, venue: int, seat: int, region: int) -> tuple[int, int]:
    """The seat's influence, and the most that any rival had when the turn began."""
    spaces = tables_of(rules, venue).influence[region]
    most = 0
    for rival, player in enumerate(state.turn_start[: rules.players]):
        most = max(most, count_bits(player.cheeses[venue] & spaces) * (rival != seat))
    return count_bits(state.players[seat].cheeses[venue] & spaces), most


@jit
def region_points(tables: Tables, state: State, region: int, own: int, to_beat: int) -> int:
    token = state.region_tokens[region]
    tie = tables.tie_points
    return token * (own > to_beat) + tie * ((own == to_beat) & (own > 0))


@jit
def score(rules: Rules, state: State, venue: int, seat: int) -> int:
    tables = tables_of(rules, venue)
    points = 0
    for region in range(tables.region_count):
        own, to_beat = standing(rules, state, venue, seat, region)
        points += region_points(tables, state, region, own, to_beat)
    return points


@jit
def observe(rules: Rules, state: State, venue: int, seat: int, seen: Seen) -> None:
    for region in range(tables_of(rules, venue).region_count):
        seen.region_tokens[region] = state.region_tokens[region]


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
    """What influence changes today, blended with what it is worth in a race that may yet turn."""
    tables = tables_of(rules, venue)
    empty = rules.venues[venue].open & ~state.filled[venue]
    for region, in_region in enumerate(tables.influence[: tables.region_count]):
        own, to_beat = standing(rules, state, venue, seat, region)
        today = region_points(tables, state, region, own + 1, to_beat)
        today -= region_points(tables, state, region, own, to_beat)
        distance = own + 1 - to_beat - BEST_LEAD
        race = PROMISE * state.region_tokens[region] / (1 + distance * distance / SPREAD)
        time_to_answer = time_left * (count_bits(in_region & empty) > 1)
        doubt = DOUBT_LATE + (DOUBT - DOUBT_LATE) * time_to_answer
        add_to_each(worth, spaces & in_region, today + (race - today) * doubt * (rules.players > 1))


@jit
def outline(rules: Rules, state: State, venue: int, seat: int, figures: Array[float]) -> None:
    """The share of the regions that are still open, by the seat's lead there: -2 to 2."""
    tables = tables_of(rules, venue)
    empty = empty_spaces(rules, state, venue, seat)
    for region in range(tables.region_count):
        own, to_beat = standing(rules, state, venue, seat, region)
        lead = min(max(own - to_beat, -CLEAR_LEAD), CLEAR_LEAD)
        figures[lead + CLEAR_LEAD] += (empty & tables.influence[region] != 0) / tables.region_count


class MajoritiesView(View[Majorities]):
    def scoring(self) -> str:
        tie = tables_of(self.rules, self.venue).tie_points
        return f"Most influence scores a region; level leaders score {tie}."

    def notes(self) -> list[str]:
        tokens = zip(self.config.regions, self.state.region_tokens, strict=False)
        return [f"tokens: {listing(f'{region} {points}' for region, points in tokens)}"]

    def tag(self, space: int) -> str:
        letters = region_letters(self.config.regions)
        return " ".join(letters[name] for name in list(self.config.spaces.values())[space].regions)

    def draw(self, canvas: Canvas, corners: list[Point]) -> None:
        """Each region's token, and each seat's influence there."""
        influence = tables_of(self.rules, self.venue).influence
        y = canvas.bottom + 6
        for region, title in enumerate(region_titles(self.config.regions)):
            row, column = divmod(region, 3)
            left = MARGIN + column * 111
            top = y + row * 37
            canvas.box(left, top, 108, 34)
            worth = f"{title}: {self.state.region_tokens[region]} points"
            canvas.text(left + 4, top + 9, worth, size=11, bold=True, fit=100)
            for seat, player in enumerate(self.players):
                if count := count_bits(player.cheeses[self.venue] & influence[region]):
                    icons.chip(canvas, left + 10 + seat * 26, top + 24, seat, self.names)
                    canvas.text(left + 19 + seat * 26, top + 24, count, size=11, fit=9)


MECHANISM = Mechanism(
    name="majorities",
    schema=Majorities,
    view=MajoritiesView,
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
