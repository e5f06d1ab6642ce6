"""Win share and score for each seat or agent, gathered a part at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from experiments.stats.estimate import Estimate, Variance
from experiments.stats.means import Mean
from experiments.stats.members import Seating

COLUMNS = ["deal", "win", "score"]

Groups = dict[Any, NDArray[np.intp]]  # the numbers of each group's rows


@dataclass(frozen=True)
class Tally:
    games: int
    win: Estimate
    score: Estimate
    corrected: Estimate  # `win` at the confidence that a verdict rests on
    variance: Variance  # of `win`
    members: list[Estimate]  # `win` by each member of a panel alone
    seats: int = 0  # the rows that went into it

    @classmethod
    def of(cls, games: int, wins: Mean, scores: Mean, confidence: float) -> "Tally":
        return cls(
            games=games,
            win=wins.share(),
            score=scores.estimate(),
            corrected=wins.share(confidence),
            variance=wins.variance(),
            members=wins.shares_by_member(),
            seats=int(wins.counts.item()),
        )

    def to_row(self) -> dict[str, Any]:
        return {"games": self.games, **self.win.columns("win"), **self.score.columns("score")}


def groups_by(column: str, rows: pa.Table) -> Groups:
    values = rows[column].combine_chunks().dictionary_encode()
    codes = values.indices.fill_null(-1).to_numpy()
    groups = values.dictionary.to_pylist()
    return {group: np.flatnonzero(codes == code) for code, group in enumerate(groups)}


def tally(
    chunks: Iterable[pa.Table],
    groups: Callable[[pa.Table], Groups],
    confidence: float,
    seat: Callable[[pa.Table], Seating],
) -> dict[Any, Tally]:
    """A tally for each of the `groups`, from rows of `COLUMNS` in order of game."""
    games = Counter[Any]()
    wins = defaultdict[Any, Mean](Mean)
    scores = defaultdict[Any, Mean](Mean)
    for rows in _whole_deals(chunks):
        seating = seat(rows)
        win = rows["win"].to_numpy()
        score = rows["score"].to_numpy()
        played = len(seating.deal)
        for group, own in groups(rows).items():
            if len(own):
                game = own // (len(rows) // played)
                counts = np.bincount(game, minlength=played)
                games[group] += int(np.count_nonzero(counts))
                wins[group].add(np.bincount(game, win[own], played), counts, seating)
                scores[group].add(np.bincount(game, score[own], played), counts, seating)
    return {group: Tally.of(games[group], wins[group], scores[group], confidence) for group in wins}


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
