"""The figures by which the expert values a position. `record` lists them.

A turn is read as what is left of it, followed by the next four. A seat that has ended has nothing
left, so it reads like one in mid-turn that has used everything, and the two can be compared.
"""

from formaggio_sim.records import VENUES, Rules, State
from formaggio_sim.traits.clock import Horizon, assess_clock
from formaggio_sim.traits.counts import assess_counts
from formaggio_sim.traits.holdings import assess_holdings, assess_rivals
from formaggio_sim.traits.record import Traits
from formaggio_sim.traits.schedule import assess_schedule
from formaggio_sim.venues import dispatch
from formaggio_sim.venues.mechanism import empty_spaces
from meeple_sim.kit import count_bits, jit, local, thermometer

__all__ = ["Traits", "assess"]


@jit
def assess(rules: Rules, state: State, seat: int, out: Traits) -> None:
    thermometer(out.rivals_seated, rules.players - 1)
    if state.moving == 0:
        out.over = 1.0
        return
    horizon = local(Horizon)
    assess_clock(rules, state, seat, horizon, out.clock)
    assess_schedule(rules, state, seat, horizon, out)
    assess_holdings(rules, state, seat, horizon, out)
    assess_counts(rules, state, seat, horizon, out.counts)
    assess_rivals(rules, state, seat, out.rivals)
    for venue in range(VENUES):
        own = out.venues[venue]
        own.cheeses = count_bits(state.players[seat].cheeses[venue]) / 4
        own.room = count_bits(empty_spaces(rules, state, venue, seat)) / 16
        dispatch.outline(rules, state, venue, seat, own.figures)
