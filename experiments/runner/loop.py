"""The game loop of a run. A game that waits for a batched agent pauses, and another plays on."""

from typing import Annotated

from experiments.runner import samples
from experiments.runner.samples import SampleBuffers
from meeple_sim import engine
from meeple_sim.agent.analysis import open_row
from meeple_sim.agent.batched import NO_TICKET, is_ticket
from meeple_sim.agent.seats import (
    Chooser,
    answer_queues,
    awaited_action,
    decide,
    empty_queues,
    member_of,
    tell,
)
from meeple_sim.compiled import Bytes, call, kernel
from meeple_sim.engine import Engine, Standings, handouts
from meeple_sim.engine.chance import agent_key, deal_key, line_up_key, opening_key, shuffled
from meeple_sim.engine.contract import MAX_PLAYERS
from meeple_sim.engine.gifts import NOT_YET, TAKEN
from meeple_sim.engine.handouts import Handout
from meeple_sim.kit import Array, Bool, Int32, Record, below, derive, jit, lowest_bit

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


class Slot(Record):
    """One of the games that are played side by side."""

    number: int
    playing: bool
    serial: int  # how many games have begun here
    index: int  # of the game, within the chunk
    game: int
    deal: int
    chance: int
    state: Bytes
    opened: int  # random moves so far
    ticket: int  # for the batched agent's answer that it waits for
    handout: Handout
    seated: BySeat
    agent_keys: BySeat
    decisions: BySeat
    restricted: BySeat
    lifted: BySeat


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
    random_game: int  # the game's kernel, if it can stand in for `play_on`; else 0

    slots: Array[Slot]  # only one, unless an agent is batched
    states: Bytes  # theirs
    standings: Standings
    statistics: Array[Int32]  # of one seat

    # Results, with a row for each game and seat.
    outcomes: Array[Outcome]
    moves: Array[Int32]  # the actions in order of play, if they are being recorded
    owners: Array[Int32]  # for each of those, the row of the seat that made it
    samples: SampleBuffers
    steps: int


@kernel
def play_games(batch: Batch, first: int, count: int, figures: Array[Int32], stride: int) -> int:
    """Play games from number `first` on, and return how many in a row ended before any stop.

    `figures` gets a column for each score part and statistic. They begin `stride` cells apart.
    """
    slots = batch.slots[: min(len(batch.slots), count)]
    _clear(batch, slots)
    begun = 0
    waiting = True
    while waiting and not batch.stop[0]:
        answer_queues(batch.choosers)
        waiting = False
        for slot in slots:
            while (slot.playing or begun < count) and not batch.stop[0]:
                if not slot.playing:
                    begin_game(batch, slot, first, begun)
                    begun += 1
                if not play_on(batch, slot):
                    waiting = True
                    break
                write_rows(batch, slot)
                write_figures(batch, slot, figures[slot.index * batch.engine.players :], stride)
                slot.playing = False
    finished = begun
    for slot in slots:
        finished = min(finished, slot.index) if slot.playing else finished
    return finished


@jit
def _clear(batch: Batch, slots: Array[Slot]) -> None:
    """Of whatever a stop or an error left."""
    batch.steps = 0
    empty_queues(batch.choosers)
    size = len(batch.states) // len(batch.slots)
    for number, slot in enumerate(slots):
        slot.number = number
        slot.playing = False
        slot.ticket = NO_TICKET
        slot.state = batch.states[number * size : (number + 1) * size]
        slot.handout = batch.handout


@jit
def begin_game(batch: Batch, slot: Slot, first: int, index: int) -> None:
    slot.playing = True
    slot.serial += 1
    slot.index = index
    slot.game = first + index
    slot.deal = slot.game // batch.games_per_deal
    slot.chance = deal_key(batch.root, slot.deal)
    slot.opened = 0
    seat_agents(batch, slot)
    handouts.begin(slot.handout, slot.deal, batch.engine.players)
    engine.reset(batch.engine, slot.state, slot.chance)


@jit
def seat_agents(batch: Batch, slot: Slot) -> None:
    """The ring is shuffled for a deal and turned for each game, so all play every seat once."""
    ring = batch.ring
    order = batch.order
    if batch.rotate:
        shuffled(order, len(ring), line_up_key(batch.root, slot.deal))
    for seat in range(batch.engine.players):
        slot.seated[seat] = ring[order[(seat + slot.game) % len(ring)] if batch.rotate else seat]
        slot.agent_keys[seat] = agent_key(batch.root, slot.game, seat)
        slot.decisions[seat] = slot.restricted[seat] = slot.lifted[seat] = 0


