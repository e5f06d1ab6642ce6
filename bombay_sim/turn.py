"""A turn: what is legal, what each action does, and who moves next."""

from bombay_sim.cities import sell
from bombay_sim.market import buy, can_buy, can_take, restock, take
from bombay_sim.palaces import build, collect_toll, may_build_at
from bombay_sim.records import (
    BUILD,
    BUY,
    COLOURS,
    CONSOLIDATE,
    END,
    MOVE,
    NONE,
    SELL,
    TAKE,
    Player,
    Rules,
    State,
)
from meeple_sim.kit import Actions, copy_into, jit, offer


@jit
def to_move(rules: Rules, state: State) -> int:
    return 1 << state.mover if state.set < rules.sets else 0


@jit
def round_in_play(rules: Rules, state: State) -> int:
    return (state.set * rules.turns_per_set + state.turn) // rules.players


@jit
def legal_actions(rules: Rules, state: State, seat: int, actions: Actions) -> int:
    count = 0
    if state.must_take:
        for colour in range(COLOURS):
            count = offer(actions, count, TAKE + colour, can_take(state, colour))
        return count
    player = state.players[seat]
    action_points = state.action_points
    count = offer(
        actions, count, CONSOLIDATE if action_points == rules.action_points else END, True
    )
    if can_buy(rules, state, player):  # seldom, and a branch lets what follows start at once
        count = offer(actions, count, BUY, True)
    # The whole row is copied, unused slots too: a loop over the roads would be mispredicted.
    moves = rules.moves[action_points][player.site]
    copy_into(actions[count:], moves.actions)
    count += moves.count
    if player.load > 0:
        count = offer_uses_of_bales(rules, state, player, actions, count)
    return count


@jit
def offer_uses_of_bales(
    rules: Rules, state: State, player: Player, actions: Actions, count: int
) -> int:
    city = rules.sites[player.site].city
    if city != NONE and state.action_points >= rules.sell_cost:
        for colour in state.cities[city].demand:
            count = offer(actions, count, SELL + colour, player.bales[colour] > 0)
    can_build = may_build_at(rules, state, player, player.site) & (
        state.action_points >= rules.build_cost
    )
    for colour in range(COLOURS):
        count = offer(actions, count, BUILD + colour, can_build & (player.bales[colour] > 0))
    return count


@jit
def apply(rules: Rules, state: State, seat: int, action: int, key: int) -> None:
    player = state.players[seat]
    if action >= MOVE:
        move(rules, state, seat, action - MOVE)
    elif action <= END:
        player.rupees += rules.consolidate_rupees * (action == CONSOLIDATE)
        state.action_points = 0
    elif action == BUY:
        buy(rules, state, player)
    elif action >= TAKE:
        take(state, player, action - TAKE)
    elif action >= BUILD:
        build(rules, state, seat, action - BUILD)
    else:
        sell(rules, state, player, action - SELL)
    if state.action_points == 0 and not state.must_take:
        end_turn(rules, state, key)


@jit
def move(rules: Rules, state: State, seat: int, site: int) -> None:
    """Walk to a site, pay the action points and collect the toll."""
    state.players[seat].site = site
    state.action_points -= rules.sites[site].entry_cost
    collect_toll(rules, state, seat, site)


@jit
def end_turn(rules: Rules, state: State, key: int) -> None:
    """Pass the turn on."""
    state.action_points = rules.action_points
    state.purchases = 0
    state.turn += 1
    state.mover = state.mover + 1 if state.mover + 1 < rules.players else 0
    if state.turn == rules.turns_per_set:
        end_set(rules, state, key)


@jit
def end_set(rules: Rules, state: State, key: int) -> None:
    """The next seat becomes first player, and the markets are restocked."""
    state.set += 1
    state.turn = 0
    state.mover = state.set % rules.players
    if state.set < rules.sets:
        restock(rules, state, key)
