"""Win share and score for each seat or agent, gathered a part at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from experiments.stats.estimate import Estimate
from experiments.stats.means import Mean

COLUMNS = ["game", "deal", "win", "score"]


@dataclass(frozen=True)
class Tally:
    games: int
    win: Estimate
    score: Estimate
    corrected: Estimate  # `win` at the confidence that a verdict rests on

    def to_row(self) -> dict[str, Any]:
        return {"games": self.games, **self.win.columns("win"), **self.score.columns("score")}


def tally(chunks: Iterable[pa.Table], by: str, confidence: float) -> dict[Any, Tally]:
    """A tally for each value of the column `by`, from rows of `COLUMNS` in order of game."""
    games = Counter[Any]()
    wins, scores = defaultdict[Any, Mean](Mean), defaultdict[Any, Mean](Mean)
    for rows in _whole_deals(chunks):
        groups = rows[by].combine_chunks().dictionary_encode()
        codes = groups.indices.fill_null(-1).to_numpy()
        game, deal, win, score = (rows[name].to_numpy() for name in COLUMNS)
        deal = np.concatenate([[0], np.cumsum(deal[1:] != deal[:-1])])  # from 0, with no gaps
        for code, group in enumerate(groups.dictionary.to_pylist()):
            if len(own := np.flatnonzero(codes == code)):
                games[group] += 1 + int(np.count_nonzero(np.diff(game[own])))
                counts = np.bincount(deal[own])
                wins[group].add(np.bincount(deal[own], win[own]), counts)
                scores[group].add(np.bincount(deal[own], score[own]), counts)
    return {
        group: Tally(games[group], mean.share(), scores[group].estimate(), mean.share(confidence))
        for group, mean in wins.items()
    }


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
