"""Whether it is tense, in words and plots."""

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Section, Tables
from experiments.report.plots import Histogram, Lines
from experiments.stats.estimate import Estimate

_FEWEST_GAMES = 0.05  # as a share of all, for a round to be drawn
_MEASURES = {
    "rounds": "Rounds",
    "decisions": "Decisions",
    "margin": "Winning margin",
    "lead_changes": "Changes of the lead",
    "comeback": "Winner was behind at half time",
}


def _texts(overall: pd.DataFrame) -> dict[str, str]:
    return {
        row["name"]: wording.share(Estimate.read(row, "mean"))
        if row["name"] == "comeback"
        else wording.number(Estimate.read(row, "mean"), ",.1f")
        for row in overall.to_dict("records")
    }


def _finding(overall: pd.DataFrame) -> str:
    mean = overall.set_index("name")["mean"]
    return (
        f"The average game is won by {mean['margin']:,.1f} points, and the lead changes hands "
        f"{mean['lead_changes']:.1f} times. In {wording.percent(mean['comeback'])} of games, the "
        "winner was behind at half time."
    )


def section(found: Tables) -> Section:
    games = found["games"]
    rounds = found["rounds"][found["rounds"]["games"] >= _FEWEST_GAMES * len(games)]
    series = {"Winner is behind": "comeback", "Lead changes": "lead_change"}
    length = "rounds" if games["rounds"].nunique() > 1 else "decisions"
    table = {"Measure": list(_MEASURES.values()), "Mean": list(_texts(found["tension"]).values())}
    lengths = Histogram("length", games, length, f"{_MEASURES[length]} in a game")
    return Section(
        "Is it tense?",
        [_finding(found["tension"])],
        [
            Lines("rounds", rounds, series, "Share of games", "round", "Round", percent=True),
            Histogram("margin", games, "margin", f"{_MEASURES['margin']}, in points"),
        ],
        note=f"From the first {wording.counted(len(games), 'game')}. The leader is whoever would "
        "win if the game were scored as a round ends. Where early points say little, a comeback "
        "is no surprise to the players.",
        folded=[Section("Game length, and other figures", [], [lengths], table)],
    )
