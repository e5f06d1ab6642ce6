"""Reads our versioned JSON files."""

import json
from pathlib import Path
from typing import TypeVar

from meeple_sim import MeepleError
from meeple_sim.errors import quote
from meeple_sim.rules.schema import Section, validate

D = TypeVar("D", bound=Section)


def read_document(path: Path, schema: type[D], version: int) -> D:
    """`schema` must also fit every format before `version`."""
    try:
        fields = json.loads(path.read_bytes())
    except OSError as error:
        raise MeepleError(f"{path}: cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise MeepleError(f"{path}: is not valid JSON: {error}") from None
    found = fields.get("format") if isinstance(fields, dict) else None
    if found not in range(1, version + 1):
        known = "format 1" if version == 1 else f"formats 1 to {version}"
        raise MeepleError(f"{path}: this release reads {known}, not {quote(found)}")
    try:
        return validate(schema, fields, schema.model_fields)
    except MeepleError as error:
        raise MeepleError(f"{path}: {error}") from None
