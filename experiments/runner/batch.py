"""Plays a range of a run's games on one thread, with no Python between moves."""

from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from experiments.runner import samples
from experiments.runner.plan import Plan
from experiments.runner.samples import SampleBuffers, decide_and_record
from experiments.store import columns
from experiments.store.manifest import Manifest
from meeple_sim import Game, engine
from meeple_sim.agent.seats import Chooser, any_listens, decide, member_of, new_chooser, tell
from meeple_sim.compiled import (
    CACHE_LINE,
    Bytes,
    array_of,
    array_over,
    as_numpy,
    call,
    kernel,
    new_array,
)
from meeple_sim.engine import Engine, Standings, handouts
from meeple_sim.engine.chance import (
    agent_key,
    deal_key,
    line_up_key,
    opening_key,
    root_key,
    shuffled,
)
from meeple_sim.engine.contract import MAX_PLAYERS
from meeple_sim.engine.gifts import NOT_YET, TAKEN
from meeple_sim.engine.handouts import Handout
from meeple_sim.kit import Array, Bool, Int32, Record, below, derive, jit, lowest_bit

MAX_CHUNK_GAMES = 8192
_MAX_RECORDED_STEPS = 2**22

BySeat = Annotated[Array[int], MAX_PLAYERS]


class Outcome(Record):
    """One seat's result in one game."""

    game: int
    deal: int
    seat: Int32
    agent: Int32
    member: Int32
    score: Int32
    rank: Int32
    win: float
    decisions: Int32
    restricted: Int32
    lifted: Int32
    gifted: Int32


class Batch(Record):
    engine: Engine
    root: int
    rotate: bool
    games_per_deal: int
    opening: int  # how many random moves begin each game
    stop: Array[Bool]
    choosers: Array[Chooser]  # one for each distinct agent
    listening: bool  # whether any of them must be told the moves
    ring: Array[int]  # the agents as given, in terms of `choosers`
    order: Array[int]
    handout: Handout
    random_game: int  # the game's kernel, if it can stand in for `play_game`; else 0

    # The game in play.
    state: Bytes
    standings: Standings
    statistics: Array[Int32]  # of one seat
    seated: BySeat
    agent_keys: BySeat
    decisions: BySeat
    restricted: BySeat
    lifted: BySeat

    # Results, with a row for each game and seat.
    outcomes: Array[Outcome]
    moves: Array[Int32]  # the actions in order of play, if they are being recorded
    movers: Array[Int32]
    samples: SampleBuffers
    steps: int


@kernel
def play_games(batch: Batch, first: int, count: int, figures: Array[Int32], stride: int) -> int:
    """Play games from number `first` on, and return how many were finished before any stop.

    `figures` gets a column for each score part and statistic. They begin `stride` cells apart.
    """
    batch.steps = 0
    for index in range(count):
        game = first + index
        deal = game // batch.games_per_deal
        seat_agents(batch, game, deal)
        handouts.begin(batch.handout, deal, batch.engine.players)
        if not play_game(batch, deal):
            return index
        write_rows(batch, index, game, deal)
        write_figures(batch, figures[index * batch.engine.players :], stride)
    return count


@jit
def seat_agents(batch: Batch, game: int, deal: int) -> None:
    """The ring is shuffled for a deal and turned for each game, so all play every seat once."""
    ring = batch.ring
    order = batch.order
    if batch.rotate:
        shuffled(order, len(ring), line_up_key(batch.root, deal))
    for seat in range(batch.engine.players):
        batch.seated[seat] = ring[order[(seat + game) % len(ring)] if batch.rotate else seat]
        batch.agent_keys[seat] = agent_key(batch.root, game, seat)
        batch.choosers[batch.seated[seat]].decision.game += 1
        batch.decisions[seat] = batch.restricted[seat] = batch.lifted[seat] = 0


