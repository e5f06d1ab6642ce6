"""Reads the drawings of the grid and the tiles, and works out every placement as bitboards."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase

from florence_sim.records import MAX_CELLS, USUAL_AREA, Grid, Orientation, Tile
from florence_sim.schema import MAX_SIDE
from meeple_sim.kit import RulesError, members_of

FILLED = "#"
BLANK = "."
QUARTER_TURNS = 4

Shape = frozenset[tuple[int, int]]  # (column, row), from the lower left


def read_grid(rows: Sequence[str], palazzo_blocks: bool) -> Grid:
    filled = _read("grid", rows)
    width, height = len(rows[0]), len(rows)
    if width * height > MAX_CELLS:
        raise RulesError(f"grid: has {width * height} cells, and the limit is {MAX_CELLS}")
    palazzo = _bits(filled, width)
    return Grid(
        width=width,
        area=width * height,
        cells=_bits(_block(width, height), width),
        palazzo=palazzo,
        kept_clear=palazzo if palazzo_blocks else 0,
        has_left=_bits(_block(width - 1, height), width) << 1,
    )


def read_tile(key: str, rows: Sequence[str], grid: Grid, mirror: bool) -> Tile:
    shape = _read(key, rows)
    if not shape:
        raise RulesError(f"{key}: has no cell; mark each with {FILLED}")
    if len(shape) > grid.area:
        raise RulesError(f"{key}: has {len(shape)} cells, so it cannot fit a grid of {grid.area}")
    shapes = _orientations(shape, mirror)
    tile = Tile(area=len(shape), orientation_count=len(shapes))
    tile.orientations.load(_placements(turned, grid) for turned in shapes)
    return tile


def cell_names(grid: Grid) -> list[str]:
    rows = range(1, grid.area // grid.width + 1)
    return [f"{column}{row}" for row in rows for column in ascii_lowercase[: grid.width]]


def _read(key: str, rows: Sequence[str]) -> Shape:
    for number, row in enumerate(rows):
        if not 1 <= len(row) <= MAX_SIDE or set(row) - {FILLED, BLANK}:
            raise RulesError(f"{key}.{number}: must be 1 to {MAX_SIDE} of {FILLED} and {BLANK}")
        if len(row) != len(rows[0]):
            raise RulesError(
                f"{key}.{number}: is {len(row)} wide, and the first row {len(rows[0])}"
            )
    return frozenset(
        (column, row)
        for row, marks in enumerate(reversed(rows))
        for column, mark in enumerate(marks)
        if mark == FILLED
    )


def _orientations(shape: Shape, mirror: bool) -> list[Shape]:
    """As drawn, three clockwise turns, then those four mirrored; without repeats."""
    shapes = [shape]
    while len(shapes) < QUARTER_TURNS:
        shapes.append(frozenset((row, -column) for column, row in shapes[-1]))
    if mirror:
        shapes += [frozenset((-column, row) for column, row in turned) for turned in shapes]
    return list(dict.fromkeys(map(_cornered, shapes)))


def _cornered(shape: Shape) -> Shape:
    left, bottom = map(min, zip(*shape, strict=True))
    return frozenset((column - left, row - bottom) for column, row in shape)


def _placements(shape: Shape, grid: Grid) -> Orientation:
    right, top = map(max, zip(*shape, strict=True))
    corners = _bits(_block(grid.width - right, grid.area // grid.width - top), grid.width)
    if not corners:
        return Orientation()
    cells = _bits(shape, grid.width)
    offsets = (members_of(cells) * USUAL_AREA)[:USUAL_AREA]
    further = cells & ~sum(1 << offset for offset in set(offsets))
    return Orientation(cells=cells, corners=corners, offsets=offsets, further_cells=further)


def _block(width: int, height: int) -> list[tuple[int, int]]:
    return [(column, row) for row in range(height) for column in range(width)]


def _bits(cells: Iterable[tuple[int, int]], width: int) -> int:
    return sum(1 << row * width + column for column, row in cells)
