"""Finds games and agents: through entry points, ours like anyone else's, or in a user's module."""

import functools
import importlib.util
import operator
import sys
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from meeple_sim.errors import MeepleError, quote, tidy, unknown

MAIN = "__main__"  # a script, or a notebook's cells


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


def import_named(module_name: str, name: str) -> Any:
    """What a user names as ``module:name``. Never for text that comes from a file or a page."""
    module = _import(module_name)
    try:
        return operator.attrgetter(name)(module)
    except AttributeError:
        _refuse_clash(module_name)
        names = [each for each in vars(module) if not each.startswith("_")]
        raise MeepleError(unknown("name", name, names)) from None


def is_users_module(name: str) -> bool:
    """Whether it lies in the current folder, or on Python's path and is not Python's own."""
    if _local_file(name):
        return True
    found = name in sys.modules or PathFinder.find_spec(name) is not None
    return found and name not in sys.stdlib_module_names


def _local_file(name: str) -> Path | None:
    top = name.partition(".")[0]
    if (file := Path(f"{top}.py")).is_file():
        return file
    return Path(top) if Path(top).is_dir() else None


def _import(name: str) -> Any:
    if not all(name.split(".")):
        raise MeepleError(f"{quote(name)} is no name of a module")
    if name.endswith(".py") and Path(name).is_file():
        raise MeepleError(f"name the module without '.py', as {name.removesuffix('.py')}")
    # The `meeple` command, unlike `python`, does not look in the current folder by itself.
    if _local_file(name) and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        _refuse_clash(name)
        raise MeepleError(f"there is no module {quote(name)} here or on Python's path") from None


def _refuse_clash(name: str) -> None:
    """Say so if the user's file is not the module that its name imports."""
    top = name.partition(".")[0]
    local = _local_file(name)
    imported = getattr(sys.modules.get(top), "__file__", None)
    if local and imported and not Path(imported).resolve().is_relative_to(local.resolve()):
        raise MeepleError(f"your {local} is hidden by the module {top} in {imported}; rename yours")
