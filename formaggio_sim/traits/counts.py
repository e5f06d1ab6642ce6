"""The seat's counts in finer steps, and how near its rivals are to their last cheese."""

from formaggio_sim.records import LIVESTOCK, ORDERS, STRUCTURES, VENUES, Rules, State
from formaggio_sim.structures import buildable
from formaggio_sim.traits.clock import Horizon, parlours_paid
from formaggio_sim.traits.holdings import PER_STOCK
from formaggio_sim.traits.record import NAMED_BOARDS, STOCK_STEPS, TOKEN_STEPS, Counts
from formaggio_sim.venues.mechanism import empty_spaces
from meeple_sim.kit import count_bits, has_bit, jit, thermometer

NEAR_THE_END = 2  # turns
PER_RIVAL = 1 / 2


@jit
def assess_counts(rules: Rules, state: State, seat: int, horizon: Horizon, out: Counts) -> None:
    player = state.players[seat]
    out.board[player.board % NAMED_BOARDS] = 1.0
    thermometer(out.livestock, player.stock[LIVESTOCK] - STOCK_STEPS)
    thermometer(out.orders, player.spent[ORDERS])
    thermometer(out.on_fruit, horizon.on_fruit)
    thermometer(out.on_jam, horizon.on_jam)
    thermometer(out.tokens, player.tokens - TOKEN_STEPS)
    scarcer = 0
    for venue in range(VENUES):
        layout = rules.venues[venue]
        icons = layout.fruit_icons if horizon.on_fruit < horizon.on_jam else layout.jam_icons
        scarcer += count_bits(icons & empty_spaces(rules, state, venue, seat))
    out.scarcer_icons = scarcer * PER_STOCK
    affordable = buildable(rules, player)
    for number in range(STRUCTURES):
        out.affordable[number] = has_bit(affordable, number)
    fewest = rules.max_turns
    for other, rival in enumerate(state.turn_start[: rules.players]):
        if other != seat:
            needs = rival.tokens - parlours_paid(rules, rival)[0]
            fewest = min(fewest, needs)
            out.rivals_near += (needs <= NEAR_THE_END) * PER_RIVAL
    thermometer(out.rivals_turns, fewest - 1)
