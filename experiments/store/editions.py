"""The edition that a job was begun in, which its resume keeps."""

import contextlib
import json
from pathlib import Path

from meeple_sim.rules.editions import StoredVersion

FIRST_VERSION = 1  # that of an analysis from before the editions, which names none

# The last is for an analysis from before it had a recipe, which is known by its runs.
_RECIPES = ("run.json", "training.json", "analysis.json", "*/run.json")


def stored_version_in(folder: Path, game: str) -> StoredVersion | None:
    """None for another game's job, or a file that is at fault: the resume will explain those."""
    with contextlib.suppress(StopIteration, OSError, ValueError, AttributeError, RecursionError):
        recipe = next(path for pattern in _RECIPES for path in sorted(folder.glob(pattern)))
        fields = json.loads(recipe.read_bytes())
        version = fields.get("rules_version", FIRST_VERSION)
        if fields.get("game", game) == game and isinstance(version, int):
            return StoredVersion(version, f"what was begun in {folder}")
    return None
