"""Sets the games with each gift against the same games without it, and the gifts side by side."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from experiments.questions.shared.gift_runs import Effect, Trial, effects_of, gift_blocks
from experiments.questions.worth.result import Standing, Sum, Worth
from experiments.results.run import Run
from experiments.stats.estimate import FEWEST_DEALS, Estimate, Floats, bonferroni
from experiments.stats.exchange import Exchange
from experiments.stats.means import Means, mean_of, sums_by
from experiments.stats.members import Seating

_FEWEST_PEERS = 3  # of two, either could be the odd one out
_TRIMMED_FROM = 5  # others

Trials = Mapping[str, Trial]  # by the name of the run


class Peer(NamedTuple):
    """Places among the means."""

    points: int
    price: int | None


class _Sales(NamedTuple):
    """Of one item in one round, by game. They cover the baseline's first block of games."""

    paid: Floats
    sold: Floats
    seating: Seating


def measure(
    baseline: Run,
    runs: Mapping[str, Run],
    gifts: Trials,
    sums: Trials,
    peer_kinds: Sequence[str],
    margin: float,
) -> tuple[list[Worth], list[Sum]]:
    """Gifts of one of `peer_kinds` are judged against the others of that kind in their round."""
    sales = _sales(baseline, gifts)
    sizes = Counter((gift.kind, number) for gift, number in gifts.values())
    compared = (size for (kind, _), size in sizes.items() if kind in peer_kinds)
    confidence = bonferroni(sum(size for size in compared if size >= _FEWEST_PEERS))
    judged_by = margin if baseline.games >= FEWEST_DEALS else None
    fewest = max(min(FEWEST_DEALS, baseline.games), 2)  # games that tell a variance
    effects: dict[str, Effect] = {}
    money: dict[str, Estimate] = {}
    standing: dict[str, Standing] = {}
    for number in {trial.round for trial in gifts.values()}:
        names = [name for name, trial in {**sums, **gifts}.items() if trial.round == number]
        effects.update(
            zip(names, effects_of(baseline, [runs[name] for name in names]), strict=True)
        )
        if not (usable := [name for name in names if effects[name].games >= fewest]):
            continue
        sold = [name for name in usable if name in sales]
        means = _joint_means(baseline, [runs[it] for it in usable], [sales[it] for it in sold])
        prices = {name: place for place, name in enumerate(sold, len(usable))}
        peers = {it: Peer(place, prices.get(it)) for place, it in enumerate(usable) if it in gifts}
        amounts = [sums[name].gift.amount for name in usable if name in sums]
        if exchange := Exchange(means, amounts) if amounts else None:
            money |= {name: exchange.equivalent(peer.points) for name, peer in peers.items()}
        for kind in peer_kinds:
            group = {name: peer for name, peer in peers.items() if gifts[name].gift.kind == kind}
            if len(group) >= _FEWEST_PEERS:
                found = standings(means, list(group.values()), exchange, confidence)
                standing.update(zip(group, found, strict=True))
    worths = [
        Worth(
            gift=gift.name,
            kind=gift.kind,
            round=number,
            effect=effects[name],
            money=money.get(name, Estimate()),
            price=mean_of(*sales[name]).estimate() if name in sales else Estimate(),
            standing=replace(standing[name], margin=judged_by) if name in standing else Standing(),
            run=name,
        )
        for name, (gift, number) in gifts.items()
    ]
    return worths, [Sum(it.round, it.gift.amount, effects[name], name) for name, it in sums.items()]


def _joint_means(baseline: Run, runs: Sequence[Run], sales: Sequence[_Sales]) -> Means:
    """Each run's points and then each price, for comparisons that count the luck they share."""
    means = Means(len(runs) + len(sales))
    for number, (points, _, taken, seating) in enumerate(gift_blocks(baseline, runs)):
        none = np.zeros(len(points))
        paid = [none if number else each.paid for each in sales]
        counts = [none if number else each.sold for each in sales]
        means.add(np.column_stack([points, *paid]), np.column_stack([taken, *counts]), seating)
    return means


def _sales(baseline: Run, trials: Trials) -> dict[str, _Sales]:
    """For those of `trials` whose gift was ever bought in their round."""
    priced = {name: trial for name, trial in trials.items() if trial.gift.item}
    if not priced:
        return {}
    _, seating = next(baseline.seated_frames([]))
    games = len(seating.deal)
    found = {}
    bought = pd.concat(
        events.dropna(subset=["item", "price"]) for events in baseline.stream_events(range(games))
    )
    for name, (gift, number) in priced.items():
        own = bought[(bought["item"] == gift.item) & (bought["round"] == number)]
        if len(own):
            paid = sums_by(own["game"], own["price"], games)
            found[name] = _Sales(paid, sums_by(own["game"], np.ones(len(own)), games), seating)
    return found


def standings(
    means: Means, peers: Sequence[Peer], exchange: Exchange | None, confidence: float
) -> list[Standing]:
    """How each stands against a typical other, before and after what they cost."""
    gradients = np.eye(len(means.totals))[[peer.points for peer in peers]]
    worths = gradients @ means.values
    net_worths, net_gradients = _after_prices(means, gradients, peers, exchange)

    def edge(own: int, values: Floats, gradients: Floats) -> Estimate:
        gap = np.eye(len(peers))[own] - _typical_other(values, own)
        return means.variance(gap @ gradients).around(float(gap @ values), confidence)

    return [
        Standing(
            peers=float(_typical_other(worths, own) @ worths),
            gross_edge=edge(own, worths, gradients),
            edge=edge(own, net_worths, net_gradients),
        )
        for own in range(len(peers))
    ]


def _after_prices(
    means: Means, gross: Floats, peers: Sequence[Peer], exchange: Exchange | None
) -> tuple[Floats, Floats]:
    """Each one's points less those that its price loses, and their gradients by the means."""
    values = means.values
    known = [peer.price for peer in peers if peer.price is not None]
    if not (known and exchange):
        return gross @ values, gross
    cheapest = min(known, key=lambda place: values[place])  # what never sold could go for as little
    price = np.eye(len(values))[[cheapest if peer.price is None else peer.price for peer in peers]]
    loss = exchange.weights(-1)
    at_known_prices = gross + np.outer(price @ values, loss)
    return at_known_prices @ values, at_known_prices + (loss @ values) * price


def _typical_other(values: Floats, own: int) -> Floats:
    """Weights for the others' mean, trimmed so that one outlier does not condemn all the rest."""
    others = [index for index in np.argsort(values, kind="stable") if index != own]
    kept = others[1:-1] if len(others) >= _TRIMMED_FROM else others
    return np.bincount(kept, minlength=len(values)) / len(kept)
