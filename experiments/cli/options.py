"""Turns declared options into Typer's flags."""

import contextlib
import dataclasses
import functools
import inspect
import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from experiments.options import Flag, JobOptions, Options

J = TypeVar("J", bound=JobOptions)

Count = functools.partial(Option, metavar="N")
Spec = functools.partial(Option, metavar="SPEC")
File = functools.partial(Option, metavar="FILE")

GameName = Annotated[
    str, Argument(metavar="GAME", help="A name from 'meeple list', or my_module:MY_GAME.")
]
Seed = Annotated[int, Count(help="Every random result follows from it.")]


def with_flags(command: Callable[..., None], options: Any = None) -> Callable[..., None]:
    """Show Typer the fields of a command's first argument, an `Options`, in place of that argument.

    A flag that the command declares itself hides the shared one.
    """
    first, *own = inspect.signature(command).parameters.values()
    kind: type[Options] = options or first.annotation
    hidden = {each.name for each in own}
    fields = [
        field
        for field in dataclasses.fields(kind)
        if field.metadata["flag"] and field.name not in hidden
    ]

    @functools.wraps(command)
    def gathering(**given: Any) -> None:
        values = {}
        for field in fields:
            read = field.metadata["flag"].read
            if (typed := given.pop(field.name)) is not None:
                values[field.name] = read(typed) if read else typed
        command(kind(**values), **given)

    shared = [_parameter(field) for field in sorted(fields, key=lambda it: bool(it.kw_only))]
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared)]
    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return gathering


def _parameter(field: dataclasses.Field[Any]) -> inspect.Parameter:
    flag: Flag = field.metadata["flag"]
    repeats = flag.kind == list[str]
    told = [field.metadata["help"], flag.hint, "Repeatable." * repeats]
    shown = {"metavar": flag.metavar, "help": " ".join(filter(None, told))}
    if field.name == "game" or flag.positional:
        described = Argument(**shown)  # type: ignore[arg-type]
    else:
        name = flag.name or f"--{field.name.replace('_', '-')}"
        described = Option(name, hidden=not field.metadata["help"], **shown)  # type: ignore[arg-type]
    default: Any = None if repeats else field.default  # the field's own then holds
    if field.default is dataclasses.MISSING:
        default = inspect.Parameter.empty
    annotation = Annotated[flag.kind, described]  # type: ignore[name-defined]
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(field.name, kind, default=default, annotation=annotation)


@contextlib.contextmanager
def in_folder(options: J, suffix: str, kept: str = "games") -> Iterator[J]:
    """With ``--out``, or a new one named by the game and `suffix`. Ctrl-C says how to go on."""
    from experiments.store.folders import given_or_new

    name = str(options.game).rpartition(":")[2].strip().lower()  # no file's name has a colon
    folder = None
    try:
        with given_or_new(options.out, options.resume, Path("runs", name + suffix)) as folder:
            if options.resume and not folder.exists():
                said = f"There is nothing to resume in {folder}, so this starts afresh."
                print(said, file=sys.stderr)
            yield dataclasses.replace(options, out=folder)
    except KeyboardInterrupt:
        if folder and folder.exists():
            again = shlex.join(["--resume", "--out", str(folder)])
            said = f"Stopped. Finished {kept} are kept; repeat the command with {again}"
            print(said, file=sys.stderr)
        raise


def keywords(options: Options) -> dict[str, Any]:
    """For the Python function that takes these options. A command always shows its progress."""
    return vars(options) | {"progress": True}
