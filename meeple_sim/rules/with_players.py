"""``[with_players.N]``: parameters that lie over a document's own when N play."""

from collections.abc import Mapping
from typing import Any

from meeple_sim.errors import RulesError, listing, quote
from meeple_sim.rules.merging import merge

WITH_PLAYERS = "with_players"


def lay_over(document: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`merge`, except that a change also holds where `document` has a value for some count."""
    tables = document.get(WITH_PLAYERS)
    given = merge(None, changes)
    if isinstance(tables, dict):
        tables = {count: _yielding(table, given) for count, table in tables.items()}
        document = {**document, WITH_PLAYERS: tables}
    merged: dict[str, Any] = merge(document, changes)
    return merged


def _yielding(table: Any, changes: Mapping[str, Any]) -> Any:
    """`table` without what `changes` set."""
    if not isinstance(table, dict):
        return merge(table, changes) if isinstance(table, list) else table
    return {
        key: _yielding(value, changes[key]) if key in changes else value
        for key, value in table.items()
        if isinstance(changes.get(key, {}), dict)
    }


def tables_by_count(document: Mapping[str, Any], counts: range) -> dict[int, dict[str, Any]]:
    tables = document.get(WITH_PLAYERS) or {}
    if not isinstance(tables, dict):
        raise RulesError(f"{WITH_PLAYERS}: must be a table, not {quote(tables)}")
    for count, table in tables.items():
        if count not in map(str, counts):
            raise RulesError(
                f"{WITH_PLAYERS}.{count}: is no number of players; choose from {listing(counts)}"
            )
        if not isinstance(table, dict):
            raise RulesError(f"{WITH_PLAYERS}.{count}: must be a table, not {quote(table)}")
    return {int(count): table for count, table in tables.items() if table}
