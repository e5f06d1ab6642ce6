"""An external shuffle: a uniform order of more rows than memory holds.

Each row goes to a bucket at random, in a temporary file. Then each bucket is shuffled in memory.
"""

import math
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from meeple_sim import MeepleError

Rows = NDArray[Any]  # structured, with a field for each column

BUCKET_BYTES = 2**25
MAX_BUCKETS = 128  # bounds the temporary file, and the wait for the first row
_CHUNK_ROWS = 256
_CODEC = "zstd"


def windows_needed(size: int) -> int:
    """Into how many parts this many bytes of rows must be split, each to be shuffled by itself."""
    return math.ceil(size / (BUCKET_BYTES * MAX_BUCKETS))


def shuffled(chunks: Iterable[Rows], size: int, rng: np.random.Generator) -> Iterator[Rows]:
    """The rows of `chunks`, which take `size` bytes, a few at a time in a random order."""
    count = math.ceil(size / BUCKET_BYTES)
    try:
        with tempfile.TemporaryFile() as file:
            buckets = _Buckets(file, count)
            for chunk in chunks:
                buckets.add(chunk, rng.integers(count, size=len(chunk)))
            for number in range(count):
                rows = buckets.read(number)
                order = rng.permutation(len(rows))
                for start in range(0, len(rows), _CHUNK_ROWS):
                    yield rows.take(order[start : start + _CHUNK_ROWS])
                del rows  # before the next is read
    except OSError as error:
        raise MeepleError(
            f"cannot shuffle in the temporary folder {tempfile.gettempdir()}: {error.strerror}; "
            "set TMPDIR to another"
        ) from None


class _Buckets:
    """Each chunk leaves a compressed piece for each bucket in the file."""

    def __init__(self, file: IO[bytes], count: int) -> None:
        self._file = file
        self._count = count
        self._dtype: np.dtype[Any] | None = None
        self._offsets: list[NDArray[np.int64]] = []  # by chunk: its pieces' starts, and its end
        self._lengths: list[NDArray[np.int64]] = []  # by chunk: its pieces' rows

    def add(self, chunk: Rows, buckets: NDArray[np.int64]) -> None:
        offsets = [self._file.tell()]
        for number in range(self._count):
            piece = chunk.compress(buckets == number)
            self._file.write(pa.compress(piece.tobytes(), _CODEC, asbytes=True))
            offsets.append(self._file.tell())
        self._dtype = chunk.dtype
        self._offsets.append(np.array(offsets))
        self._lengths.append(np.bincount(buckets, minlength=self._count))

    def read(self, number: int) -> Rows:
        lengths = [each[number] for each in self._lengths]
        rows = np.empty(sum(lengths), self._dtype)
        pieces = np.split(rows, np.cumsum(lengths[:-1], dtype=int))
        for piece, offsets in zip(pieces, self._offsets, strict=True):
            if len(piece):
                self._file.seek(offsets[number])
                stored = self._file.read(offsets[number + 1] - offsets[number])
                piece[:] = np.frombuffer(pa.decompress(stored, piece.nbytes, _CODEC), rows.dtype)
        return rows
