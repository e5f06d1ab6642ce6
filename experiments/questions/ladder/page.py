"""The report on luck and skill."""

from typing import Any

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Contents, Section, Tables
from experiments.report.plots import Dots

_WHOLE = (-0.03, 1.03)  # an axis from none to all, with room for the dots
_ENDS = ("part_low", "part_high")
_SOURCES = {"seat": "The seat", "deal": "The deal", "play": "The play"}
_RESULTS = {"Who wins": "win", "The score": "score"}
_MORE_GAMES = "A level with no clear gain may still have a small one; more `--games` would tell."
_METHOD = (
    "On each rung one seat has twice the simulations of all the others, and moves through every "
    "seat on each deal. The rungs' intervals are widened (Bonferroni) so that all hold together "
    "with 95% confidence. Other ranges are plain 95% intervals.\n\n"
    "The top agent then plays every seat of each deal {} times, with the same chance and "
    "fresh luck of its own. The variance of a seat's result is split into what the seat explains, "
    "what replays of one deal share beyond that, and the rest, which is how the game was played."
)


def contents(tables: Tables, players: int, replays: int) -> Contents:
    rungs = tables["rungs"]
    luck = tables["luck"]
    part = {
        row["source"]: " to ".join(dict.fromkeys(wording.percent(row[end]) for end in _ENDS))
        for row in luck[luck["result"] == "win"].to_dict("records")
    }
    decides = (
        f"Between equal players, the luck of the deal decides {part['deal']} of who wins, and the "
        f"seat {part['seat']}. The rest is how the game is played."
    )
    if luck["part"].isna().any():
        decides = "There were too few games to tell how much the deal decides."
    caveat = (
        "The deal is all of a game's chance, not only its set-up. Agents that vary their play less "
        f"leave more to it. {wording.AGENTS_CAVEAT}"
    )
    top = rungs.iloc[-1]
    return Contents(
        "luck or skill?",
        [f"{_skill(rungs, players)} {decides}"],
        [caveat],
        tables,
        [_rungs(rungs, players), _luck(luck, top["agent"])],
        _METHOD.format(replays),
        advice="" if rungs["clear"].all() else _MORE_GAMES,
        context=f"From {wording.counted(int(top['games']), 'game')} at each level, with "
        f"{wording.counted(players, 'player')}.",
    )


def _skill(rungs: pd.DataFrame, players: int) -> str:
    clear = int(rungs["clear"].sum())
    if clear == len(rungs):
        answer = "Thinking harder pays"
    elif clear:
        answer = f"Thinking harder clearly pays at {clear} of the {len(rungs)} levels tried"
    else:
        answer = "These games do not show that thinking harder pays"
    span = " to ".join(dict.fromkeys(map(wording.percent, rungs["win"].agg(["min", "max"]))))
    return (
        f"{answer}. A player who searches twice as long as the others wins {span} of games, where "
        f"{wording.even(players)} is even."
    )


def _rungs(rungs: pd.DataFrame, players: int) -> Section:
    rows = rungs.assign(name=[f"{sims:,} against {sims // 2:,}" for sims in rungs["sims"]])
    table = {
        "Simulations": list(rows["name"]),
        "Win share": wording.column(rows.assign(corrected=rows["win"]), "corrected", wording.share),
        "A clear gain": ["yes" if clear else "no" for clear in rows["clear"]],
    }
    plot = Dots("rungs", rows, "win", "Win share", percent=True, line=1 / players, corrected=True)
    note = "A gain is clear if its bar lies wholly to the right of the dashed line, an even share."
    return Section("Twice the search", plots=[plot], table=table, note=note)


def _luck(luck: pd.DataFrame, agent: str) -> Section:
    rows = pd.DataFrame({"name": _SOURCES.values()})
    table: dict[str, Any] = {"Decided by": list(rows["name"])}
    for heading, result in _RESULTS.items():
        parts = luck[luck["result"] == result].set_index("source").loc[list(_SOURCES)]
        table[heading] = wording.column(parts, "part", wording.share)
        for end in ("", "_low", "_high"):
            rows[result + end] = parts[f"part{end}"].to_numpy()
    plot = Dots("luck", rows, _RESULTS, "Part of the variance", percent=True, limits=_WHOLE)
    games = wording.counted(int(luck["games"].iloc[0]), "game")
    note = f"From {games} with {wording.agent(agent)} in every seat."
    return Section("What decides a game", plots=[plot], table=table, note=note)
