"""Our versioned JSON files."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from meeple_sim import MeepleError
from meeple_sim.errors import NOT_UTF8, quote, require
from meeple_sim.files import read_file
from meeple_sim.rules.schema import Section, validate

Fields = dict[str, Any]


class Document(Section):
    """A subclass describes today's layout alone, whose `format` is the default.

    A file of an earlier format passes through the `MIGRATIONS` from its own on, as it is read.
    """

    MIGRATIONS: ClassVar[Mapping[int, Callable[[Fields], Fields]]] = {}  # each to the next format

    format: int = 1

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(read_file(path), path)

    @classmethod
    def parse(cls, content: bytes, path: Path | str) -> Self:
        """`path` is what an error calls it."""
        try:
            fields = json.loads(content)
        except UnicodeDecodeError:
            raise MeepleError(f"{path}: {NOT_UTF8}") from None
        except (ValueError, RecursionError) as error:
            raise MeepleError(f"{path}: is not valid JSON: {error}") from None
        try:
            return validate(cls, cls._migrated(fields), cls.model_fields)
        except MeepleError as error:
            raise MeepleError(f"{path}: {error}") from None

    @classmethod
    def _migrated(cls, fields: Any) -> Fields:
        newest = cls.model_fields["format"].default
        found: Any = fields.get("format") if isinstance(fields, dict) else None
        known = "format 1" if newest == 1 else f"formats 1 to {newest}"
        require(found in range(1, newest + 1), f"this release reads {known}, not {quote(found)}")
        try:
            for number in range(int(found), newest):
                if number in cls.MIGRATIONS:
                    fields = cls.MIGRATIONS[number](fields)
        except (LookupError, TypeError, AttributeError):
            raise MeepleError(f"is damaged: it is not laid out as format {found} was") from None
        return {**fields, "format": newest}

    def to_json(self) -> bytes:
        return (json.dumps(self.model_dump(), indent=2, ensure_ascii=False) + "\n").encode()
