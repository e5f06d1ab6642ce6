"""Why a move that looks possible is not, in words."""

from formaggio_sim.cheese import parlour_spaces, usable_spaces
from formaggio_sim.records import (
    BARN,
    FRUIT,
    LIVESTOCK,
    PARLOUR_NAMES,
    PLOT_NAMES,
    STRUCTURE_NAMES,
    STRUCTURE_TOKENS,
    TYPE_NAMES,
    VENUE_NAMES,
    Rules,
    State,
)
from formaggio_sim.rotation import facing_resource, facing_venue
from formaggio_sim.schema import Config
from formaggio_sim.sections import NOTHING
from formaggio_sim.turn import owes_follow_up
from formaggio_sim.workers import in_hand, is_free
from meeple_sim.kit import counted, first_reason, has_bit

_NO_TOKEN = "You have no cheese left to place."


def obstacles(config: Config, rules: Rules, state: State, seat: int) -> dict[str, str]:
    """By the action's name."""
    turn = state.players[seat].this_turn
    if turn.must_put or owes_follow_up(turn):
        return {}
    found = _to_cheeses(config, rules, state, seat)
    found |= _to_workers(rules, state, seat) | _to_purchases(rules, state, seat)
    return {action: reason for action, reason in found.items() if reason}


def _to_cheeses(config: Config, rules: Rules, state: State, seat: int) -> dict[str, str]:
    player = state.players[seat]
    venue = facing_venue(rules, state, seat)
    filled = state.filled[venue] | player.cheeses[venue]
    is_short = player.stock[FRUIT] < rules.icon_cost
    return {
        f"make {VENUE_NAMES[venue]} {name}": first_reason(
            {
                "A cheese lies there already.": has_bit(filled, index),
                "You have made this turn's cheese.": player.this_turn.made,
                _NO_TOKEN: not player.tokens,
                f"Your {space.type} worker is away.": not in_hand(
                    state, player, TYPE_NAMES.index(space.type)
                ),
                f"This space costs {rules.icon_cost} fruit.": space.icon != NOTHING and is_short,
            }
        )
        for index, (name, space) in enumerate(config.spaces[VENUE_NAMES[venue]].items())
        if has_bit(rules.venues[venue].open, index)
    }


def _to_workers(rules: Rules, state: State, seat: int) -> dict[str, str]:
    player = state.players[seat]
    turn = player.this_turn
    resource = facing_resource(rules, state, seat)
    ready = [in_hand(state, player, worker) for worker in range(len(TYPE_NAMES))]
    found = {}
    for name, is_ready in zip(TYPE_NAMES, ready, strict=True):
        away = f"Your {name} worker is away." if any(ready) else "All your workers are away."
        for plot, number in enumerate(PLOT_NAMES):
            found[f"gather {number} {name}"] = first_reason(
                {
                    "You have gathered in this turn.": turn.gathered,
                    "A worker is still there.": not is_free(state, resource, plot),
                    away: not is_ready,
                }
            )
        if has_bit(player.built, BARN):
            reasons = {"You have used the barn in this turn.": turn.used_barn, away: not is_ready}
            found[f"barn {name}"] = first_reason(reasons)
    return found


def _to_purchases(rules: Rules, state: State, seat: int) -> dict[str, str]:
    player = state.players[seat]
    board = rules.boards[player.board]
    venue = facing_venue(rules, state, seat)
    usable = usable_spaces(rules, state, player, venue)
    found = {}
    for number, name in enumerate(PARLOUR_NAMES):
        cost = board.parlours[number].cost
        spaces = usable & parlour_spaces(rules, player, number, venue)
        found[f"milk {name}"] = first_reason(
            {
                "Each parlour works only once.": has_bit(player.milked, number),
                f"It takes {cost} livestock.": cost > player.stock[LIVESTOCK],
                _NO_TOKEN: not player.tokens,
                "This venue has no space that you could fill with its cheese.": not spaces,
            }
        )
    for number, name in enumerate(STRUCTURE_NAMES):
        cost = board.structures[number].cost
        if not has_bit(player.built, number) and cost > player.stock[STRUCTURE_TOKENS]:
            found[f"build {name}"] = f"It takes {counted(cost, 'structure')}."
    return found
