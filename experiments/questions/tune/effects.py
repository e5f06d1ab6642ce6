"""What each varied rule does to each win share, with the other rules held still."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from experiments.questions.shared.factors import levels_of
from experiments.questions.tune.goal import Goal, Trial
from experiments.stats.effects import additive_effects
from experiments.stats.estimate import FEWEST_DEALS, Estimate, bonferroni

COLUMNS = ["rule", "reference", "value", "players", "by", "level", "games"]
_SHOWN_VALUES = 7  # of a curve
_TRIALS_FOR_A_BEND = 8  # for each rule


@dataclass(frozen=True)
class _Term:
    """One rule's part of the model."""

    key: str
    reference: Any  # the starting value, if the search covered it
    values: list[Any]
    columns: Callable[[Any], list[float]]


def effects(goal: Goal, trials: Sequence[Trial], curved: Sequence[str]) -> pd.DataFrame:
    """The rules in `curved` are fitted by a curve, and the others value by value."""
    keys = list(trials[0].setting)
    terms = []
    degree = 2 if len(trials) >= _TRIALS_FOR_A_BEND * len(keys) else 1
    for key in keys:
        tried = [trial.setting[key] for trial in trials]
        tried = [value for at, value in enumerate(tried) if value not in tried[:at]]
        if len(tried) > 1:
            start = goal.starting_value(key)
            terms.append(
                _curve(key, tried, start, degree) if key in curved else _steps(key, tried, start)
            )

    def row(setting: dict[str, Any]) -> list[float]:
        return [1.0, *(x for term in terms for x in term.columns(setting[term.key]))]

    design = np.array([row(trial.setting) for trial in trials])
    base = {term.key: term.reference for term in terms}
    asked = [(term, value) for term in terms for value in term.values]
    moved = np.array([row(base | {term.key: value}) for term, value in asked])
    contrasts = moved.reshape(len(asked), design.shape[1]) - row(base)
    confidence = bonferroni(goal.comparisons * (len(asked) - len(terms)))
    rows = []
    games = sum(trial.by_case[0].deals for trial in trials)
    for number, (game, by) in enumerate(goal.cases):
        own = [trial.by_case[number] for trial in trials]
        shares = np.array([each.values[0] for each in own])
        # The imaginary deal keeps an interval open where a level always or never won.
        variances = np.array([each.covariance.diagonal() + 1 / each.deals**2 for each in own])
        found = additive_effects(design, shares, variances, contrasts)
        deals = own[0].deals
        cells = itertools.product(asked, levels_of(game, by))
        for ((term, value), level), change, variance in zip(cells, *map(np.ravel, found)):  # noqa: B905
            if not np.isnan(change):
                corrected = Estimate.student(change, variance, deals, confidence)
                names = (term.key, term.reference, value, game.players, by, level, games)
                clear = deals >= FEWEST_DEALS and corrected.side() != 0
                rows.append((*names, *Estimate.student(change, variance, deals), clear))
    table = pd.DataFrame(
        rows, columns=[*COLUMNS, *Estimate().columns("change"), "clear"], dtype=object
    )
    mixed = ["reference", "value", "level"]  # a whole number among them stays one
    return table.drop(columns=mixed).infer_objects().join(table[mixed])[table.columns]


def _steps(key: str, tried: list[Any], start: Any) -> _Term:
    reference = start if start in tried else tried[0]
    others = [each for each in tried if each != reference]
    return _Term(key, reference, tried, lambda value: [float(value == each) for each in others])


def _curve(key: str, tried: list[float], start: Any, degree: int) -> _Term:
    tried, powers = sorted(tried), range(1, min(degree, len(tried) - 1) + 1)
    low, high = tried[0], tried[-1]
    reference = start if isinstance(start, int | float) and low <= start <= high else low
    marks = np.linspace(low, high, _SHOWN_VALUES)
    nearest = {tried[int(np.abs(np.array(tried) - mark).argmin())] for mark in marks}

    def columns(value: float) -> list[float]:
        return [((value - reference) / (high - low)) ** power for power in powers]

    return _Term(key, reference, sorted({*nearest, reference}), columns)
