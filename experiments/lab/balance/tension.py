"""Is it tense? Game length, winning margins, changes of the lead, and comebacks."""

from typing import Any

import numpy as np
import pandas as pd

from experiments.report import wording
from experiments.report.plots import histogram, lines
from experiments.results.report import Section
from experiments.results.review import NOBODY, Review
from experiments.stats.means import mean_of

_FEWEST_GAMES = 0.05  # as a share of all, for a round to be drawn
_MEASURES = {
    "rounds": "Rounds",
    "decisions": "Decisions",
    "margin": "Winning margin",
    "lead_changes": "Changes of the lead",
    "comeback": "Winner was behind at half time",
}


def by_game(review: Review, players: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each game, and one for each of its rounds."""
    results, rounds = review.results, review.rounds.copy()
    games = rounds.groupby("game")
    # The lead changes when a sole leader is not the last sole leader.
    held = rounds["leader"].where(rounds["leader"] != NOBODY).groupby(rounds["game"]).ffill()
    before = held.groupby(rounds["game"]).shift()
    rounds["lead_change"] = before.notna() & (held != before)
    rounds["comeback"] = rounds["leaders"] & games["leaders"].transform("last") == 0
    rounds["length"] = games["round"].transform("max")
    scores = np.sort(results["score"].to_numpy().reshape(-1, players))
    table = {
        "rounds": games["round"].max(),
        "decisions": results.groupby("game")["decisions"].sum(),
        "margin": scores[:, -1] - scores[:, -2],
        "lead_changes": rounds.groupby("game")["lead_change"].sum(),
        "comeback": rounds[rounds["round"] == (rounds["length"] + 1) // 2].set_index("game")[
            "comeback"
        ],
    }
    return pd.DataFrame(table), rounds


def tables(games: pd.DataFrame, rounds: pd.DataFrame) -> dict[str, pd.DataFrame]:
    def row(values: Any, name: str) -> dict[str, float]:
        return mean_of(values).row(name, share=values.dtype == bool)

    overall = [{"name": name, "games": len(games)} | row(games[name], "mean") for name in _MEASURES]
    by_round = [
        {"round": number, "games": len(rows)}
        | row(rows["lead_change"], "lead_change")
        | row(rows["comeback"], "comeback")
        for number, rows in rounds.groupby("round")
    ]
    return {"tension": pd.DataFrame(overall), "rounds": pd.DataFrame(by_round)}


def _texts(overall: pd.DataFrame) -> dict[str, str]:
    return {
        row["name"]: wording.share(*wording.estimate(row, "mean"))
        if row["name"] == "comeback"
        else wording.number(*wording.estimate(row, "mean"), ",.1f")
        for row in overall.to_dict("records")
    }


def findings(agent: str, found: dict[str, pd.DataFrame]) -> list[str]:
    said = _texts(found["tension"])
    return [
        f"With {agent}, a game is won by {said['margin']} points and the lead changes "
        f"{said['lead_changes']} times. In {said['comeback']} of {found['tension'].games[0]:,} "
        "games the winner was behind at half time."
    ]


def section(agent: str, games: pd.DataFrame, found: dict[str, pd.DataFrame]) -> Section:
    rounds = found["rounds"][found["rounds"]["games"] >= _FEWEST_GAMES * len(games)]
    series = {"Winner is behind": "comeback", "Lead changes": "lead_change"}
    length = "rounds" if games["rounds"].nunique() > 1 else "decisions"
    return Section(
        "Is it tense?",
        [f"From {len(games):,} games of {agent}."],
        [
            lines("rounds", rounds, "round", series, ("Round", "Share of games"), percent=True),
            histogram("margin", games["margin"], _MEASURES["margin"]),
            histogram("length", games[length], f"{_MEASURES[length]} in a game"),
        ],
        {"Measure": list(_MEASURES.values()), "Mean": list(_texts(found["tension"]).values())},
        "The leader is whoever would win if the game were scored as a round ends. Where early "
        "points say little, a comeback is no surprise to the players.",
    )
