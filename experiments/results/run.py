"""A finished or partly finished run."""

import contextlib
import functools
import html
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from experiments.results import repeats
from experiments.results.events import events_of
from experiments.results.hands import hands_of, holders
from experiments.results.replay import Replay, Replayer
from experiments.results.seating import seating_columns, seating_of
from experiments.runner.execution import Speed
from experiments.runner.plan import game_of
from experiments.stats.estimate import CONFIDENCE
from experiments.stats.members import Seating
from experiments.stats.tally import COLUMNS, Groups, Tally, groups_by, tally
from experiments.store import columns
from experiments.store.folders import Folder
from experiments.store.manifest import MAX_GAMES, Manifest, read_manifest
from experiments.store.parts import Part, sound_parts
from meeple_sim import Game, MeepleError
from meeple_sim.errors import checked_int, quote, require, unknown
from meeple_sim.files import user_path
from meeple_sim.rules.schema import distinct
from meeple_sim.threads import thread_count

_BLOCK_DEALS = 20_000
_EVENT_GAMES = 2000


class Run:
    """The results of `simulate`. A stored run stays on disk, and is read a part at a time.

    Attributes:
        path: Its folder, or None if it is held in memory.
        speed: Straight from `simulate`, the `games`, `decisions` and `seconds` that it took.
    """

    _game: Game | None = None  # a pickle leaves it out
    speed: Speed | None = None  # only straight from `simulate`

    def __init__(
        self,
        manifest: Manifest,
        pieces: Sequence[Part | pa.Table],
        path: Path | None = None,
        weights: bytes | None = None,
        game: Game | None = None,
    ) -> None:
        self._manifest = manifest
        self._pieces = pieces
        self._weights = weights  # that were fitted for it; a stored run's are in a file
        self.path = path
        self._game = game
        self.whole = self  # the run of which this is the start

    def of(self, game: Game) -> "Run":
        """The same run, for a caller that has its game loaded.

        :meta private:
        """
        return Run(self._manifest, self._pieces, self.path, self._weights, game)

    @property
    def game(self) -> Game:
        """As it was played. For a run that was opened or unpickled, it must be installed."""
        self._game = self._game or game_of(self._manifest)
        return self._game

    @property
    def manifest(self) -> Manifest:
        return self._manifest

    @property
    def settings(self) -> dict[str, Any]:
        """The contents of ``run.json``."""
        return self._manifest.model_dump()

    @property
    def games(self) -> int:
        """How many games it holds."""
        return sum(len(_games_in(piece)) for piece in self._pieces)

    @property
    def complete(self) -> bool:
        """Whether it holds all the games that were asked for."""
        return self.games == self._manifest.games

    @functools.cached_property
    def results(self) -> pd.DataFrame:
        """One row for each game and seat."""
        names = columns.shown_names(self._manifest)
        nothing = columns.schema(self._manifest).empty_table().select(names)
        tables = list(self._read(names)) or [nothing]
        return columns.to_frame(self._manifest, pa.concat_tables(tables))

    def summary(self, by: str | Sequence[str] = "agent") -> pd.DataFrame:
        """Win share and mean score, with 95% intervals, without loading the run whole.

        `by` is ``"agent"``, ``"seat"``, or one of the game's statistics or dealt hands; or a list
        of those, for a row for each combination. The share is one seat's: with four players an
        average agent has 0.25, however many seats it fills. Games that agents keep repeating move
        for move count once.
        """
        names = list(by) if isinstance(by, list | tuple) else [by]
        named = names and all(isinstance(name, str) for name in names)
        require(bool(named), f"by must be a column's name or a list of them, not {quote(by)}")
        distinct("by", names)
        tallies = self._tally(names, CONFIDENCE)
        index = pd.MultiIndex.from_tuples(list(tallies), names=names)
        rows = [found.to_row() for found in tallies.values()]
        return pd.DataFrame(rows, index if len(names) > 1 else index.get_level_values(0))

    def without_repeats(self) -> "Run":
        """The run that estimates rest on: itself, unless its agents kept playing the same games.

        It is then the first deals, with as many games as were distinct. Unlike the distinct games
        themselves, those are a fair sample.

        :meta private:
        """
        return self if self._distinct_deals is None else self.first_deals(self._distinct_deals)

    def first_deals(self, deals: int) -> "Run":
        games = deals * self._manifest.games_per_deal
        if games >= self._manifest.games:
            return self
        manifest = self._manifest.model_copy(update={"games": games})
        rows = list(self._blocks_of(range(games), games))
        start = Run(manifest, rows, self.path, self._weights, self._game)
        start.whole = self.whole
        return start

    @functools.cached_property
    def _distinct_deals(self) -> int | None:
        manifest = self._manifest
        sample = range(repeats.SAMPLE_DEALS * manifest.games_per_deal)
        glance = range(repeats.GLANCE_DEALS * manifest.games_per_deal)
        rows = next(self._blocks_of(sample, len(sample)), None)
        if rows is None or self.whole is not self:
            return None
        if repeats.distinct_deals(manifest, rows, repeats.RESULT_COLUMNS) is None:
            return None  # which needs neither the game nor its agents
        with contextlib.suppress(MeepleError):  # a run's columns serve without those
            threads = thread_count(None)
            rows = next(self.recorded(glance, len(glance), threads))
            if repeats.has_repeat(manifest, rows) and not repeats.chance_matters(
                self.game, manifest, rows
            ):
                rows = next(self.recorded(sample, len(sample), threads))
                return repeats.distinct_deals(manifest, rows, ["actions"])
        return None

    def replay(self, game: int) -> Replay:
        """Play one game again, and check that it ends as it did."""
        game = checked_int("game", game, 0, self._manifest.games - 1)
        for replay in self.replays(range(game, game + 1)):
            return replay
        raise MeepleError(f"game {game} has not been played; resume the run")

    def replays(self, games: range) -> Iterator[Replay]:
        replayer = Replayer(self.game, self._manifest, self.fitted_weights)
        return map(replayer.replay, self._blocks_of(games, 1))

    def events(self, games: range | None = None, *, threads: int | None = None) -> pd.DataFrame:
        """One row for each decision, of all its games or of those in `games`.

        If the run holds no actions, its agents play again, on `threads` threads.
        """
        if frames := list(self.stream_events(games, threads=threads)):
            return pd.concat(frames, ignore_index=True)
        nothing = columns.schema(self._manifest.model_copy(update={"record": True})).empty_table()
        return events_of(self.game, self._manifest, nothing)

    def stream_events(
        self, games: range | None = None, *, chunk: int = _EVENT_GAMES, threads: int | None = None
    ) -> Iterator[pd.DataFrame]:
        """`events`, for `chunk` games at a time, so that a run of any size fits in memory."""
        games = range(self._manifest.games) if games is None else games
        valid = isinstance(games, range) and games.step == 1
        require(
            valid, f"games must be a range with no step, such as range(100), not {quote(games)}"
        )
        chunk = checked_int("chunk", chunk, 1, MAX_GAMES)
        blocks = self.recorded(games, chunk, thread_count(threads))
        return (events_of(self.game, self._manifest, rows) for rows in blocks)

    def recorded(self, games: range, chunk: int, threads: int) -> Iterator[pa.Table]:
        """The rows that it holds of `games`, with their actions, `chunk` games at a time.

        :meta private:
        """
        replayer = Replayer(self.game, self._manifest, self.fitted_weights)
        return (replayer.with_actions(rows, threads) for rows in self._blocks_of(games, chunk))

    def _blocks_of(self, games: range, size: int) -> Iterator[pa.Table]:
        def parts(players: int) -> Iterator[pa.Table]:
            for piece in self._pieces:
                held = _games_in(piece)
                if wanted := range(max(held.start, games.start), min(held.stop, games.stop)):
                    first = held.index(wanted.start) * players
                    yield _rows_of(piece, self._columns).slice(first, len(wanted) * players)

        return columns.in_blocks(parts(self._manifest.players), size * self._manifest.players)

    def fitted_weights(self) -> bytes | None:
        """Those that were trained for this run, if any.

        :meta private:
        """
        record = self._manifest.panel
        return record.read(self.path) if record and self.path else self._weights

    def tally(self, by: str, confidence: float = CONFIDENCE) -> dict[Any, Tally]:
        """The estimates behind `summary`. `confidence` is that of `Tally.corrected`.

        :meta private:
        """
        return {group: found for (group,), found in self._tally([by], confidence).items()}

    def _tally(self, by: Sequence[Any], confidence: float) -> dict[tuple[Any, ...], Tally]:
        manifest = self._manifest
        stored = ["agent", "seat", *manifest.statistics]
        levels = columns.categories(manifest)
        groupings: list[Callable[[pa.Table], Groups]] = []
        for name in by:
            if name in stored:
                groupings.append(functools.partial(groups_by, name))
            else:
                hands = self._hands()
                require(name in hands, unknown("column", name, [*stored, *hands]))
                groupings.append(functools.partial(holders, self.game, manifest.seed, name))
                levels[name] = hands[name]

        def place(group: tuple[Any, ...]) -> list[Any]:
            pairs = zip(by, group, strict=True)
            return [levels[name].index(value) if name in levels else value for name, value in pairs]

        names = [*COLUMNS, *seating_columns(manifest), *(name for name in by if name in stored)]
        groups = functools.partial(_combinations, groupings)
        # An agent's strength is that of this very panel. A seat's share is a claim about the game.
        seat = functools.partial(seating_of, manifest, panels="agent" not in by)
        rows = self.without_repeats()._read(list(dict.fromkeys(names)))
        tallies = tally(rows, groups, confidence, seat)
        return {group: tallies[group] for group in sorted(tallies, key=place)}

    def _hands(self) -> dict[str, list[str]]:
        try:
            return hands_of(self.game)
        except MeepleError:  # a run's columns serve without its game
            return {}

    def _read(self, names: list[str] | None = None) -> Iterator[pa.Table]:
        return (_rows_of(piece, names or self._columns) for piece in self._pieces)

    @functools.cached_property
    def _columns(self) -> list[str]:
        """Parts are read by name, since two of them may hold these in different orders."""
        return list(columns.schema(self._manifest).names)

    def frames(self, names: list[str], deals: int = _BLOCK_DEALS) -> Iterator[pd.DataFrame]:
        """Some columns of a complete run, `deals` deals at a time, numbered from 0 in each.

        :meta private:
        """
        for rows in self.blocks(["deal", *names], deals * self._manifest.games_per_deal):
            frame = columns.to_frame(self._manifest, rows)
            yield frame.assign(deal=frame["deal"] - frame["deal"].iloc[0])

    def seated_frames(self, names: list[str]) -> Iterator[tuple[pd.DataFrame, Seating]]:
        """`frames`, each with what `Means` needs to count a panel's disagreement.

        :meta private:
        """
        for frame in self.frames(list(dict.fromkeys([*names, *seating_columns(self._manifest)]))):
            yield frame, seating_of(self._manifest, frame)

    def blocks(self, names: list[str] | None, games: int) -> Iterator[pa.Table]:
        """The rows of a complete run, `games` games at a time, however it was stored.

        :meta private:
        """
        return columns.in_blocks(self._read(names), games * self._manifest.players)

    def _repr_html_(self) -> str:
        """For Jupyter."""
        summary = self.summary("agent" if len(self._manifest.labels) > 1 else "seat")
        table = summary.to_html(float_format="{:z.3f}".format)
        return f"<p>{html.escape(repr(self)[1:-1])}</p>{table}"

    def __getstate__(self) -> dict[str, Any]:
        """Without the game, so that a pickle opens where that is not installed."""
        return {name: value for name, value in vars(self).items() if name != "_game"}

    def __repr__(self) -> str:
        manifest = self._manifest
        games = f"{self.games:,}" + ("" if self.complete else f" of {manifest.games:,}")
        return f"<Run of {manifest.game}: {games} games, {', '.join(manifest.labels)}>"


