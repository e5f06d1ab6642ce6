"""Errors that blame the input. Each message is one line that names the cause."""

import difflib
import math
import numbers
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_LISTED_CHOICES = 12
_QUOTED_CHARACTERS = 60


class MeepleError(ValueError):
    """Input that cannot be used."""


class IllegalActionError(MeepleError):
    """An action that is unknown, or that the rules do not allow now."""


class RulesError(MeepleError):
    """A rules file or an override that does not describe a playable game."""


class StaleCodeError(MeepleError, RuntimeError):
    """Code that this process compiled before a value that it reads was changed."""


def tidy(name: str) -> str:
    """A name without the differences of case, spacing and accent encoding that nobody means."""
    return " ".join(unicodedata.normalize("NFC", name).lower().split())


def quote(value: object) -> str:
    """A value as it can stand in a one-line message."""
    text = repr(value)
    return text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "..."


def listing(items: Iterable[object]) -> str:
    return ", ".join(map(str, items)) or "none"


def suggest(name: object, choices: Iterable[str]) -> str:
    """The end of a message: the choice nearest to `name`, and all of them if they are few."""
    options = list(choices)
    if not options:
        return "there are none"
    typed = tidy(str(name))[:_QUOTED_CHARACTERS]
    nearest = f"the nearest is {difflib.get_close_matches(typed, options, 1, cutoff=0)[0]!r}"
    if 1 < len(options) <= _LISTED_CHOICES:
        return f"{nearest} (choose from {', '.join(options)})"
    return nearest


def unknown(kind: str, name: object, choices: Iterable[str]) -> str:
    return f"unknown {kind} {quote(name)}; {suggest(name, choices)}"


def out_of_range(value: float, low: float, high: float) -> str:
    nearest = low if value < low else high
    return f"must be from {low} to {high}, not {quote(value)}; the nearest is {nearest}"


def checked_int(what: str, value: object, low: int, high: int) -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise MeepleError(f"{what} must be a whole number, not {quote(value)}")
    if not low <= int(value) <= high:
        raise MeepleError(f"{what} {out_of_range(int(value), low, high)}")
    return int(value)


def checked_number(what: str, value: object, low: float, high: float) -> float:
    """`value` as a float, if it is a number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or math.isnan(value):
        raise MeepleError(f"{what} must be a number, not {quote(value)}")
    if not low <= float(value) <= high:
        raise MeepleError(f"{what} {out_of_range(float(value), low, high)}")
    return float(value)


@contextmanager
def needing_extra(extra: str, module: str) -> Iterator[None]:
    """Around an import that needs an optional `module`."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != module:
            raise
        raise MeepleError(
            f"{module} is not installed; get it with: pip install 'meeple-sim[{extra}]'"
        ) from None


def require(condition: bool, reason: str) -> None:
    """For a game's invariants. Unlike ``assert``, it also runs under ``python -O``."""
    if not condition:
        raise MeepleError(reason)
