"""Bombay, where the visitor pays the toll. Try: meeple compare house_rule:VISITOR_PAYS"""

from bombay_sim.house_rules import NOBODY, Rules, State, collect_toll
from meeple_sim.kit import jit, variant


@jit
def visitor_pays(rules: Rules, state: State, mover: int, site: int) -> None:
    """The owner is paid as before, but the bank gives only what the visitor lacks."""
    collect_toll(rules, state, mover, site)
    if state.plots[site].palace_owner not in (NOBODY, mover):
        visitor = state.players[mover]
        visitor.rupees -= min(visitor.rupees, rules.palace_toll)


VISITOR_PAYS = variant("bombay", "visitor_pays", {collect_toll: visitor_pays})
