"""Rules that vary, as inputs for a network."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

# By dotted key: a low and a high number, or else the choices.
Ranges = Mapping[str, Sequence[Any]]


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each number, flag or text in some rules, by its dotted key."""
    if not isinstance(value, dict | list):
        yield key, value
        return
    for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(inner, f"{key}.{step}" if key else str(step))


def is_range(spread: Sequence[Any]) -> bool:
    return all(isinstance(each, Real) for each in spread)


def ranges_of(rule_sets: Iterable[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Of the values in which these differ."""
    values = [dict(leaves(each)) for each in rule_sets]
    ranges = {}
    for key in {key: None for each in values for key in each}:
        found: list[Any] = [each.get(key) for each in values]
        spread = list(dict.fromkeys((min(found), max(found)) if is_range(found) else found))
        if len(spread) > 1:
            ranges[key] = spread
    return ranges


def labels_of(ranges: Ranges) -> list[str]:
    """One for a range of numbers, and one for each of some choices."""
    return [
        label
        for key, spread in ranges.items()
        for label in ([key] if is_range(spread) else [f"{key}={each}" for each in spread])
    ]


def holds(spread: Sequence[Any], value: object) -> bool:
    if is_range(spread):
        return isinstance(value, int | float) and spread[0] <= value <= spread[1]
    return value in spread


def count_ends(ranges: Ranges, rules: Mapping[str, Any]) -> int:
    """How many of the numbers are the least or the greatest of their range."""
    values = dict(leaves(rules))
    return sum(is_range(spread) and values.get(key) in spread for key, spread in ranges.items())


def cells_of(ranges: Ranges, rules: Mapping[str, Any]) -> list[float]:
    """A number in [0, 1] for each label. A number outside its range counts as the nearest."""
    values = dict(leaves(rules)) if ranges else {}
    cells = []
    for key, spread in ranges.items():
        value = values.get(key)
        if not is_range(spread):
            cells += [float(value == choice) for choice in spread]
            continue
        low, high = spread
        number = value if isinstance(value, int | float) else (low + high) / 2
        cells.append((min(max(number, low), high) - low) / (high - low))
    return cells
