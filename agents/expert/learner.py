"""Minibatch gradient descent, inside a kernel so that it repeats on every CPU."""

import itertools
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
from agents.expert.optimiser import (
    BETA_1,
    BETA_2,
    Optimiser,
    new_optimiser,
    scale,
    take_step,
    transpose,
)
from agents.expert.samples import Sample
from meeple_sim.compiled import BYTE_BITS, LANES, kernel, new_array
from meeple_sim.kit import Array, Float32, Int32, Record, copy_into, jit, shuffled

WIN_LOSS_WEIGHT = 0.5
_BLOCK = LANES  # samples whose gradients are summed together, in the nearest cache


class Learner(Record):
    """One network and its optimiser."""

    network: Network
    gradients: Network
    # The same numbers, flat.
    parameters: Floats
    gradient: Floats
    optimisers: Annotated[Array[Optimiser], LAYERS]
    steps: int
    beta_1_power: float
    beta_2_power: float
    batch_size: int
    # For each layer.
    transposed: Annotated[Array[Floats], LAYERS]  # its weights, by output; none for the first
    inputs: Annotated[Array[Floats], LAYERS]  # over one block, by sample, then input
    deltas: Annotated[Array[Floats], LAYERS]  # likewise, by sample, then output
    column: Floats  # one input, over the block
    ones: Floats
    scratch: Activations
    rows: Array[Int32]
    squared_error: float  # of the lead, summed since it was last cleared
    seen: int  # the samples in that sum


def new_learner(widths: Sequence[int], batch_size: int) -> Learner:
    """With all its weights zero. The batch is rounded up to whole blocks."""
    sizes = padded(widths)
    shapes = list(itertools.pairwise(sizes))
    parameters = new_array(Float32, parameter_count(widths))
    gradient = new_array(Float32, parameter_count(widths))
    ends = [0, *itertools.accumulate((inputs + 1) * outputs for inputs, outputs in shapes)]
    ones = new_array(Float32, _BLOCK)
    ones.load([1.0] * _BLOCK)
    return Learner(
        network=network_over(parameters, widths),
        gradients=network_over(gradient, widths),
        parameters=parameters,
        gradient=gradient,
        optimisers=[
            new_optimiser(parameters[start:stop], gradient[start:stop], width)
            for (start, stop), width in zip(itertools.pairwise(ends), sizes[1:], strict=True)
        ],
        beta_1_power=1.0,
        beta_2_power=1.0,
        batch_size=batch_size + -batch_size % _BLOCK,
        transposed=[
            new_array(Float32, 0 if layer == FIRST else math.prod(shape))
            for layer, shape in enumerate(shapes)
        ],
        inputs=[new_array(Float32, size * _BLOCK) for size in sizes[:-1]],
        deltas=[new_array(Float32, size * _BLOCK) for size in sizes[1:]],
        column=new_array(Float32, _BLOCK),
        ones=ones,
        scratch=new_activations(widths),
        rows=new_array(Int32, _BLOCK + BYTE_BITS),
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
        _begin_batch(learner)
        for number in range(learner.batch_size):
            row = order[(start + number) % len(samples)]
            _backpropagate(learner, number % _BLOCK, _row(inputs, row, width), samples[row])
            if number % _BLOCK == _BLOCK - 1:
                _add_gradients(learner)
        learner.beta_1_power *= BETA_1
        learner.beta_2_power *= BETA_2
        corrected = rate * math.sqrt(1 - learner.beta_2_power) / (1 - learner.beta_1_power)
        for optimiser in learner.optimisers:
            take_step(optimiser, learner.steps, corrected)
        learner.steps += 1
    return 0


@jit
def _begin_batch(learner: Learner) -> None:
    scale(learner.gradient, 0.0)
    for number in range(OUTPUT, FIRST, -1):
        layer = learner.network.layers[number]
        width = len(layer.bias)
        transpose(learner.transposed[number], len(layer.weights) // width, layer.weights, width)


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
    learner.seen += 1
    delta = _row(learner.deltas[OUTPUT], slot, len(outputs))
    delta[LEAD] = error / size
    delta[WIN] = WIN_LOSS_WEIGHT * (squash(outputs[WIN]) - sample.win) / size
    for layer in range(OUTPUT, FIRST, -1):
        hidden = scratch.levels[layer - 1]
        below = _row(learner.deltas[layer - 1], slot, len(hidden))
        weights = learner.transposed[layer]
        if layer == OUTPUT:
            for unit in range(len(below)):
                of_win = delta[WIN] * weights[WIN * len(below) + unit]
                below[unit] = delta[LEAD] * weights[LEAD * len(below) + unit] + of_win
        else:
            scale(below, 0.0)
            add_product(below, delta, weights, scratch.rows)
        for unit in range(len(below)):
            below[unit] = below[unit] if hidden[unit] > 0 else 0.0
        copy_into(_row(learner.inputs[layer], slot, len(hidden)), hidden)
        delta = below
    copy_into(_row(learner.inputs[FIRST], slot, len(inputs)), scratch.inputs)


@jit
def _add_gradients(learner: Learner) -> None:
    column = learner.column
    for layer, sums in enumerate(learner.gradients.layers):
        deltas = learner.deltas[layer]
        inputs = learner.inputs[layer]
        width = len(sums.bias)
        count = len(sums.weights) // width
        add_product(sums.bias, learner.ones, deltas, learner.rows)
        for place in range(count):
            for slot in range(_BLOCK):
                column[slot] = inputs[slot * count + place]
            add_product(_row(sums.weights, place, width), column, deltas, learner.rows)


@jit
def _row(matrix: Floats, index: int, width: int) -> Floats:
    return matrix[index * width : (index + 1) * width]
