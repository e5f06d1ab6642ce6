"""The kernels behind every environment: deal, play the learner's action, let opponents reply."""

from meeple_sim import engine
from meeple_sim.agent.batched import NO_TICKET, is_ticket
from meeple_sim.agent.seats import (
    Chooser,
    answer_queues,
    awaited_action,
    decide,
    empty_queues,
    tell,
)
from meeple_sim.compiled import (
    Array,
    Bool,
    CallbackError,
    Float32,
    Int8,
    call_back,
    copy_into,
    jit,
    kernel,
    lowest_bit,
)
from meeple_sim.engine.arrays import fill, has_bit, seats_after
from meeple_sim.engine.chance import agent_key, below, deal_key, line_up_key, root_of, rule_set_key
from meeple_sim.engine.positions import begin, fetch_next, is_legal, mark_legal, row_of, state_of
from meeple_sim.envs.records import (
    ANY_SEAT,
    DEALING,
    IDLE_ACTION,
    NEXT_STEP,
    NO_SEED,
    OPENING,
    READY,
    REPLYING,
    SAME_STEP,
    SCORE,
    EnvBatch,
    Slot,
)
from meeple_sim.envs.rewards import settle

STEPPED = -1

# The caller's own, with a row for each slot.
Observations = Array[Float32]
Masks = Array[Int8]


@kernel
def start(
    batch: EnvBatch, shown: Observations, masks: Masks, chosen: Array[Bool], seeds: Array[int]
) -> int:
    """Begin the next episode in the chosen slots, and bring every slot's view up to date."""
    empty_queues(batch.rules.opponents)
    for index in begin(batch.part):
        slot = batch.slots[index]
        slot.stage = READY
        slot.ticket = NO_TICKET
        if chosen[index]:
            if seeds[index] != NO_SEED:
                slot.root = root_of(seeds[index])
                slot.deals = 0
            _clear_step(batch, slot)
            slot.stage = DEALING
        _take_up_rules(batch, slot)
        _advance(batch, index)
    if not batch.pauses:
        _observe_all(batch, shown, masks)
    return STEPPED


@kernel
def step(batch: EnvBatch, shown: Observations, masks: Masks, checked: bool) -> int:
    """Play `batch.actions` and return STEPPED; or change nothing and return a slot that cannot."""
    rows = begin(batch.part)
    refused = STEPPED if checked else _first_refused(batch)
    if refused != STEPPED:
        return refused
    empty_queues(batch.rules.opponents)
    for index in rows:
        fetch_next(batch.part, index)
        slot = batch.slots[index]
        slot.ticket = NO_TICKET
        _take_up_rules(batch, slot)
        if slot.ended:
            _clear_step(batch, slot)
        if slot.movers == 0:
            slot.stage = DEALING
        else:
            _act(batch, index)
        _advance(batch, index)
    if not batch.pauses:
        _observe_all(batch, shown, masks)
    return STEPPED


@kernel
def resume(batch: EnvBatch, shown: Observations, masks: Masks) -> int:
    """After `start` or `step`: ask the batched opponents, until no slot waits for them."""
    waiting = True
    while waiting:
        answer_queues(batch.rules.opponents)  # which all the rule sets share
        waiting = False
        for index in range(batch.part.first, batch.part.stop):
            slot = batch.slots[index]
            if is_ticket(slot.ticket):
                _take_up_rules(batch, slot)
                _advance(batch, index)
                waiting |= is_ticket(slot.ticket)
    _observe_all(batch, shown, masks)
    return STEPPED


@kernel
def check(batch: EnvBatch) -> int:
    """For several threads, before any of them steps."""
    return _first_refused(batch)


@kernel
def step_together(batch: EnvBatch, actions: Array[int], seats: int, forfeits: int) -> int:
    """In the first slot, play ``actions[seat]`` for each of `seats`, unless one forfeits."""
    slot = batch.slots[0]
    part = batch.part
    slot.forfeits = forfeits
    slot.movers = slot.pending = 0
    for seat in range(part.engine.players):
        if has_bit(seats, seat) and forfeits == 0:
            if not is_legal(part, 0, seat, actions[seat]):
                raise RuntimeError("one seat's action made another's illegal in the same turn")
            state = state_of(part, 0)
            slot.pending = engine.apply(part.engine, state, seat, actions[seat], part.chances[0])
    _finish_step(batch, 0)
    return 0


@jit
def _first_refused(batch: EnvBatch) -> int:
    for index in range(len(batch.slots)):
        if not _can_step(batch, index):
            return index
    return STEPPED


@jit
def _is_offered(batch: EnvBatch, index: int) -> bool:
    return batch.masks[index * batch.part.engine.action_count + batch.actions[index]] != 0


@jit
def _can_step(batch: EnvBatch, index: int) -> bool:
    slot = batch.slots[index]
    if slot.movers == 0:
        return slot.ended and batch.autoreset == NEXT_STEP
    if not 0 <= batch.actions[index] < batch.part.engine.action_count:
        return False
    return not batch.raise_on_illegal or _is_offered(batch, index)


@jit
def _clear_step(batch: EnvBatch, slot: Slot) -> None:
    slot.forfeits = 0
    slot.ended = False
    slot.reward = 0.0
    for seat in range(batch.part.engine.players):
        slot.rewards[seat] = 0.0


@jit
def _take_up_rules(batch: EnvBatch, slot: Slot) -> None:
    """Before anything is done to a slot's game."""
    if len(batch.rule_sets) > 0:
        batch.rules = batch.rule_sets[slot.rule_set]
        batch.part.engine = batch.rules.engine


