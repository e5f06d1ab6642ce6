"""A training's log for TensorBoard."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from meeple_sim.errors import needing_extra

FOLDER = "tensorboard"

Log = Callable[[int, Mapping[str, float]], None]  # steps, and a value for each tag


def writer_class() -> Any:
    """It raises if a library is missing."""
    with needing_extra("train", "tensorboard"), needing_extra("train", "torch"):
        import tensorboard  # noqa: F401  (PyTorch's error for it does not give the module's name)
        from torch.utils.tensorboard import SummaryWriter
    return SummaryWriter


@contextlib.contextmanager
def logging_to(folder: Path | None, steps: int) -> Iterator[Log]:
    """For a training that has `steps`. Anything that it logged after those is dropped."""
    if folder is None:
        yield lambda step, values: None
        return
    with writer_class()(folder / FOLDER, purge_step=steps + 1) as writer:

        def log(step: int, values: Mapping[str, float]) -> None:
            for tag, value in values.items():
                writer.add_scalar(tag, value, step)

        yield log
