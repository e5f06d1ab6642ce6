"""A trained network inside a kernel: dense layers with ReLU, then a policy and a value.

Most of an observation is zero, as are half the outputs of a ReLU, so only the weights of positive
inputs are read.
"""

import math

import numpy as np
from numpy.typing import NDArray

from agents.neural.effects import Effect, Foresight, foresee, new_floats, new_foresight
from agents.neural.weights import hidden_layers
from agents.tensor_files import Tensors
from meeple_sim import Game, engine
from meeple_sim.compiled import LANES, Bytes, array_of, as_numpy, dot, new_array, nonzero
from meeple_sim.engine import Engine
from meeple_sim.engine.chance import uniform
from meeple_sim.kit import (
    Actions,
    Array,
    Float32,
    Int32,
    Record,
    copy_into,
    derive,
    jit,
    lowest_bit,
    without_lowest,
)

_FORWARD, _DRAW = range(2)
_AT_ONCE = 4  # inputs added in one pass over a layer's outputs


class Layer(Record):
    weights: Array[Float32]  # by input, then output
    bias: Array[Float32]
    output: Array[Float32]


class Head(Record):
    weights: Array[Float32]  # by output, then input: only a few outputs are ever asked for
    bias: Array[Float32]


class Network(Record):
    """For one thread."""

    hidden: Array[Layer]
    policy: Head
    value: Head
    foresight: Foresight
    logit_buffer: Array[Float32]
    probability_buffer: Array[Float32]
    # The positive inputs of the next layer.
    active: int
    places: Array[Int32]
    levels: Array[Float32]
    # From the last forward pass.
    observation: Array[Float32]
    features: Array[Float32]
    effects: Array[Effect]
    logits: Array[Float32]
    probabilities: Array[Float32]  # by choice, from the last `softmax`


def new_network(tensors: Tensors, game: Game) -> Network:
    def floats(values: NDArray[np.float32]) -> Array[Float32]:
        array = new_array(Float32, values.size)
        as_numpy(array)[:] = values.ravel()
        return array

    def layer(name: str) -> Layer:
        weight = tensors[f"{name}.weight"]
        bias = tensors[f"{name}.bias"]
        return Layer(weights=floats(weight.T), bias=floats(bias), output=new_floats(len(bias)))

    def head(name: str) -> Head:
        return Head(weights=floats(tensors[f"{name}.weight"]), bias=floats(tensors[f"{name}.bias"]))

    hidden = [layer(name) for name in hidden_layers(tensors)]
    seen = new_floats(game.observation_size)
    widest = max(len(seen), *(len(each.output) for each in hidden))
    return Network(
        hidden=array_of(Layer, hidden),
        policy=head("policy"),
        value=head("value"),
        foresight=new_foresight(game),
        logit_buffer=new_array(Float32, game.num_actions),
        probability_buffer=new_array(Float32, game.num_actions),
        places=new_array(Int32, widest + _AT_ONCE),
        levels=new_array(Float32, widest + _AT_ONCE),
        observation=seen,
        features=hidden[-1].output[: len(hidden[-1].bias)],
    )


@jit
def forward(
    network: Network, game: Engine, state: Bytes, seat: int, choices: Actions, key: int
) -> None:
    """Work out a logit for each choice, from what `seat` knows."""
    inputs = network.observation
    engine.observe(game, state, seat, inputs)
    network.effects = foresee(network.foresight, game, state, seat, inputs, choices, key)
    for layer in network.hidden:
        _gather_active(network, inputs)
        _dense(network, layer)
        inputs = layer.output
    network.logits = logits = network.logit_buffer[: len(choices)]
    for choice in range(len(choices)):
        logits[choice] = 0.0
    for effect in network.effects:
        logits[effect.choice] += effect.amount * _output(network, network.policy, effect.output)


@jit
def _gather_active(network: Network, inputs: Array[Float32]) -> None:
    places = network.places
    levels = network.levels
    count = 0
    for start in range(0, len(inputs), LANES):
        active = nonzero(inputs[start:])
        while active:
            place = start + lowest_bit(active)
            active = without_lowest(active)
            places[count] = place
            levels[count] = inputs[place]
            count += 1
    for index in range(count, count + _AT_ONCE):
        places[index] = 0
        levels[index] = 0.0
    network.active = count


@jit
def _dense(network: Network, layer: Layer) -> None:
    places = network.places
    levels = network.levels
    output = layer.output
    width = len(layer.bias)
    copy_into(output, layer.bias)
    for at in range(0, network.active, _AT_ONCE):
        a, b = layer.weights[places[at] * width :], layer.weights[places[at + 1] * width :]
        c, d = layer.weights[places[at + 2] * width :], layer.weights[places[at + 3] * width :]
        w, x, y, z = levels[at], levels[at + 1], levels[at + 2], levels[at + 3]
        for unit in range(width):
            near = _times(a[unit], w) + _times(b[unit], x)
            far = _times(c[unit], y) + _times(d[unit], z)
            output[unit] = float(np.float32(output[unit]) + near + far)
    for unit in range(width):
        output[unit] = max(output[unit], 0.0)


@jit
def _times(weight: float, level: float) -> np.float32:
    """In single precision, which puts twice as many in a vector register."""
    return np.float32(weight) * np.float32(level)


@jit
def _output(network: Network, head: Head, unit: int) -> float:
    return head.bias[unit] + dot(network.features, head.weights[unit * len(network.features) :])


@jit
def value(network: Network) -> float:
    """The reward that the seat still expected at the last forward pass."""
    return _output(network, network.value, 0)


@jit
def softmax(network: Network, temperature: float) -> Array[Float32]:
    """Each choice's probability. At temperature 0 the best ones share it all."""
    network.probabilities = probabilities = network.probability_buffer[: len(network.logits)]
    best = -math.inf
    total = 0.0
    for logit in network.logits:
        best = max(best, logit)
    for index, logit in enumerate(network.logits):
        below_best = math.exp((logit - best) / temperature) if temperature > 0 else 0.0
        probabilities[index] = 1.0 if logit == best else below_best
        total += probabilities[index]
    for index in range(len(probabilities)):
        probabilities[index] /= total
    return probabilities


@jit
def draw(
    network: Network,
    game: Engine,
    state: Bytes,
    seat: int,
    choices: Actions,
    temperature: float,
    key: int,
) -> int:
    """The place among `choices` of the network's pick, drawn by `network.probabilities`."""
    forward(network, game, state, seat, choices, derive(key, _FORWARD))
    return _sample(softmax(network, temperature), derive(key, _DRAW))


@jit
def _sample(probabilities: Array[Float32], key: int) -> int:
    """An index, drawn by these probabilities."""
    left = uniform(key)
    drawn = 0
    for index, probability in enumerate(probabilities):
        if probability > 0 and left >= 0:
            drawn = index
        left -= probability
    return drawn
