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
from experiments.stats.agreement import Agreement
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
    ignorable: bool = False  # so that it is worth at least nothing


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
    """Gifts of one of `peer_kinds` are judged against the others of that kind in their round.

    One that is misplayed tells nothing of its worth, so it is no peer and sets no rate of exchange.
    """
    trials = {**sums, **gifts}
    for_misplay = bonferroni(sum(trial.gift.ignorable for trial in trials.values()))
    sales = _sales(baseline, gifts)
    sizes = Counter((gift.kind, number) for gift, number in gifts.values())
    compared = (size for (kind, _), size in sizes.items() if kind in peer_kinds)
    confidence = bonferroni(sum(size for size in compared if size >= _FEWEST_PEERS))
    judged_by = margin if baseline.games >= FEWEST_DEALS else None
    fewest = max(min(FEWEST_DEALS, baseline.games), 2)  # games that tell a variance
    effects: dict[str, Effect] = {}
    money: dict[str, Estimate] = {}
    surplus: dict[str, Estimate] = {}
    standing: dict[str, Standing] = {}
    for number in {trial.round for trial in gifts.values()}:
        given = {name: trial.gift for name, trial in trials.items() if trial.round == number}
        measured = effects_of(baseline, [runs[it] for it in given], [*given.values()], for_misplay)
        effects.update(zip(given, measured, strict=True))
        usable = [it for it in given if effects[it].games >= fewest and not effects[it].misplay]
        if not usable:
            continue
        sold = [name for name in usable if name in sales]
        means = _joint_means(baseline, [runs[it] for it in usable], [sales[it] for it in sold])
        prices = {name: place for place, name in enumerate(sold, len(usable))}
        peers = {
            name: Peer(place, prices.get(name), given[name].ignorable)
            for place, name in enumerate(usable)
            if name in gifts
        }
        amounts = [sums[name].gift.amount for name in usable if name in sums]
        if exchange := Exchange(means, amounts) if amounts else None:
            money |= {name: exchange.equivalent(peer.points) for name, peer in peers.items()}
            surplus |= {it: exchange.less_price(peers[it].points, prices[it]) for it in sold}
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
            surplus=surplus.get(name, Estimate()),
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
    """How each stands against a typical other, before and after what they cost.

    What could be ignored counts as worth nothing at least, since a loss is the player's doing.
    """
    gradients = np.eye(len(means.totals))[[peer.points for peer in peers]]
    floors = [0.0 if peer.ignorable else -np.inf for peer in peers]
    worths = np.maximum(gradients @ means.values, floors)
    costs, cost_gradients = _costs(means, peers, exchange)

    def edge(own: int, values: Floats, gradients: Floats) -> tuple[Estimate, Agreement | None]:
        gap = np.eye(len(peers))[own] - _typical_other(values, own)
        value = float(gap @ values)
        found = means.variance(gap @ gradients).around(value, confidence)
        return found, means.agreement(gap @ gradients, value, confidence)

    def standing(own: int) -> Standing:
        gross_edge, gross_agreement = edge(own, worths, gradients)
        net_edge, agreement = edge(own, worths - costs, gradients - cost_gradients)
        typical = float(_typical_other(worths, own) @ worths)
        return Standing(typical, gross_edge, net_edge, None, gross_agreement, agreement)

    return [standing(own) for own in range(len(peers))]


def _costs(means: Means, peers: Sequence[Peer], exchange: Exchange | None) -> tuple[Floats, Floats]:
    """The points that each one's price loses, and their gradients by the means."""
    values = means.values
    known = [peer.price for peer in peers if peer.price is not None]
    if not (known and exchange):
        return np.zeros(len(peers)), np.zeros((len(peers), len(values)))
    cheapest = min(known, key=lambda place: values[place])  # what never sold could go for as little
    price = np.eye(len(values))[[cheapest if peer.price is None else peer.price for peer in peers]]
    rate = -exchange.weights(-1)
    at_known_prices = np.outer(price @ values, rate)
    return at_known_prices @ values, at_known_prices + (rate @ values) * price


def _typical_other(values: Floats, own: int) -> Floats:
    """Weights for the others' mean, trimmed so that one outlier does not condemn all the rest."""
    others = [index for index in np.argsort(values, kind="stable") if index != own]
    kept = others[1:-1] if len(others) >= _TRIMMED_FROM else others
    return np.bincount(kept, minlength=len(values)) / len(kept)
