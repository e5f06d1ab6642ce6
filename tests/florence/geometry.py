"""Placement by brute force, on sets of (column, row), to check the bitboards against."""

import itertools

import numpy as np


def orientations(outline, mirror=True):
    """The distinct shapes, in the order in which actions number them."""
    drawn = np.array([[mark == "#" for mark in row] for row in outline])
    turned = [np.rot90(drawn, -turns) for turns in range(4)]
    shapes = []
    for picture in turned + [np.fliplr(each) for each in turned] * mirror:
        shape = {(int(column), int(row)) for row, column in np.argwhere(np.flipud(picture))}
        if shape not in shapes:
            shapes.append(shape)
    return shapes


def placements(outline, width, height, taken, shunned=(), mirror=True):
    """The cells that each legal `place` action covers."""
    found = {}
    for number, shape in enumerate(orientations(outline, mirror)):
        for left, bottom in itertools.product(range(width), range(height)):
            cells = {(left + column, bottom + row) for column, row in shape}
            inside = all(column < width and row < height for column, row in cells)
            touching = any(abs(a - c) + abs(b - d) == 1 for a, b in cells for c, d in shunned)
            if inside and not cells & taken and not touching:
                found[f"place {number} {chr(ord('a') + left)}{bottom + 1}"] = cells
    return found


def cells_in(mask, width):
    return {(cell % width, cell // width) for cell in range(63) if mask >> cell & 1}


def mask_of(cells, width):
    return sum(1 << row * width + column for column, row in cells)
