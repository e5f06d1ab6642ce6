"""A game's rules as the shortest file that loads to them."""

import contextlib
import json
from typing import Any

import tomli_w

from meeple_sim import Game, RulesError, load_game
from meeple_sim.rules.key_order import KEY_ORDER
from meeple_sim.rules.with_players import WITH_PLAYERS, lay_over

_HEADER = ("format", "game", "edition")


def to_toml(game: Game) -> str:
    return tomli_w.dumps(short_rules(game))


def short_rules(game: Game) -> dict[str, Any]:
    """The edition, and what differs from its shipped file; or all, if no change can say it."""
    whole = game.rules
    shipped = load_game(game.source, rules={"edition": game.edition}).rules
    short = {key: whole[key] for key in _HEADER}
    apart: dict[str, Any] = {WITH_PLAYERS: {}, KEY_ORDER: []}
    short |= _changes(shipped | apart, whole | apart)
    # A change also holds at counts that had a value of their own, so those are compared after it.
    special = (rules.get(WITH_PLAYERS, {}) for rules in (lay_over(shipped, short), whole))
    if kept := _changes(*special):
        short[WITH_PLAYERS] = kept
    with contextlib.suppress(RulesError):
        if _essence(load_game(game.source, game.players, short)) == _essence(game):
            return short
    return whole  # such as a deck whose cards were put in another order


def _changes(old: Any, new: Any) -> Any:
    """What `merge` lays over `old` to give `new`. In a list of tables, it picks the entries."""
    if _tables(old) and _tables(new) and len(old) == len(new):
        old, new = ({str(at): item for at, item in enumerate(each)} for each in (old, new))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    return {key: _changes(old.get(key), new.get(key, False)) for key in changed}


def _tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _essence(game: Game) -> tuple[object, ...]:
    """With the order of each table's entries, which decides ids and shuffles."""
    rules = game.rules
    special = {count: table for count, table in rules.pop(WITH_PLAYERS, {}).items() if table}
    return rules, special, json.dumps(game.parameters)
