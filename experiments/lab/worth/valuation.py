"""The tables: each gift's worth in points, wins and money, and how it stands among its peers."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from experiments.lab.worth.effects import Effect, effects_of, joint_points
from experiments.lab.worth.prices import prices_paid
from experiments.lab.worth.trials import Trial
from experiments.report.contents import Tables
from experiments.report.worth import OVERPOWERED, UNDERPOWERED
from experiments.results.run import Run
from experiments.stats.estimate import FEWEST_DEALS, Estimate, Floats, bonferroni
from experiments.stats.exchange import Exchange
from experiments.stats.verdicts import verdict_on
from meeple_sim.engine.gifts import Gifts

_FEWEST_PEERS = 2  # beside the gift itself; with one, either could be the odd one out
_TRIMMED_FROM = 5  # peers

Row = dict[str, Any]


@dataclass(frozen=True)
class Valuation:
    declared: Gifts
    runs: Mapping[str, Run]
    baseline: Run
    trials: Mapping[str, Trial]  # by the name of the run, as are the next
    sums: Mapping[str, Trial]
    margin: float  # as a share of what a gift's peers are worth

    def tables(self) -> Tables:
        trials, effects = {**self.sums, **self.trials}, dict[str, Effect]()
        prices = prices_paid(self.baseline, list(self.trials.values()))
        paid = {name: prices.get((gift.item, at)) for name, (gift, at) in self.trials.items()}
        comparisons = {}
        for number in sorted({trial.round for trial in trials.values()}):
            names = [name for name, trial in trials.items() if trial.round == number]
            found = effects_of(self.baseline, [self.runs[name] for name in names])
            effects.update(zip(names, found, strict=True))
            comparisons |= self._compared({name: effects[name] for name in names}, paid)
        unknown = self._comparison(Estimate(), None)
        worth = pd.DataFrame(
            {"gift": gift.name, "kind": gift.kind, "round": number}
            | self._columns(effects[name])
            | ((paid[name] or Estimate()).columns("price") if self.declared.currency else {})
            | comparisons.get(name, unknown)
            | {"run": name}
            for name, (gift, number) in self.trials.items()
        )
        ranked = worth.sort_values(["round", "points"], ascending=[True, False], kind="stable")
        exchange = [
            {"round": number, "money": gift.amount} | self._columns(effects[name]) | {"run": name}
            for name, (gift, number) in self.sums.items()
        ]
        members = [
            {"gift": gift.name, "round": number, "member": member} | own.columns("points")
            for name, (gift, number) in self.trials.items()
            for member, own in enumerate(effects[name].points.by_member())
        ]
        others = {"exchange": exchange, "members": members}
        return {"worth": ranked.reset_index(drop=True)} | {
            name: pd.DataFrame(rows) for name, rows in others.items() if rows
        }

    def _columns(self, effect: Effect) -> Row:
        taken = effect.points.deals
        return (
            {"games": taken, "taken": taken / self.baseline.games}
            | effect.points.estimate().columns("points")
            | effect.win.estimate().columns("win")
        )

    def _compared(
        self, effects: Mapping[str, Effect], paid: Mapping[str, Estimate | None]
    ) -> dict[str, Row]:
        """Of one round. A gift that was seldom taken is left out, as its variance is unknown."""
        fewest = max(min(FEWEST_DEALS, self.baseline.games), 2)
        names = [name for name, effect in effects.items() if effect.points.deals >= fewest]
        means = joint_points(self.baseline, [self.runs[name] for name in names])
        sums = [self.sums[name].gift.amount for name in names if name in self.sums]
        exchange = Exchange(means, sums) if sums else None
        places = {name: index for index, name in enumerate(names) if name in self.trials}
        confidence, rows = bonferroni(self._judged()), {}
        for name, index in places.items():
            kind, standing = self.trials[name].gift.kind, None
            group = [each for each in places if self.trials[each].gift.kind == kind]
            if kind in self.declared.peers and len(group) > _FEWEST_PEERS:
                gross = np.eye(len(names))[[places[each] for each in group]]
                net = gross - _costs([paid[each] for each in group], exchange)
                own = group.index(name)
                typical = _typical_peer(net @ means.values, own)
                edge = means.combined(net[own] - typical @ net, confidence)
                standing = (edge, float(typical @ gross @ means.values))
            money = exchange.equivalent(index) if exchange else Estimate()
            rows[name] = self._comparison(money, standing)
        return rows

    def _comparison(self, money: Estimate, standing: tuple[Estimate, float] | None) -> Row:
        """`standing` is a gift's edge over its peers, and what they are worth."""
        edge, peers = standing or (Estimate(), math.nan)
        verdict = None
        if standing and self.baseline.games >= FEWEST_DEALS:
            verdict = {
                "unfair": OVERPOWERED if edge.value > 0 else UNDERPOWERED,
                "fair": "in line",
                "undecided": "undecided",
            }[verdict_on([edge], 0, self.margin * abs(peers))]
        in_money = money.columns("money") if self.declared.currency else {}
        return in_money | {"peers": peers, **edge.columns("edge"), "verdict": verdict}

    def _judged(self) -> int:
        """How many verdicts must hold together."""
        groups = Counter((gift.kind, number) for gift, number in self.trials.values())
        return sum(
            size
            for (kind, _), size in groups.items()
            if kind in self.declared.peers and size > _FEWEST_PEERS
        )


def _costs(paid: Sequence[Estimate | None], exchange: Exchange | None) -> Floats | float:
    """As weights of the means. What never sold could have been had as cheaply as any peer."""
    known = [price.value for price in paid if price]
    if not (known and exchange):
        return 0.0
    return np.array([exchange.weights(price.value if price else min(known)) for price in paid])


def _typical_peer(values: Floats, own: int) -> Floats:
    """Weights for the others' mean, trimmed so that one outlier does not condemn all the rest."""
    others = [index for index in np.argsort(values, kind="stable") if index != own]
    kept = others[1:-1] if len(others) >= _TRIMMED_FROM else others
    return np.bincount(kept, minlength=len(values)) / len(kept)
