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
from meeple_sim.engine.thread_pool import signal_begun
from meeple_sim.envs.records import (
    ANY_SEAT,
    IDLE_ACTION,
    NEXT_STEP,
    NO_SEED,
    SAME_STEP,
    SCORE,
    EnvBatch,
    Slot,
)
from meeple_sim.envs.rewards import settle

STEPPED = -1


@kernel
def start(batch: EnvBatch, shown: Array[Float32], chosen: Array[Bool], seeds: Array[int]) -> int:
    """Begin the next episode in the chosen slots, and bring every slot's view up to date."""
    _begin(batch)
    for index in range(batch.first, batch.stop):
        if chosen[index]:
            if seeds[index] != NO_SEED:
                batch.slots[index].root = root_of(seeds[index])
                batch.slots[index].deals = 0
            _clear_step(batch, batch.slots[index])
            _deal(batch, index)
        _report(batch, index)
        _observe(batch, index, shown)
    return STEPPED


@kernel
def step(batch: EnvBatch, shown: Array[Float32], checked: bool) -> int:
    """Play `batch.actions` and return STEPPED; or change nothing and return a slot that cannot."""
    _begin(batch)
    refused = STEPPED if checked else _first_refused(batch)
    if refused != STEPPED:
        return refused
    for index in range(batch.first, batch.stop):
        _fetch_next(batch, index)
        slot = batch.slots[index]
        if slot.ended:
            _clear_step(batch, slot)
        deal = slot.movers == 0
        if not deal:
            _act(batch, index)
            deal = slot.ended and batch.autoreset == SAME_STEP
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
    """In the first slot, play ``actions[seat]`` for each of `seats`, unless one forfeits."""
    slot = batch.slots[0]
    state = _state(batch, 0)
    slot.forfeits = forfeits
    slot.movers = 0
    movers = 0
    for seat in range(batch.engine.players):
        if has_bit(seats, seat) and forfeits == 0:
            if not _is_legal(batch, state, seat, actions[seat]):
                raise RuntimeError("one seat's action made another's illegal in the same turn")
            movers = engine.apply(batch.engine, state, seat, actions[seat], slot.chance)
    _finish_step(batch, slot, state, movers)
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
    for index in range(len(batch.slots)):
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
    slot = batch.slots[index]
    if slot.movers == 0:
        return slot.ended and batch.autoreset == NEXT_STEP
    if not 0 <= batch.actions[index] < batch.action_count:
        return False
    return not batch.raise_on_illegal or _is_offered(batch, index)


@jit
def _clear_step(batch: EnvBatch, slot: Slot) -> None:
    slot.forfeits = 0
    slot.ended = False
    slot.reward = 0.0
    for seat in range(batch.engine.players):
        slot.rewards[seat] = 0.0


@jit
def _deal(batch: EnvBatch, index: int) -> None:
    """Episode n after a seed has the chance and the agents' randomness of game n of a run."""
    slot = batch.slots[index]
    state = _state(batch, index)
    batch.episodes[index] += 1
    players = batch.engine.players
    deal = slot.deals
    slot.deals = deal + 1
    slot.chance = deal_key(slot.root, deal)
    slot.movers = 0
    for seat in range(players):
        slot.rng_key[seat] = agent_key(slot.root, deal, seat)
        slot.decisions[seat] = 0
        slot.paid[seat] = 0.0
    slot.seat = batch.fixed_seat
    if slot.seat == ANY_SEAT:
        slot.seat = below(line_up_key(slot.root, deal), players)
    engine.reset(batch.engine, state, slot.chance)
    movers = _let_opponents_play(batch, index, engine.to_move(batch.engine, state))
    if movers == 0:
        raise RuntimeError("the game ended before the learner had a decision to make")
    _hand_over(batch, slot, movers)


