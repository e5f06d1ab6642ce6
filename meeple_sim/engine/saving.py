"""Saved states: plain data by field name, checked in full on the way back in."""

import hashlib
from collections.abc import Mapping, Sequence
from operator import getitem, setitem
from typing import Any

from meeple_sim.compiled import Array, Bytes, Record, dtype_of, view_as
from meeple_sim.engine.finding import address_of, how_to_supply, is_installed
from meeple_sim.engine.setup import Setup
from meeple_sim.errors import MeepleError, quote, require, unknown
from meeple_sim.rules.key_order import migrated_rules
from meeple_sim.rules.merging import differences

FORMAT = 3
_HEADER = ("format", "game", "version", "players", "rules", "fields")
_BODY = ("chance", "position")
ADDRESS = "address"  # of a game that is not installed
_KEY_BYTES = 8
_DIGEST_DIGITS = 12


def dump_state(game: Setup, record: Record, key: int) -> dict[str, Any]:
    return {
        "format": FORMAT,
        **header_of(game),
        "chance": key.to_bytes(_KEY_BYTES, signed=True).hex(),  # text: JavaScript would round it
        "position": to_plain(record),
    }


def header_of(game: Setup) -> dict[str, Any]:
    """What a file of positions says of their game."""
    return {
        "game": game.name,
        **({} if is_installed(game.definition) else {ADDRESS: address_of(game.definition)}),
        "version": game.version,
        "players": game.players,
        "rules": game.rules,
        "fields": fields_digest(game),
    }


def load_state(game: Setup, saved: Mapping[str, Any]) -> tuple[Bytes, int]:
    """The memory and chance key of a saved state."""
    try:
        saved = _migrated(saved)
        check_header(game, saved, _BODY)
        memory = read_position(game, saved["position"], saved["fields"] != fields_digest(game))
        check_position(game, memory)
        return memory, _read_key(saved["chance"])
    except MeepleError as error:
        raise MeepleError(f"cannot load the saved state: {error}") from None


def check_position(game: Setup, memory: Bytes) -> None:
    """Refuse a state record that no kernel could safely read."""
    check = game.definition.check_state
    if check is None:
        raise MeepleError(f"{game.title} has no invariants to check it against")
    try:
        check(game.rules_record, view_as(memory, game.definition.state))
    except (MeepleError, LookupError, ArithmeticError) as error:
        raise MeepleError(f"the position is impossible: {error}") from None


def to_plain(value: Any) -> Any:
    if isinstance(value, Record):
        return {name: to_plain(getattr(value, name)) for name in field_names(value)}
    return [to_plain(item) for item in value] if isinstance(value, Array) else value


def field_names(record: Record) -> list[str]:
    return list(record.__shape__.fields)


def read_position(game: Setup, position: Any, older: bool) -> Bytes:
    """An `older` position may lack fields and the ends of arrays. Those stay zero."""
    memory = game.new_state_memory()
    _store(view_as(memory, game.definition.state), position, "position", older)
    return memory


def fields_digest(game: Setup) -> str:
    """Tells a position that was saved before the record grew from one that has lost a part."""
    fields = dtype_of(game.definition.state).descr
    return hashlib.sha256(repr(fields).encode()).hexdigest()[:_DIGEST_DIGITS]


def _migrated(saved: Any) -> dict[str, Any]:
    """In today's format."""
    _check_keys(saved, (*_HEADER, *_BODY, ADDRESS), ["format"], "it")
    found = saved["format"]
    known = found in range(1, FORMAT + 1)
    require(known, f"this release reads formats up to {FORMAT}, not {quote(found)}")
    fields = dict(saved)
    if found < 2:
        fields["fields"] = ""  # no record has that digest
    if found < 3 and "rules" in fields:
        fields["rules"] = migrated_rules(fields["rules"])
    return fields | {"format": FORMAT}


def check_header(game: Setup, saved: Mapping[str, Any], others: Sequence[str]) -> None:
    """`others` are the keys that it must have beside a header's."""
    _check_keys(saved, (*_HEADER, *others, ADDRESS), (*_HEADER, *others), "it")
    hint = f"; {how_to_supply(saved[ADDRESS])}" if ADDRESS in saved else ""
    require(saved["game"] == game.name, f"it is of {quote(saved['game'])}, not {game.name}{hint}")
    require(
        saved["players"] == game.players,
        f"it has {quote(saved['players'])} players, not {game.players}",
    )
    require(
        saved["version"] in range(1, game.definition.version + 1),
        f"rules version {quote(saved['version'])} is unknown to this release",
    )
    game.require_version(saved["version"], "it is")
    require(isinstance(saved["rules"], Mapping), "its rules must be a dict")
    theirs = Setup(game.definition, game.players, saved["rules"], None)
    changed = differences(game.parameters, theirs.parameters)
    require(
        theirs == game,
        f"it has other rules ({', '.join(changed) or 'their order'}); "
        "pass its 'rules' to load_game",
    )


def _check_keys(value: Any, keys: Sequence[str], required: Sequence[str], where: str) -> None:
    if not isinstance(value, Mapping):
        raise MeepleError(f"{where} must be a dict, not {quote(value)}")
    for key in value:
        if key not in keys:
            raise MeepleError(f"{where} has an {unknown('key', key, keys)}")
    for key in required:
        require(key in value, f"{where} has no {key!r}")


def _read_key(text: Any) -> int:
    try:
        content = bytes.fromhex(text)
    except (TypeError, ValueError):
        content = b""
    require(len(content) == _KEY_BYTES, f"chance must be 16 hexadecimal digits, not {quote(text)}")
    return int.from_bytes(content, signed=True)


def _store(target: Record | Array[Any], value: Any, where: str, older: bool) -> None:
    slots: list[Any]
    if isinstance(target, Record):
        names = field_names(target)
        _check_keys(value, names, () if older else names, where)
        slots = list(value)
    else:
        lengths = range(0 if older else len(target), len(target) + 1)
        fits = isinstance(value, list) and len(value) in lengths
        require(fits, f"{where} must be a list of {len(target)}")
        slots = list(range(len(value)))
    access: Any = (getattr, setattr) if isinstance(target, Record) else (getitem, setitem)
    read, write = access
    for slot in slots:
        current = read(target, slot)
        new = value[slot]
        if isinstance(current, Record | Array):
            _store(current, new, f"{where}.{slot}", older)
            continue
        try:
            if type(new) is not type(current):
                raise OverflowError(f"must be {type(current).__name__}, not {quote(new)}")
            write(target, slot, new)
        except OverflowError as error:
            raise MeepleError(f"{where}.{slot}: {error}") from None
