"""Which agent's games are nearest to the people's, and where they differ.

Every array here is by game, seat and measure. The people's have NaN for what is unknown.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from experiments.questions.playtests.records import Lineup
from experiments.stats.estimate import CONFIDENCE, Estimate, Floats

DRAWS = 2000
_ROUNDING = 1e-9  # so that a draw which equals the sheet is not taken for less

Games = Mapping[Lineup, Floats]


@dataclass(frozen=True)
class Distance:
    distance: Estimate
    nearest: float  # the share of resamples in which no other agent is as near


def counts(people: Games) -> Floats:
    """By game and measure, how many seats are known."""
    return np.concatenate([np.isfinite(each).sum(axis=1) for each in people.values()]).astype(float)


def means(people: Games) -> Floats:
    totals = sum(np.nansum(each, axis=(0, 1)) for each in people.values())
    return np.asarray(totals / counts(people).sum(axis=0))


def expected(people: Games, agent: Games) -> Floats:
    """The agent's means, over the very seats in which the people's are known."""
    gap = _residuals(people, agent).sum(axis=0) / counts(people).sum(axis=0)
    return np.asarray(means(people) - gap)


def deviations(people: Games, agents: Sequence[Games]) -> Floats:
    """Each measure's standard deviation within an agent's games, pooled over the agents."""
    variances = [agent[lineup].var(axis=0).mean(axis=0) for agent in agents for lineup in people]
    weights = [len(each) for _ in agents for each in people.values()]
    return np.asarray(np.sqrt(np.average(variances, axis=0, weights=weights)))


def distances(people: Games, agents: Sequence[Games], rng: np.random.Generator) -> list[Distance]:
    """The root mean square of the gaps between means, in `deviations`, with a bootstrap.

    All agents are measured in one unit. By its own, the most erratic would seem near to anybody.
    """
    known = counts(people)
    games = len(known)
    unit = deviations(people, agents)
    resamples = rng.multinomial(games, np.full(games, 1 / games), DRAWS)
    times = np.vstack([np.ones(games), resamples])  # the sheet itself comes first
    cells = times @ known
    weights = (times @ (known > 0)) * (unit > 0)
    found = []
    for agent in agents:
        gaps = _ratio(times @ _residuals(people, agent), cells * unit)
        found.append(np.sqrt(_ratio((weights * gaps**2).sum(axis=1), weights.sum(axis=1))))
    tails = [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
    result = []
    for index, own in enumerate(found):
        rivals = np.min([np.full_like(own, np.inf), *found[:index], *found[index + 1 :]], axis=0)
        low, high = np.quantile(own[1:], tails)
        distance = Estimate(float(own[0]), float(min(low, own[0])), float(max(high, own[0])))
        result.append(Distance(distance, float(np.mean(own[1:] < rivals[1:]))))
    return result


def gaps(
    people: Games, agent: Games, confidence: float, rng: np.random.Generator
) -> list[Estimate]:
    """The people's mean less the agent's, with intervals that hold for all measures together.

    This is Westfall and Young's permutation test on the largest standardised gap. It needs no
    normal distribution, so it holds for a few games and for counts that are nearly always zero.
    """
    known = counts(people)
    cells = known.sum(axis=0)
    residuals = _residuals(people, agent)
    gap = residuals.sum(axis=0) / cells
    by_chance = sum(_permuted(own, agent[lineup], rng) for lineup, own in people.items()) / cells
    error = by_chance.std(axis=0)
    largest = _ratio(np.abs(by_chance), error).max(axis=1)
    critical = np.quantile(largest, confidence, method="higher")
    # People may vary more than the agent does, and that alone must not pass for a gap.
    games = (known > 0).sum(axis=0)
    squares = ((residuals - gap * known) ** 2).sum(axis=0)
    own_error = np.sqrt(_ratio(squares * games, games - 1.0)) / cells
    margins = critical * np.maximum(error, own_error) + _ROUNDING
    return [
        Estimate(value, value - margin, value + margin)
        for value, margin in zip(gap.tolist(), margins.tolist(), strict=True)
    ]


def _residuals(people: Games, agent: Games) -> Floats:
    """By game and measure, the known seats' total above the agent's mean in those seats."""
    return np.concatenate(
        [np.nansum(own - agent[lineup].mean(axis=0), axis=1) for lineup, own in people.items()]
    )


def _permuted(people: Floats, agent: Floats, rng: np.random.Generator) -> Floats:
    """By draw, the sum of `_residuals` had the sheet held other games from among both's."""
    known = np.isfinite(people)
    # The people's games may be drawn in another's place, so the agent's fill their blanks.
    filled = np.where(known, people, agent[rng.integers(len(agent), size=len(people))])
    pool = np.concatenate([agent, filled])
    pool -= pool.mean(axis=0)
    at_once = len(pool) // len(people)  # draws that one shuffle gives
    shuffles = [rng.permutation(len(pool)) for _ in range(math.ceil(DRAWS / at_once))]
    drawn = np.array(shuffles)[:, : at_once * len(people)].reshape(-1, len(people))[:DRAWS]
    totals = np.zeros((DRAWS, people.shape[2]))
    for games, mask in zip(drawn.T, known, strict=True):
        totals += np.einsum("gsm,sm->gm", pool, mask.astype(float))[games]
    return totals * len(pool) / len(agent)  # from the pool's mean to that of the games left over


def _ratio(above: Floats, below: Floats) -> Floats:
    """Zero where `below` is."""
    return np.asarray(np.divide(above, below, out=np.zeros(np.shape(above)), where=below > 0))
