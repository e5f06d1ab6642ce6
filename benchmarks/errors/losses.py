"""Asks agents for their choices in frozen positions, and prices those against the best."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from agents import make_agent
from benchmarks.errors.positions import Frozen, Position, agent_seed, replay, tell
from experiments.stats.estimate import CONFIDENCE, Estimate, t_score
from experiments.stats.means import Means
from meeple_sim import Game
from meeple_sim.agent.specs import Spec
from meeple_sim.errors import require

ALL = "all"
_AGENT_SEED = 1  # beside the file's, or an agent that played a frozen game would repeat its draws


def loss_of(position: Position, choice: int) -> float:
    """The best choice is picked on one half of the rollouts and priced on the other, both ways.

    So luck that makes a choice look best adds nothing. A poor pick makes the loss too small.
    """
    first, second = np.array(position.values)
    index = position.choices.index(choice)
    one_way = second[first.argmax()] - second[index]
    other_way = first[second.argmax()] - first[index]
    return float(one_way + other_way) / 2


def ceiling_of(position: Position, choice: int) -> float:
    """Picked and priced on the same rollouts, whose luck makes the loss too large."""
    values = np.mean(position.values, axis=0)
    return float(values.max() - values[position.choices.index(choice)])


def grade(frozen: Frozen, game: Game, spec: Spec) -> pd.DataFrame:
    """A row for each position: its ``deal`` and ``kind``, and the agent's ``loss`` and ``ceiling``.

    A kind is the first word of the label of the move that the frozen game went on with, so it is
    the same for every agent.
    """
    rows = []
    for played in frozen.games:
        agent = make_agent(spec, game, agent_seed(frozen.seed ^ _AGENT_SEED, played.deal))
        positions = {position.step: position for position in played.positions}
        for step, state in enumerate(replay(game, frozen.seed, played.deal, played.actions)):
            action = played.actions[step]
            if position := positions.get(step):
                require(
                    state.legal_actions() == position.choices,
                    f"{game.title} no longer plays deal {played.deal} as it was frozen",
                )
                choice = agent.act(state)
                kind = state.action_label(action).split()[0]
                rows.append(
                    (played.deal, kind, loss_of(position, choice), ceiling_of(position, choice))
                )
            tell(agent, state, action)
    return pd.DataFrame(rows, columns=["deal", "kind", "loss", "ceiling"])


def summarise(graded: pd.DataFrame) -> pd.DataFrame:
    """By kind: the mean loss for a decision, and its ``part`` of the mean over all decisions."""
    rows = {
        kind: {
            "positions": len(some),
            **_means(some, ["loss"]).combined([1]).columns("loss"),
            "ceiling": some["ceiling"].mean(),
            "part": some["loss"].sum() / len(graded),
        }
        for kind, some in _by_kind(graded)
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def contrast(graded: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    """By kind: one agent's loss less another's, and over it, paired by position."""
    rows = {}
    for kind, some in _by_kind(graded.assign(baseline=baseline["loss"])):
        means = _means(some, ["loss", "baseline"])
        rows[kind] = {
            "positions": len(some),
            **means.combined([1, -1]).columns("difference"),
            **fieller(means).columns("ratio"),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def fieller(means: Means) -> Estimate:
    """The first of two means over the second. Unknown unless that is clearly above zero."""
    if means.combined([0, 1]).side() <= 0:
        return Estimate()
    top, bottom = means.values
    spread = t_score(CONFIDENCE, means.deals) ** 2 * means.covariance()
    # The ratios r for which top - r * bottom is not clearly off zero: a r² - 2 b r + c <= 0.
    a = bottom**2 - spread[1, 1]
    b = top * bottom - spread[0, 1]
    c = top**2 - spread[0, 0]
    root = math.sqrt(max(b**2 - a * c, 0))
    return Estimate(top / bottom, (b - root) / a, (b + root) / a)


def _by_kind(graded: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """All positions, and then each kind, from the one in which most is lost."""
    yield ALL, graded
    for kind in graded.groupby("kind")["loss"].sum().sort_values(ascending=False).index:
        yield kind, graded[graded["kind"] == kind]


def _means(graded: pd.DataFrame, columns: list[str]) -> Means:
    """The positions of one game are not independent, so the deal is the unit."""
    by_deal = graded.groupby("deal")[columns]
    means = Means(len(columns))
    means.add(by_deal.sum().to_numpy(), by_deal.count().to_numpy())
    return means
