"""How a job takes its folder: one writer at a time, and never over another job's files."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar, Self

import filelock

from experiments.store.documents import Document
from meeple_sim import MeepleError
from meeple_sim.errors import quote, require
from meeple_sim.files import user_path, write_atomically
from meeple_sim.rules.merging import differences

Folder = str | os.PathLike[str]
_LISTED_DIFFERENCES = 5


class Recipe(Document):
    """The file that holds whatever decides a job's results. Only the same job may resume."""

    FILE: ClassVar[str]

    def identity(self) -> dict[str, Any]:
        return self.model_dump(exclude={"format", "package_version"})

    def differences_from(self, stored: Self) -> list[str]:
        then, now = stored.identity(), self.identity()
        before = differences(now, then)
        return [
            f"{key} is {quote(new)}, was {quote(before.get(key))}"
            for key, new in differences(then, now).items()
        ]

    def resumes(self, folder: Path) -> bool:
        """Whether this job was begun in `folder`. It raises if another was."""
        if begun := (folder / self.FILE).exists():
            told = self.differences_from(self.read(folder / self.FILE))[:_LISTED_DIFFERENCES]
            require(not told, f"cannot resume {folder} with other settings: {'; '.join(told)}")
        return begun


@contextlib.contextmanager
def claim(folder: Path, recipe: Recipe, reserved: Iterable[str], resume: bool) -> Iterator[None]:
    """Lock `folder`, and begin or resume the job there. A new one must find no `reserved` name."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)  # a kill frees it too
    except filelock.Timeout:
        raise MeepleError(f"{folder} is being written by another run") from None
    except OSError as error:
        raise MeepleError(f"cannot write to the folder {folder}: {error.strerror}") from None
    with lock:
        if not (resume and recipe.resumes(folder)):
            if taken := [name for name in (recipe.FILE, *reserved) if (folder / name).exists()]:
                raise MeepleError(
                    f"{folder} already holds {taken[0]}; resume the command that wrote it, "
                    f"or choose another folder such as {unused_folder(folder.absolute())}"
                )
            write_atomically(folder / recipe.FILE, recipe.to_json())
        yield


def required_folder(out: Folder) -> Path:
    require(isinstance(out, str | os.PathLike), f"out must name a folder, not {quote(out)}")
    return user_path(out)


def optional_folder(out: Folder | None, resume: bool) -> Path | None:
    require(out is not None or not resume, "to resume, name the run's folder with --out")
    return None if out is None else user_path(out)


def unused_folder(folder: Path) -> Path:
    """`folder`, or if it exists the first of ``folder-2``, ``folder-3`` ... that does not."""
    numbered = (Path(f"{folder}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([folder], numbered) if not path.exists())
