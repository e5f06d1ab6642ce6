"""The rules files that a game ships, one for each edition, and which of them to play."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from meeple_sim.errors import MeepleError, RulesError, announce, listing, quote
from meeple_sim.rules.key_order import KEY_ORDER
from meeple_sim.rules.merging import merge
from meeple_sim.rules.reading import read_toml
from meeple_sim.rules.schema import Section, validate
from meeple_sim.rules.with_players import WITH_PLAYERS, lay_over

HEADER_KEYS = {"format", "game", "edition", "complete", "origins", KEY_ORDER, WITH_PLAYERS}


@dataclass(frozen=True)
class Rulebook:
    name: str
    schema: type[Section]
    files: tuple[Path, ...]  # edition 1 first
    player_counts: range
    playable: Callable[[Any], bool]  # whether the game can be set up from an instance of `schema`
    version: int  # of the newest edition; each before it has one less
    # What a variant lays over each file.
    house_changes: tuple[Mapping[str, Any], ...] = field(default=(), hash=False)

    @property
    def editions(self) -> range:
        return range(1, len(self.files) + 1)

    def version_of(self, edition: int) -> int:
        return self.version - self.editions[-1] + edition

    def edition_of(self, version: int) -> int:
        """The edition nearest to a rules version."""
        return min(max(version - self.version_of(0), 1), self.editions[-1])

    def checked_edition(self, edition: object) -> int:
        if isinstance(edition, bool) or edition not in self.editions:
            raise RulesError(
                f"edition: {self.name} has no edition {quote(edition)}; "
                f"choose from {listing(self.editions)}"
            )
        return self.editions[self.editions.index(edition)]  # type: ignore[arg-type]

    def shipped(self, edition: int) -> dict[str, Any]:
        return functools.reduce(lay_over, self.house_changes, _read(self.files[edition - 1]))

    def presets(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(self.files[-1].parent.glob("presets/*.toml"))}


@dataclass(frozen=True)
class StoredVersion:
    """Something stored under one rules version, which chooses the edition if the user does not."""

    version: int
    subject: str  # such as "the run in runs/a"
    binding: bool = False  # the user may not choose another


@functools.cache
def _read(path: Path) -> dict[str, Any]:
    document: dict[str, Any] = merge(None, read_toml(path))
    return document


def body_of(document: Mapping[str, Any]) -> dict[str, Any]:
    """The part that the game's schema validates."""
    return {key: value for key, value in document.items() if key not in HEADER_KEYS}


@functools.cache
def _keys_of(book: Rulebook, edition: int) -> dict[str, Any]:
    """An edition's file, with the keys that it leaves to their defaults."""
    shipped = book.shipped(edition)
    config = validate(book.schema, body_of(shipped), shipped)
    return shipped | config.model_dump(mode="json", by_alias=True, exclude_none=True)


def choose_edition(
    book: Rulebook,
    given: Mapping[str, Any],
    overrides: Mapping[str, Any],
    stored_version: StoredVersion | None,
    is_file: bool,
) -> int:
    """The edition that is named; or else the one that something stored calls for; or the newest.

    A file may date from an earlier edition, so its keys can choose. Keys that are typed never do.
    """
    whole = given.get("complete") is True
    named = overrides.get("edition", given.get("edition", 1 if whole else None))
    edition = None if named is None else book.checked_edition(named)
    if whole and edition != (own := book.checked_edition(given.get("edition", 1))):
        raise RulesError(
            f"edition: these are the whole rules of edition {own}, so they cannot be played as "
            f"edition {edition}; lay only your changes over that"
        )
    before = book.edition_of(stored_version.version) if stored_version else book.editions[-1]
    if stored_version and stored_version.binding:
        if edition not in (None, before):
            raise RulesError(
                f"edition: {stored_version.subject} is edition {before}, not {edition}"
            )
        return before
    if edition is not None:
        return edition
    if is_file and (retired := called_for(book, given)):
        key, edition = retired
        announce(f"Playing edition {edition} of {book.name}, the last that has {quote(key)}.")
        return edition
    if stored_version and before != book.editions[-1]:
        announce(f"Playing edition {before} of {book.name}, to match {stored_version.subject}.")
    return before


def refuse_retired(book: Rulebook, edition: int, base: object, typed: Mapping[str, Any]) -> None:
    """Refuse a key that is meant for an earlier edition, and might pass here for a new entry."""
    if "edition" in typed or not (retired := called_for(book, typed)):
        return
    key, last = retired
    if last < edition and not _has(base, tuple(key.split("."))):
        raise RulesError(
            f"{key}: is in edition {last} of {book.name}, not {edition}; choose that with "
            f"--set edition={last}, or overrides={{'edition': {last}}} in Python"
        )


def called_for(book: Rulebook, changes: Mapping[str, Any]) -> tuple[str, int] | None:
    """`retired_key`, if the changes play there. If not, it may be optional in the newest."""
    if retired := retired_key(book, [changes]):
        with contextlib.suppress(MeepleError):
            shipped = book.shipped(retired[1])
            if book.playable(validate(book.schema, body_of(merge(shipped, changes)), shipped)):
                return retired
    return None


def retired_key(book: Rulebook, changes: Sequence[Mapping[str, Any]]) -> tuple[str, int] | None:
    """A key among `changes` that only earlier editions have, and the last of those."""
    newest, *earlier = reversed(book.editions)
    for change in changes if earlier else ():
        for table in (change, *_tables(change.get(WITH_PLAYERS))):
            for path in _paths(table):
                for edition in () if _has(_keys_of(book, newest), path) else earlier:
                    if _has(_keys_of(book, edition), path):
                        return ".".join(path), edition
    return None


def _tables(value: object) -> list[Mapping[str, Any]]:
    tables = value.values() if isinstance(value, Mapping) else ()
    return [table for table in tables if isinstance(table, Mapping)]


def _paths(table: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    for key, value in table.items():
        yield (key,)
        if isinstance(value, Mapping):
            yield from ((key, *path) for path in _paths(value))


def _has(value: Any, path: tuple[str, ...]) -> bool:
    for step in path:
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        if not isinstance(value, Mapping) or step not in value:
            return False
        value = value[step]
    return True
