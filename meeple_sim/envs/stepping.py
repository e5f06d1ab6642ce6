"""The kernels behind every environment: deal, play the learner's action, let opponents reply."""

from meeple_sim import engine
from meeple_sim.agent.seats import Chooser, decide, tell
from meeple_sim.compiled import (
    CACHE_LINE,
    Array,
    Bool,
    Bytes,
    Float32,
    jit,
    kernel,
    lowest_bit,
    prefetch,
)
from meeple_sim.engine.arrays import contains, fill, has_bit, seats_after
from meeple_sim.engine.chance import agent_key, below, deal_key, line_up_key, root_of
from meeple_sim.envs.crew import signal_begun
from meeple_sim.envs.records import (
    ANY_SEAT,
    IDLE_ACTION,
    NEXT_STEP,
    NO_SEED,
    SAME_STEP,
    SCORE,
    EnvBatch,
    Table,
)
from meeple_sim.envs.rewards import settle

STEPPED = -1


@kernel
def start(batch: EnvBatch, shown: Array[Float32], chosen: Array[Bool], seeds: Array[int]) -> int:
    """Begin the next episode at the chosen tables, and bring every table's view up to date."""
    _begin(batch)
    for index in range(batch.first, batch.stop):
        if chosen[index]:
            if seeds[index] != NO_SEED:
                batch.tables[index].root = root_of(seeds[index])
                batch.tables[index].deals = 0
            _clear_step(batch, batch.tables[index])
            _deal(batch, index)
        _report(batch, index)
        _observe(batch, index, shown)
    return STEPPED


@kernel
def step(batch: EnvBatch, shown: Array[Float32], checked: bool) -> int:
    """Play `batch.actions` and return STEPPED; or change nothing and return a table that cannot."""
    _begin(batch)
    refused = STEPPED if checked else _first_refused(batch)
    if refused != STEPPED:
        return refused
    for index in range(batch.first, batch.stop):
        _fetch_next(batch, index)
        table = batch.tables[index]
        if table.ended:
            _clear_step(batch, table)
        deal = table.movers == 0
        if not deal:
            _act(batch, index)
            deal = table.ended and batch.autoreset == SAME_STEP
            if deal:
                _observe(batch, index, batch.final_observations)
        if deal:
            _deal(batch, index)
        _report(batch, index)
    # A pass of its own, because the rules' code and this together overflow the processor's caches.
    for index in range(batch.first, batch.stop):
        _observe(batch, index, shown)
    return STEPPED


@kernel
def check(batch: EnvBatch) -> int:
    """For several threads, before any of them steps."""
    return _first_refused(batch)


@kernel
def step_together(batch: EnvBatch, actions: Array[int], seats: int, forfeits: int) -> int:
    """At the first table, play ``actions[seat]`` for each of `seats`, unless one forfeits."""
    table = batch.tables[0]
    state = _state(batch, 0)
    table.forfeits = forfeits
    table.movers = 0
    movers = 0
    for seat in range(batch.engine.players):
        if has_bit(seats, seat) and forfeits == 0:
            if not _is_legal(batch, state, seat, actions[seat]):
                raise RuntimeError("one seat's action made another's illegal in the same turn")
            movers = engine.apply(batch.engine, state, seat, actions[seat], table.chance)
    _finish_step(batch, table, state, movers)
    return 0


@jit
def _begin(batch: EnvBatch) -> None:
    if batch.first == 0:
        signal_begun(batch.signals)


@jit
def _state(batch: EnvBatch, index: int) -> Bytes:
    return batch.states[index * batch.state_size : (index + 1) * batch.state_size]


@jit
def _fetch_next(batch: EnvBatch, index: int) -> None:
    """Many games do not fit in the cache, so the next is fetched while this one is played."""
    state = _state(batch, min(index + 1, batch.stop - 1))
    for start in range(0, len(state), CACHE_LINE):
        prefetch(state[start:])


@jit
def _first_refused(batch: EnvBatch) -> int:
    for index in range(len(batch.tables)):
        if not _can_step(batch, index):
            return index
    return STEPPED


@jit
def _is_legal(batch: EnvBatch, state: Bytes, seat: int, action: int) -> bool:
    if not has_bit(engine.to_move(batch.engine, state), seat):
        return False
    return contains(engine.legal_actions(batch.engine, state, seat, batch.buffer), action)


@jit
def _is_offered(batch: EnvBatch, index: int) -> bool:
    return batch.masks[index * batch.action_count + batch.actions[index]] != 0


@jit
def _can_step(batch: EnvBatch, index: int) -> bool:
    table = batch.tables[index]
    if table.movers == 0:
        return table.ended and batch.autoreset == NEXT_STEP
    if not 0 <= batch.actions[index] < batch.action_count:
        return False
    return not batch.raise_on_illegal or _is_offered(batch, index)


