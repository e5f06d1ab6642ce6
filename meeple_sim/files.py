"""Users' paths, and writing files so that a reader sees all of one or none of it."""

import os
import uuid
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """With ``~`` expanded. Unlike `Path.expanduser`, it takes ``~notes`` as a plain name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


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
