"""Lays changes over a rules document so that they alter only what they name."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from meeple_sim.errors import RulesError, quote, tidy

MAX_DEPTH = 12


def merge(base: Any, change: Any, path: tuple[str, ...] = ()) -> Any:
    """A copy of `base` with `change` laid over it.

    Tables merge key by key, and ``false`` removes an entry that is no flag. Anything else is
    replaced whole. A key may be a dotted path, and a number in it picks an entry of a list.
    """
    if len(path) > MAX_DEPTH:
        raise RulesError(f"{'.'.join(path)}: is nested too deeply")
    if isinstance(change, np.ndarray | np.generic):
        change = change.tolist()
    if isinstance(change, list | tuple):
        return [merge(None, item, (*path, str(index))) for index, item in enumerate(change)]
    if not isinstance(change, Mapping):
        return change
    if isinstance(base, int | float) and any(str(key).isdigit() for key in change):
        raise RulesError(f"{'.'.join(path)}: is one number, so give the whole list")
    result: Any = base.copy() if isinstance(base, dict | list) else {}
    for key, value in _steps(change, path):
        here = (*path, key)
        if isinstance(result, list):
            if key not in map(str, range(len(result))):
                raise RulesError(f"{'.'.join(here)}: the list has entries 0 to {len(result) - 1}")
            result[int(key)] = merge(result[int(key)], value, here)
        elif value is False and not isinstance(result.get(key, False), bool):
            del result[key]
        else:
            result[key] = merge(result.get(key), value, here)
    return result


def _steps(change: Mapping[Any, Any], path: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    seen = set()
    for written, value in change.items():
        steps = tuple(tidy(step) for step in str(written).split("."))
        if steps in seen:
            raise RulesError(
                f"{'.'.join((*path, *steps))}: is given twice, once as {quote(written)}"
            )
        seen.add(steps)
        yield steps[0], {".".join(steps[1:]): value} if steps[1:] else value


def differences(old: Any, new: Any, path: tuple[str, ...] = ()) -> dict[str, Any]:
    """The overrides, by dotted key, that turn `old` into `new`."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return {} if old == new else {".".join(path): new}
    found: dict[str, Any] = {}
    for key in old | new:
        found |= differences(old.get(key), new.get(key, False), (*path, key))
    return found
