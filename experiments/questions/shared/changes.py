"""Changes that an analysis lays over its starting rules."""

from collections.abc import Mapping
from typing import Any

from meeple_sim import Game, load_game
from meeple_sim.engine.contract import Definition
from meeple_sim.engine.finding import is_installed
from meeple_sim.engine.setup import find_game
from meeple_sim.rules.merging import differences, merge

Change = Mapping[str, Any]  # overrides


def parent_of(game: "str | Definition | Game") -> Any:
    """A variant's parent, in the form that `game` has; None for a game that is no variant."""
    lineage = (game.definition if isinstance(game, Game) else find_game(game)).lineage
    if len(lineage) == 1:
        return None
    source = lineage[1].name if is_installed(lineage[1]) else lineage[1]
    return load_game(source, game.players, game.rules) if isinstance(game, Game) else source


def names_edition(change: Change | None) -> bool:
    return "edition" in _nested(change)


def changed(base: Game, change: Change | None) -> Game:
    """In another edition, it keeps what was changed from the shipped rules of its own."""
    moves = _nested(change).get("edition", base.edition) != base.edition
    return load_game(base.source, base.players, base.rule_changes if moves else base.rules, change)


def changes_between(before: Game, after: Game) -> dict[str, Any]:
    """By dotted key, among the values in force for their number of players."""
    if before.edition != after.edition:
        return {"edition": after.edition, **after.rule_changes}
    return differences(before.parameters, after.parameters)


def _nested(change: Change | None) -> Change:
    """What is no dict is left for the loader to refuse."""
    return merge(None, change) if isinstance(change, Mapping) else {}
