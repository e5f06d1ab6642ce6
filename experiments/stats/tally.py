"""Win share and score for each seat or agent, gathered a part at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from experiments.stats.means import Mean


@dataclass
class Tally:
    games: int = 0
    win: Mean = field(default_factory=Mean)
    score: Mean = field(default_factory=Mean)

    def to_row(self) -> dict[str, Any]:
        return {"games": self.games, **self.win.row("win", share=True), **self.score.row("score")}


def columns_for(by: str) -> list[str]:
    return ["game", "deal", "win", "score", by]


def tally(chunks: Iterable[pa.Table], by: str) -> dict[Any, Tally]:
    """A tally for each value of the column `by`, from rows in order of game."""
    tallies: dict[Any, Tally] = {}
    for rows in _whole_deals(chunks):
        groups = rows[by].combine_chunks().dictionary_encode()
        codes = groups.indices.fill_null(-1).to_numpy()
        games, deals = rows["game"].to_numpy(), rows["deal"].to_numpy()
        deals = np.concatenate([[0], np.cumsum(deals[1:] != deals[:-1])])
        values = {name: rows[name].to_numpy() for name in ("win", "score")}
        for code, group in enumerate(groups.dictionary.to_pylist()):
            if not len(mine := np.flatnonzero(codes == code)):
                continue
            found = tallies.setdefault(group, Tally())
            found.games += 1 + int(np.count_nonzero(np.diff(games[mine])))
            counts = np.bincount(deals[mine]).astype(float)
            for name, column in values.items():
                getattr(found, name).add(np.bincount(deals[mine], column[mine]), counts)
    return tallies


def _whole_deals(chunks: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """The same rows, cut so that no deal is split."""
    held = None
    for chunk in chunks:
        rows = chunk if held is None else pa.concat_tables([held, chunk])
        last_deal = pc.index(rows["deal"], rows["deal"][-1]).as_py()
        if last_deal:
            yield rows.slice(0, last_deal)
        held = rows.slice(last_deal)
    if held is not None:
        yield held
