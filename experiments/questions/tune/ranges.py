"""The values that a rule is to take: ``2,3,5``, ``0..6``, or the same from Python."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.questions.shared.commands import assignment
from meeple_sim.compiled import derive
from meeple_sim.errors import MeepleError, quote, require, tidy
from meeple_sim.rules.ranges import is_range
from meeple_sim.rules.reading import parse_typed
from meeple_sim.rules.schema import distinct

Values = Sequence[Any]
_SAMPLED = 128  # settings that stand for a larger range, besides its corners
_CORNERS = 32
_SPAN = re.compile(r"([-+]?\d+(?:\.\d+)?)\s*\.\.\s*([-+]?\d+(?:\.\d+)?)")
_PIECE = re.compile(r"""(?:"[^"]*"|'[^']*'|[][{},]|[^][{},"']+|.)""", re.DOTALL)


@dataclass(frozen=True)
class Interval:
    """Every real number from `low` to `high`."""

    low: float
    high: float


Ranges = Mapping[str, Values | Interval]


def read_ranges(vary: object) -> dict[str, Values | Interval]:
    """From a dict whose values are lists, ranges, or text as on the command line."""
    example = "{'start_rupees': [2, 3]}"
    if not isinstance(vary, Mapping) or not vary:
        raise MeepleError(f"vary must be a dict such as {example}, not {quote(vary)}")
    distinct("vary", (tidy(str(key)) for key in vary))
    return {tidy(str(key)): _values(key, given) for key, given in vary.items()}


def write_range(key: str, values: Values | Interval) -> str:
    """As ``--vary`` takes it."""
    if isinstance(values, Interval):
        ends = (np.format_float_positional(it, trim="0") for it in (values.low, values.high))
        return f"{key}={'..'.join(ends)}"
    if isinstance(values, range) and values.step == 1:
        return f"{key}={values[0]}..{values[-1]}"
    return assignment(key, *values)


def holds(values: Values | Interval, value: Any) -> bool:
    if isinstance(values, Interval):
        return isinstance(value, int | float) and values.low <= value <= values.high
    return (isinstance(value, int) or not isinstance(values, range)) and value in values


def combinations(ranges: Ranges, most: int) -> int:
    """How many settings there are, counted up to `most`."""
    sizes = (most if isinstance(it, Interval) else len(it[:most]) for it in ranges.values())
    return min(math.prod(sizes), most)


def telling_values(values: Values | Interval) -> Values:
    """The first value, and enough others to find out whether a rule takes them all."""
    if isinstance(values, Interval):
        not_whole = values.low + (values.high - values.low) / math.e
        return [values.low, not_whole, values.high]
    return [values[0], values[-1]] if isinstance(values, range) else values


def sample(ranges: Ranges) -> list[dict[str, Any]]:
    """All the settings, if they are few. Else the corners, and a Latin hypercube.

    That has both ends of each range, and every value of each list. It takes no seed.
    """
    listed = [len(it) for it in ranges.values() if not isinstance(it, Interval | range)]
    count = max([_SAMPLED, *listed])
    keys = sorted(ranges)
    columns = [_evenly(ranges[key], count) for key in keys]
    if combinations(ranges, count + 1) <= count:
        rows = list(itertools.product(*map(_different, columns)))
    else:
        mixed = [_shuffled(column, place) for place, column in enumerate(columns)]
        rows = [*_corners(columns), *zip(*mixed, strict=True)]
    return [{key: row[keys.index(key)] for key in ranges} for row in rows]


def _evenly(values: Values | Interval, count: int) -> Values:
    """From the first to the last, which for numbers are the least and the greatest."""
    if isinstance(values, Interval):
        return np.linspace(values.low, values.high, count).tolist()  # type: ignore[no-any-return]
    if isinstance(values, range):
        values = values if values.step > 0 else values[::-1]
    elif is_range(values):
        values = sorted(values)
    last = values.index(values[-1])  # a range may be too long for `len`
    return [values[(2 * place * last + count - 1) // (2 * count - 2)] for place in range(count)]


def _different(column: Values) -> Values:
    return [value for value, _ in itertools.groupby(column)]


def _shuffled(column: Values, key: int) -> Values:
    return [column[place] for place in sorted(range(len(column)), key=lambda it: derive(key, it))]


def _corners(columns: Sequence[Values]) -> list[tuple[Any, ...]]:
    """Of many rules, only some."""
    ends = [(column[0], column[-1]) for column in columns]
    if 2 ** len(ends) <= _CORNERS:
        return list(itertools.product(*ends))
    halves = [_shuffled(pair * (_CORNERS // 2), place) for place, pair in enumerate(ends)]
    return list(zip(*halves, strict=True))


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