@jit
def _clear_step(batch: EnvBatch, table: Table) -> None:
    table.forfeits = 0
    table.ended = False
    table.reward = 0.0
    for seat in range(batch.engine.players):
        table.rewards[seat] = 0.0


@jit
def _deal(batch: EnvBatch, index: int) -> None:
    """Episode n after a seed has the chance and the agents' luck of game n of a run."""
    table = batch.tables[index]
    state = _state(batch, index)
    batch.episodes[index] += 1
    players = batch.engine.players
    deal = table.deals
    table.deals = deal + 1
    table.chance = deal_key(table.root, deal)
    table.movers = 0
    for seat in range(players):
        table.luck[seat] = agent_key(table.root, deal, seat)
        table.decisions[seat] = 0
        table.paid[seat] = 0.0
    table.seat = batch.fixed_seat
    if table.seat == ANY_SEAT:
        table.seat = below(line_up_key(table.root, deal), players)
    engine.reset(batch.engine, state, table.chance)
    movers = _let_opponents_play(batch, index, engine.to_move(batch.engine, state))
    if movers == 0:
        raise RuntimeError("the game ended before the learner had a decision to make")
    _hand_over(batch, table, movers)


@jit
def _act(batch: EnvBatch, index: int) -> None:
    table = batch.tables[index]
    state = _state(batch, index)
    # No game is in progress until the step is whole, so an opponent's error forces a reset.
    table.actor = table.seat
    table.movers = 0
    movers = 0
    if _is_offered(batch, index):
        movers = _play(batch, index, table.seat, batch.actions[index])
        movers = _let_opponents_play(batch, index, movers)
    else:
        table.forfeits = 1 << table.seat
    _finish_step(batch, table, state, movers)


@jit
def _let_opponents_play(batch: EnvBatch, index: int, movers: int) -> int:
    """Play until the learner is to move. In a simultaneous turn it therefore goes first."""
    table = batch.tables[index]
    state = _state(batch, index)
    while movers != 0 and not batch.self_play and not has_bit(movers, table.seat):
        seat = lowest_bit(movers)
        opponent = _opponent(batch, index, seat)
        action = decide(opponent, state, seat, table.luck[seat], table.decisions[seat])
        table.decisions[seat] += 1
        movers = _play(batch, index, seat, action)
    return movers


@jit
def _opponent(batch: EnvBatch, index: int, seat: int) -> Chooser:
    """The agent in that seat, turned to that table."""
    learner = batch.tables[index].seat
    opponent = batch.opponents[seats_after(learner, seat, batch.engine.players) - 1]
    opponent.decision.table = index
    opponent.decision.game = batch.episodes[index]
    return opponent


@jit
def _play(batch: EnvBatch, index: int, seat: int, action: int) -> int:
    table = batch.tables[index]
    state = _state(batch, index)
    if batch.listening:
        for viewer in range(batch.engine.players):
            if viewer != table.seat:
                opponent = _opponent(batch, index, viewer)
                luck = table.luck[viewer]
                tell(opponent, viewer, luck, state, table.chance, seat, action)
    return engine.apply(batch.engine, state, seat, action, table.chance)


@jit
def _finish_step(batch: EnvBatch, table: Table, state: Bytes, movers: int) -> None:
    table.ended = movers == 0
    settle(batch, table, state)
    _hand_over(batch, table, movers)


@jit
def _hand_over(batch: EnvBatch, table: Table, movers: int) -> None:
    table.movers = movers
    if batch.self_play and movers != 0:
        table.seat = lowest_bit(movers)


@jit
def _observe(batch: EnvBatch, index: int, rows: Array[Float32]) -> None:
    size = batch.engine.observation_size
    row = rows[index * size : (index + 1) * size]
    engine.observe(batch.engine, _state(batch, index), batch.tables[index].seat, row)


@jit
def _report(batch: EnvBatch, index: int) -> None:
    table = batch.tables[index]
    columns = batch.columns
    columns.seat[index] = table.seat
    _offer_actions(batch, index)
    if not (table.ended or columns.ended[index] or batch.reward == SCORE):
        return  # the rest still read 0
    columns.reward[index] = table.reward
    columns.ended[index] = table.ended
    columns.illegal[index] = table.forfeits != 0
    width = batch.engine.players if batch.self_play else 1
    for place in range(width):
        seat = place if batch.self_play else table.actor
        cell = index * width + place
        result = table.results[seat]
        columns.rewards[cell] = table.rewards[seat]
        columns.score[cell] = result.score * table.ended
        columns.rank[cell] = result.rank * table.ended
        columns.win[cell] = result.win * table.ended


@jit
def _offer_actions(batch: EnvBatch, index: int) -> None:
    table = batch.tables[index]
    mask = batch.masks[index * batch.action_count : (index + 1) * batch.action_count]
    fill(mask, 0)
    if table.movers == 0:
        mask[IDLE_ACTION] = 1
        return
    for action in engine.legal_actions(
        batch.engine, _state(batch, index), table.seat, batch.buffer
    ):
        mask[action] = 1
