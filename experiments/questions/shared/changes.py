"""Changes that an analysis lays over its starting rules."""

from collections.abc import Mapping
from typing import Any

from meeple_sim import Game, load_game
from meeple_sim.engine.contract import Definition
from meeple_sim.engine.finding import is_installed
from meeple_sim.engine.setup import find_game
from meeple_sim.engine.variants import Variant
from meeple_sim.errors import tidy
from meeple_sim.rules.merging import differences, merge

Change = Mapping[str, Any]  # overrides


def parent_of(game: "str | Definition | Game") -> Any:
    """A variant's parent, in the form that `game` has; None for a game that is no variant."""
    lineage = _definition(game).lineage
    if len(lineage) == 1:
        return None
    source = lineage[1].name if is_installed(lineage[1]) else lineage[1]
    if not isinstance(game, Game):
        return source
    if not own_changes(game):
        return load_game(source, game.players, game.rules)
    common = {"edition": game.edition, **for_parent(game, game.rule_changes)}
    return load_game(source, game.players, None, common)


def own_changes(game: "str | Definition | Game") -> dict[str, Any]:
    """What a variant lays over its parent's rules: its parameters' defaults, and its overrides."""
    definition = _definition(game)
    changes = definition.added.changes if isinstance(definition, Variant) else ()
    return {key: value for change in changes for key, value in change.items()}


def for_parent(game: "str | Definition | Game", change: Change | None) -> Change:
    """`change`, without the parameters that only the variant `game` has."""
    if not isinstance(change, Mapping):
        return change or {}
    definition = _definition(game)
    own = definition.added.parameters if isinstance(definition, Variant) else {}
    return {key: value for key, value in change.items() if tidy(str(key)) not in own}


def variant_of(base: Game, game: "str | Definition", typed: Change | None) -> Game:
    """The variant `game` under its parent's rules, with any of its parameters that are `typed`."""
    common = for_parent(game, typed)
    own = {tidy(str(key)): value for key, value in (typed or {}).items() if key not in common}
    return load_game(game, base.players, base.rules, own_changes(game) | own)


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


def _definition(game: "str | Definition | Game") -> Definition:
    return game.definition if isinstance(game, Game) else find_game(game)


def _nested(change: Change | None) -> Change:
    """What is no dict is left for the loader to refuse."""
    return merge(None, change) if isinstance(change, Mapping) else {}
