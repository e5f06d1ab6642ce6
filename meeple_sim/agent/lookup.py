"""From a user's class or function to its name, and back."""

import importlib
import importlib.machinery
import operator
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from meeple_sim.errors import MeepleError, quote, unknown

MAIN = "__main__"  # a script, or a notebook's cells


def name_of(agent: Callable[..., Any], by_value: bool = False) -> str:
    """The text that names a class or a function, as a run stores it.

    `by_value` also takes what was sent here from the main module of another process.
    """
    module, name = getattr(agent, "__module__", ""), getattr(agent, "__qualname__", "")
    try:
        found = operator.attrgetter(name)(sys.modules[module])
    except (AttributeError, KeyError):
        found = None
    if found is not agent and not (by_value and module == MAIN and name.isidentifier()):
        raise MeepleError(
            f"an agent is a spec, or a class or function at the top of a module, not {quote(agent)}"
        )
    return f"{module}:{name}"


def find(module_name: str, name: str) -> Callable[..., Any]:
    try:
        module = _import(module_name)
        try:
            agent: Callable[..., Any] = operator.attrgetter(name)(module)
        except AttributeError:
            _refuse_clash(module_name)
            names = [each for each in vars(module) if not each.startswith("_")]
            raise MeepleError(unknown("name", name, names)) from None
        if not callable(agent):
            raise MeepleError("is neither a class nor a function")
    except MeepleError as error:
        raise MeepleError(f"agent {module_name}:{name}: {error}") from None
    return agent


def is_users_module(name: str) -> bool:
    """Whether it lies in the current folder, or on Python's path and is not Python's own."""
    if _local_file(name):
        return True
    found = name in sys.modules or importlib.machinery.PathFinder.find_spec(name) is not None
    return found and name not in sys.stdlib_module_names


def _local_file(name: str) -> Path | None:
    top = name.partition(".")[0]
    if (file := Path(f"{top}.py")).is_file():
        return file
    return Path(top) if Path(top).is_dir() else None


def _import(name: str) -> Any:
    if not all(name.split(".")):
        raise MeepleError(f"{quote(name)} is no name of a module")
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
    local, imported = _local_file(name), getattr(sys.modules.get(top), "__file__", None)
    if local and imported and not Path(imported).resolve().is_relative_to(local.resolve()):
        raise MeepleError(f"your {local} is hidden by the module {top} in {imported}; rename yours")
