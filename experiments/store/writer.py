"""Writes a run's folder: one writer at a time, and never over another run."""

import contextlib
import itertools
import logging
import time
from collections.abc import Iterator
from pathlib import Path

import filelock
import pyarrow as pa

from experiments.runner.plan import Plan
from experiments.store import columns, parts
from experiments.store.manifest import FILE_NAME, Manifest, read_manifest
from meeple_sim import MeepleError
from meeple_sim.files import write_atomically

FIRST_LEVEL = "level-0"  # by which a folder is known to hold a study
PART_ROWS = 250_000
PART_BYTES = 2**27  # in memory
PART_SECONDS = 5.0  # of finished work, at most, is lost to a kill
_log = logging.getLogger("meeple_sim")


def unused_folder(folder: Path) -> Path:
    """`folder`, or if it exists the first of ``folder-2``, ``folder-3`` ... that does not."""
    numbered = (Path(f"{folder}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([folder], numbered) if not path.exists())


def refuse_to_overwrite(folder: Path, *names: str) -> None:
    for name in names:
        if (folder / name).exists():
            raise MeepleError(
                f"{folder} already holds {name}; resume the command that wrote it, "
                f"or choose another folder such as {unused_folder(folder.absolute())}"
            )


@contextlib.contextmanager
def owning(folder: Path) -> Iterator[None]:
    """Create `folder` and keep other writers out. The system frees the lock if we are killed."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise MeepleError(f"{folder} is being written by another run") from None
    except OSError as error:
        raise MeepleError(f"cannot write to the folder {folder}: {error.strerror}") from None
    with lock:
        yield


def resumed(folder: Path, plan: Plan) -> Plan:
    """The plan that completes the run in `folder`, if there is one and it is the same run."""
    if not (folder / FILE_NAME).exists():
        return plan
    stored = read_manifest(folder)
    plan = plan.continuing(stored)
    if changes := plan.manifest.differences_from(stored):
        raise MeepleError(f"cannot resume {folder} with other settings: {changes}")
    return plan


class Writer:
    """Gathers consecutive games into parts. The caller owns the folder and has `resumed` it."""

    def __init__(self, folder: Path, manifest: Manifest, resume: bool) -> None:
        self._folder = parts.parts_folder(folder, manifest)
        self._waiting: list[pa.Table] = []
        self._bytes = 0
        self._last_write = time.monotonic()
        if not (resume and (folder / FILE_NAME).exists()):
            refuse_to_overwrite(folder, FILE_NAME, *parts.FOLDERS, FIRST_LEVEL)
            write_atomically(folder / FILE_NAME, manifest.to_json())
        self._folder.mkdir(exist_ok=True)
        sound, damaged = parts.find_parts(folder, manifest)
        for path in damaged:
            _log.warning("%s is damaged; its games will be played again.", path)
        for path in [*damaged, *self._folder.glob(".part-*.tmp")]:
            path.unlink()
        self.missing = parts.missing_games(sound, manifest.games)

    def add(self, rows: pa.Table) -> None:
        if (
            self._waiting
            and columns.games_in(rows).start != columns.games_in(self._waiting[-1]).stop
        ):
            self.flush()
        self._waiting.append(rows)
        self._bytes += rows.get_total_buffer_size()
        overdue = time.monotonic() - self._last_write >= PART_SECONDS
        if overdue or self._bytes >= PART_BYTES or sum(map(len, self._waiting)) >= PART_ROWS:
            self.flush()

    def flush(self) -> None:
        waiting, self._waiting, self._bytes = self._waiting, [], 0
        if waiting:
            parts.write_part(self._folder, pa.concat_tables(waiting))
        self._last_write = time.monotonic()
