"""What earlier releases shipped for a game, which its package keeps in ``releases/VERSION``."""

import re
from pathlib import Path

from meeple_sim.files import file_hash
from meeple_sim.game import Game

SHIPPED = "shipped"  # as a `path`: the weights in the game's package, as they are
FIRST_SHIPPED = f"{SHIPPED}-0.1.0"  # for what that release stored with no hash of them


def is_shipped(path: object) -> bool:
    """Whether it is ``shipped``, or an earlier release's, such as ``shipped-0.1.0``."""
    return isinstance(path, str) and bool(re.fullmatch(rf"{SHIPPED}(-\d+(\.\d+)*)?", path))


def kept_folders(game: Game) -> dict[str, Path]:
    """By the `path` that names their weights, newest first."""
    found = game.definition.rules_file.parent.glob("releases/*")
    named = {f"{SHIPPED}-{folder.name}": folder for folder in found if folder.is_dir()}
    newest_first = sorted(filter(is_shipped, named), key=_numbers, reverse=True)
    return {name: named[name] for name in newest_first}


def shipped_with(game: Game, digest: str | None) -> str:
    """The `path` of the kept weights with this SHA-256, or else of today's."""
    for name, folder in kept_folders(game).items() if digest else ():
        if any(file_hash(path) == digest for path in folder.glob("*.safetensors")):
            return name
    return SHIPPED


def _numbers(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", name)]
