"""Digests of what a user's agent has loaded, which the digest of its code does not reach.

That is its attributes once it is made, the insides of libraries' objects, and the files it names.
"""

import hashlib
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from meeple_sim.agent.contract import AgentDefinition
from meeple_sim.agent.lookup import unwrapped
from meeple_sim.agent.own_code import Walk, playing
from meeple_sim.files import user_path
from meeple_sim.game import Game
from meeple_sim.rules.schema import Section

FILE = "the file "  # begins the key of a file's digest
_NO_DATA = (".log", ".py")  # the one grows with play, and the other counts as it is in memory


def data_digests(
    definition: AgentDefinition[Any, Any], game: Game, options: Section
) -> dict[str, str]:
    """By the words in which a message names each part."""
    source = definition.source
    made = definition.attributes
    # An attribute that differs between two instances is a clock or a random draw, and no weight.
    with playing([source] if made else []):
        first, second = (made(game, options) if made else {} for _ in range(2))
    reached = Walk(source)
    given = options.model_dump(exclude={*definition.files})
    names = reached.texts | {value for value in given.values() if isinstance(value, str)}
    digests = {}
    if library := reached.library_digest():
        digests["a library's object"] = library
    for name in sorted(first.keys() & second.keys()):
        walks = [reached.onward(each[name]) for each in (first, second)]
        one, other = (walk.digest + walk.library_digest() for walk in walks)
        if one == other:
            digests[f"its attribute {name}"] = one
            names |= walks[0].texts
    return digests | _file_digests(names, _folder_of(source))


def changed_parts(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """Among those that both know. A file that only one does may be the agent's own output."""
    return [part for part in then if part in now and then[part] != now[part]]


def _folder_of(agent: object) -> Path:
    module = sys.modules.get(getattr(unwrapped(agent), "__module__", ""))
    return Path(getattr(module, "__file__", None) or "").parent


def _file_digests(names: Iterable[str], beside: Path) -> dict[str, str]:
    """Of the files that bear these names, in the current folder or else `beside` the code."""
    digests = {}
    for name in sorted(names):
        places = (user_path(name), beside / name)
        path = next(filter(os.path.isfile, places), None)  # which takes any text, unlike `is_file`
        if path and path.suffix not in _NO_DATA and os.access(path, os.R_OK):
            with path.open("rb") as file:
                digests[FILE + name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests
