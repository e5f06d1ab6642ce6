"""The edition that a job was begun in, which its resume keeps."""

import contextlib
import json
from pathlib import Path

from meeple_sim.rules.editions import StoredVersion

# The last serves an analysis whose own file is missing or names no version.
_RECIPES = ("run.json", "training.json", "analysis.json", "*/run.json")


def stored_version_in(folder: Path, game: str) -> StoredVersion | None:
    """None for another game's job, or a file that is at fault: the resume will explain those."""
    with contextlib.suppress(OSError, ValueError, AttributeError, RecursionError):
        for recipe in (path for pattern in _RECIPES for path in sorted(folder.glob(pattern))):
            fields = json.loads(recipe.read_bytes())
            if isinstance(version := fields.get("rules_version"), int):
                is_ours = fields.get("game") == game
                return StoredVersion(version, f"what was begun in {folder}") if is_ours else None
    return None
