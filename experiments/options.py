"""A job's options, declared once for its Python function, its command and `help`.

``meeple --help`` imports this and every question's options, so they import nothing heavy.
"""

from __future__ import annotations

import dataclasses
import inspect
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, ParamSpec, TypeVar, dataclass_transform

if TYPE_CHECKING:
    from meeple_sim import Game
    from meeple_sim.rules.rule_set import RulesSource

P = ParamSpec("P")
O = TypeVar("O", bound="Options")  # noqa: E741
R = TypeVar("R")
_DOCSTRING_WIDTH = 96


@dataclasses.dataclass(frozen=True)
class Flag:
    """How the command line takes an option."""

    kind: Any  # int, float, bool, str, or list[str] for one that may be repeated
    metavar: str | None = None
    name: str = ""  # by default, that of the option
    read: Callable[[Any], Any] | None = None  # from what was typed to the option's value
    hint: str = ""  # more help, for the command alone
    positional: bool = False  # as the game always is


NUMBER = Flag(int, "N")
AMOUNT = Flag(float, "N")
SWITCH = Flag(bool)
FILE = Flag(str, "FILE")


def option(help: str, flag: Flag | None, *, default: Any = dataclasses.MISSING) -> Any:
    """A field of `Options`. With no `flag` it is for Python alone, and with no `help`, unlisted."""
    return dataclasses.field(default=default, metadata={"help": help, "flag": flag})


@dataclass_transform(frozen_default=True, field_specifiers=(option,))
class Options:
    """A subclass is a frozen dataclass. One that names a `command` is that command's."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]
    command: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True)(cls)


def read_overrides(assignments: list[str]) -> dict[str, Any]:
    from meeple_sim.rules.reading import parse_assignments

    return parse_assignments(assignments)


def read_numbers(flag: str, text: str) -> int | list[int] | str:
    """A number, a list such as ``3,4``, or ``all``."""
    from meeple_sim import MeepleError

    if text.strip().lower() == "all":
        return "all"
    try:
        numbers = [int(number) for number in text.split(",")]
    except ValueError:
        wanted = f"{flag} takes a number, a list such as 3,4 or 'all', not {text!r}"
        raise MeepleError(wanted) from None
    return numbers if len(numbers) > 1 else numbers[0]


def changes_flag(name: str) -> Flag:
    return Flag(list[str], "KEY=VALUE", name, read_overrides)


def seed_option() -> Any:
    return option("Every random result follows from it.", NUMBER, default=0)


class GameOptions(Options):
    game: str | Game = option("A name from 'meeple list', or my_module:MY_GAME.", Flag(str, "GAME"))
    _: dataclasses.KW_ONLY
    players: int | None = option("How many seats.", NUMBER, default=None)
    rules: RulesSource = option("A rules file or a preset; see 'meeple rules'.", FILE, default=None)
    overrides: Mapping[str, Any] | None = option(
        "Changes to single rules.", changes_flag("--set"), default=None
    )


class JobOptions(GameOptions):
    _: dataclasses.KW_ONLY
    out: str | os.PathLike[str] | None = option(
        "The folder to write to.",
        Flag(str, "DIR", hint="By default, a new one in runs/."),
        default=None,
    )
    resume: bool = option("Complete what was cut short in that folder.", SWITCH, default=False)


class RunOptions(JobOptions):
    _: dataclasses.KW_ONLY
    threads: int | None = option("By default, one for each core.", NUMBER, default=None)
    cluster: Any = option(
        "Play on this Dask scheduler, or client.", Flag(str, "ADDRESS"), default=None
    )
    progress: bool | None = option(
        "Show progress bars. By default, only in a notebook.", None, default=None
    )
    expert_games: int | None = option(
        "Games for each member, where the expert must learn the rules first.", NUMBER, default=None
    )
    expert_members: int | None = option(
        "How many members that training has. By default, 6.", NUMBER, default=None
    )


def reject_unknown(names: Iterable[str], options: Callable[..., Options]) -> None:
    """As Python would, but with the nearest name."""
    from meeple_sim.errors import unknown

    known = inspect.signature(options).parameters
    for name in names:
        if name not in known:
            raise TypeError(unknown("argument", name, known))


def taking(options: Callable[P, O]) -> Callable[[Callable[[O], R]], Callable[P, R]]:
    """Let a function of one `Options` be called with its fields, and document them."""
    signature = inspect.signature(options)

    def decorate(function: Callable[[O], R]) -> Callable[P, R]:
        def public(*values: P.args, **named: P.kwargs) -> R:
            reject_unknown(named, options)
            return function(options(*values, **named))

        public.__module__ = function.__module__
        public.__name__ = public.__qualname__ = function.__name__
        public.__doc__ = f"{inspect.getdoc(function)}\n\nArgs:\n{_described(options)}"
        result = inspect.signature(function).return_annotation
        public.__signature__ = signature.replace(return_annotation=result)  # type: ignore[attr-defined]
        public.__annotations__ = {}
        return public

    return decorate


def _described(options: Any) -> str:
    fields = sorted(dataclasses.fields(options), key=lambda field: bool(field.kw_only))
    return "\n".join(
        textwrap.fill(
            f"{field.name}: {field.metadata['help']}",
            _DOCSTRING_WIDTH,
            initial_indent=" " * 4,
            subsequent_indent=" " * 8,
        )
        for field in fields
        if field.metadata["help"]
    )
