"""Evaluators and positions for the batched search's tests."""

import itertools

import numpy as np
import pytest

from tests.support import moves

both_selections = pytest.mark.parametrize("selection", ["puct", "gumbel"])


def ignorant(game):
    """Uniform priors, and an even share of the win."""
    return lambda seen, masks: (masks, np.full((len(seen), game.players), 1 / game.players))


def arbitrary(game):
    """A fixed function that every cell of the observation bears on, whatever the batch."""
    outputs = game.num_actions + game.players
    weights = np.round(8 * np.sin(np.arange(game.observation_size) ** 2))

    def evaluate(seen, masks):
        waves = np.sin(np.outer((seen * weights).sum(axis=1) + 0.5, 1 + np.arange(outputs)))
        return np.exp(waves[:, game.players :]), 0.5 + waves[:, : game.players] / 8

    return evaluate


def along(game, seed, every):
    """Copies from along one game."""
    state = game.new_state(seed)
    return [state.copy() for _ in itertools.islice(moves(state, seed), 0, None, every)]


def same(left, right):
    fields = ("action", "policy", "value")
    return all(np.array_equal(getattr(left, name), getattr(right, name)) for name in fields)
