"""Reads safetensors files, and tells whether their numbers are as they were written."""

import hashlib
import os
from collections.abc import Mapping

import numpy as np
import safetensors
from numpy.typing import NDArray

from meeple_sim import MeepleError
from meeple_sim.files import user_path

Tensors = Mapping[str, NDArray[np.float32]]


def read_tensors(path: str | os.PathLike[str]) -> tuple[Tensors, dict[str, str]]:
    """A file's tensors and its metadata. An error does not name the file."""
    try:
        with safetensors.safe_open(user_path(path), "numpy") as file:
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, file.metadata() or {}
    except OSError as error:
        raise MeepleError(f"cannot be read: {str(error).partition(':')[0]}") from None
    except (safetensors.SafetensorError, AttributeError, TypeError, ValueError) as error:
        raise MeepleError(f"is not a safetensors file of float32 weights ({error})") from None


def checksum(tensors: Tensors) -> str:
    """For a file's metadata. The format has none of its own, so damage in place goes unseen."""
    digest = hashlib.sha256()
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name}{tensor.shape}".encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()


def require_checksum(tensors: Tensors, expected: object) -> None:
    if checksum(tensors) != expected:
        raise MeepleError("is damaged: its numbers do not match its checksum")
