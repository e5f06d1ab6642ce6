"""The value network inside a kernel: two hidden layers with ReLU, then a lead and a win logit.

Every sum is taken in one order and with no fused operation, so every CPU gets the same bits.
The first layer is updated from one position to the next, by the inputs that changed. In play its
weights and inputs are multiples of GRID, so sums below 64 are exact, whatever was valued before.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np

from meeple_sim.compiled import BYTE_BITS, LANES, VECTOR, add_rows, as_numpy, list_bits, new_array
from meeple_sim.kit import Array, Float32, Int32, Record, copy_into, count_bits, jit, nonzero

Floats = Array[Float32]

LAYERS = 3
FIRST, SECOND, OUTPUT = range(LAYERS)
LEAD, WIN = OUTPUTS = range(2)

GRID = 2**-9
_ROUNDER = 3 * 2**22 * GRID  # beside this, a float32 has no bit finer than GRID
_WIDE = 2 * LANES  # as many sums as eight vector registers hold
_BYTE = (1 << BYTE_BITS) - 1


class Layer(Record):
    weights: Floats  # by input, then output
    bias: Floats


class Network(Record):
    """Views of one flat array of parameters. Read-only in play, so threads share it."""

    layers: Annotated[Array[Layer], LAYERS]


class Activations(Record):
    """Scratch space for one thread."""

    outputs: Annotated[Array[Floats], LAYERS]  # each layer's sums
    levels: Annotated[Array[Floats], LAYERS - 1]  # the same after ReLU
    inputs: Floats  # those of which the first layer's outputs are the sums
    changes: Floats
    rows: Array[Int32]


def padded(widths: Sequence[int]) -> list[int]:
    """The inputs' and hidden layers' widths as kernels hold them, and then the outputs'."""
    return [*(width + -width % LANES for width in widths), VECTOR]


def parameter_count(widths: Sequence[int]) -> int:
    return sum((inputs + 1) * outputs for inputs, outputs in itertools.pairwise(padded(widths)))


def network_over(parameters: Floats, widths: Sequence[int]) -> Network:
    layers = []
    for inputs, outputs in itertools.pairwise(padded(widths)):
        weights = parameters[: inputs * outputs]
        rest = parameters[inputs * outputs :]
        layers.append(Layer(weights=weights, bias=rest[:outputs]))
        parameters = rest[outputs:]
    return Network(layers=layers)


def on_grid(network: Network) -> Network:
    """The same network, with its first layer rounded."""
    for each in map(as_numpy, (network.layers[FIRST].weights, network.layers[FIRST].bias)):
        each[:] = np.round(each / GRID) * GRID
    return network


def new_activations(widths: Sequence[int]) -> Activations:
    inputs, *outputs = sizes = padded(widths)
    return Activations(
        outputs=[new_array(Float32, size) for size in outputs],
        levels=[new_array(Float32, size) for size in outputs[:-1]],
        inputs=new_array(Float32, inputs),
        changes=new_array(Float32, inputs),
        rows=new_array(Int32, max(sizes) + BYTE_BITS),
    )


@jit
def add_product(sums: Floats, levels: Floats, matrix: Floats, buffer: Array[Int32]) -> None:
    """``sums += levels @ matrix``, reading only the rows whose level is not zero."""
    count = 0
    for start in range(0, len(levels), LANES):
        active = nonzero(levels[start:])
        for shift in range(0, LANES, BYTE_BITS):
            list_bits(buffer[count:], start + shift, active >> shift)
            count += count_bits(active >> shift & _BYTE)
    add_listed(sums, levels, matrix, buffer[:count])


@jit
def add_listed(sums: Floats, levels: Floats, matrix: Floats, rows: Array[Int32]) -> None:
    """Likewise, for these rows alone."""
    width = len(sums)
    done = 0
    while width - done >= _WIDE:
        add_rows(sums[done:], matrix[done:], width, rows, levels, _WIDE)
        done += _WIDE
    if width - done == LANES:
        add_rows(sums[done:], matrix[done:], width, rows, levels, LANES)
    elif width - done == VECTOR:
        add_rows(sums[done:], matrix[done:], width, rows, levels, VECTOR)


@jit
def clear(network: Network, scratch: Activations) -> None:
    """Begin from inputs that are all zero, as is needed whenever the weights have changed."""
    copy_into(scratch.outputs[FIRST], network.layers[FIRST].bias)
    inputs = scratch.inputs
    for index in range(len(inputs)):
        inputs[index] = 0.0


@jit
def forward(network: Network, scratch: Activations, inputs: Floats) -> Floats:
    """The outputs. The hidden layers' levels are left in `scratch.levels`."""
    before = scratch.inputs
    changes = scratch.changes
    sums = scratch.outputs[FIRST]
    for index in range(len(changes)):
        level = np.float32(inputs[index]) + np.float32(_ROUNDER) - np.float32(_ROUNDER)
        changes[index] = float(level - np.float32(before[index]))
        before[index] = float(level)
    add_product(sums, changes, network.layers[FIRST].weights, scratch.rows)
    for layer in range(SECOND, LAYERS):
        hidden = scratch.levels[layer - 1]
        for unit in range(len(hidden)):
            hidden[unit] = sums[unit] if sums[unit] > 0 else 0.0
        sums = scratch.outputs[layer]
        copy_into(sums, network.layers[layer].bias)
        add_product(sums, hidden, network.layers[layer].weights, scratch.rows)
    return sums


@jit
def squash(logit: float) -> float:
    """A sigmoid onto (0, 1) that needs no ``exp``, whose last bit may depend on the machine."""
    return (1 + logit / math.sqrt(4 + logit * logit)) / 2
