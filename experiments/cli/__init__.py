"""The ``meeple`` command. Each command imports what it needs, so that ``--help`` is instant."""

import errno
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from experiments.clashes import naming_clash
from experiments.cli import benchmark, draw, games, learning, new, play, questions, simulate
from experiments.cli.streams import safe_streams
from experiments.runner.signals import terminating_like_ctrl_c

USAGE_ERROR = 2
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)

app = typer.Typer(
    help="Simulate and balance-test board games.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
_COMMANDS: tuple[Callable[..., None], ...] = (
    *questions.commands(),
    simulate.simulate,
    learning.selfplay,
    learning.train,
    play.play,
    play.replay,
    games.rules,
    draw.draw,
    games.check,
    benchmark.benchmark,
    new.new,
)
for command in _COMMANDS:
    app.command()(command)
app.command("list")(games.list_installed)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        from experiments.commit import PACKAGE, running_commit

        commit = f", commit {running_commit()}" if running_commit() else ""
        print(f"{PACKAGE} {metadata.version(PACKAGE)}{commit}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Show the version and commit."),
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    with safe_streams(), terminating_like_ctrl_c():
        return _run(arguments)


def _run(arguments: list[str]) -> int:
    try:
        with naming_clash():
            return app(arguments, prog_name="meeple", standalone_mode=False) or 0
    except typer.TyperException as error:
        return _fail(error.format_message())
    except MemoryError:
        return _fail("out of memory; use fewer threads or a smaller search")
    except OSError as error:
        return _fail(_no_room(error) if error.errno in _NO_ROOM else str(error))
    except ValueError as error:
        from meeple_sim.errors import BoundsError, CompileError, MeepleError

        if not isinstance(error, MeepleError):
            raise
        return _fail(str(error), "\n" if isinstance(error, BoundsError | CompileError) else " ")


def _no_room(error: OSError) -> str:
    """The folder that is full may be the temporary one, which the user never named."""
    where = error.filename or "a file"
    if temporary := tempfile.tempdir:  # which is set once it has been used
        folder = f"the temporary folder {temporary} (TMPDIR chooses another)"
        if not error.filename:
            where = f"a file, perhaps in {folder}"
        elif Path(error.filename).is_relative_to(temporary):
            where = f"{error.filename}, in {folder}"
    return (
        f"cannot write {where}: {error.strerror}; "
        "finished work is kept, so free some space and add --resume"
    )


def _fail(message: str, between_lines: str = " ") -> int:
    print(f"error: {between_lines.join(message.splitlines())}", file=sys.stderr)
    return USAGE_ERROR
