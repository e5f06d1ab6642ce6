"""Lines: a player's cheeses score for sharing the rows and columns of a grid."""

from typing import Annotated

from formaggio_sim import sections
from formaggio_sim.records import MAX_GRID, VENUE_NAMES, Ladder, Rules, Spaces, State, bits
from formaggio_sim.sections import GridSpace, Numbered, Venue, check_grid
from formaggio_sim.venues.groups import appraise_groups, outline_groups
from formaggio_sim.venues.mechanism import Mechanism, Prepared, empty_spaces
from formaggio_sim.venues.view import View
from meeple_sim.kit import Array, Record, UInt8, count_bits, jit, view_as

PROMISE = 0.075  # an estimate: the share of the following cheese's extra points that a cheese earns


class Lines(Venue):
    line_points: sections.Ladder
    spaces: Numbered[GridSpace]


class Tables(Record):
    line_count: UInt8
    lines: Annotated[Array[Spaces], 2 * MAX_GRID]  # rows and columns
    points: Ladder


@jit
def tables_of(rules: Rules, venue: int) -> Tables:
    return view_as(rules.venues[venue].tables, Tables)


def prepare(config: Lines, rules: Rules, venue: int) -> Prepared:
    check_grid(VENUE_NAMES[venue], config.spaces)
    spaces = config.spaces.values()
    tables = tables_of(rules, venue)
    rows = [bits(other.row == space.row for other in spaces) for space in spaces]
    columns = [bits(other.column == space.column for other in spaces) for space in spaces]
    lines = [*dict.fromkeys(rows), *dict.fromkeys(columns)]
    tables.line_count = len(lines)
    tables.lines.load(lines)
    config.line_points.load_into(tables.points)
    return Prepared()


@jit
def score(rules: Rules, state: State, venue: int, seat: int) -> int:
    tables = tables_of(rules, venue)
    points = 0
    for line in tables.lines[: tables.line_count]:
        points += tables.points[count_bits(state.players[seat].cheeses[venue] & line)]
    return points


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
    lines = tables.lines[: tables.line_count]
    cheeses = state.players[seat].cheeses[venue]
    appraise_groups(lines, tables.points, cheeses, PROMISE * time_left, spaces, worth)


@jit
def outline(rules: Rules, state: State, venue: int, seat: int, figures: Array[float]) -> None:
    tables = tables_of(rules, venue)
    lines = tables.lines[: tables.line_count]
    cheeses = state.players[seat].cheeses[venue]
    empty = empty_spaces(rules, state, venue, seat)
    outline_groups(lines, tables.points, cheeses, empty, rules.per_point, figures)


class LinesView(View[Lines]):
    def scoring(self) -> str:
        return f"Cheeses in one row or column: {self.config.line_points}."


MECHANISM = Mechanism(
    name="lines",
    schema=Lines,
    view=LinesView,
    prepare=prepare,
    score=score,
    appraise=appraise,
    outline=outline,
)
