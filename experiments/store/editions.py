"""The edition and the shipped panel that a job was begun with, which its resume keeps to."""

import contextlib
import json
from pathlib import Path
from typing import Any

from meeple_sim import Game
from meeple_sim.agent.releases import FIRST_SHIPPED, SHIPPED, kept_folders, shipped_with
from meeple_sim.rules.editions import StoredVersion

# The last serves an analysis whose own file is missing or names no version.
_RECIPES = ("run.json", "training.json", "analysis.json", "*/run.json")
_RUNS = ("run.json", "*/run.json", "*/*/run.json")
_FIRST_RELEASES_FORMAT = 3
_AT_FAULT = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


def stored_version_in(folder: Path, game: str) -> StoredVersion | None:
    """None for another game's job, or a file that is at fault: the resume will explain those."""
    with contextlib.suppress(*_AT_FAULT):
        for recipe in (path for pattern in _RECIPES for path in sorted(folder.glob(pattern))):
            fields = json.loads(recipe.read_bytes())
            if isinstance(version := fields.get("rules_version"), int):
                is_ours = fields.get("game") == game
                return StoredVersion(version, f"what was begun in {folder}") if is_ours else None
    return None


def shipped_in(folder: Path, game: Game) -> str:
    """The `path` of the shipped panel that the runs of the job there played, or went on from."""
    found = SHIPPED
    for path in (path for pattern in _RUNS for path in sorted(folder.glob(pattern))):
        with contextlib.suppress(*_AT_FAULT):
            fields = json.loads(path.read_bytes())
            if (digest := _shipped_hash(fields)) and fields["rules_version"] == game.version:
                return shipped_with(game, digest)
            if fields["format"] <= _FIRST_RELEASES_FORMAT and FIRST_SHIPPED in kept_folders(game):
                found = FIRST_SHIPPED  # unless another run has a hash
    return found


def _shipped_hash(run: dict[str, Any]) -> str | None:
    agents = (agent for agent in run["agents"] if agent["options"].get("path") in ("", SHIPPED))
    hashes = (agent.get("hashes", {}).get("path") for agent in agents)
    return (run.get("panel") or {}).get("start") or next(filter(None, hashes), None)
