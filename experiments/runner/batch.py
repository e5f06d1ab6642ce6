"""Plays a range of a run's games on one thread, with no Python between moves."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from experiments.runner import samples
from experiments.runner.loop import Batch, Outcome, Slot, play_games
from experiments.runner.plan import Plan
from experiments.store import columns
from experiments.store.manifest import Manifest
from meeple_sim import Game
from meeple_sim.agent.seats import Chooser, any_listens, new_chooser
from meeple_sim.compiled import CACHE_LINE, array_of, array_over, as_numpy, new_array
from meeple_sim.engine import handouts
from meeple_sim.engine.chance import root_key
from meeple_sim.engine.handouts import Handout
from meeple_sim.kit import Array, Bool, Int32, UInt8

MAX_CHUNK_GAMES = 8192
_MAX_RECORDED_STEPS = 2**22
_BATCHED_ROOM = 16  # times the usual memory for records, rather than a smaller batch


def handout_of(game: Game, manifest: Manifest) -> Handout:
    gift = manifest.gift
    return handouts.new_handout(game, gift.name, gift.round) if gift else Handout()


def _most_steps(plan: Plan) -> int:
    """In one game."""
    extra = handouts.gifts_of(plan.game).extra_steps if plan.manifest.gift else 0
    return plan.game.layout.max_steps + extra


def chunk_limit(plan: Plan) -> int:
    """The most games that `Simulator.play` takes at once."""
    manifest = plan.manifest
    limit = MAX_CHUNK_GAMES
    if manifest.record or manifest.samples:
        steps = samples.most_steps(plan.game) if manifest.samples else _MAX_RECORDED_STEPS
        batch = min(plan.batch_size, _BATCHED_ROOM * steps // _most_steps(plan))
        limit = min(limit, max(steps // _most_steps(plan), batch, 1))
    return min(limit, manifest.games)


class Simulator:
    """The agents and buffers of one thread."""

    def __init__(self, plan: Plan, stop: Array[Bool] | None = None) -> None:
        game = plan.game
        manifest = plan.manifest
        stop = new_array(Bool, 1) if stop is None else stop
        self._manifest = manifest
        self._limit = chunk_limit(plan)
        rows = self._limit * game.players
        self._figures = [*columns.part_names(manifest), *game.statistic_columns]
        steps = self._limit * _most_steps(plan) if manifest.record or manifest.samples else 0
        slots = min(plan.batch_size, self._limit)
        choosers = [new_chooser(spec, game, stop, slots) for spec in plan.seated()]
        plain = not (steps or manifest.gift or manifest.opening) and all(
            each.uniform for each in choosers
        )
        self.batch = Batch(
            engine=game.plain_engine,
            root=root_key(manifest.seed),
            rotate=manifest.rotate,
            games_per_deal=manifest.games_per_deal,
            opening=manifest.opening,
            stop=stop,
            choosers=array_of(Chooser, choosers),
            listening=any_listens(choosers),
            ring=array_of(int, [manifest.labels.index(agent.label) for agent in manifest.agents]),
            order=new_array(int, len(manifest.agents)),
            handout=handout_of(game, manifest),
            random_game=game.kernels["random_game"].address if plain else 0,
            slots=new_array(Slot, slots),
            states=new_array(UInt8, slots * game.state_size),
            standings=game.new_standings(),
            outcomes=new_array(Outcome, rows),
            statistics=new_array(Int32, len(game.statistic_columns)),
            moves=new_array(Int32, steps),
            owners=new_array(Int32, steps),
            samples=samples.new_buffers(game, manifest, steps),
        )
        self._play(range(0))  # loads or compiles the kernel now, on this thread

    def play(self, games: range) -> pa.Table:
        """The rows of these games; after a stop, of those that were finished."""
        if len(games) > self._limit:
            raise ValueError(f"a chunk holds at most {self._limit} games")
        batch = self.batch
        manifest = self._manifest
        figures = self._play(games)
        outcomes = as_numpy(batch.outcomes)[: figures.shape[1]]
        moves = as_numpy(batch.moves)
        owners = as_numpy(batch.owners)[: batch.steps]
        if manifest.samples:
            steps = _steps_by(owners // manifest.players, len(outcomes) // manifest.players)
            return samples.to_table(manifest, batch.samples, outcomes, steps, moves, owners)
        values = {name: outcomes[name].copy() for name in outcomes.dtype.names or ()}
        values.update(zip(self._figures, figures, strict=True))
        if manifest.record:
            values["actions"] = moves[_steps_by(owners, len(outcomes))]
        return columns.to_table(manifest, values)

    def _play(self, games: range) -> NDArray[np.int32]:
        """The figures of the games that were finished, by column."""
        players = self._manifest.players
        line = CACHE_LINE // np.dtype(np.int32).itemsize
        # An odd number of cache lines, or the columns would all compete for one set of them.
        stride = (-(-len(games) * players // line) | 1) * line
        figures = np.empty((len(self._figures), stride), np.int32)
        finished = play_games(self.batch, games.start, len(games), array_over(figures), stride)
        return figures[:, : finished * players]


def _steps_by(groups: NDArray[np.int32], finished: int) -> NDArray[np.intp]:
    """The steps of the first `finished` groups: group by group, and each in order of play."""
    narrow = groups.astype(np.min_scalar_type(groups.max(initial=0)))  # which sorts by radix
    return np.argsort(narrow, kind="stable")[: np.count_nonzero(groups < finished)]
