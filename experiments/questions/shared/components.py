"""Which cards, items, sites and other components are never used, and which always are."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.report.contents import table_of
from experiments.report.wording import spoken
from experiments.results.rerun import labels_of
from experiments.results.review import Review, review
from experiments.results.run import Run
from experiments.stats.estimate import Estimate
from experiments.stats.means import mean_of
from meeple_sim.engine.contract import Components

RARELY = 0.02  # of games
NEARLY_ALL = 0.95  # of the players who could
_NAMES = ["kind", "component", "owner"]

Flags = NDArray[np.bool_]  # by game and seat


@dataclass(frozen=True)
class Usage:
    """A row of `usage`."""

    kind: str
    component: str
    owner: str
    games: int
    used: Estimate
    taken: Estimate
    flag: str


def usage(run: Run, games: int = 1000) -> pd.DataFrame:
    """A row for each component, from the first `games` games of a complete run.

    ``used`` is the share of games in which anyone used it, and ``taken`` the share of the players
    who could that did. ``flag`` is "never" or "always" where a whole interval says so. Where each
    board, say, has components of its own, ``owner`` names it, and only its games count.
    """
    return table_of(Usage, usage_in(review(run, games)))


def usage_in(seen: Review) -> list[Usage]:
    """A game that declares no components has its actions checked, for those never played."""
    actions = {label: [label] for label in labels_of(seen.game)}
    rows = []
    for family in seen.game.layout.components or [Components("action", actions, staple=True)]:
        for name, owner, owners, used, could in uses_of(seen, family):
            if not (games := owners.any(axis=1)).any():
                continue
            users = (used & owners).sum(axis=1)
            able = (could & owners).sum(axis=1)
            anyone = mean_of(users > 0, games, seen.seating).share()
            taken = mean_of(users, able, seen.seating).share()
            always = not family.staple and taken.low > NEARLY_ALL
            flag = "never" if anyone.high < RARELY else "always" if always else ""
            rows.append(Usage(family.kind, name, owner, int(games.sum()), anyone, taken, flag))
    return rows


def uses_of(seen: Review, family: Components) -> Iterator[tuple[str, str, Flags, Flags, Flags]]:
    """Each component's name and owner, who has one, who used it, and who could."""

    def by_seat(flags: Any) -> Flags:
        return np.asarray(flags, bool).reshape(-1, seen.game.players)

    results = seen.results
    labels = pd.Index(labels_of(seen.game))
    everyone = by_seat(np.ones(len(results)))
    owners = {"": everyone}
    if per := family.per:
        levels = seen.game.statistic_columns[per] if per in results else ()
        owners = {owner_name(per, level): by_seat(results[per] == level) for level in levels}
    for name, uses in family.uses.items():
        if not family.measured:
            own = labels.isin(uses)
            used, could = (by_seat(each[:, own].any(axis=1)) for each in (seen.uses, seen.offered))
        elif set(uses) <= set(results):  # an older run may lack the columns
            used = by_seat((results[list(uses)] > 0).any(axis=1))
            could = everyone
        else:
            continue
        for whose, owns in owners.items():
            yield name, whose, owns, used, could


def owner_name(per: str, level: str) -> str:
    return f"{spoken(per)} {level}"


def out_of_play(before: pd.DataFrame, after: pd.DataFrame) -> list[str]:
    """The components that are used under one rule set, and clearly fall to almost never.

    Both tables are from `usage`. One that the second rules do not have is left out.
    """
    both = before.merge(after, on=_NAMES, suffixes=("", "_after"))
    was_used = both["used_low"] > RARELY
    is_rare = both["used_after"] < RARELY
    lost = both[was_used & is_rare & (both["used_high_after"] < both["used_low"])]
    return [
        f"{kind} {name} of {owner}" if owner else f"{kind} {name}"
        for kind, name, owner in lost[_NAMES].itertuples(index=False)
    ]
