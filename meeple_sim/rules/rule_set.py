"""The one loader of rules, typed or stored, and the validated set that it gives."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from meeple_sim.errors import MeepleError, RulesError, announce, listing, quote, suggest, tidy
from meeple_sim.files import user_path
from meeple_sim.rules.editions import HEADER_KEYS as HEADER_KEYS
from meeple_sim.rules.editions import (
    Rulebook,
    StoredVersion,
    body_of,
    choose_edition,
    refuse_retired,
    retired_key,
)
from meeple_sim.rules.key_order import KEY_ORDER, LOST, in_key_order, key_order, require_order_free
from meeple_sim.rules.merging import differences, merge
from meeple_sim.rules.reading import read_toml
from meeple_sim.rules.schema import Section, index_of, missing_keys, one_of, validate
from meeple_sim.rules.with_players import WITH_PLAYERS, lay_over, tables_by_count
from meeple_sim.rules.workbook import read_rules_workbook, with_cell
from meeple_sim.sheets.reading import is_workbook

FORMAT = 1

RulesSource = str | os.PathLike[str] | Mapping[str, Any] | None


class Origin(Section):
    origin: Annotated[str, one_of("published", "stand-in", "interface")]
    what: str = ""
    players: list[int] | None = None  # the only counts at which it is in play


class _Origins(Section):
    origins: dict[str, Origin]


@dataclass(frozen=True)
class RuleSet:
    game: str
    edition: int
    usual: Any  # an instance of the game's schema
    with_players: Mapping[int, dict[str, Any]]  # as written
    special: Mapping[int, Any]  # `usual`, with those laid over it
    removed: list[str]  # optional parameters that the shipped file sets
    origins: Mapping[str, Origin]

    def config(self, players: int) -> Any:
        return self.special.get(players, self.usual)

    def to_dict(self) -> dict[str, Any]:
        """The whole document, which `load_game` takes as ``rules=``."""
        order = key_order(self.usual, self.special)
        return {
            "format": FORMAT,
            "game": self.game,
            "edition": self.edition,
            "complete": True,
            **parameters_of(self.usual),
            **dict.fromkeys(self.removed, False),
            **({WITH_PLAYERS: merge(None, self.with_players)} if self.with_players else {}),
            **({KEY_ORDER: order} if order else {}),
            "origins": {
                key: origin.model_dump(exclude_none=True) for key, origin in self.origins.items()
            },
        }


def parameters_of(config: Section) -> dict[str, Any]:
    return config.model_dump(mode="json", by_alias=True, exclude_none=True)


def load_rules(
    book: Rulebook,
    source: RulesSource,
    overrides: Mapping[str, Any] | None = None,
    stored_version: StoredVersion | None = None,
) -> RuleSet:
    """An edition's shipped rules with a preset, file or dict over them, then `overrides`."""
    if overrides is not None and not isinstance(overrides, Mapping):
        raise RulesError(f"overrides must be a dict of rule keys, not {quote(overrides)}")
    is_file = source is not None and not isinstance(source, Mapping)
    changes: Any = read_rules_file(locate(book, source)) if is_file else source or {}
    try:
        given = merge(None, changes)
        overriding = merge(None, overrides or {})
        if not isinstance(whole := given.get("complete", False), bool):
            raise RulesError(f"complete: must be true or false, not {quote(whole)}")
        edition = choose_edition(book, given, overriding, stored_version, is_file)
        if not is_file:
            refuse_retired(book, edition, None, given)
        refuse_retired(book, edition, given, overriding)
        if whole:
            document, lacking = _completed(book, edition, in_key_order(given))
        else:
            document = lay_over(book.shipped(edition), changes)
            lacking = []
        try:
            rules = _validate(book, edition, lay_over(document, overrides or {}))
        except MeepleError as error:
            raise RulesError(f"{error}{_advice(book, edition, [given, overriding])}") from None
        if given.get(KEY_ORDER) == LOST:
            require_order_free(rules.usual)
    except MeepleError as error:
        raise blame(error, source, overrides) from None
    if is_file and whole and "edition" not in given and edition != book.editions[-1]:
        announce(f"Playing edition 1 of {book.name}, since {source} is whole and names no edition.")
    if is_file and lacking:
        announce(f"{source} lacks {listing(lacking)}; taking that from the shipped rules.")
    return rules


