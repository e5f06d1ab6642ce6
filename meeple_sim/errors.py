"""Errors that blame the input. Each message is one line that names the cause."""

import difflib
import functools
import logging
import math
import numbers
import operator
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

MAX_THREADS = 1024
NOT_UTF8 = "is not UTF-8 text; save the file as UTF-8"
_LISTED_CHOICES = 12
_QUOTED_CHARACTERS = 60
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# What each extra installs. A hint names these, since no index knows this project by its name.
EXTRAS = {
    "cluster": ["dask[distributed]>=2025.4"],
    "openspiel": ["open_spiel>=2"],
    "train": ["sb3-contrib>=2.6", "stable-baselines3>=2.6", "tensorboard>=2.18", "torch>=2.4"],
    "tune": ["optuna>=4"],
}


class MeepleError(ValueError):
    """Input that cannot be used."""

    def __str__(self) -> str:
        return printable(super().__str__())


class IllegalActionError(MeepleError):
    """An action that is unknown, or that the rules do not allow now."""


class RulesError(MeepleError):
    """A rules file or an override that does not describe a playable game."""


class CompileError(MeepleError):
    """Code that cannot be compiled. Its few lines give the place, the cause and a remedy."""


class BoundsError(MeepleError):
    """Compiled code that was about to go out of bounds. Its few lines give the place."""


class StaleCodeError(MeepleError, RuntimeError):
    """Code that this process compiled before a value that it reads was changed."""


def tidy(name: str) -> str:
    """A name without the differences of case, spacing, accents' encoding and apostrophes' shape."""
    return " ".join(unicodedata.normalize("NFC", name).lower().replace("’", "'").split())


def printable(text: str) -> str:
    """With every character that a terminal would obey spelt out, bar tabs and line feeds."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


@functools.cache
def announce(notice: str) -> None:
    """Once, since a study loads the same rules and agents many times."""
    logging.getLogger("meeple_sim").warning("%s", printable(notice))


def quote(value: object) -> str:
    """A value as it can stand in a one-line message."""
    text = repr(value)
    return text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "..."


def listing(items: Iterable[object]) -> str:
    """The items with commas between them, or "none"."""
    return ", ".join(map(str, items)) or "none"


def suggest(name: object, choices: Iterable[str]) -> str:
    """The end of a message: the choice nearest to `name`, and all of them if they are few."""
    options = list(choices)
    if not options:
        return "there are none"
    typed = tidy(str(name))[:_QUOTED_CHARACTERS]
    alike = {tidy(option): option for option in reversed(options)}
    nearest = f"the nearest is {alike[difflib.get_close_matches(typed, alike, 1, cutoff=0)[0]]!r}"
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
    if not isinstance(value, int):
        with suppress(TypeError):  # a library's integer, such as an array with no dimension
            value = operator.index(value)  # type: ignore[arg-type]
    if isinstance(value, bool) or not isinstance(value, int):
        raise MeepleError(f"{what} must be a whole number, not {quote(value)}")
    if not low <= value <= high:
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
        wanted = " ".join(f'"{requirement}"' for requirement in EXTRAS[extra])
        raise MeepleError(f"{module} is not installed; get it with: pip install {wanted}") from None


def require(condition: bool, reason: str) -> None:
    """Raise `MeepleError` with `reason` unless the condition holds, under ``python -O`` too."""
    if not condition:
        raise MeepleError(reason)
