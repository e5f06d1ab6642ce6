"""The tables: each gift's worth in points, wins and money, and its verdict."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from experiments.questions.worth.effects import Effect, effects_of, joint_means
from experiments.questions.worth.page.findings import OVERPOWERED, UNDERPOWERED
from experiments.questions.worth.peers import FEWEST_PEERS, Peer, Standing, standings
from experiments.questions.worth.prices import Sales, sales_of
from experiments.questions.worth.trials import Trial
from experiments.report.contents import Tables
from experiments.results.run import Run
from experiments.stats.estimate import FEWEST_DEALS, Estimate, bonferroni
from experiments.stats.exchange import Exchange
from experiments.stats.verdicts import verdict_on
from meeple_sim.engine.gifts import Gifts

Row = dict[str, Any]


@dataclass(frozen=True)
class Valuation:
    declared: Gifts
    baseline: Run
    runs: Mapping[str, Run]
    trials: Mapping[str, Trial]  # by the name of the run, as are the next
    sums: Mapping[str, Trial]
    margin: float  # as a share of what a gift's peers are worth

    def tables(self) -> Tables:
        trials = {**self.sums, **self.trials}
        sales = sales_of(self.baseline, self.trials)
        effects: dict[str, Effect] = {}
        compared: dict[str, Row] = {}
        fewest = max(min(FEWEST_DEALS, self.baseline.games), 2)  # that tell a variance
        for number in {trial.round for trial in trials.values()}:
            names = [name for name, trial in trials.items() if trial.round == number]
            found = effects_of(self.baseline, [self.runs[name] for name in names])
            effects.update(zip(names, found, strict=True))
            if usable := [name for name in names if effects[name].points.deals >= fewest]:
                compared |= self._compared(usable, sales)
        worth = pd.DataFrame(
            {"gift": gift.name, "kind": gift.kind, "round": number}
            | self._measured(effects[name])
            | compared.get(name, self._comparison(Estimate(), None))
            | self._in_money("price", sales[name].price() if name in sales else Estimate())
            | {"run": name}
            for name, (gift, number) in self.trials.items()
        )
        exchange = [
            {"round": number, "money": gift.amount} | self._measured(effects[name]) | {"run": name}
            for name, (gift, number) in self.sums.items()
        ]
        members = [
            {"gift": gift.name, "round": number, "member": member} | own.columns("points")
            for name, (gift, number) in self.trials.items()
            for member, own in enumerate(effects[name].points.by_member())
        ]
        ranked = worth.sort_values(["round", "points"], ascending=[True, False], ignore_index=True)
        others = {"exchange": exchange, "members": members}
        return {"worth": ranked} | {name: pd.DataFrame(x) for name, x in others.items() if x}

    def _measured(self, effect: Effect) -> Row:
        taken = effect.points.deals
        return (
            {"games": taken, "taken": taken / self.baseline.games}
            | effect.points.estimate().columns("points")
            | effect.win.estimate().columns("win")
        )

    def _in_money(self, name: str, estimate: Estimate) -> Row:
        return estimate.columns(name) if self.declared.currency else {}

    def _compared(self, names: Sequence[str], sales: Mapping[str, Sales]) -> dict[str, Row]:
        """Of the runs of one round, the sums first."""
        sold = [name for name in names if name in sales]
        runs = [self.runs[name] for name in names]
        means = joint_means(self.baseline, runs, [sales[name] for name in sold])
        sums = [self.sums[name].gift.amount for name in names if name in self.sums]
        exchange = Exchange(means, sums) if sums else None
        prices = {name: place for place, name in enumerate(sold, len(names))}
        gifts = {name: place for place, name in enumerate(names) if name in self.trials}
        found: dict[str, Standing] = {}
        for kind in self.declared.peers:
            group = [name for name in gifts if self.trials[name].gift.kind == kind]
            if len(group) >= FEWEST_PEERS:
                peers = [Peer(gifts[name], prices.get(name)) for name in group]
                each = standings(means, peers, exchange, bonferroni(self._verdicts()))
                found.update(zip(group, each, strict=True))
        return {
            name: self._comparison(
                exchange.equivalent(place) if exchange else Estimate(), found.get(name)
            )
            for name, place in gifts.items()
        }

    def _comparison(self, money: Estimate, standing: Standing | None) -> Row:
        edge, others = standing or (Estimate(), math.nan)
        verdict = None
        if standing and self.baseline.games >= FEWEST_DEALS:
            verdict = {
                "unfair": OVERPOWERED if edge.value > 0 else UNDERPOWERED,
                "fair": "in line",
                "undecided": "undecided",
            }[verdict_on([edge], 0, self.margin * abs(others))]
        among = {"peers": others, **edge.columns("edge"), "verdict": verdict}
        return self._in_money("money", money) | among

    def _verdicts(self) -> int:
        """How many must hold together."""
        groups = Counter((gift.kind, number) for gift, number in self.trials.values())
        sizes = (size for (kind, _), size in groups.items() if kind in self.declared.peers)
        return sum(size for size in sizes if size >= FEWEST_PEERS)
