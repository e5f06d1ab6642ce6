import numpy as np
import pytest

from experiments.stats.effects import additive_effects
from experiments.stats.spread import Shares, pooled

GRID = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 1], [1, 1, 1]], float)
EACH = np.eye(3)[1:]


def test_in_a_grid_an_effect_is_the_mean_over_the_other_rule():
    shares = np.array([[0.20], [0.30], [0.22], [0.32]])
    variances = np.full((4, 1), 1e-4)
    found = additive_effects(GRID, shares, variances, EACH)
    assert found.values.ravel() == pytest.approx([0.10, 0.02])
    assert found.variances.ravel() == pytest.approx([1e-4] * 2)  # two means of two


def test_rules_that_do_not_add_up_widen_the_intervals():
    shares = np.array([[0.2], [0.2], [0.2], [0.6]])  # each cell misses by 0.1
    found = additive_effects(GRID, shares, np.full((4, 1), 1e-4), EACH)
    assert found.variances.ravel() == pytest.approx([4 * 0.1**2] * 2)


def test_rules_that_only_changed_together_have_no_effect_of_their_own():
    found = additive_effects(GRID[[0, 3]], np.array([[0.2], [0.3]]), np.ones((2, 1)), EACH)
    assert np.isnan(found.values).all()


def test_pooled_shares_have_the_mean_squared_spread():
    two = Shares(np.array([[0.6, 0.4]]), 1e-4 * np.array([[1, -1], [-1, 1]]), 100)
    four = Shares(np.array([[0.3, 0.2, 0.3, 0.2]]), np.zeros((4, 4)), 100)
    assert pooled([two, four]).squared_spreads == pytest.approx([(0.1**2 - 1e-4 + 0.05**2) / 2])
