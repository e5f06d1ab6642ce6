"""The phrases that all reports share."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

from meeple_sim import Game

_LISTED_CHANGES = 12
AGENTS_CAVEAT = "The result holds for these agents, and people may play otherwise."


def share(value: float, low: float, high: float) -> str:
    if math.isnan(value):
        return "none"
    return f"{value:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def number(value: float, low: float, high: float, form: str = ".2f") -> str:
    if math.isnan(value):
        return "none"
    # Adding zero turns -0.0 into 0.0.
    return f"{value + 0:{form}} ({low + 0:{form}} to {high + 0:{form}})"


def change(value: float, low: float, high: float) -> str:
    """With as many decimals, from 2 to 4, as it takes to tell its bounds apart."""
    decimals = next((count for count in (2, 3) if not 0 < high - low < 2 * 10**-count), 4)
    return number(value, low, high, f"+,.{decimals}f")


def points(value: float, low: float, high: float, form: str = "+.1f") -> str:
    """A difference of shares."""
    return number(100 * value, 100 * low, 100 * high, form)


def estimate(row: Any, name: str) -> tuple[float, float, float]:
    """A value and its interval, from a row of a table."""
    return row[name], row[f"{name}_low"], row[f"{name}_high"]


def column(table: Any, name: str, text: Any = number, **options: str) -> list[str]:
    """Each row's estimate, as `text` writes it."""
    return [text(*estimate(row, name), **options) for row in table.to_dict("records")]


def joined(items: Iterable[object]) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last


def counted(count: float, noun: str) -> str:
    written = f"{count:,}" if isinstance(count, int) else f"{count:g}"
    return f"{written} {noun}{'' if written == '1' else 's'}"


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


def rule_changes(game: Game) -> list[str]:
    """One sentence, or none."""
    told = settings(game.rule_changes)
    return [f"Rules changed from the shipped ones: {told}."] if told else []


def provisos(game: Game) -> list[str]:
    said = rule_changes(game)
    if game.stand_ins:
        said.append(
            "These components are stand-ins, so the result is about our version and not the "
            f"printed game: {'; '.join(game.stand_ins.values())}."
        )
    return said
