"""``key_order``: the order of a rule set's named entries, said in lists.

The order of entries such as a deck's cards gives them their ids. JSON does not promise to keep the
order of keys, and ``sort_keys``, ``jq -S`` and databases do change it. So whole rules spell it out.
"""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from meeple_sim.errors import RulesError
from meeple_sim.rules.schema import Section, validate
from meeple_sim.rules.with_players import WITH_PLAYERS

KEY_ORDER = "key_order"
LOST = "lost"  # in place of the lists, in rules that were stored without them and then reordered


class _Entry(Section):
    table: str  # a dotted key
    keys: list[str]


class _KeyOrder(Section):
    key_order: list[_Entry]


def key_order(usual: Section, special: Mapping[int, Section]) -> list[dict[str, Any]]:
    """For the usual parameters, and those that are in force for some numbers of players."""
    orders = _orders_of(usual)
    for count, config in sorted(special.items()):
        for table, keys in _orders_of(config).items():
            if keys != orders.get(table):
                orders[f"{WITH_PLAYERS}.{count}.{table}"] = keys
    return [{"table": table, "keys": keys} for table, keys in orders.items()]


def in_key_order(rules: dict[str, Any]) -> dict[str, Any]:
    """With its tables as its ``key_order`` lists them. Entries that were added since come last."""
    if rules.get(KEY_ORDER, LOST) == LOST:
        return rules
    entries = validate(_KeyOrder, {KEY_ORDER: rules[KEY_ORDER]}, {}).key_order
    return _reordered(rules, {entry.table: entry.keys for entry in entries})


def require_order_free(config: Section) -> None:
    """For rules whose order is `LOST`. They serve if the game takes no notice of it."""
    orders = _orders_of(config)
    backwards = _reordered(_plain(config), {table: keys[::-1] for table, keys in orders.items()})
    for table, keys in _orders_of(type(config).model_validate(backwards)).items():
        if keys != orders.get(table):
            raise RulesError(
                f"{table}: its entries are numbered by their order, which was lost when the "
                "file's keys were sorted; use the file as it was first written"
            )


def was_reordered(rules: Mapping[str, Any]) -> bool:
    """Of rules stored before there was a ``key_order``, which always began and ended so."""
    keys = list(rules)
    return KEY_ORDER not in rules and [*keys[:2], *keys[-1:]] != ["format", "game", "origins"]


def migrated_rules(rules: Any) -> Any:
    """Rules stored before there was a ``key_order``. Whatever is no table is left to its reader."""
    is_lost = isinstance(rules, Mapping) and was_reordered(rules)
    return {**rules, KEY_ORDER: LOST} if is_lost else rules


def _plain(config: Section) -> dict[str, Any]:
    return config.model_dump(mode="json", by_alias=True, exclude_none=True)


def _orders_of(config: Section) -> dict[str, list[str]]:
    """The keys of each table of named entries, by its dotted key. A `Section`'s own are fixed."""
    return dict(_orders(config, _plain(config), ()))


def _orders(value: Any, plain: Any, path: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    """`plain` is the dump of `value`, and has the keys as they are stored."""
    inside: list[tuple[Any, Any]] = []
    if isinstance(value, BaseModel) and isinstance(plain, dict):
        fields = type(value).model_fields.items()
        named = {field.serialization_alias or name: getattr(value, name) for name, field in fields}
        inside = [(key, named[key]) for key in plain if key in named]
    elif isinstance(value, Mapping) and isinstance(plain, dict):
        if len(plain) > 1:
            yield ".".join(path), list(plain)
        inside = list(zip(plain, value.values(), strict=False))
    elif isinstance(value, list | tuple) and isinstance(plain, list):
        inside = list(enumerate(value[: len(plain)]))
    for step, item in inside:
        if isinstance(plain[step], dict | list):
            yield from _orders(item, plain[step], (*path, str(step)))


def _reordered(document: dict[str, Any], orders: Mapping[str, list[str]]) -> dict[str, Any]:
    document = copy.deepcopy(document)
    for path, keys in orders.items():
        table: Any = document
        for step in path.split("."):
            if isinstance(table, list):
                table = {str(index): item for index, item in enumerate(table)}
            table = table.get(step) if isinstance(table, dict) else None
        if isinstance(table, dict):
            for key in dict.fromkeys([*(key for key in keys if key in table), *table]):
                table[key] = table.pop(key)
    return document
