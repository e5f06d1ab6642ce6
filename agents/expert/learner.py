"""Minibatch gradient descent with Adam, inside a kernel so that it repeats on every CPU."""

import math
from collections.abc import Sequence
from typing import Annotated

from agents.expert.network import (
    FIRST,
    LAYERS,
    LEAD,
    OUTPUT,
    WIN,
    Activations,
    Floats,
    Network,
    add_product,
    clear,
    forward,
    network_over,
    new_activations,
    padded,
    parameter_count,
    squash,
)
from agents.expert.selfplay import Sample
from meeple_sim.compiled import BYTE_BITS, LANES, dot, kernel, new_array
from meeple_sim.kit import Array, Float32, Int32, Record, jit, shuffled

WIN_LOSS_WEIGHT = 0.5
_BETA_1 = 0.9
_BETA_2 = 0.999
_EPSILON = 1e-8
_NEGLIGIBLE = 1e-30


class Learner(Record):
    """One network and its optimiser."""

    network: Network
    gradients: Network
    # The same numbers, flat.
    parameters: Floats
    gradient: Floats
    first_moment: Floats
    second_moment: Floats
    beta_1_power: float
    beta_2_power: float
    # For each layer, over one minibatch.
    batch_size: int
    inputs: Annotated[Array[Floats], LAYERS]  # by input, then sample
    deltas: Annotated[Array[Floats], LAYERS]  # by sample, then output
    ones: Floats
    scratch: Activations
    rows: Array[Int32]
    squared_error: float  # of the lead, summed since it was last cleared


def new_learner(widths: Sequence[int], batch_size: int) -> Learner:
    """With all its weights zero. The batch is rounded up to whole vectors."""
    batch_size += -batch_size % LANES
    sizes = padded(widths)
    parameters, gradient, first, second = (
        new_array(Float32, parameter_count(widths)) for _ in range(4)
    )
    ones = new_array(Float32, batch_size)
    ones.load([1.0] * batch_size)
    return Learner(
        network=network_over(parameters, widths),
        gradients=network_over(gradient, widths),
        parameters=parameters,
        gradient=gradient,
        first_moment=first,
        second_moment=second,
        beta_1_power=1.0,
        beta_2_power=1.0,
        batch_size=batch_size,
        inputs=[new_array(Float32, size * batch_size) for size in sizes[:-1]],
        deltas=[new_array(Float32, size * batch_size) for size in sizes[1:]],
        ones=ones,
        scratch=new_activations(widths),
        rows=new_array(Int32, batch_size + BYTE_BITS),
    )


@kernel
def train_epoch(
    learner: Learner,
    inputs: Floats,
    samples: Array[Sample],
    order: Array[int],
    rate: float,
    key: int,
) -> int:
    """One pass in a random order. The last minibatch is filled up from the first."""
    shuffled(order, len(samples), key)
    width = len(learner.scratch.changes)
    for start in range(0, len(samples), learner.batch_size):
        for slot in range(learner.batch_size):
            row = order[(start + slot) % len(samples)]
            _backpropagate(learner, slot, inputs[row * width : (row + 1) * width], samples[row])
        _sum_gradients(learner)
        _adam_step(learner, rate)
    return 0


@jit
def _backpropagate(learner: Learner, slot: int, inputs: Floats, sample: Sample) -> None:
    """Half the squared error of the lead, and for the win the loss whose slope is its error."""
    network = learner.network
    scratch = learner.scratch
    size = learner.batch_size
    clear(network, scratch)
    outputs = forward(network, scratch, inputs)
    error = sample.present_lead + outputs[LEAD] - sample.final_lead
    learner.squared_error += error * error
    delta = _row(learner.deltas[OUTPUT], slot, len(outputs))
    delta[LEAD] = error / size
    delta[WIN] = WIN_LOSS_WEIGHT * (squash(outputs[WIN]) - sample.win) / size
    for layer in range(OUTPUT, FIRST, -1):
        hidden = scratch.levels[layer - 1]
        weights = network.layers[layer].weights
        below = _row(learner.deltas[layer - 1], slot, len(hidden))
        transposed = learner.inputs[layer]
        for unit, level in enumerate(hidden):
            below[unit] = dot(delta, weights[unit * len(delta) :]) * (level > 0)
            transposed[unit * size + slot] = level
        delta = below
    transposed = learner.inputs[FIRST]
    for place, level in enumerate(scratch.inputs):
        transposed[place * size + slot] = level


@jit
def _sum_gradients(learner: Learner) -> None:
    gradient = learner.gradient
    for index in range(len(gradient)):
        gradient[index] = 0.0
    for layer, sums in enumerate(learner.gradients.layers):
        deltas = learner.deltas[layer]
        width = len(sums.bias)
        add_product(sums.bias, learner.ones, deltas, learner.rows)
        for place in range(len(sums.weights) // width):
            levels = _row(learner.inputs[layer], place, learner.batch_size)
            add_product(_row(sums.weights, place, width), levels, deltas, learner.rows)


@jit
def _adam_step(learner: Learner, rate: float) -> None:
    learner.beta_1_power *= _BETA_1
    learner.beta_2_power *= _BETA_2
    step = rate * math.sqrt(1 - learner.beta_2_power) / (1 - learner.beta_1_power)
    parameters = learner.parameters
    gradient = learner.gradient
    first = learner.first_moment
    second = learner.second_moment
    for index in range(len(parameters)):
        mean = _BETA_1 * first[index] + (1 - _BETA_1) * gradient[index]
        square = _BETA_2 * second[index] + (1 - _BETA_2) * gradient[index] * gradient[index]
        # A unit that has died would decay into subnormal numbers, which are very slow.
        first[index] = mean if abs(mean) > _NEGLIGIBLE else 0.0
        second[index] = square if square > _NEGLIGIBLE else 0.0
        parameters[index] -= step * mean / (math.sqrt(square) + _EPSILON)


@jit
def _row(matrix: Floats, index: int, width: int) -> Floats:
    return matrix[index * width : (index + 1) * width]
