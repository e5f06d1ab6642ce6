"""The points that Optuna has suggested, kept so that a resume does not depend on its version."""

from pathlib import Path

from experiments.store.documents import Document
from meeple_sim.files import write_atomically

FILE = "suggestions.json"
Point = tuple[float, ...]  # for each rule, a real number, or a place among its values


class _Saved(Document):
    points: list[list[int | float]]


class Suggestions:
    """In order, with those that were never played."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder / FILE if folder else None
        stored = _Saved.read(self._path).points if self._path and self._path.exists() else []
        self.points: list[Point] = [tuple(point) for point in stored]

    def keep(self, points: list[Point]) -> None:
        self.points = points
        if self._path:
            write_atomically(self._path, _Saved(points=list(map(list, points))).to_json())