def paired(runs: Iterable[Run]) -> list[Run]:
    """Runs of the same deals, without repeats, and still of the same deals."""
    varied = [run.without_repeats() for run in runs]
    deals = min(math.ceil(run.manifest.games / run.manifest.games_per_deal) for run in varied)
    return [run.first_deals(deals) for run in varied]


def _combinations(groupings: Sequence[Callable[[pa.Table], Groups]], rows: pa.Table) -> Groups:
    """The rows of each combination of groups. One that is twice in a group counts twice."""
    first, *others = (grouping(rows) for grouping in groupings)
    combined: Groups = {(group,): own for group, own in first.items()}
    for groups in others:
        narrowed: Groups = {}
        for group, members in groups.items():
            counts = np.bincount(members, minlength=len(rows))
            narrowed |= {(*key, group): own.repeat(counts[own]) for key, own in combined.items()}
        combined = {key: own for key, own in narrowed.items() if len(own)}
    return combined


def _rows_of(piece: Part | pa.Table, names: list[str]) -> pa.Table:
    return piece.read(names) if isinstance(piece, Part) else piece.select(names)


def _games_in(piece: Part | pa.Table) -> range:
    return piece.games if isinstance(piece, Part) else columns.games_in(piece)


def load_run(path: Folder) -> Run:
    """Open a run's folder, reading no rows yet. It need not be whole, nor its game installed."""
    folder = user_path(path).absolute()
    manifest = read_manifest(folder)
    require(not manifest.samples, f"{folder} holds self-play data; open it with load_selfplay")
    return Run(manifest, sound_parts(folder, manifest), folder)
