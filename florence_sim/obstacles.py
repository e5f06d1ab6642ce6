"""Why a move that looks possible is not, in words."""

from florence_sim.auction import can_take
from florence_sim.faces import profession_value
from florence_sim.grid import fits, room_for_buildings
from florence_sim.purchases import building_price
from florence_sim.purse import wealth
from florence_sim.records import (
    ACTING,
    BONUS_DECK,
    BUILDER,
    BUILDING,
    FREEDOM,
    OPENING,
    PROFESSION_DECK,
    Player,
    Rules,
    State,
)
from florence_sim.schema import Config
from florence_sim.works import value_of_bonuses_held
from meeple_sim.kit import counted, first_reason, has_bit, members_of

_NONE_LEFT = "There is none left."


def obstacles(config: Config, rules: Rules, state: State, seat: int) -> dict[str, str]:
    """By the action's name."""
    player = state.players[seat]
    if state.step not in (OPENING, ACTING):
        return {}
    auctions = _to_auctions(config, rules, state, player)
    actions = _to_actions(config, rules, state, player)
    if state.step == OPENING:
        actions = dict.fromkeys(actions, "That takes an action, and the auctions come first.")
    else:
        auctions = dict.fromkeys(auctions, "This round's auctions are over.")
        if not state.actions_left:
            actions = dict.fromkeys(actions, "You have no action left this turn.")
    return {action: reason for action, reason in (auctions | actions).items() if reason}


def _too_dear(rules: Rules, player: Player, price: int) -> dict[str, object]:
    reason = f"It costs {price:,} florins, more than you could raise by selling points."
    return {reason: price > wealth(rules, player)}


def _to_auctions(config: Config, rules: Rules, state: State, player: Player) -> dict[str, str]:
    found = {}
    for stack, name in enumerate(config.stacks):
        items = range(stack, rules.landscapes_end if stack + 1 == rules.stacks_end else stack + 1)
        most = f"You may have no more than {counted(rules.max_builders, 'builder')}."
        no_room = most if stack == BUILDER else "It fits nowhere on your grid."
        found[f"open {name}"] = first_reason(
            {
                "One has been sold in this round already.": has_bit(state.sold, stack),
                _NONE_LEFT: not any(state.supply[item] for item in items),
                no_room: not can_take(rules, state, player, stack),
                **_too_dear(rules, player, rules.opening_bid),
            }
        )
    return found


def _to_actions(config: Config, rules: Rules, state: State, player: Player) -> dict[str, str]:
    def to_adding(good: int) -> dict[str, object]:
        return {"You have it already.": player.holdings[good], _NONE_LEFT: not state.supply[good]}

    found = {}
    room = room_for_buildings(rules, player)
    for good, name in enumerate(config.buildings, BUILDING):
        found[f"build {name}"] = first_reason(
            to_adding(good)
            | {"It fits nowhere that you may build.": not fits(rules.tiles[good], room)}
            | _too_dear(rules, player, building_price(rules, player))
        )
    for good, name in enumerate(config.freedoms, FREEDOM):
        found[f"freedom {name}"] = first_reason(
            to_adding(good)
            | {"You may introduce no more freedoms this turn.": not state.freedoms_left}
            | _too_dear(rules, player, rules.freedom_price)
        )
    found["hire"] = first_reason(
        {
            _NONE_LEFT: not state.decks[PROFESSION_DECK].size,
            "You may hire no more this turn.": not state.hires_left,
            **_too_dear(rules, player, rules.hire_price),
        }
    )
    found["bonus"] = first_reason(
        {
            _NONE_LEFT: not state.decks[BONUS_DECK].size,
            **_too_dear(rules, player, rules.bonus_price),
        }
    )
    minimum = rules.minimum_values[state.round]
    bonuses = value_of_bonuses_held(rules, player, 1)
    for card in members_of(player.cards[PROFESSION_DECK]):
        value = profession_value(rules, player, card) + bonuses
        reason = f"The work would be worth {value} at most, and this round's minimum is {minimum}."
        found[f"work {config.decks[PROFESSION_DECK][card]}"] = reason * (value < minimum)
    return found
