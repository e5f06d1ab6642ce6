"""The flags that several commands take, each declared once."""

import contextlib
import functools
import inspect
import shlex
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from experiments.runner.options import CommonOptions, Options

Count = functools.partial(Option, metavar="N")
Spec = functools.partial(Option, metavar="SPEC")
File = functools.partial(Option, metavar="FILE")
Change = functools.partial(Option, metavar="KEY=VALUE")

GameName = Annotated[
    str, Argument(metavar="GAME", help="A name from 'meeple list', or my_module:MY_GAME.")
]
Settings = Annotated[list[str] | None, Change("--set", help="Change one rule. Repeatable.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="Where to write. By default, a new folder in runs/.")
]
Resume = Annotated[bool, Option("--resume", help="Complete what was cut short in --out.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler.")]
Seed = Annotated[int, Count(help="Every random result follows from it.")]


@dataclass(frozen=True)
class GameFlags:
    game: GameName
    players: Annotated[int | None, Count(help="How many seats.")] = None
    rules: Annotated[str | None, File(help="A rules file or a preset; see 'meeple rules'.")] = None
    settings: Settings = None

    @property
    def overrides(self) -> dict[str, Any]:
        return read_overrides(self.settings)


@dataclass(frozen=True)
class JobFlags(GameFlags):
    seed: Seed = 0
    out: Out = None
    resume: Resume = False

    @contextlib.contextmanager
    def folder(self, suffix: str, kept: str = "games") -> Iterator[Path]:
        """``--out``, or a new one named by the game and `suffix`. Ctrl-C says how to go on."""
        from experiments.store.folders import given_or_new

        name = self.game.rpartition(":")[2].strip().lower()  # a colon is no part of a file's name
        usual = Path("runs", name + suffix)
        folder = None
        try:
            with given_or_new(self.out, self.resume, usual) as folder:
                if self.resume and not folder.exists():
                    said = f"There is nothing to resume in {folder}, so this starts afresh."
                    print(said, file=sys.stderr)
                yield folder
        except KeyboardInterrupt:
            if folder and folder.exists():
                again = shlex.join(["--resume", "--out", str(folder)])
                said = f"Stopped. Finished {kept} are kept; repeat the command with {again}"
                print(said, file=sys.stderr)
            raise


@dataclass(frozen=True)
class RunFlags(JobFlags):
    threads: Annotated[int | None, Count(help="By default, one for each core.")] = None
    cluster: Cluster = None

    def common(self) -> "CommonOptions":
        return {
            "rules": self.rules,
            "overrides": self.overrides,
            "threads": self.threads,
            "resume": self.resume,
            "progress": True,
            "cluster": self.cluster,
        }

    @contextlib.contextmanager
    def job(self, suffix: str) -> Iterator["Options"]:
        with self.folder(suffix) as folder:
            yield {"players": self.players, "out": folder, **self.common()}


def read_counts(text: str | None) -> int | list[int] | None:
    """None for 'all' too."""
    from meeple_sim import MeepleError

    if text is None or text.strip().lower() == "all":
        return None
    try:
        counts = [int(count) for count in text.split(",")]
    except ValueError:
        raise MeepleError(
            f"--players takes a number, a list such as 3,4 or 'all', not {text!r}"
        ) from None
    return counts if len(counts) > 1 else counts[0]


def read_overrides(settings: list[str] | None) -> dict[str, Any]:
    from meeple_sim.rules.reading import parse_assignments

    return parse_assignments(settings or [])


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of a command's first argument, a dataclass, in place of that argument.

    A flag that the command declares itself hides the shared one.
    """
    group, *own = inspect.signature(command).parameters.values()
    hidden = {each.name for each in own}
    fields = inspect.signature(group.annotation).parameters.values()
    shared = [each for each in fields if each.name not in hidden]

    @functools.wraps(command)
    def gathering(**given: Any) -> None:
        values = {each.name: given.pop(each.name) for each in shared}
        command(group.annotation(**values), **given)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared)]
    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return gathering
