"""Saved states: plain data by field name, checked in full on the way back in."""

import contextlib
import functools
import hashlib
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meeple_sim.compiled import Bytes, Record, as_numpy, dtype_of, view_as
from meeple_sim.compiled.shapes import Fixed, Scalar, Shape, Struct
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
_KINDS = {"b": bool, "i": int, "u": int, "f": float}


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


def to_plain(record: Record) -> dict[str, Any]:
    """Its fields by name, as lists and numbers."""
    plain: dict[str, Any] = _plain(as_numpy(record))
    return plain


def _plain(items: NDArray[Any]) -> Any:
    if items.dtype.names is None:
        return items.tolist()
    if items.ndim > 1:
        return [_plain(inner) for inner in items]
    fields = {name: _plain(items[name]) for name in items.dtype.names}
    if items.ndim == 0:
        return fields
    return [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]


def read_position(game: Setup, position: Any, older: bool) -> Bytes:
    """An `older` position may lack fields and the ends of arrays. Those stay zero."""
    memory = game.new_state_memory()
    _store(as_numpy(memory).data, 0, game.definition.state.__shape__, position, "position", older)
    return memory


def fields_digest(game: Setup) -> str:
    """Tells a position that was saved before the record grew from one that has lost a part."""
    return _digest(dtype_of(game.definition.state))


@functools.cache
def _digest(fields: np.dtype[Any]) -> str:
    return hashlib.sha256(repr(fields.descr).encode()).hexdigest()[:_DIGEST_DIGITS]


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
    with contextlib.suppress(ValueError):  # NumPy's arrays do not compare
        if saved["rules"] == game.rules:
            return  # loading them would take most of the time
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


def _store(memory: memoryview, at: int, shape: Shape, value: Any, where: str, older: bool) -> None:
    if isinstance(shape, Struct):
        fields = shape.fields
        if type(value) is not dict or value.keys() != fields.keys():
            _check_keys(value, list(fields), () if older else list(fields), where)
        for name, item in value.items():
            inner, offset = fields[name]
            _store(memory, at + offset, inner, item, f"{where}.{name}", older)
    elif isinstance(shape, Fixed):
        lengths = range(0 if older else shape.length, shape.length + 1)
        if not isinstance(value, list) or len(value) not in lengths:
            raise MeepleError(f"{where} must be a list of {shape.length}")
        inner = shape.element
        if not (isinstance(inner, Scalar) and _pack(memory, at, inner.dtype, value)):
            step = inner.dtype.itemsize
            for index, item in enumerate(value):
                _store(memory, at + index * step, inner, item, f"{where}.{index}", older)
    elif not _pack(memory, at, shape.dtype, [value]):
        kind = _KINDS[shape.dtype.kind]
        if type(value) is kind:
            raise MeepleError(f"{where}: {quote(value)} does not fit in {shape.dtype}")
        raise MeepleError(f"{where}: must be {kind.__name__}, not {quote(value)}")


def _pack(memory: memoryview, at: int, dtype: np.dtype[Any], values: list[Any]) -> bool:
    """Write numbers, unless one is of another kind or does not fit."""
    if not set(map(type, values)) <= {_KINDS[dtype.kind]}:
        return False
    try:
        struct.pack_into(f"{len(values)}{dtype.char}", memory, at, *values)
    except (struct.error, OverflowError):
        return False
    return True
