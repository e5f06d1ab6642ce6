"""Users' paths, and writing files so that a reader sees all of one or none of it."""

import hashlib
import os
import uuid
from pathlib import Path

from meeple_sim.errors import MeepleError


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


def file_hash(path: str | os.PathLike[str]) -> str:
    return hashlib.sha256(read_file(path)).hexdigest()


def write_atomically(path: Path, content: bytes | memoryview) -> None:
    """Write beside `path` under a hidden name, then rename."""
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
