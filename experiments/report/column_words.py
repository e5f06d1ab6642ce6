"""What a game calls its statistics, so that no page shows the name of a column."""

import itertools

from experiments.report import wording
from meeple_sim import Game
from meeple_sim.engine.contract import Statistic

VALUE = "{value}"
_BLANK = "…"
_OURS = {"score": f"scores {VALUE} points", "decisions": f"makes {VALUE} decisions"}


def level_name(column: str, level: str) -> str:
    """Of the measure that is 1 where a column has that level."""
    return f"{column}: {level}"


def phrases(game: Game) -> dict[str, str]:
    """What a player does, by column or `level_name`. With no ``{value}``, it happens or not."""
    found = dict(_OURS)
    for part in game.score_part_names:
        found[f"score_{part}"] = f"scores {VALUE} points from {wording.spoken(part)}"
    for statistic in game.layout.statistics:
        for labels in itertools.product(*statistic.axes):
            column = "_".join((statistic.name, *labels))
            label = wording.spoken(" ".join(labels))
            called = wording.quoted(f"{title(statistic)} {label}".strip())
            phrase = statistic.phrase.replace("{label}", label)
            found[column] = phrase or f"has {VALUE} for {called}"
            for level in statistic.levels:
                spoken = wording.spoken(level)
                plain = f"has {spoken} for {called}"
                found[level_name(column, level)] = phrase.replace("{level}", spoken) or plain
    return found


def headings(game: Game) -> dict[str, str]:
    """`phrases`, for the rows of a table whose cells fill in the blank: "Builds … palaces"."""
    return {name: wording.capital(it.replace(VALUE, _BLANK)) for name, it in phrases(game).items()}


def title(statistic: Statistic) -> str:
    return statistic.title or wording.spoken(statistic.name)
