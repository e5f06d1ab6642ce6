"""How an agent that must learn the rules is trained for the game at hand, before it plays."""

import functools
import hashlib
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from meeple_sim.agent.releases import SHIPPED
from meeple_sim.files import write_atomically
from meeple_sim.game import Game


@dataclass(frozen=True, eq=False)
class Fit:
    """By default, the usual training for the game at hand, if the shipped weights need it."""

    games: int | None = None  # for each member
    members: int | None = None
    across: Sequence[Game] = ()  # rule sets that one panel learns, in place of the one played
    compared_with: Sequence[Game] = ()  # if any of these needs training, all get the same
    # True trains even where the shipped weights fit. False trains only where none can play.
    train: bool | None = None
    shipped: str = SHIPPED  # a job that an earlier release began keeps that one's weights


class Fitting(Protocol):
    """One such training. Its weights follow from its `name`, whoever makes them."""

    @property
    def name(self) -> str:
        """Of its file."""

    @property
    def record(self) -> dict[str, Any]:
        """What a run says of it."""

    @property
    def untrained(self) -> bytes:
        """Weights of the right shape, with which a job can be checked before it waits."""

    def trained(self, threads: int | None, progress: bool, kept: Path | None = None) -> bytes:
        """From the file `kept`, which it also writes; or from the cache; or trained now."""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def spooled(content: bytes) -> Path:
    """An agent reads a file, and a run in memory or on a cluster's worker has no folder."""
    path = Path(_spool().name, f"{digest_of(content)}.safetensors")
    if not path.exists():
        write_atomically(path, content)
    return path


@functools.cache
def _spool() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="meeple-panels-")
