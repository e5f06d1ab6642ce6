"""How a gift stands among the others of its kind, after what each costs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from experiments.stats.estimate import Estimate, Floats
from experiments.stats.exchange import Exchange
from experiments.stats.means import Means

FEWEST_PEERS = 3  # of two, either could be the odd one out
_TRIMMED_FROM = 5  # others


class Peer(NamedTuple):
    """Places among the means."""

    points: int
    price: int | None


class Standing(NamedTuple):
    edge: Estimate  # in points, over the typical other
    others: float  # what that one is worth, before its price


def standings(
    means: Means, peers: Sequence[Peer], exchange: Exchange | None, confidence: float
) -> list[Standing]:
    values, gradients = _net_worths(means, peers, exchange)
    gross = means.values[[peer.points for peer in peers]]
    found = []
    for own, itself in enumerate(np.eye(len(peers))):
        typical = _typical_other(values, own)
        gap = itself - typical
        edge = means.variance(gap @ gradients).around(float(gap @ values), confidence)
        found.append(Standing(edge, float(typical @ gross)))
    return found


def _net_worths(
    means: Means, peers: Sequence[Peer], exchange: Exchange | None
) -> tuple[Floats, Floats]:
    """Each one's points less those that its price loses, and their gradients by the means."""
    unit = np.eye(len(means.totals))
    values = means.values
    gross = unit[[peer.points for peer in peers]]
    known = [peer.price for peer in peers if peer.price is not None]
    if not (known and exchange):
        return gross @ values, gross
    cheapest = min(known, key=lambda place: values[place])  # what never sold could go for as little
    price = unit[[cheapest if peer.price is None else peer.price for peer in peers]]
    loss = exchange.weights(-1)
    at_known_prices = gross + np.outer(price @ values, loss)
    return at_known_prices @ values, at_known_prices + (loss @ values) * price


def _typical_other(values: Floats, own: int) -> Floats:
    """Weights for the others' mean, trimmed so that one outlier does not condemn all the rest."""
    others = [index for index in np.argsort(values, kind="stable") if index != own]
    kept = others[1:-1] if len(others) >= _TRIMMED_FROM else others
    return np.bincount(kept, minlength=len(values)) / len(kept)
