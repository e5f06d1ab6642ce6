"""Safetensors files, which hold many states, weights, panels and checkpoints."""

import hashlib
import os
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from meeple_sim.errors import MeepleError
from meeple_sim.files import user_path


def read_tensors(path: str | os.PathLike[str]) -> tuple[dict[str, NDArray[Any]], dict[str, str]]:
    """Its tensors and its metadata, or else a `MeepleError` that does not name the file."""
    import safetensors

    try:
        with safetensors.safe_open(user_path(path), "numpy") as file:
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, file.metadata() or {}
    except OSError as error:
        raise MeepleError(f"cannot be read: {str(error).partition(':')[0]}") from None
    except (safetensors.SafetensorError, AttributeError, TypeError, ValueError) as error:
        raise MeepleError(f"is not a safetensors file that NumPy can read ({error})") from None


def checksum(tensors: Mapping[str, NDArray[Any]]) -> str:
    """Safetensors has none of its own, so damage in place would go unseen."""
    digest = hashlib.sha256()
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name}{tensor.shape}".encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()
