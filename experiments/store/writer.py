"""Gathers a run's consecutive games into parts."""

import logging
import time
from pathlib import Path

import pyarrow as pa

from experiments.store import parts
from experiments.store.columns import games_in
from experiments.store.manifest import Manifest

RESERVED = (*parts.FOLDERS, "level-0")  # the last marks a balance study's folder
PART_ROWS = 250_000
PART_BYTES = 2**25  # in memory
PART_SECONDS = 5.0  # of finished work, at most, is lost to a kill
_log = logging.getLogger("meeple_sim")


class Writer:
    """For a folder that has been claimed. `missing` are the games that it still lacks."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder = parts.parts_folder(folder, manifest)
        self._waiting: list[pa.Table] = []
        self._bytes = 0
        self._last_write = time.monotonic()
        self._folder.mkdir(exist_ok=True)
        sound, damaged = parts.find_parts(folder, manifest, thorough=True)
        for path in damaged:
            _log.warning("%s is damaged; its games will be played again.", path)
        for path in [*damaged, *self._folder.glob(".part-*.tmp")]:
            path.unlink()
        self.missing = parts.missing_games(sound, manifest.games)

    def add(self, rows: pa.Table) -> None:
        if self._waiting and games_in(rows).start != games_in(self._waiting[-1]).stop:
            self._flush()
        self._waiting.append(rows)
        self._bytes += rows.get_total_buffer_size()
        overdue = time.monotonic() - self._last_write >= PART_SECONDS
        if overdue or self._bytes >= PART_BYTES or sum(map(len, self._waiting)) >= PART_ROWS:
            self._flush()

    def close(self) -> None:
        self._flush()

    def _flush(self) -> None:
        waiting = self._waiting
        self._waiting = []
        self._bytes = 0
        if waiting:
            parts.write_part(self._folder, pa.concat_tables(waiting))
        self._last_write = time.monotonic()
