"""Finds games and agents through entry points, ours like anyone else's."""

import functools
import importlib.util
from importlib import metadata
from importlib.machinery import PathFinder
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
    point = points[tidy(name)]
    require_package(point.module.partition(".")[0], point.module)
    return point.load()


@functools.cache
def require_package(package: str, module: str) -> None:
    """Refuse where a user's file has taken the name of the `package` that holds `module`."""
    found = importlib.util.find_spec(package)
    if found is None or not found.has_location or package == module:
        return
    inner = ".".join(module.split(".")[:2])
    if not PathFinder.find_spec(inner, list(found.submodule_search_locations or ())):
        raise MeepleError(
            f"{found.origin} hides the installed package {package!r}, which is needed; rename it"
        )