@jit
def _act(batch: EnvBatch, index: int) -> None:
    slot = batch.slots[index]
    state = _state(batch, index)
    # No game is in progress until the step is whole, so an opponent's error forces a reset.
    slot.actor = slot.seat
    slot.movers = 0
    movers = 0
    if _is_offered(batch, index):
        movers = _play(batch, index, slot.seat, batch.actions[index])
        movers = _let_opponents_play(batch, index, movers)
    else:
        slot.forfeits = 1 << slot.seat
    _finish_step(batch, slot, state, movers)


@jit
def _let_opponents_play(batch: EnvBatch, index: int, movers: int) -> int:
    """Play until the learner is to move. In a simultaneous turn it therefore goes first."""
    slot = batch.slots[index]
    state = _state(batch, index)
    while movers != 0 and not batch.self_play and not has_bit(movers, slot.seat):
        seat = lowest_bit(movers)
        opponent = _opponent(batch, index, seat)
        action = decide(opponent, state, seat, slot.rng_key[seat], slot.decisions[seat])
        slot.decisions[seat] += 1
        movers = _play(batch, index, seat, action)
    return movers


@jit
def _opponent(batch: EnvBatch, index: int, seat: int) -> Chooser:
    """The agent in that seat, turned to that slot."""
    learner = batch.slots[index].seat
    opponent = batch.opponents[seats_after(learner, seat, batch.engine.players) - 1]
    opponent.decision.slot = index
    opponent.decision.game = batch.episodes[index]
    return opponent


@jit
def _play(batch: EnvBatch, index: int, seat: int, action: int) -> int:
    slot = batch.slots[index]
    state = _state(batch, index)
    if batch.listening:
        for viewer in range(batch.engine.players):
            if viewer != slot.seat:
                opponent = _opponent(batch, index, viewer)
                rng_key = slot.rng_key[viewer]
                tell(opponent, viewer, rng_key, state, slot.chance, seat, action)
    return engine.apply(batch.engine, state, seat, action, slot.chance)


@jit
def _finish_step(batch: EnvBatch, slot: Slot, state: Bytes, movers: int) -> None:
    slot.ended = movers == 0
    settle(batch, slot, state)
    _hand_over(batch, slot, movers)


@jit
def _hand_over(batch: EnvBatch, slot: Slot, movers: int) -> None:
    slot.movers = movers
    if batch.self_play and movers != 0:
        slot.seat = lowest_bit(movers)


@jit
def _observe(batch: EnvBatch, index: int, rows: Array[Float32]) -> None:
    size = batch.engine.observation_size
    row = rows[index * size : (index + 1) * size]
    engine.observe(batch.engine, _state(batch, index), batch.slots[index].seat, row)


@jit
def _report(batch: EnvBatch, index: int) -> None:
    slot = batch.slots[index]
    columns = batch.columns
    columns.seat[index] = slot.seat
    _offer_actions(batch, index)
    if not (slot.ended or columns.ended[index] or batch.reward == SCORE):
        return  # the rest still read 0
    columns.reward[index] = slot.reward
    columns.ended[index] = slot.ended
    columns.illegal[index] = slot.forfeits != 0
    width = batch.engine.players if batch.self_play else 1
    for place in range(width):
        seat = place if batch.self_play else slot.actor
        cell = index * width + place
        result = slot.results[seat]
        columns.rewards[cell] = slot.rewards[seat]
        columns.score[cell] = result.score * slot.ended
        columns.rank[cell] = result.rank * slot.ended
        columns.win[cell] = result.win * slot.ended


@jit
def _offer_actions(batch: EnvBatch, index: int) -> None:
    slot = batch.slots[index]
    mask = batch.masks[index * batch.action_count : (index + 1) * batch.action_count]
    fill(mask, 0)
    if slot.movers == 0:
        mask[IDLE_ACTION] = 1
        return
    for action in engine.legal_actions(batch.engine, _state(batch, index), slot.seat, batch.buffer):
        mask[action] = 1
