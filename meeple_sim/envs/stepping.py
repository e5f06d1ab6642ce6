"""The kernels behind every environment: deal, play the learner's action, let opponents reply."""

from meeple_sim import engine
from meeple_sim.arrays import contains, fill, has_bit, seats_after
from meeple_sim.chance import agent_key, below, deal_key, line_up_key, root_of
from meeple_sim.compiled import Array, Bool, Bytes, Float32, derive, jit, kernel, lowest_bit
from meeple_sim.envs.records import (
    ANY_SEAT,
    IDLE_ACTION,
    NEXT_STEP,
    NO_SEED,
    SAME_STEP,
    Hall,
    Table,
)
from meeple_sim.envs.rewards import settle
from meeple_sim.seats import decide

STEPPED = -1


@kernel
def start(hall: Hall, chosen: Array[Bool], seeds: Array[int]) -> int:
    """Begin the next episode at the chosen tables, and bring every table's view up to date."""
    for index in range(len(hall.tables)):
        if chosen[index]:
            if seeds[index] != NO_SEED:
                hall.tables[index].root, hall.tables[index].deals = root_of(seeds[index]), 0
            _clear_step(hall, hall.tables[index])
            _deal(hall, hall.tables[index], _state(hall, index))
        _show(hall, index)
    return 0


@kernel
def step(hall: Hall) -> int:
    """Play `hall.actions`, and return STEPPED; or change nothing and return a table that cannot."""
    for index in range(len(hall.tables)):
        if not _can_step(hall, index):
            return index
    for index in range(len(hall.tables)):
        table, state = hall.tables[index], _state(hall, index)
        _clear_step(hall, table)
        deal = table.movers == 0
        if not deal:
            _act(hall, index)
            deal = table.ended and hall.autoreset == SAME_STEP
            if deal:
                _observe(hall, index, hall.final_observations)
        if deal:
            _deal(hall, table, state)
        _show(hall, index)
    return STEPPED


@kernel
def step_together(hall: Hall, actions: Array[int], seats: int, forfeits: int) -> int:
    """At the first table, play ``actions[seat]`` for each of `seats`, unless one forfeits."""
    table, state = hall.tables[0], _state(hall, 0)
    table.forfeits, table.movers, movers = forfeits, 0, 0
    for seat in range(hall.engine.players):
        if has_bit(seats, seat) and forfeits == 0:
            if not _is_legal(hall, state, seat, actions[seat]):
                raise RuntimeError("one seat's action made another's illegal in the same turn")
            movers = engine.apply(hall.engine, state, seat, actions[seat], table.chance)
    _finish_step(hall, table, state, movers)
    return 0


@jit
def _state(hall: Hall, index: int) -> Bytes:
    return hall.states[index * hall.state_size : (index + 1) * hall.state_size]


@jit
def _is_legal(hall: Hall, state: Bytes, seat: int, action: int) -> bool:
    if not has_bit(engine.to_move(hall.engine, state), seat):
        return False
    return contains(engine.legal_actions(hall.engine, state, seat, hall.buffer), action)


@jit
def _is_offered(hall: Hall, index: int) -> bool:
    return hall.masks[index * hall.action_count + hall.actions[index]] != 0


@jit
def _can_step(hall: Hall, index: int) -> bool:
    table = hall.tables[index]
    if table.movers == 0:
        return table.ended and hall.autoreset == NEXT_STEP
    if not 0 <= hall.actions[index] < hall.action_count:
        return False
    return not hall.raise_on_illegal or _is_offered(hall, index)


@jit
def _clear_step(hall: Hall, table: Table) -> None:
    table.forfeits, table.ended, table.reward = 0, False, 0.0
    for seat in range(hall.engine.players):
        table.rewards[seat] = 0.0


@jit
def _deal(hall: Hall, table: Table, state: Bytes) -> None:
    """Episode n after a seed has the chance and the agents' luck of game n of a run."""
    players, deal = hall.engine.players, table.deals
    table.deals, table.chance, table.movers = deal + 1, deal_key(table.root, deal), 0
    for seat in range(players):
        table.luck[seat] = agent_key(table.root, deal, seat)
        table.decisions[seat], table.paid[seat] = 0, 0.0
    table.seat = hall.fixed_seat
    if table.seat == ANY_SEAT:
        table.seat = below(line_up_key(table.root, deal), players)
    engine.reset(hall.engine, state, table.chance)
    movers = _let_opponents_play(hall, table, state, engine.to_move(hall.engine, state))
    if movers == 0:
        raise RuntimeError("the game ended before the learner had a decision to make")
    _hand_over(hall, table, movers)


@jit
def _act(hall: Hall, index: int) -> None:
    table, state = hall.tables[index], _state(hall, index)
    # No game is in progress until the step is whole, so an opponent's error forces a reset.
    table.actor, table.movers, movers = table.seat, 0, 0
    if _is_offered(hall, index):
        movers = engine.apply(hall.engine, state, table.seat, hall.actions[index], table.chance)
        movers = _let_opponents_play(hall, table, state, movers)
    else:
        table.forfeits = 1 << table.seat
    _finish_step(hall, table, state, movers)


@jit
def _let_opponents_play(hall: Hall, table: Table, state: Bytes, movers: int) -> int:
    """Play until the learner is to move. In a simultaneous turn it therefore goes first."""
    while movers != 0 and not hall.self_play and not has_bit(movers, table.seat):
        seat = lowest_bit(movers)
        opponent = hall.opponents[seats_after(table.seat, seat, hall.engine.players) - 1]
        action = decide(opponent, state, seat, derive(table.luck[seat], table.decisions[seat]))
        table.decisions[seat] += 1
        movers = engine.apply(hall.engine, state, seat, action, table.chance)
    return movers


@jit
def _finish_step(hall: Hall, table: Table, state: Bytes, movers: int) -> None:
    table.ended = movers == 0
    settle(hall, table, state)
    _hand_over(hall, table, movers)


@jit
def _hand_over(hall: Hall, table: Table, movers: int) -> None:
    table.movers = movers
    if hall.self_play and movers != 0:
        table.seat = lowest_bit(movers)


@jit
def _observe(hall: Hall, index: int, rows: Array[Float32]) -> None:
    size = hall.engine.observation_size
    row = rows[index * size : (index + 1) * size]
    engine.observe(hall.engine, _state(hall, index), hall.tables[index].seat, row)


@jit
def _show(hall: Hall, index: int) -> None:
    _observe(hall, index, hall.observations)
    table = hall.tables[index]
    mask = hall.masks[index * hall.action_count : (index + 1) * hall.action_count]
    fill(mask, 0)
    if table.movers == 0:
        mask[IDLE_ACTION] = 1
        return
    for action in engine.legal_actions(hall.engine, _state(hall, index), table.seat, hall.buffer):
        mask[action] = 1
