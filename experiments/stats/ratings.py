"""Ratings from who finished ahead of whom: a Bradley-Terry model, with the deal as the unit."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from experiments.results.run import Run
from experiments.stats.means import CONFIDENCE, t_score

ELO = 400 / math.log(10)
_PRIOR_TIES = 1.0  # for each pair, which keeps the rating of an unbeaten agent finite
_CELLS = 2**22  # of a block's table of deals by pair of agents

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Ratings:
    """In the order of the run's agents. They average 0."""

    values: Floats
    covariance: Floats
    deals: int
    ahead: Floats  # how often each finished ahead of each other; a tie is half

    def interval(
        self, weights: Floats, confidence: float = CONFIDENCE
    ) -> tuple[float, float, float]:
        """A weighted sum of the ratings, such as one of them or a gap, and its bounds."""
        value = float(weights @ self.values)
        if self.deals < 2:
            return value, -math.inf, math.inf
        margin = t_score(confidence, self.deals) * math.sqrt(weights @ self.covariance @ weights)
        return value, value - margin, value + margin


def rate(run: Run) -> Ratings:
    agents = len(run._manifest.labels)
    ahead = sum((block.sum(axis=0) for block in _ahead_by_deal(run)), np.zeros((agents, agents)))
    prior = _PRIOR_TIES / 2 * (1 - np.eye(agents))
    strength = _fit(ahead + prior)
    odds = special.expit(strength[:, None] - strength)
    # Pairs within a deal are not independent, so their spread is measured deal by deal.
    scatter, deals = _laplacian(prior * (odds**2 + (1 - odds) ** 2)), 0
    for block in _ahead_by_deal(run):
        surprise = (block - (block + block.transpose(0, 2, 1)) * odds).sum(axis=2)
        scatter, deals = scatter + surprise.T @ surprise, deals + len(block)
    information = _laplacian((ahead + ahead.T + 2 * prior) * odds * (1 - odds))
    centre = np.eye(agents) - 1 / agents
    inverse = centre @ np.linalg.inv(information + 1) @ centre
    covariance = inverse @ scatter @ inverse * deals / max(deals - 1, 1)
    return Ratings(ELO * (centre @ strength), ELO**2 * covariance, deals, ahead)


def _laplacian(by_pair: Floats) -> Floats:
    """From a figure for the gap of each pair to one for the ratings themselves."""
    return np.asarray(np.diag(by_pair.sum(axis=1)) - by_pair)


def _fit(ahead: Floats) -> Floats:
    shares = ahead / ahead.sum()

    def loss(strength: Floats) -> tuple[float, Floats]:
        gaps = strength[:, None] - strength
        pull = shares * special.expit(-gaps)
        return -(shares * special.log_expit(gaps)).sum(), pull.sum(axis=0) - pull.sum(axis=1)

    start = np.zeros(len(ahead))
    found: Floats = optimize.minimize(loss, start, jac=True, options={"gtol": 1e-12}).x
    return found


def _ahead_by_deal(run: Run) -> Iterator[Floats]:
    manifest = run._manifest
    agents, players = len(manifest.labels), manifest.players
    deals = max(_CELLS // (agents**2 + manifest.games_per_deal * players), 1)
    for rows in run._frames(["deal", "agent", "rank"], deals):
        who = rows["agent"].cat.codes.to_numpy().reshape(-1, players)
        rank, deal = (
            rows["rank"].to_numpy().reshape(-1, players),
            rows["deal"].to_numpy()[::players],
        )
        ahead = np.zeros((deal[-1] - deal[0] + 1, agents, agents))
        for one, other in itertools.permutations(range(players), 2):
            outcome = (1 + np.sign(rank[:, other] - rank[:, one])) / 2
            np.add.at(ahead, (deal - deal[0], who[:, one], who[:, other]), outcome)
        yield ahead * (1 - np.eye(agents))
