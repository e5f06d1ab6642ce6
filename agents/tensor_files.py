"""The store of tensors: safetensors files, with a versioned JSON header and a checksum."""

import json
import os
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import Field

from meeple_sim import MeepleError
from meeple_sim.engine.tensors import checksum, read_tensors
from meeple_sim.errors import quote, require
from meeple_sim.rules.schema import Section, validate

Tensors = Mapping[str, NDArray[np.float32]]


class TensorHeader(Section):
    """What a file says of its tensors. Each kind of file is a subclass.

    A subclass gives its newest `format` as the default, and must also fit all earlier ones.
    """

    KEY: ClassVar[str]  # the only one in the metadata, since the order of several would vary
    HOLDS: ClassVar[str]  # what an error calls this kind of file
    CHECKSUM_SINCE: ClassVar[int] = 1  # the first format that has one

    format: int

    def to_bytes(self, tensors: Tensors) -> bytes:
        """The whole file. The same header and tensors always give the same bytes."""
        fields = self.model_dump(mode="json", exclude_none=True)
        fields["checksum"] = checksum(tensors)
        return safetensors.numpy.save(dict(tensors), {self.KEY: json.dumps(fields)})

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> tuple[Self, Tensors]:
        """A whole file of this kind, or else a `MeepleError` that does not name the file."""
        tensors, metadata = read_tensors(path)
        try:
            fields = cls.fields_in(metadata)
            found = fields["format"]
        except (KeyError, TypeError, ValueError, RecursionError):
            raise MeepleError(f"holds no {cls.HOLDS}") from None
        newest = cls.model_fields["format"].default
        known = "format 1" if newest == 1 else f"formats 1 to {newest}"
        require(found in range(1, newest + 1), f"this release reads {known}, not {quote(found)}")
        expected = fields.pop("checksum", None)
        if found >= cls.CHECKSUM_SINCE and expected != checksum(tensors):
            raise MeepleError("is damaged: its numbers do not match its checksum")
        return validate(cls, fields, cls.model_fields), tensors

    @classmethod
    def fields_in(cls, metadata: Mapping[str, str]) -> dict[str, Any]:
        return dict(json.loads(metadata[cls.KEY]))


class Checkpoint(TensorHeader):
    """Of all that a training needs to go on."""

    KEY = "meeple_sim_checkpoint"
    HOLDS = "checkpoint of a training"
    CHECKSUM_SINCE = 2

    format: int = 3
    progress: dict[str, Any] = Field(default={})  # whatever its driver keeps beside the tensors

    @classmethod
    def fields_in(cls, metadata: Mapping[str, str]) -> dict[str, Any]:
        """Formats 1 and 2 have no number, and a key of the metadata for each field."""
        if not metadata.keys() & {"progress", "checksum"}:
            return super().fields_in(metadata)
        return {
            "format": 2 if "checksum" in metadata else 1,
            "progress": json.loads(metadata.get("progress", "{}")),
            "checksum": metadata.get("checksum"),
        }
