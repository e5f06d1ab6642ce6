"""Is it tense? Game length, winning margins, changes of the lead, and comebacks."""

from typing import Any

import numpy as np
import pandas as pd

from experiments.report.contents import Tables
from experiments.results.rerun import NOBODY
from experiments.results.review import Review
from experiments.stats.means import mean_of, sums_by


def _by_game(review: Review, players: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each game, and one for each of its rounds."""
    results = review.results
    rounds = review.rounds.copy()
    games = rounds.groupby("game")
    # The lead changes when a sole leader is not the last sole leader.
    held = rounds["leader"].where(rounds["leader"] != NOBODY).groupby(rounds["game"]).ffill()
    before = held.groupby(rounds["game"]).shift()
    rounds["lead_change"] = before.notna() & (held != before)
    winners = games["leaders"].transform("last")
    rounds["comeback"] = (rounds["leaders"] & winners) == 0
    rounds["length"] = games["round"].transform("max")
    half_time = rounds[rounds["round"] == (rounds["length"] + 1) // 2].set_index("game")
    scores = np.sort(results["score"].to_numpy().reshape(-1, players))
    table = {
        "rounds": games["round"].max(),
        "decisions": results.groupby("game")["decisions"].sum(),
        "margin": scores[:, -1] - scores[:, -2],
        "lead_changes": rounds.groupby("game")["lead_change"].sum(),
        "comeback": half_time["comeback"],
    }
    return pd.DataFrame(table), rounds


def tables(review: Review, players: int) -> Tables:
    def row(values: Any, name: str) -> dict[str, float]:
        """`values` are by game, and leave out any game that has none."""
        totals = sums_by(values.index, values, len(games))
        counts = np.bincount(values.index, minlength=len(games))
        mean = mean_of(totals, counts, review.seating)
        return (mean.share() if values.dtype == bool else mean.estimate()).columns(name)

    games, rounds = _by_game(review, players)
    overall = [{"name": name, "games": len(games)} | row(games[name], "mean") for name in games]
    by_round = [
        {"round": number, "games": len(rows)}
        | row(rows["lead_change"], "lead_change")
        | row(rows["comeback"], "comeback")
        for number, rows in rounds.set_index("game").groupby("round")
    ]
    return {"tension": pd.DataFrame(overall), "rounds": pd.DataFrame(by_round), "games": games}
