"""The report on luck and skill."""

from experiments.report import wording
from experiments.report.contents import Contents, Section, Tables
from experiments.report.plots import Dots
from experiments.stats.estimate import Estimate

_WHOLE = (-0.03, 1.03)  # an axis from none to all, with room for the dots
_METHOD = (
    "On each rung one seat has twice the simulations of all the others, and moves through every "
    "seat on each deal. A gain is clear if it holds after a Bonferroni correction for the rungs. "
    "The top agent then plays every seat of each deal {} times, with the same chance and "
    "fresh luck of its own. The variance of a seat's result is split into what the seat explains, "
    "what replays of one deal share beyond that, and the rest, which is how the game was played."
)


def contents(tables: Tables, players: int, replays: int) -> Contents:
    rungs, luck, even = tables["rungs"], tables["luck"], 1 / players
    rows, games = rungs.to_dict("records"), luck["games"][0]
    of_win = luck[luck["result"] == "win"]
    said = dict(zip(of_win["source"], wording.column(of_win, "part", wording.share), strict=True))
    findings = [
        f"Doubling the search clearly pays on {rungs['clear'].sum()} of "
        f"{wording.counted(len(rungs), 'rung')}. Between equal players the deal decides "
        f"{said['deal']} of who wins.",
        *(
            f"{row['agent']} wins {wording.share(Estimate.read(row, 'win'))} of "
            f"{row['games']:,} games against {row['against']}, where {even:.1%} is even."
            for row in rows
        ),
        f"Over {games:,} games of {rows[-1]['agent']}, the seat decides {said['seat']} of "
        f"the variance in winning, the deal {said['deal']}, and the play {said['play']}.",
    ]
    caveat = (
        "Ranges are 95% intervals. The deal is all of a game's chance, not only its set-up. Agents "
        f"that vary their play less leave more to it. {wording.AGENTS_CAVEAT}"
    )
    rungs = rungs.assign(name=[f"{sims:,} against {sims // 2:,}" for sims in rungs["sims"]])
    luck = luck.assign(name=luck["result"] + ": " + luck["source"])
    wins = wording.column(rungs, "win", wording.share)
    parts = wording.column(luck, "part", wording.share)
    sections = [
        Section(
            "Twice the search",
            plots=[Dots("rungs", rungs, "win", "Win share", percent=True, line=even)],
            table={"Simulations": list(rungs["name"]), "Win share": wins},
        ),
        Section(
            "What decides a game",
            plots=[Dots("luck", luck, "part", "Part of the variance", percent=True, limits=_WHOLE)],
            table={"Result and source": list(luck["name"]), "Part": parts},
        ),
    ]
    return Contents("luck or skill?", findings, [caveat], tables, sections, _METHOD.format(replays))
