"""One writer at a time in a folder, and a kill never leaves it locked."""

import contextlib
import errno
import logging
from pathlib import Path
from typing import Any

import filelock

from meeple_sim import MeepleError

LEASE_SECONDS = 30.0  # every process must agree on it
_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_log = logging.getLogger("meeple_sim")


def lock_folder(folder: Path) -> contextlib.AbstractContextManager[Any]:
    """Make the folder if need be, and take its lock. Leaving the result's block frees it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            native = filelock.FileLock(folder / ".lock", fallback_to_soft=False)
            return native.acquire(blocking=False)
        except OSError as error:
            if error.errno not in _NO_FLOCK:
                raise
        return _lease(folder / ".lease")
    except filelock.Timeout as held:
        raise MeepleError(
            f"{folder} is being written by another run, which holds {held.lock_file}"
        ) from None
    except OSError as error:
        raise MeepleError(f"cannot write to the folder {folder}: {error.strerror}") from None


def _lease(path: Path) -> contextlib.AbstractContextManager[Any]:
    """For a file system with no flock. Its holder renews it, so any node can see that one died."""
    lease = filelock.SoftFileLease(path, lease_duration=LEASE_SECONDS)
    with contextlib.suppress(filelock.Timeout):
        return lease.acquire(blocking=False)
    _log.warning("Waiting %.0f s to see whether the run that holds %s lives.", LEASE_SECONDS, path)
    return lease.acquire(timeout=1.5 * LEASE_SECONDS)
