"""Our versioned JSON files."""

import json
from pathlib import Path
from typing import Any, Self

from meeple_sim import MeepleError
from meeple_sim.errors import quote
from meeple_sim.files import read_file
from meeple_sim.rules.schema import Section, validate


class Stored(Section):
    """A field that a later release adds has a default, which an earlier one's pickles take too."""

    def __setstate__(self, state: dict[Any, Any]) -> None:
        fields = type(self).model_construct(**state["__dict__"]).__dict__
        super().__setstate__(state | {"__dict__": fields})


class Document(Stored):
    """A subclass gives its newest `format` as the default, and must also fit all earlier ones."""

    format: int = 1

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(read_file(path), path)

    @classmethod
    def parse(cls, content: bytes, path: Path | str) -> Self:
        """`path` is what an error calls it."""
        newest = cls.model_fields["format"].default
        try:
            fields = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise MeepleError(f"{path}: is not valid JSON: {error}") from None
        found = fields.get("format") if isinstance(fields, dict) else None
        if found not in range(1, newest + 1):
            known = "format 1" if newest == 1 else f"formats 1 to {newest}"
            raise MeepleError(f"{path}: this release reads {known}, not {quote(found)}")
        try:
            return validate(cls, fields, cls.model_fields)
        except MeepleError as error:
            raise MeepleError(f"{path}: {error}") from None

    def to_json(self) -> bytes:
        return (json.dumps(self.model_dump(), indent=2, ensure_ascii=False) + "\n").encode()
