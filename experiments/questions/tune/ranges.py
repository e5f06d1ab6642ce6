"""The values that a rule is to take: ``2,3,5``, ``0..6``, or the same from Python."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from meeple_sim.errors import MeepleError, quote, require, tidy
from meeple_sim.rules.reading import parse_typed
from meeple_sim.rules.schema import distinct

Values = Sequence[Any]
_SPAN = re.compile(r"([-+]?\d+(?:\.\d+)?)\s*\.\.\s*([-+]?\d+(?:\.\d+)?)")
_PIECE = re.compile(r"""(?:"[^"]*"|'[^']*'|[][{},]|[^][{},"']+|.)""", re.DOTALL)


@dataclass(frozen=True)
class Interval:
    """Every real number from `low` to `high`."""

    low: float
    high: float


def read_ranges(vary: object) -> dict[str, Values | Interval]:
    """From a dict whose values are lists, ranges, or text as on the command line."""
    example = "{'start_rupees': [2, 3]}"
    if not isinstance(vary, Mapping) or not vary:
        raise MeepleError(f"vary must be a dict such as {example}, not {quote(vary)}")
    distinct("vary", (tidy(str(key)) for key in vary))
    return {tidy(str(key)): _values(key, given) for key, given in vary.items()}


def _values(key: str, given: Any) -> Values | Interval:
    if isinstance(given, str):
        given = _parse(key, given.strip())
    if isinstance(given, Interval):
        return given
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if not isinstance(given, Sequence) or not given:
        raise MeepleError(f"{key}: needs some values, not {quote(given)}")
    if isinstance(given, range):
        return given
    values = [
        each.tolist() if isinstance(each, np.generic | np.ndarray) else each for each in given
    ]
    for index, value in enumerate(values):
        require(value not in values[:index], f"{key}: {quote(value)} appears twice")
    return values


def _parse(key: str, text: str) -> Values | Interval:
    if span := _SPAN.fullmatch(text):
        low, high = map(float, span.groups())
        require(low <= high, f"{key}: the range {text} runs backwards")
        whole = "." not in span[1] + span[2]
        return range(int(span[1]), int(span[2]) + 1) if whole else Interval(low, high)
    items = [""]
    depth = 0
    for piece in _PIECE.findall(text):
        depth += (piece in "[{") - (piece in "]}")
        if piece == "," and not depth:
            items.append("")
        else:
            items[-1] += piece
    require(all(item.strip() for item in items), f"{key}: has an empty value in {quote(text)}")
    return [parse_typed(key, item) for item in items]
