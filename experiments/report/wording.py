"""The phrases that all reports share."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from experiments.stats.estimate import Estimate
from meeple_sim import Game

_LISTED_CHANGES = 12
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))
AGENTS_CAVEAT = "The result holds for these agents, and people may play otherwise."


def share(estimate: Estimate) -> str:
    value, low, high = estimate
    return "none" if math.isnan(value) else f"{value:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def number(estimate: Estimate, form: str = ".2f") -> str:
    value, low, high = (f"{each + 0:{form}}" for each in estimate)  # -0.0 + 0 is 0.0
    return "none" if math.isnan(estimate.value) else f"{value} ({low} to {high})"


def change(estimate: Estimate) -> str:
    """With as many decimals, from 2 to 4, as it takes to tell its bounds apart."""
    width = estimate.high - estimate.low
    decimals = next((count for count in (2, 3) if not 0 < width < 2 * 10**-count), 4)
    return number(estimate, f"+,.{decimals}f")


def points(estimate: Estimate, form: str = "+.1f") -> str:
    """A difference of shares, in percentage points."""
    return number(Estimate(*(100 * each for each in estimate)), form)


def column(table: Any, name: str, text: Callable[..., str] = number, **options: str) -> list[str]:
    """Each row's estimate, as `text` writes it."""
    return [text(Estimate.read(row, name), **options) for row in table.to_dict("records")]


def duration(seconds: float) -> str:
    unit, size = next((each for each in _UNITS if seconds >= 2 * each[1]), _UNITS[-1])
    return counted(max(round(seconds / size), 1), unit)


def joined(items: Iterable[object]) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last


def counted(count: float, noun: str) -> str:
    written = f"{count:,}" if isinstance(count, int) else f"{count:g}"
    return f"{written} {noun}{'' if written == '1' else 's'}"


def players(counts: Iterable[int]) -> str:
    *most, last = sorted(counts)
    return joined([*most, counted(last, "player")])


def spoken(name: str) -> str:
    """A column's name, as it stands in a sentence."""
    return name.replace("_", " ")


def value(rule: object) -> str:
    return json.dumps(rule, ensure_ascii=False)


def settings(changes: Mapping[str, Any]) -> str:
    """A new entry is marked, since it may be a misspelt old one."""
    told = [
        f"{key} = {value(new)}{' (new)' * isinstance(new, dict)}" for key, new in changes.items()
    ]
    if len(told) > _LISTED_CHANGES:
        told[_LISTED_CHANGES:] = [f"{len(told) - _LISTED_CHANGES} more"]
    return "; ".join(told)


def edition(game: Game) -> list[str]:
    """One sentence, or none for a game that has only one."""
    newest = game.definition.rulebook.editions[-1]
    standing = "the newest" if game.edition == newest else f"and the newest is {newest}"
    return [f"The rules are edition {game.edition}, {standing}."] if newest > 1 else []


def rule_changes(game: Game) -> list[str]:
    """One sentence, or none."""
    told = settings(game.rule_changes)
    return [f"Rules changed from the shipped ones: {told}."] if told else []


def provisos(game: Game) -> list[str]:
    said = edition(game) + rule_changes(game)
    if game.stand_ins:
        said.append(
            "These components are stand-ins, so the result is about our version and not the "
            f"printed game: {'; '.join(game.stand_ins.values())}."
        )
    return said
