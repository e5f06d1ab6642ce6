"""Users' paths, and writing files so that a reader sees all of one or none of it."""

import contextlib
import hashlib
import logging
import os
import uuid
from pathlib import Path

from meeple_sim.errors import MeepleError, printable

_SPARE_NAMES = 9


def user_path(path: str | os.PathLike[str]) -> Path:
    """With ``~`` expanded. Unlike `Path.expanduser`, it takes ``~notes`` as a plain name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_file(path: str | os.PathLike[str]) -> bytes:
    try:
        return user_path(path).read_bytes()
    except OSError as error:
        raise MeepleError(f"{path}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise MeepleError(f"{path!r}: cannot be read: {error}") from None


def read_at_most(path: Path, limit: int, what: str) -> bytes:
    """The whole file, or else a `MeepleError` that does not name it. `what` is its kind."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise MeepleError(f"cannot be read: {error.strerror}") from None
    if len(content) > limit:
        raise MeepleError(f"is over the limit of {limit:,} bytes for {what}")
    return content


def file_hash(path: str | os.PathLike[str]) -> str:
    return hashlib.sha256(read_file(path)).hexdigest()


def write_atomically(path: Path, content: bytes | memoryview) -> None:
    """Write beside `path` under a hidden name, then rename. An `OSError` names `path`."""
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:  # that of a full disk names no file
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def write_new(path: Path, content: bytes) -> None:
    """For a file that people fill in, and which so must never be replaced."""
    if path.exists():
        raise MeepleError(f"{path} exists, and may hold your work; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content)


def write_for_people(path: Path, content: bytes) -> None:
    """For a result that someone may have open, which on Windows cannot then be replaced.

    In that case it goes beside the open one, as ``NAME.new-1.csv``, until that has been closed.
    """
    numbers = range(1, _SPARE_NAMES + 1)
    spares = [path.with_stem(f"{path.stem}.new-{number}") for number in numbers]
    for target in (path, *spares):
        try:
            write_atomically(target, content)
            break
        except PermissionError:
            if target == spares[-1] or not target.exists():
                raise
    for outdated in spares:
        if outdated != target:
            with contextlib.suppress(OSError):
                outdated.unlink()
    if target != path:
        told = f"{path} is open in another program, and so is out of date; the new one is {target}."
        logging.getLogger("meeple_sim").warning("%s", printable(told))