def _completed(
    book: Rulebook, edition: int, given: dict[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Whole rules, with any keys that a later release added to their edition; and those keys."""
    shipped = book.shipped(edition)
    header = {key: shipped[key] for key in shipped.keys() & HEADER_KEYS - {WITH_PLAYERS}}
    lacking = {key: value for key, value in body_of(shipped).items() if key not in given}
    for path in missing_keys(book.schema, body_of(given) | lacking):
        value: Any = shipped
        for step in path:
            value = value.get(step) if isinstance(value, dict) else None
        if value is not None:
            lacking[".".join(path)] = value
    removed = {key: shipped[key] for key in body_of(shipped) if given.get(key) is False}
    return merge(merge(header | removed, given), lacking), list(lacking)


def _advice(book: Rulebook, edition: int, changes: list[Mapping[str, Any]]) -> str:
    key, last = retired_key(book, changes) or ("", edition)
    if last < edition:
        return f" ({quote(key)} is in edition {last}, not {edition})"
    shipped = book.shipped(edition)
    for count, table in shipped.get(WITH_PLAYERS, {}).items():
        for key in table.keys() - shipped.keys():
            if any(key in change for change in changes):
                return f" (for {count} players it is {WITH_PLAYERS}.{count}.{key})"
    return ""


def changes_from_shipped(book: Rulebook, rules: RuleSet, players: int) -> dict[str, Any]:
    shipped = load_rules(book, {"edition": rules.edition})
    return differences(parameters_of(shipped.config(players)), parameters_of(rules.config(players)))


def blame(
    error: MeepleError, source: RulesSource, overrides: Mapping[str, Any] | None
) -> RulesError:
    """`error`, led by the name of the rules file unless an override set the key at fault."""
    key = str(error).partition(":")[0].partition(".")[0]
    overridden = any(tidy(str(name)).partition(".")[0] == key for name in overrides or ())
    from_file = isinstance(source, str | os.PathLike) and not overridden
    if from_file and is_workbook(path := user_path(str(source))):
        return RulesError(f"{source}: {with_cell(path, str(error))}")
    return RulesError(f"{source}: {error}" if from_file else f"rule {error}")


def read_rules_file(path: Path) -> dict[str, Any]:
    return read_rules_workbook(path) if is_workbook(path) else read_toml(path)


def locate(book: Rulebook, source: object) -> Path:
    known = book.presets()
    if isinstance(source, str) and tidy(source) in known:
        return known[tidy(source)]
    if not isinstance(source, str | os.PathLike):
        raise RulesError(f"rules must be a path, a preset's name or a dict, not {quote(source)}")
    if not (path := user_path(source)).exists():
        hint = f"; among presets, {suggest(source, known)}" if known else ""
        raise RulesError(f"there is no rules file or preset {str(source)!r}{hint}")
    return path


def _validate(book: Rulebook, edition: int, document: dict[str, Any]) -> RuleSet:
    shipped = book.shipped(edition)
    if document.get("format") != FORMAT:
        raise RulesError(
            f"format: this release reads format {FORMAT}, not {quote(document.get('format'))}"
        )
    if tidy(str(document.get("game"))) != book.name:
        raise RulesError(
            f"game: these rules are for {quote(document.get('game'))}, not {book.name}"
        )
    usual = validate(book.schema, body_of(document), shipped)
    tables = tables_by_count(document, book.player_counts)
    special = {}
    for count, table in tables.items():
        try:
            special[count] = validate(
                book.schema, merge(body_of(document), table), body_of(shipped)
            )
        except MeepleError as error:
            raise RulesError(f"{WITH_PLAYERS}.{count}.{error}") from None
    origins = validate(_Origins, {"origins": document.get("origins", {})}, shipped).origins
    for key in origins:
        index_of("origins", key, shipped.get("origins", {}))
    for key in shipped.get("origins", {}):
        if key not in origins:
            raise RulesError(f"origins.{key}: is missing")
    removed = [key for key in body_of(shipped) if key not in document]
    return RuleSet(book.name, edition, usual, tables, special, removed, origins)
