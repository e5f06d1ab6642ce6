"""One-sided SOAP: a gradient is scaled, as by Adam, in the eigenbasis of its layer's inputs.

Traits overlap, and a choice turns on the small differences between them. Adam alone learns those
slowly. The basis follows the gradients' covariance by power iteration, and needs no library, so
it repeats on every CPU.
"""

import math

from agents.expert.network import Floats, add_listed
from meeple_sim.compiled import LANES, array_of, as_numpy, dot, new_array
from meeple_sim.kit import Array, Float32, Int32, Record, copy_into, jit

BETA_1 = 0.9
BETA_2 = 0.99
_EPSILON = 1e-8
_DAMPING = 1e-3  # of a layer's typical gradient, so that rounding errors make no steps
_RIDGE = 1e-6  # of the covariance's trace, which keeps it of full rank
_NEGLIGIBLE = 1e-30
_BLOCK = 32  # rows of a matrix that stay in the nearest cache
_MOST_ROTATED = 1056  # rows; the work grows with their cube
# The steps between two looks at the covariance, and between two turns of the basis. The first
# steps do both.
_LOOKING = 4
_TURNING = 32
_FIRST_STEPS = 8


class Optimiser(Record):
    """Of one layer, whose parameters are a matrix: a row for each input, and then the bias."""

    parameters: Floats
    gradient: Floats
    width: int
    memory: Floats  # the next five, end to end
    first_moment: Floats  # of the steps
    second_moment: Floats  # of the rotated gradient
    # Square, with rows padded to `pitch`. They are empty if the layer is too large to rotate.
    covariance: Floats
    basis: Floats  # an eigenvector in each row
    inverse: Floats
    pitch: int
    # Scratch.
    rotated: Floats
    step: Floats
    transposed: Floats
    counting: Array[Int32]  # from 0


def new_optimiser(parameters: Floats, gradient: Floats, width: int) -> Optimiser:
    size = len(parameters)
    rows = size // width
    pitch = rows + -rows % LANES
    square = rows * pitch if rows <= _MOST_ROTATED else 0
    memory = new_array(Float32, 2 * size + 3 * square)
    squares = memory[2 * size :]
    covariance, basis, inverse = (squares[n * square : (n + 1) * square] for n in range(3))
    for identity in (basis, inverse):
        as_numpy(identity)[:: pitch + 1] = 1
    return Optimiser(
        parameters=parameters,
        gradient=gradient,
        width=width,
        memory=memory,
        first_moment=memory[:size],
        second_moment=memory[size : 2 * size],
        covariance=covariance,
        basis=basis,
        inverse=inverse,
        pitch=pitch,
        rotated=new_array(Float32, size),
        step=new_array(Float32, size),
        transposed=new_array(Float32, width * pitch if square else 0),
        counting=array_of(Int32, range(max(pitch, width))),
    )


@jit
def take_step(optimiser: Optimiser, steps: int, rate: float) -> None:
    """After `steps` earlier ones. `rate` is corrected for the moments' start from zero."""
    if len(optimiser.basis) > 0:
        if steps < _FIRST_STEPS or steps % _LOOKING == 0:
            _add_covariance(optimiser)
        if steps < _FIRST_STEPS or steps % _TURNING == 0:
            _turn_basis(optimiser)
    _rotate(optimiser, optimiser.rotated, optimiser.basis, optimiser.gradient)
    _normalise(optimiser.rotated, optimiser.second_moment)
    _rotate(optimiser, optimiser.step, optimiser.inverse, optimiser.rotated)
    parameters = optimiser.parameters
    first = optimiser.first_moment
    step = optimiser.step
    for index in range(len(parameters)):
        first[index] = _flushed(BETA_1 * first[index] + (1 - BETA_1) * step[index])
        parameters[index] -= rate * first[index]


@jit
def _flushed(value: float) -> float:
    """What belongs to a unit that has died would decay into subnormal numbers, which are slow."""
    return value if abs(value) > _NEGLIGIBLE else 0.0


@jit
def _normalise(gradient: Floats, second: Floats) -> None:
    floor = _EPSILON + _DAMPING * math.sqrt((1 - BETA_2) * dot(gradient, gradient) / len(gradient))
    for index in range(len(gradient)):
        square = _flushed(BETA_2 * second[index] + (1 - BETA_2) * gradient[index] * gradient[index])
        second[index] = square
        gradient[index] = _flushed(gradient[index] / (math.sqrt(square) + floor))


@jit
def _rotate(optimiser: Optimiser, out: Floats, rotation: Floats, matrix: Floats) -> None:
    if len(rotation) == 0:
        copy_into(out, matrix)
        return
    scale(out, 0.0)
    _multiply(out, rotation, matrix, optimiser.width, optimiser.counting)


@jit
def _add_covariance(optimiser: Optimiser) -> None:
    pitch = optimiser.pitch
    gradient = optimiser.gradient
    transpose(optimiser.transposed, pitch, gradient, optimiser.width)
    scale(optimiser.covariance, 1 - _LOOKING * (1 - BETA_2))
    _multiply(optimiser.covariance, gradient, optimiser.transposed, pitch, optimiser.counting)


@jit
def _turn_basis(optimiser: Optimiser) -> None:
    """One step of power iteration, and then Gram-Schmidt."""
    pitch = optimiser.pitch
    basis = optimiser.basis
    product = optimiser.inverse
    rows = len(basis) // pitch
    trace = 0.0
    for row in range(rows):
        trace += optimiser.covariance[row * (pitch + 1)]
    if trace < _EPSILON * _EPSILON:
        return
    copy_into(product, basis)
    scale(product, _RIDGE * trace)
    _multiply(product, basis, optimiser.covariance, pitch, optimiser.counting)
    scale(product, 1 / trace)
    copy_into(basis, product)
    overlaps = product[:pitch]
    for row in range(rows):
        vector = basis[row * pitch : (row + 1) * pitch]
        for _ in range(2):  # once leaves too much of the others in a short vector
            for earlier in range(row):
                overlaps[earlier] = -dot(vector, basis[earlier * pitch :])
            add_listed(vector, overlaps, basis, optimiser.counting[:row])
            scale(vector, 1 / math.sqrt(max(dot(vector, vector), _NEGLIGIBLE)))
    scale(product, 0.0)
    for row in range(rows):
        for column in range(rows):
            product[column * pitch + row] = basis[row * pitch + column]


@jit
def _multiply(out: Floats, left: Floats, right: Floats, width: int, counting: Array[Int32]) -> None:
    """``out += left @ right``. `out` and `right` have rows of `width`; `left`'s may be padded."""
    rows = len(out) // width
    pitch = len(left) // rows
    inner = len(right) // width
    for start in range(0, inner, _BLOCK):
        terms = counting[start : min(start + _BLOCK, inner)]
        for row in range(rows):
            add_listed(out[row * width : (row + 1) * width], left[row * pitch :], right, terms)


@jit
def transpose(out: Floats, pitch: int, matrix: Floats, width: int) -> None:
    """Of a matrix with rows of `width`, into rows of `pitch`."""
    for row in range(len(matrix) // width):
        for column in range(width):
            out[column * pitch + row] = matrix[row * width + column]


@jit
def scale(values: Floats, factor: float) -> None:
    for index in range(len(values)):
        product = values[index] * factor
        values[index] = product if abs(product) > _EPSILON**2 else 0.0
