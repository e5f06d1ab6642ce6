"""Draws from the continuous distributions that exploration uses."""

import math

from meeple_sim.engine.chance import uniform
from meeple_sim.kit import Array, derive, jit

_HALF_STEP = 2.0**-33  # of `uniform`
_RADIUS, _ANGLE, _ACCEPTANCE, _BOOST = range(4)


@jit
def _log_uniform(key: int) -> float:
    """The logarithm of a draw from (0, 1), so finite and below zero."""
    return math.log(uniform(key) + _HALF_STEP)


@jit
def gumbel(key: int) -> float:
    return -math.log(-_log_uniform(key))


@jit
def _normal(key: int) -> float:
    """By the Box-Muller transform."""
    radius = math.sqrt(-2 * _log_uniform(derive(key, _RADIUS)))
    return radius * math.cos(math.tau * uniform(derive(key, _ANGLE)))


@jit
def _log_gamma(shape: float, key: int) -> float:
    """The logarithm of a Gamma draw, which for a small shape would itself underflow.

    Marsaglia and Tsang's method draws for shape + 1; a uniform to the power 1 / shape lowers that.
    """
    d = shape + 2 / 3
    while True:
        x = _normal(key)
        v = (1 + x / math.sqrt(9 * d)) ** 3
        if v > 0 and _log_uniform(derive(key, _ACCEPTANCE)) < x * x / 2 + d * (1 - v + math.log(v)):
            return math.log(d * v) + _log_uniform(derive(key, _BOOST)) / shape
        key = derive(key, -1)


@jit
def dirichlet(out: Array[float], alpha: float, key: int) -> None:
    highest = -math.inf
    for index in range(len(out)):
        out[index] = _log_gamma(alpha, derive(key, index))
        highest = max(highest, out[index])
    for index in range(len(out)):
        out[index] = math.exp(out[index] - highest)
    normalise(out)


@jit
def normalise(weights: Array[float]) -> None:
    total = 0.0
    for weight in weights:
        total += weight
    for index in range(len(weights)):
        weights[index] /= total


@jit
def draw(probabilities: Array[float], key: int) -> int:
    """An index, by its probability."""
    left = uniform(key)
    for index in range(len(probabilities) - 1):
        left -= probabilities[index]
        if left < 0:
            return index
    return len(probabilities) - 1
