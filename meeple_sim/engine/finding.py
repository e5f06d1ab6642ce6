"""Games that are not installed: found as ``module:NAME``, and remembered for what they stored."""

import re
import sys
from collections.abc import Callable
from typing import Any

from meeple_sim import registry
from meeple_sim.engine.contract import Definition, GameDefinition
from meeple_sim.errors import MeepleError, quote, require, tidy

MAIN = registry.MAIN
_ADDRESS = re.compile(r"\s*([\w.]+)\s*:\s*([^\W\d][\w.]*)\s*")

# Those that this process's user has named, the latest last, each with any module that held it.
_supplied: dict[Definition, str] = {}


def import_game(text: str) -> Definition:
    """The definition at ``module:NAME``."""
    if not (address := _ADDRESS.fullmatch(text)):
        raise MeepleError(f"a game of your own is named as my_module:MY_GAME, not {quote(text)}")
    module, name = address.groups()
    try:
        found = registry.import_named(module, name)
        if not isinstance(found, GameDefinition):
            raise MeepleError("is no GameDefinition; make one, or a variant with kit.variant")
        _require_own_name(found)
    except MeepleError as error:
        raise MeepleError(f"game {module}:{name}: {error}") from None
    return supply(found, module)


def supply(definition: Definition, module: str = "") -> Definition:
    if definition.house_rules:
        _require_own_name(definition)
    _supplied[definition] = _supplied.pop(definition, "") or module
    return definition


def supplied(name: str) -> list[Definition]:
    """Those of this name, the latest first."""
    return [each for each in reversed(list(_supplied)) if each.name == name]


def is_installed(definition: Definition) -> bool:
    listed = tidy(definition.name) in registry.list_games()
    return listed and registry.find("game", definition.name) is definition


def address_of(definition: Definition) -> str:
    """Its installed name, or the ``module:NAME`` that holds it; empty if there is neither."""
    if is_installed(definition):
        return definition.name
    code = [*definition.house_rules.values(), *filter(callable, definition.parts.values())]
    modules = [_supplied.get(definition, ""), *(getattr(each, "__module__", "") for each in code)]
    for module in dict.fromkeys([*modules, MAIN]):
        for name, value in list(getattr(sys.modules.get(module), "__dict__", {}).items()):
            if value is definition and not (
                module == MAIN and name.startswith("_")
            ):  # not IPython's
                return f"{module}:{name}"
    return ""


def importable(definition: Definition) -> str:
    """Its address, if another process could find it there."""
    return "" if (address := address_of(definition)).startswith(f"{MAIN}:") else address


def dotted(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__qualname__}"


def how_to_supply(address: object) -> str:
    """For a stored file whose game is not installed. It may hold any text as the `address`."""
    if not (isinstance(address, str) and _ADDRESS.fullmatch(address)) or address.startswith(MAIN):
        address = "my_module:MY_GAME"
    return (
        f"if you trust its code, give {address} as the game (to 'meeple replay', as --code), "
        f"or in Python first call load_game({address!r})"
    )


def _require_own_name(definition: Definition) -> None:
    require(
        is_installed(definition) or tidy(definition.name) not in registry.list_games(),
        f"an installed game is called {definition.name!r} too; give yours another name",
    )
