"""What is slow to make, on disk: one checksummed file each, named by content, with no index."""

import contextlib
import functools
import hashlib
import logging
import os
import stat
import tempfile
import time
from pathlib import Path

import platformdirs

from meeple_sim.files import user_path, write_atomically

_SUFFIX = ".kernel"
PANEL = "panel-"
_OURS = (f"*{_SUFFIX}", f".*{_SUFFIX}.*.tmp", f"{PANEL}*.safetensors*", f".{PANEL}*.tmp")
_CHECKSUM_SIZE = hashlib.sha256().digest_size
_UNUSED_SECONDS = 30 * 24 * 3600
_log = logging.getLogger("meeple_sim")


def _folders() -> list[Path]:
    """Where to look and write, best first. Never the install, which may be read-only."""
    if chosen := os.environ.get("MEEPLE_CACHE_DIR"):
        return [user_path(chosen)]
    folders = [platformdirs.user_cache_path("meeple-sim", appauthor=False)]
    if hasattr(os, "getuid"):  # containers and cluster nodes often have no writable home
        with contextlib.suppress(OSError):
            spare = Path(tempfile.gettempdir(), f"meeple-sim-{os.getuid()}")
            spare.mkdir(mode=0o700, exist_ok=True)
            found = spare.lstat()
            # The files are code, so nobody else may be able to put one there.
            if found.st_uid == os.getuid() and found.st_mode == stat.S_IFDIR | 0o700:
                folders.append(spare)
    return folders


def writable_folder() -> Path | None:
    """For files that are not kernels. Their names must start with PANEL, to be pruned."""
    for folder in _folders():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return None


def load(name: str) -> bytes | None:
    """The payload saved under `name`, or None if it is missing or damaged."""
    for folder in _folders():
        path = folder / (name + _SUFFIX)
        try:
            content = path.read_bytes()
        except OSError:
            continue
        checksum = content[:_CHECKSUM_SIZE]
        payload = content[_CHECKSUM_SIZE:]
        if hashlib.sha256(payload).digest() == checksum:
            with contextlib.suppress(OSError):
                os.utime(path)  # in use, so not to be pruned
            return payload
    return None


def save(name: str, payload: bytes) -> None:
    """Keep `payload` if any folder will take it; the program runs either way."""
    folders = _folders()
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / (name + _SUFFIX), hashlib.sha256(payload).digest() + payload)
            _prune(folder)
            return
    _warn_unwritable(folders[0])


@functools.cache
def _warn_unwritable(folder: Path) -> None:
    _log.warning("Cannot write to %s, so each start will compile. Set MEEPLE_CACHE_DIR.", folder)


@functools.cache
def _prune(folder: Path) -> None:
    for path in (path for pattern in _OURS for path in folder.glob(pattern)):
        with contextlib.suppress(OSError):
            if time.time() - path.stat().st_mtime > _UNUSED_SECONDS:
                path.unlink()
