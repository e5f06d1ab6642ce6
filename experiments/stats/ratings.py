"""Ratings from who finished ahead of whom: a Bradley-Terry model."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from experiments.stats.estimate import CONFIDENCE, Estimate, Floats, Ints
from experiments.stats.means import clustered_covariance

ELO = 400 / math.log(10)
_PRIOR_TIES = 1.0  # for each agent, shared among its rivals: an unbeaten one's rating stays finite
_TOLERANCE = 1e-7  # of the gradient of the mean log-likelihood


@dataclass(frozen=True)
class Ratings:
    """By agent. They average 0."""

    values: Floats
    covariance: Floats
    deals: int
    ahead: Floats  # how often each finished ahead of each other; a tie is half

    def estimate(self, weights: Floats, confidence: float = CONFIDENCE) -> Estimate:
        """A weighted sum of the ratings, such as one of them or a gap."""
        variance = float(weights @ self.covariance @ weights)
        return Estimate.student(float(weights @ self.values), variance, self.deals, confidence)


def count_ahead(deal: Ints, agent: Ints, rank: Ints, agents: int) -> Floats:
    """`Ratings.ahead` for each deal from 0 on. The arguments are by game and seat."""
    ahead = np.zeros((deal.max() + 1, agents, agents))
    for one, other in itertools.permutations(range(rank.shape[1]), 2):
        outcome = (1 + np.sign(rank[:, other] - rank[:, one])) / 2
        np.add.at(ahead, (deal[:, one], agent[:, one], agent[:, other]), outcome)
    return ahead * (1 - np.eye(agents))


def rate(blocks: Callable[[], Iterable[Floats]]) -> Ratings:
    """`blocks` gives the `count_ahead` of all deals, twice."""
    ahead = np.asarray(sum(block.sum(axis=0) for block in blocks()))
    agents = len(ahead)
    prior = _PRIOR_TIES / 2 * (1 - np.eye(agents)) / (agents - 1)
    strength = _fit(ahead + prior)
    probability = special.expit(strength[:, None] - strength)
    products = _laplacian(prior * (probability**2 + (1 - probability) ** 2))
    deals = 0
    for block in blocks():
        meetings = block + block.transpose(0, 2, 1)
        gradients = (block - meetings * probability).sum(axis=2)  # of each deal's log-likelihood
        products = products + gradients.T @ gradients
        deals = deals + len(block)
    information = _laplacian((ahead + ahead.T + 2 * prior) * probability * (1 - probability))
    centring = np.eye(agents) - 1 / agents
    pseudo_inverse = centring @ np.linalg.inv(information + 1) @ centring
    covariance = clustered_covariance(pseudo_inverse, products, deals)
    return Ratings(ELO * (centring @ strength), ELO**2 * covariance, deals, ahead)


def _laplacian(by_pair: Floats) -> Floats:
    """From a figure for the gap of each pair to one for the ratings themselves."""
    return np.asarray(np.diag(by_pair.sum(axis=1)) - by_pair)


def _fit(ahead: Floats) -> Floats:
    """The log-strengths of greatest likelihood."""
    shares = ahead / ahead.sum()

    def loss_and_gradient(strength: Floats) -> tuple[float, Floats]:
        gaps = strength[:, None] - strength
        upsets = shares * special.expit(-gaps)
        return -(shares * special.log_expit(gaps)).sum(), upsets.sum(axis=0) - upsets.sum(axis=1)

    start = np.zeros(len(ahead))
    found = optimize.minimize(loss_and_gradient, start, jac=True, options={"gtol": 1e-12})
    if abs(found.jac).max() > _TOLERANCE:
        raise ArithmeticError(f"the ratings did not converge: {found.message}")
    return np.asarray(found.x)
