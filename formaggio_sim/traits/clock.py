"""The race to the last cheese."""

from formaggio_sim.heuristic.judgement import CHEESES_PER_LIVESTOCK, HORIZON
from formaggio_sim.records import (
    LIVESTOCK,
    TYPES,
    Player,
    Rules,
    State,
)
from formaggio_sim.scoring import cheeses_on_icons
from formaggio_sim.traits.record import Clock
from meeple_sim.kit import (
    Record,
    has_bit,
    including_if,
    jit,
    thermometer,
)


class Horizon(Record):
    turns: float  # expected after this one
    most_turns: int  # that there can be
    settled_turns: float  # as the turn began, so that few traits differ between its choices
    on_fruit: int
    on_jam: int


@jit
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@jit
def larger(one: float, other: float) -> float:
    """One instruction, where `max` also looks for NaN."""
    return one if one > other else other


@jit
def workers_back(player: Player, turn: int) -> int:
    """The set of those that are in hand on `turn`."""
    workers = 0
    for worker in range(TYPES):
        workers = including_if(workers, worker, player.back_on[worker] <= turn)
    return workers


@jit
def parlours_paid(rules: Rules, player: Player) -> tuple[int, float]:
    """How many unused parlours the livestock pays for in turn, and what share of the next."""
    livestock = player.stock[LIVESTOCK]
    paid = 0
    for number, parlour in enumerate(rules.boards[player.board].parlours):
        if not has_bit(player.milked, number):
            if parlour.cost > livestock:
                return paid, livestock / parlour.cost
            livestock = livestock - parlour.cost
            paid = paid + 1
    return paid, 0.0


@jit
def assess_clock(rules: Rules, state: State, seat: int, horizon: Horizon, out: Clock) -> None:
    """Everyone is expected to place a cheese a turn, and those of the parlours that they afford."""
    player = state.players[seat]
    fewest = rules.cheese_tokens
    rivals_need = float(rules.cheese_tokens)
    for other, rival in enumerate(state.turn_start[: rules.players]):
        if other != seat:
            placing = (workers_back(rival, state.turn) != 0) + CHEESES_PER_LIVESTOCK * rival.stock[
                LIVESTOCK
            ]
            fewest = min(fewest, rival.tokens)
            rivals_need = min(rivals_need, rival.tokens - placing)
    turn = player.this_turn
    will_make = (
        has_bit(state.moving, seat) & (not turn.made) & (workers_back(player, state.turn) != 0)
    )
    paid, _ = parlours_paid(rules, player)
    needs = player.tokens - will_make - turn.must_put - paid

    horizon.most_turns = (rules.max_turns - state.turn - 1) * (player.tokens > 0)
    horizon.turns = clamp(min(needs, rivals_need), 0.0, horizon.most_turns)
    at_start = min(state.turn_start[seat].tokens - 1, rivals_need)
    horizon.settled_turns = clamp(at_start, 0.0, rules.max_turns - state.turn - 1)
    horizon.on_fruit, horizon.on_jam = cheeses_on_icons(rules, player)

    out.turns = horizon.turns / HORIZON
    for step in range(len(out.turn_steps)):
        out.turn_steps[step] = clamp(horizon.turns - step, 0.0, 1.0)
    out.tokens = player.tokens / rules.cheese_tokens
    thermometer(out.token_steps, player.tokens)
    if rules.players > 1:
        out.rival_tokens = fewest / rules.cheese_tokens
        thermometer(out.rival_token_steps, fewest - 1)
        out.ahead = clamp((rivals_need - needs) / 4, -1.0, 1.0)
