"""The options of every command that plays runs, declared once."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from experiments.cli import options
from experiments.cli.output import writing

if TYPE_CHECKING:
    from experiments.runner.options import CommonOptions, Options


@dataclass(frozen=True)
class Shared:
    game: options.GameName
    players: options.Players = None
    rules: options.Rules = None
    settings: options.Settings = None
    seed: options.Seed = 0
    threads: options.Threads = None
    out: options.Out = None
    resume: options.Resume = False
    cluster: options.Cluster = None

    def common(self) -> "CommonOptions":
        return {
            "rules": self.rules,
            "overrides": options.overrides(self.settings),
            "threads": self.threads,
            "resume": self.resume,
            "progress": True,
            "cluster": self.cluster,
        }

    @contextlib.contextmanager
    def job(self, suffix: str) -> Iterator["Options"]:
        """A job's options. Without ``--out``, its folder is the game's name plus `suffix`."""
        with writing(self.out, self.game + suffix, self.resume) as folder:
            yield {"players": self.players, "out": folder, **self.common()}


def with_shared(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of a command's first argument, a `Shared`, in place of that argument.

    An option that the command declares itself hides the shared one.
    """
    _, *own = inspect.signature(command).parameters.values()
    hidden = {each.name for each in own}
    fields = inspect.signature(Shared).parameters.values()
    shared = [each for each in fields if each.name not in hidden]

    @functools.wraps(command)
    def gathering(**given: Any) -> None:
        values = {each.name: given.pop(each.name) for each in shared}
        command(Shared(**values), **given)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared)]
    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return gathering