@jit
def play_game(batch: Batch, deal: int) -> bool:
    chance = deal_key(batch.root, deal)
    engine.reset(batch.engine, batch.state, chance)
    if batch.random_game:
        buffer = batch.choosers[0].buffer
        rng_keys = batch.agent_keys
        call(
            batch.random_game, batch.engine, batch.state, buffer, chance, rng_keys, batch.decisions
        )
        return not batch.stop[0]
    movers = engine.to_move(batch.engine, batch.state)
    opened = 0
    while movers:
        if batch.handout.outcome == NOT_YET:
            movers = handouts.hand_out(batch.handout, batch.engine, batch.state, chance)
            if not movers:  # a gift may end the game
                break
        seat = lowest_bit(movers)
        rng_key = batch.agent_keys[seat]
        number = batch.decisions[seat]
        chooser = batch.choosers[batch.seated[seat]]
        recording = len(batch.moves) > 0
        if recording and batch.steps == len(batch.moves):
            raise RuntimeError("a game ran past its max_steps")
        if opened < batch.opening:
            choices = engine.legal_actions(batch.engine, batch.state, seat, chooser.buffer)
            action = choices[below(derive(opening_key(batch.root, deal), opened), len(choices))]
            chooser.restricted = chooser.lifted = False
            opened += 1
        elif len(batch.samples.masks) > 0:
            action = decide_and_record(
                batch.samples, batch.steps, chooser, batch.state, seat, rng_key, number
            )
        else:
            action = decide(chooser, batch.state, seat, rng_key, number)
        if batch.stop[0]:  # checked after the decision, which the stop may have cut short
            return False
        batch.decisions[seat] += 1
        batch.restricted[seat] += chooser.restricted
        batch.lifted[seat] += chooser.lifted
        if recording:
            batch.moves[batch.steps] = action
            batch.movers[batch.steps] = seat
            batch.steps += 1
        if batch.listening:
            tell_seats(batch, chance, seat, action)
        movers = engine.apply(batch.engine, batch.state, seat, action, chance)
    return True


@jit
def tell_seats(batch: Batch, chance: int, seat: int, action: int) -> None:
    for viewer in range(batch.engine.players):
        chooser = batch.choosers[batch.seated[viewer]]
        rng_key = batch.agent_keys[viewer]
        tell(chooser, viewer, rng_key, batch.state, chance, seat, action)


@jit
def write_rows(batch: Batch, index: int, game: int, deal: int) -> None:
    players = batch.engine.players
    engine.standings(batch.engine, batch.state, batch.standings)
    for seat in range(players):
        row = index * players + seat
        outcome = batch.outcomes[row]
        standing = batch.standings.seats[seat]
        outcome.game = game
        outcome.deal = deal
        outcome.seat = seat
        outcome.agent = batch.seated[seat]
        outcome.decisions = batch.decisions[seat]
        outcome.member = member_of(batch.choosers[outcome.agent], batch.agent_keys[seat])
        outcome.restricted = batch.restricted[seat]
        outcome.lifted = batch.lifted[seat]
        outcome.gifted = (seat == batch.handout.seat) & (batch.handout.outcome == TAKEN)
        outcome.score = standing.score
        outcome.rank = standing.rank
        outcome.win = standing.win


@jit
def write_figures(batch: Batch, figures: Array[Int32], stride: int) -> None:
    players = batch.engine.players
    parts = batch.standings.parts
    width = len(parts) // players
    for seat in range(players):
        engine.measure(batch.engine, batch.state, seat, batch.statistics)
        for column, points in enumerate(parts[seat * width : (seat + 1) * width]):
            figures[column * stride + seat] = points
        for column, value in enumerate(batch.statistics, width):
            figures[column * stride + seat] = value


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
        limit = min(limit, max(steps // _most_steps(plan), 1))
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
        choosers = [new_chooser(spec, game, stop) for spec in plan.seated()]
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
            state=game.new_state_memory(),
            standings=game.new_standings(),
            outcomes=new_array(Outcome, rows),
            statistics=new_array(Int32, len(game.statistic_columns)),
            moves=new_array(Int32, steps),
            movers=new_array(Int32, steps),
            samples=samples.new_buffers(game, steps if manifest.samples else 0),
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
        if manifest.samples:
            return samples.to_table(manifest, batch.samples, outcomes, *self._moves(outcomes))
        values = {name: outcomes[name].copy() for name in outcomes.dtype.names or ()}
        values.update(zip(self._figures, figures, strict=True))
        if manifest.record:
            moves, owners = self._moves(outcomes)
            values["actions"] = moves[np.argsort(owners, kind="stable")]
        return columns.to_table(manifest, values)

    @property
    def decisions_so_far(self) -> int:
        """In the game that was last begun."""
        return sum(self.batch.decisions)

    def _play(self, games: range) -> NDArray[np.int32]:
        """The figures of the games that were finished, by column."""
        players = self._manifest.players
        line = CACHE_LINE // np.dtype(np.int32).itemsize
        # An odd number of cache lines, or the columns would all compete for one set of them.
        stride = (-(-len(games) * players // line) | 1) * line
        figures = np.empty((len(self._figures), stride), np.int32)
        finished = play_games(self.batch, games.start, len(games), array_over(figures), stride)
        return figures[:, : finished * players]

    def _moves(self, outcomes: NDArray[Any]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The actions in order of play, and the row of `outcomes` of the seat that made each."""
        players = self._manifest.players
        lengths = outcomes["decisions"].reshape(-1, players).sum(axis=1)
        firsts = np.repeat(np.arange(len(lengths)) * players, lengths)
        movers = as_numpy(self.batch.movers)[: len(firsts)]
        return as_numpy(self.batch.moves)[: len(firsts)], firsts + movers
