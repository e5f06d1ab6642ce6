"""Puts the sites on a grid so that roads are short, since a rules file holds no coordinates."""

import functools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Road = tuple[int, int]
Cell = tuple[int, int]  # column, row
Matrix = NDArray[np.float64]
Order = NDArray[np.intp]

_COLUMNS = (6, 5, 4, 3, 2, 7, 8)  # those that suit the page best come first, and win ties
_ANGLES = 12


@functools.lru_cache(maxsize=16)
def lay_out(sites: int, roads: tuple[Road, ...]) -> tuple[Cell, ...]:
    """A cell of its own for each site. A grid up to 8 sites wide comes out as that grid."""
    linked = np.zeros((sites, sites))
    for here, there in roads:
        linked[here, there] = linked[there, here] = 1
    trials = (_shorten(linked, *start) for start in _first_guesses(_sketch(linked)))
    _, cells = min(trials, key=lambda trial: trial[0])
    first = roads[0][0] if roads else 0
    return tuple(zip(*(_tidy(axis, first) for axis in cells.T), strict=True))


def _sketch(linked: Matrix) -> Matrix:
    """Points whose distances follow the number of roads between sites (classical scaling)."""
    from scipy.sparse.csgraph import shortest_path  # slow to import

    sites = len(linked)
    hops = np.minimum(shortest_path(linked), sites)
    centring = np.eye(sites) - 1 / sites
    values, vectors = np.linalg.eigh(-centring @ hops**2 @ centring)
    axes = [-1, -min(2, sites)]
    # An eigenvector's sign is arbitrary, and differs between machines.
    signs = np.where(np.sqrt(np.arange(sites)) @ vectors[:, axes] < 0, -1, 1)
    return _squared_up(vectors[:, axes] * signs * np.sqrt(np.abs(values[axes])), linked)


def _squared_up(points: Matrix, linked: Matrix) -> Matrix:
    """Turned so that the roads run, on the whole, along the axes."""
    here, there = np.nonzero(linked)
    headings = np.angle((points[there] - points[here]) @ [1, 1j])
    return _turned(points, float(np.angle(np.exp(4j * headings).sum())) / 4)


def _turned(points: Matrix, angle: float) -> Matrix:
    cos, sin = math.cos(angle), math.sin(angle)
    turned: Matrix = points @ [[cos, -sin], [sin, cos]]
    return turned


def _first_guesses(points: Matrix) -> Iterator[tuple[Matrix, Order]]:
    """Grids, each with the cell of every site: the sketch, turned and then cut into rows."""
    for columns in _COLUMNS:
        rows = math.ceil(len(points) / columns) + 1  # one to spare, as room to untangle
        grid = np.array([(column, row) for row in range(rows) for column in range(columns)], float)
        for angle in np.linspace(0, np.pi, _ANGLES, endpoint=False):
            across, down = _turned(points, angle).round(6).T
            row = np.argsort(np.argsort(down, kind="stable")) // columns
            yield grid, np.argsort(np.lexsort((across, row)))


def _shorten(linked: Matrix, grid: Matrix, start: Order) -> tuple[float, Matrix]:
    """Swap the contents of two cells while that shortens the roads. Gives the cost and cells."""
    sites = len(linked)
    linked = np.pad(linked, (0, len(grid) - sites))  # an empty cell is a site with no roads
    where = np.concatenate([start, np.arange(sites, len(grid))])
    gaps = np.abs(grid[:, None] - grid[None, :])
    # A road past the next cell has to cross other sites, which is far worse than a diagonal.
    length = (gaps**2).sum(axis=2) + 4 * (gaps.max(axis=2) > 1)
    while True:
        between = length[np.ix_(where, where)]
        cost = linked @ between  # of one site's roads, were it in another's cell
        rise = cost - cost.diagonal()[:, None]
        change = rise + rise.T + 2 * linked * between
        one, other = divmod(int(change.argmin()), len(grid))
        if change[one, other] >= 0:
            return float(cost.trace()), grid[where[:sites]]
        where[[one, other]] = where[[other, one]]


def _tidy(axis: Matrix, first: int) -> list[int]:
    """Close up empty lines, and mirror so that the first road starts near the top left."""
    lines = np.unique(axis, return_inverse=True)[1]
    mirrored = 2 * lines[first] > lines.max()
    return [int(line) for line in (lines.max() - lines if mirrored else lines)]
