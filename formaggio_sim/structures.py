"""The structures on a player's board. The greenhouse works in `resources.gain`."""

from formaggio_sim.records import (
    BARN,
    DOCK,
    HEADQUARTERS,
    MAX_COST,
    STRUCTURE_TOKENS,
    Player,
    Rules,
    State,
)
from formaggio_sim.resources import gain, spend
from formaggio_sim.workers import send_away
from meeple_sim.kit import count_bits, has_bit, jit


@jit
def buildable(rules: Rules, player: Player) -> int:
    """A bit for each structure that is not built and is affordable."""
    tokens = min(player.stock[STRUCTURE_TOKENS], MAX_COST)
    return rules.boards[player.board].structures_within[tokens] & ~player.built


@jit
def build(rules: Rules, player: Player, structure: int) -> None:
    """Pay for a structure."""
    spend(player, STRUCTURE_TOKENS, rules.boards[player.board].structures[structure].cost)
    player.built |= 1 << structure


@jit
def can_use_barn(player: Player) -> bool:
    return has_bit(player.built, BARN) & (not player.this_turn.used_barn)


@jit
def use_barn(rules: Rules, state: State, seat: int, worker: int, key: int) -> None:
    """Send a worker to the barn."""
    player = state.players[seat]
    board = rules.boards[player.board]
    player.this_turn.used_barn = True
    send_away(state, player, worker, board.barn_turns)
    gain(rules, state, seat, board.structures[BARN].resource, board.structures[BARN].gain, key)


@jit
def has_dock_at(rules: Rules, player: Player, venue: int) -> bool:
    return has_bit(player.built, DOCK) & (rules.boards[player.board].dock_venue == venue)


@jit
def headquarters_rate(rules: Rules, player: Player, resource: int) -> int:
    """The points that the player has for each one of `resource` spent."""
    headquarters = rules.boards[player.board].structures[HEADQUARTERS]
    counts = has_bit(player.built, HEADQUARTERS) & (headquarters.resource == resource)
    return headquarters.gain * counts


@jit
def score_structures(rules: Rules, player: Player) -> int:
    """The points for structures."""
    counted = rules.boards[player.board].structures[HEADQUARTERS].resource
    headquarters = headquarters_rate(rules, player, counted) * player.spent[counted]
    return rules.structure_points * count_bits(player.built) + headquarters
