"""Columns: a column scores for the rows in which a player has a cheese, and a row for a pair.

A space lies in one row, and in any number of columns.
"""

from typing import Annotated

from pydantic import AfterValidator

from formaggio_sim import sections
from formaggio_sim.records import AGES, MAX_SPACES, VENUE_NAMES, Ladder, Rules, Spaces, State, bits
from formaggio_sim.sections import Numbered, Points, Space, Venue, by_name
from formaggio_sim.venues.mechanism import (
    Mechanism,
    Prepared,
    add_to_each,
    empty_spaces,
    next_step,
)
from formaggio_sim.venues.view import SPACE_WIDTH, Point, View
from meeple_sim.kit import (
    Array,
    Canvas,
    Int64,
    Name,
    Paint,
    Record,
    UInt8,
    between,
    count_bits,
    distinct,
    full_set,
    index_of,
    jit,
    listing,
    lowest_bit,
    members_of,
    sized,
    view_as,
    without_lowest,
)

# So that a set of cells fits in one word.
MAX_COLUMNS = 7
MAX_ROWS = 8
ALL_ROWS = full_set(MAX_ROWS)
WIDEST_ROW = 12  # in the picture

# Estimates, for early in the game: the share of later points that a cheese earns.
COLUMN_PROMISE = 0.5
ROW_PROMISE = 0.6


class ColumnSpace(Space):
    columns: list[Annotated[int, between(1, MAX_COLUMNS)]]
    row: Name | None = None  # its age, unless given


class Columns(Venue):
    column_points: sections.Ladder
    row_points: Annotated[dict[Name, Points], sized(1, MAX_ROWS), AfterValidator(by_name)]
    row_size: Annotated[int, between(1, MAX_SPACES)]  # the cheeses for which a row scores
    spaces: Numbered[ColumnSpace]

    @property
    def row_by_space(self) -> list[str]:
        return [space.row or space.age for space in self.spaces.values()]

    @property
    def rows(self) -> list[str]:
        """In the order of their first spaces."""
        return list(dict.fromkeys(self.row_by_space))


class Row(Record):
    spaces: Spaces
    points: UInt8


class Tables(Record):
    column_count: UInt8
    row_count: UInt8
    row_size: UInt8
    column_points: Ladder
    columns: Annotated[Array[Spaces], MAX_COLUMNS]
    rows: Annotated[Array[Row], MAX_ROWS]
    cells: Annotated[Array[Int64], MAX_SPACES]  # by space, a bit for each column * MAX_ROWS + row
    in_rows: Annotated[Array[Spaces], ALL_ROWS + 1]  # by set of rows


@jit
def tables_of(rules: Rules, venue: int) -> Tables:
    return view_as(rules.venues[venue].tables, Tables)


def prepare(config: Columns, rules: Rules, venue: int) -> Prepared:
    tables = tables_of(rules, venue)
    rows = config.rows
    for name, space in config.spaces.items():
        key = f"{VENUE_NAMES[venue]}.spaces.{name}"
        row = space.row or space.age
        index_of(f"{key}.row", row, config.row_points)
        distinct(f"{key}.columns", space.columns)
    for index, (space, row) in enumerate(
        zip(config.spaces.values(), config.row_by_space, strict=True)
    ):
        for column in (number - 1 for number in space.columns):
            tables.columns[column] |= 1 << index
            tables.cells[index] |= 1 << (column * MAX_ROWS + rows.index(row))
            tables.column_count = max(tables.column_count, column + 1)
    spaces = [bits(row == name for row in config.row_by_space) for name in rows]
    tables.rows.load(
        Row(spaces=spaces[n], points=config.row_points[row]) for n, row in enumerate(rows)
    )
    tables.in_rows.load(
        sum(spaces[row] for row in members_of(some)) for some in range(1 << len(rows))
    )
    tables.row_count = len(rows)
    tables.row_size = config.row_size
    config.column_points.load_into(tables.column_points)
    share = sum(config.row_points[row] for row in rows) / len(rows) / config.row_size
    return Prepared(lone_points=[share] * AGES)


@jit
def cells_held(tables: Tables, cheeses: int) -> int:
    cells = 0
    while cheeses:
        cells |= tables.cells[lowest_bit(cheeses)]
        cheeses = without_lowest(cheeses)
    return cells


@jit
def rows_held(cells: int, column: int) -> int:
    return (cells >> (column * MAX_ROWS)) & ALL_ROWS


@jit
def extending(tables: Tables, column: int, rows: int) -> int:
    """The spaces that would add to a column in which a player holds `rows`."""
    return tables.columns[column] & ~tables.in_rows[rows]