@jit
def _act(batch: EnvBatch, index: int) -> None:
    slot = batch.slots[index]
    # No game is in progress until the step is whole, so an opponent's error forces a reset.
    slot.actor = slot.seat
    slot.movers = slot.pending = 0
    slot.stage = REPLYING
    if _is_offered(batch, index):
        _play(batch, index, slot.seat, batch.actions[index])
    else:
        slot.forfeits = 1 << slot.seat


@jit
def _advance(batch: EnvBatch, index: int) -> None:
    """Go on from the slot's stage until the learner is to move, or the episode is over.

    The slot holds all its progress, so a game that waits for a batched opponent is left, and taken
    up again here. In a simultaneous turn the learner goes first.
    """
    slot = batch.slots[index]
    while slot.stage != READY:
        if slot.stage == DEALING:
            _deal(batch, index)
        while slot.pending != 0 and not batch.self_play and not has_bit(slot.pending, slot.seat):
            seat = lowest_bit(slot.pending)
            opponent = _opponent(batch, index, seat)
            state = state_of(batch.part, index)
            if is_ticket(slot.ticket):
                action = awaited_action(opponent, slot.ticket)
                slot.ticket = NO_TICKET
            else:
                action = decide(opponent, state, seat, slot.rng_key[seat], slot.decisions[seat])
            if is_ticket(action):
                slot.ticket = action
                return
            slot.decisions[seat] += 1
            _play(batch, index, seat, action)
        if slot.stage == OPENING:
            if slot.pending == 0:
                raise RuntimeError("the game ended before the learner had a decision to make")
            _hand_over(batch, slot)
        else:
            _finish_step(batch, index)
            if slot.ended and batch.autoreset == SAME_STEP:
                _observe(batch, index, batch.final_observations)
                slot.stage = DEALING
    _report(batch, index)


@jit
def _deal(batch: EnvBatch, index: int) -> None:
    """Episode n after a seed has the chance and the agents' randomness of game n of a run."""
    slot = batch.slots[index]
    part = batch.part
    batch.episodes[index] += 1
    players = part.engine.players
    deal = slot.deals
    slot.deals = deal + 1
    slot.movers = 0
    if len(batch.rule_sets) > 0:
        _draw_rules(batch, index, rule_set_key(slot.root, deal))
    for seat in range(players):
        slot.rng_key[seat] = agent_key(slot.root, deal, seat)
        slot.decisions[seat] = 0
        slot.paid[seat] = 0.0
    slot.seat = batch.fixed_seat
    if slot.seat == ANY_SEAT:
        slot.seat = below(line_up_key(slot.root, deal), players)
    part.chances[index] = deal_key(slot.root, deal)
    engine.reset(part.engine, state_of(part, index), part.chances[index])
    slot.pending = engine.to_move(part.engine, state_of(part, index))
    slot.stage = OPENING


@jit
def _draw_rules(batch: EnvBatch, index: int, key: int) -> None:
    slot = batch.slots[index]
    if len(batch.drawing) == 0:
        slot.rule_set = below(key, len(batch.rule_sets))
    for drawing in batch.drawing:
        drawing.slot = index
        drawing.key = key
        drawing.done = False
        call_back(drawing.draw)
        if not drawing.done:
            raise CallbackError
    _take_up_rules(batch, slot)


@jit
def _opponent(batch: EnvBatch, index: int, seat: int) -> Chooser:
    """The agent in that seat, turned to that slot."""
    learner = batch.slots[index].seat
    opponent = batch.rules.opponents[seats_after(learner, seat, batch.part.engine.players) - 1]
    opponent.decision.slot = index
    opponent.decision.game = batch.episodes[index]
    return opponent


@jit
def _play(batch: EnvBatch, index: int, seat: int, action: int) -> None:
    slot = batch.slots[index]
    state = state_of(batch.part, index)
    chance = batch.part.chances[index]
    if batch.listening:
        for viewer in range(batch.part.engine.players):
            if viewer != slot.seat:
                opponent = _opponent(batch, index, viewer)
                tell(opponent, viewer, slot.rng_key[viewer], state, chance, seat, action)
    slot.pending = engine.apply(batch.part.engine, state, seat, action, chance)


@jit
def _finish_step(batch: EnvBatch, index: int) -> None:
    slot = batch.slots[index]
    slot.ended = slot.pending == 0
    settle(batch, slot, state_of(batch.part, index))
    _hand_over(batch, slot)


@jit
def _hand_over(batch: EnvBatch, slot: Slot) -> None:
    slot.movers = slot.pending
    slot.stage = READY
    if batch.self_play and slot.movers != 0:
        slot.seat = lowest_bit(slot.movers)


@jit
def _observe_all(batch: EnvBatch, shown: Observations, masks: Masks) -> None:
    """A pass of its own, because the rules' code and this together overflow the caches."""
    for index in range(batch.part.first, batch.part.stop):
        _take_up_rules(batch, batch.slots[index])
        _observe(batch, index, shown)
    width = batch.part.engine.action_count
    first = batch.part.first * width
    copy_into(masks[first:], batch.masks[first : batch.part.stop * width])


@jit
def _observe(batch: EnvBatch, index: int, rows: Observations) -> None:
    size = batch.part.engine.observation_size
    shown = batch.rules.shown
    row = row_of(rows, index, size + len(shown))
    engine.observe(
        batch.part.engine, state_of(batch.part, index), batch.slots[index].seat, row[:size]
    )
    if len(shown) > 0:
        copy_into(row[size:], shown)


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
    width = batch.part.engine.players if batch.self_play else 1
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
    mask = row_of(batch.masks, index, batch.part.engine.action_count)
    fill(mask, 0)
    if slot.movers == 0:
        mask[IDLE_ACTION] = 1
    else:
        mark_legal(batch.part, index, slot.seat, mask)
