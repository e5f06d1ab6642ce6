"""Finds games and agents through entry points, ours like anyone else's."""

import functools
from importlib import metadata
from typing import Any

from meeple_sim.errors import MeepleError, tidy, unknown


@functools.cache
def _entry_points(kind: str) -> dict[str, metadata.EntryPoint]:
    return {tidy(point.name): point for point in metadata.entry_points(group=f"meeple_sim.{kind}s")}


def list_games() -> list[str]:
    """The names of the installed games."""
    return sorted(_entry_points("game"))


def list_agents() -> list[str]:
    """The names of the installed agents."""
    return sorted(_entry_points("agent"))


def find(kind: str, name: object) -> Any:
    """The definition of the "game" or "agent" called `name`. Only that one is imported."""
    points = _entry_points(kind)
    if not isinstance(name, str) or tidy(name) not in points:
        raise MeepleError(unknown(kind, name, sorted(points)))
    return points[tidy(name)].load()
