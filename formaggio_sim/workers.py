"""The three workers, and gathering with them."""

from formaggio_sim.records import Player, Rules, State
from formaggio_sim.resources import gain
from formaggio_sim.rotation import facing_resource
from meeple_sim.kit import jit


@jit
def in_hand(state: State, player: Player, worker: int) -> bool:
    return player.back_on[worker] <= state.turn


@jit
def send_away(state: State, player: Player, worker: int, turns: int) -> None:
    player.back_on[worker] = state.turn + turns


@jit
def is_free(state: State, resource: int, plot: int) -> bool:
    return state.free_on[resource][plot] <= state.turn


@jit
def turns_held(rules: Rules, state: State, viewer: int, resource: int, plot: int) -> int:
    """How much longer a plot is blocked, as far as `viewer` knows."""
    turn = state.players[viewer].this_turn
    if turn.gathered and turn.plot == plot and facing_resource(rules, state, viewer) == resource:
        return rules.plots[plot].turns
    return max(state.free_on[resource][plot] - state.turn, 0)


@jit
def gather(rules: Rules, state: State, seat: int, plot: int, worker: int, key: int) -> None:
    """Send a worker to gather the facing resource."""
    player = state.players[seat]
    player.this_turn.gathered = True
    player.this_turn.plot = plot
    send_away(state, player, worker, rules.plots[plot].turns)
    gain(rules, state, seat, facing_resource(rules, state, seat), rules.plots[plot].gain, key)
