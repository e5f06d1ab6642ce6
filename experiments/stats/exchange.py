"""The sum of money that does as much good as something else, by Fieller's method on a curve."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from experiments.stats.estimate import Estimate, Floats
from experiments.stats.means import Means

REACH = 3  # times the last sum, beyond which an amount is infinite
_DECIMALS = 6  # so that an amount that is known exactly lies within its interval


@dataclass(frozen=True)
class Exchange:
    """The first of `means` are the effects of `sums`, which rise.

    Money has diminishing returns, so its effect is a line from 0 through each of those in turn.
    A loss counts at the rate of the first sum, and an amount past the last sum at that one's.
    """

    means: Means
    sums: Sequence[int]

    def weights(self, amount: float) -> Floats:
        """Of the means, for the effect of `amount`."""
        weights = np.zeros(len(self.means.totals))
        knots = [0, *self.sums]
        weights[: len(self.sums)] = [
            np.interp(amount, knots, knot) for knot in np.eye(len(knots))[1:]
        ]
        weights[0] += min(amount, 0) / self.sums[0]
        return weights * max(amount / self.sums[-1], 1)

    def equivalent(self, index: int) -> Estimate:
        """The amount with the effect of mean `index`; infinite if none within reach has.

        The interval holds the amounts whose effect cannot be told from it, so it counts the error
        of the curve too.
        """
        own = np.eye(len(self.means.totals))[index]
        return self._amounts(lambda amount: self.means.combined(own - self.weights(amount)))

    def less_price(self, index: int, price: int) -> Estimate:
        """`equivalent`, less the mean `price`, whose error the interval counts as well."""
        values = self.means.values
        own, paid = np.eye(len(values))[[index, price]]

        def left_over(amount: float) -> Estimate:
            weights = own - self.weights(amount)
            slope = (self.weights(amount + 0.5) - self.weights(amount - 0.5)) @ values
            return self.means.variance(weights - slope * paid).around(float(weights @ values))

        return Estimate(*(each - float(values[price]) for each in self._amounts(left_over)))

    def _amounts(self, left_over: Callable[[float], Estimate]) -> Estimate:
        """Those after which nothing is clearly `left_over` of an effect."""
        most = REACH * self.sums[-1]
        return Estimate(
            self._root(lambda amount: left_over(amount).value),
            min(self._root(lambda amount: left_over(amount).low), most),
            max(self._root(lambda amount: left_over(amount).high), -most),
        )

    def _root(self, falling: Callable[[float], float]) -> float:
        """The nearest to 0, since more money is taken never to hurt."""
        if (side := np.sign(falling(0))) == 0:
            return 0.0
        near = 0
        most = REACH * self.sums[-1]
        for far in [*self.sums, most] if side > 0 else [-most]:
            if side * falling(far) <= 0:
                return round(float(optimize.brentq(falling, near, far, xtol=1e-8)), _DECIMALS)
            near = far
        return math.copysign(math.inf, side)