@jit
def score(rules: Rules, state: State, venue: int, seat: int) -> int:
    tables = tables_of(rules, venue)
    cheeses = state.players[seat].cheeses[venue]
    cells = cells_held(tables, cheeses)
    points = 0
    for column in range(tables.column_count):
        points += tables.column_points[count_bits(rows_held(cells, column))]
    for row in tables.rows[: tables.row_count]:
        points += row.points * (count_bits(cheeses & row.spaces) >= tables.row_size)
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
    cheeses = state.players[seat].cheeses[venue]
    cells = cells_held(tables, cheeses)
    for column in range(tables.column_count):
        rows = rows_held(cells, column)
        promise = COLUMN_PROMISE * time_left * (count_bits(rows) + 1 < tables.row_count)
        step = next_step(tables.column_points, count_bits(rows), promise)
        add_to_each(worth, spaces & extending(tables, column, rows), step)
    for row in tables.rows[: tables.row_count]:
        lacking = tables.row_size - count_bits(cheeses & row.spaces)
        if lacking > 0:
            share = 1.0 if lacking == 1 else ROW_PROMISE * time_left / lacking
            add_to_each(worth, spaces & row.spaces, row.points * share)


@jit
def outline(rules: Rules, state: State, venue: int, seat: int, figures: Array[float]) -> None:
    """Counting only what the empty spaces allow: the best and the summed points for one more in a
    column, those for filling the best column, and the best and summed for one more in a row."""
    tables = tables_of(rules, venue)
    cheeses = state.players[seat].cheeses[venue]
    cells = cells_held(tables, cheeses)
    empty = empty_spaces(rules, state, venue, seat)
    points = tables.column_points
    best_step = steps = best_fill = best_row = rows = 0
    for column in range(tables.column_count):
        held = rows_held(cells, column)
        size = count_bits(held)
        room = count_bits(empty & extending(tables, column, held))
        limit = min(size + room, tables.row_count)
        step = points[min(size + 1, limit)] - points[size]
        best_step = max(best_step, step)
        steps = steps + step
        best_fill = max(best_fill, (points[limit] - points[size]) * (size > 0))
    for row in tables.rows[: tables.row_count]:
        one_short = count_bits(cheeses & row.spaces) + 1 == tables.row_size
        step = row.points * (one_short & (empty & row.spaces != 0))
        best_row = max(best_row, step)
        rows = rows + step
    scale = rules.per_point
    figures[0] = best_step * scale
    figures[1] = steps * scale
    figures[2] = best_fill * scale
    figures[3] = best_row * scale
    figures[4] = rows * scale


class ColumnsView(View[Columns]):
    def scoring(self) -> str:
        config = self.config
        rows = listing(f"{row} {config.row_points[row]}" for row in config.rows)
        return (
            "A column (the dark pillar) scores by the rows in which you have a cheese, from one "
            f"up: {config.column_points}. "
            f"A row with {config.row_size} or more of your cheeses: {rows}."
        )

    def tag(self, space: int) -> str:
        columns = list(self.config.spaces.values())[space].columns
        return f"col {','.join(map(str, columns))}" if columns else ""

    def decorate(self, canvas: Canvas, space: int, x: float, y: float) -> None:
        """A pillar for each column, solid for those that the space is in."""
        own = list(self.config.spaces.values())[space].columns
        count = tables_of(self.rules, self.venue).column_count
        pitch = min(9, (SPACE_WIDTH - 6) / max(count, 1))
        for column in range(count):
            fill = Paint.INK if column + 1 in own else Paint.WHITE
            left = x + pitch * (column - count / 2) + 1
            canvas.box(left, y - 6, pitch - 3, 12, fill, stroke=Paint.MUTED, weight=0.6, radius=1)

    def cells(self) -> list[Point]:
        """Row by row, and within a row by column."""
        spaces = list(self.config.spaces.values())
        cells = {}
        top = 0
        for name in self.config.rows:
            row = [n for n, each in enumerate(self.config.row_by_space) if each == name]
            for place, index in enumerate(sorted(row, key=lambda n: spaces[n].columns)):
                cells[index] = (top + place // WIDEST_ROW, place % WIDEST_ROW)
            top += 1 + place // WIDEST_ROW
        return [cells[index] for index in range(len(spaces))]


MECHANISM = Mechanism(
    name="columns",
    schema=Columns,
    view=ColumnsView,
    prepare=prepare,
    score=score,
    appraise=appraise,
    outline=outline,
)