@jit
def play_on(batch: Batch, slot: Slot) -> bool:
    """Whether the game has ended. If not, it waits for a batched agent, or was stopped."""
    state = slot.state
    chance = slot.chance
    if batch.random_game:
        buffer = batch.choosers[0].buffer
        rng_keys = slot.agent_keys
        call(batch.random_game, batch.engine, state, buffer, chance, rng_keys, slot.decisions)
        return not batch.stop[0]
    for seat in range(batch.engine.players):
        decision = batch.choosers[slot.seated[seat]].decision
        decision.slot = slot.number
        decision.game = slot.serial
    recording = len(batch.moves) > 0
    movers = engine.to_move(batch.engine, state)
    while movers:
        if slot.handout.outcome == NOT_YET and not is_ticket(slot.ticket):
            movers = handouts.hand_out(slot.handout, batch.engine, state, chance)
            if not movers:  # a gift may end the game
                break
        seat = lowest_bit(movers)
        if recording and batch.steps == len(batch.moves):
            raise RuntimeError("a game ran past its max_steps")
        action = _choose(batch, slot, seat)
        if is_ticket(action):
            slot.ticket = action
            return False
        if batch.stop[0]:  # checked after the decision, which the stop may have cut short
            return False
        slot.decisions[seat] += 1
        if recording:
            batch.moves[batch.steps] = action
            batch.owners[batch.steps] = slot.index * batch.engine.players + seat
            batch.steps += 1
        if batch.listening:
            tell_seats(batch, slot, seat, action)
        movers = engine.apply(batch.engine, state, seat, action, chance)
    return True


@jit
def _choose(batch: Batch, slot: Slot, seat: int) -> int:
    """An action, or a ticket for one."""
    chooser = batch.choosers[slot.seated[seat]]
    if slot.opened < batch.opening:
        choices = engine.legal_actions(batch.engine, slot.state, seat, chooser.buffer)
        key = derive(opening_key(batch.root, slot.deal), slot.opened)
        slot.opened += 1
        return choices[below(key, len(choices))]
    sampling = len(batch.samples.observations) > 0
    if sampling:
        open_row(batch.samples.analyses, batch.steps, chooser.decision)
    if is_ticket(slot.ticket):
        action = awaited_action(chooser, slot.ticket)
        slot.ticket = NO_TICKET
    else:
        action = decide(chooser, slot.state, seat, slot.agent_keys[seat], slot.decisions[seat])
        slot.restricted[seat] += chooser.restricted
        slot.lifted[seat] += chooser.lifted
    if sampling and not is_ticket(action):
        samples.record(batch.samples, batch.steps, chooser, slot.state, seat, action)
    return action


@jit
def tell_seats(batch: Batch, slot: Slot, seat: int, action: int) -> None:
    for viewer in range(batch.engine.players):
        chooser = batch.choosers[slot.seated[viewer]]
        tell(chooser, viewer, slot.agent_keys[viewer], slot.state, slot.chance, seat, action)


@jit
def write_rows(batch: Batch, slot: Slot) -> None:
    players = batch.engine.players
    engine.standings(batch.engine, slot.state, batch.standings)
    for seat in range(players):
        outcome = batch.outcomes[slot.index * players + seat]
        standing = batch.standings.seats[seat]
        outcome.game = slot.game
        outcome.deal = slot.deal
        outcome.seat = seat
        outcome.agent = slot.seated[seat]
        outcome.decisions = slot.decisions[seat]
        outcome.member = member_of(batch.choosers[outcome.agent], slot.agent_keys[seat])
        outcome.restricted = slot.restricted[seat]
        outcome.lifted = slot.lifted[seat]
        outcome.gifted = (seat == slot.handout.seat) & (slot.handout.outcome == TAKEN)
        outcome.score = standing.score
        outcome.rank = standing.rank
        outcome.win = standing.win


@jit
def write_figures(batch: Batch, slot: Slot, figures: Array[Int32], stride: int) -> None:
    players = batch.engine.players
    parts = batch.standings.parts
    width = len(parts) // players
    for seat in range(players):
        engine.measure(batch.engine, slot.state, seat, batch.statistics)
        for column, points in enumerate(parts[seat * width : (seat + 1) * width]):
            figures[column * stride + seat] = points
        for column, value in enumerate(batch.statistics, width):
            figures[column * stride + seat] = value
