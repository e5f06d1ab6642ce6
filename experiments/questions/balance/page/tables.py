"""The tidy tables of a balance study."""

from collections.abc import Sequence

import pandas as pd

from experiments.questions.balance.page.study import Study
from experiments.report.contents import Tables

_FACTOR_COLUMNS = ["agent", "factor", "level"]
_MEMBER_COLUMNS = ["agent", "by", "level", "member", "win", "win_low", "win_high"]


def seats(study: Study) -> pd.DataFrame:
    return pd.DataFrame(
        {"agent": each.agent, **row} for each in study.levels for row in each.seats.rows("seat")
    )


def factors(study: Study) -> pd.DataFrame:
    rows = [
        {"agent": level.agent, "factor": factor, **row}
        for level in study.levels
        for factor in study.factors
        for row in level.splits[factor].rows("level")
    ]
    return pd.DataFrame(rows, columns=None if rows else _FACTOR_COLUMNS)


def members(study: Study) -> pd.DataFrame:
    rows = [
        {"agent": level.agent, "by": by, **row}
        for level in study.levels
        for by, split in level.splits.items()
        for row in split.member_rows("level")
    ]
    return pd.DataFrame(rows, columns=_MEMBER_COLUMNS)


def of(study: Study) -> Tables:
    return {"seats": seats(study), "factors": factors(study), "members": members(study)}


def by_players(studies: Sequence[Study]) -> Tables:
    found = {study.game.players: of(study) for study in studies}
    tables = {}
    for name, first in found[studies[0].game.players].items():
        parts = {count: each[name] for count, each in found.items() if len(each[name])}
        stacked = pd.concat(parts or {0: first}, names=["players"])
        tables[name] = stacked.reset_index(0).reset_index(drop=True)
    tables["verdicts"] = pd.DataFrame(
        {"players": study.game.players, "agent": level.agent, "games": level.games, "by": by}
        | split.verdict_fields()
        for study in studies
        for level in study.levels
        for by, split in level.splits.items()
    )
    return tables
