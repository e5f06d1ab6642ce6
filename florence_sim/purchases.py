"""What a turn can add to a principality: buildings, freedoms, cards and recruits."""

from florence_sim.decks import draw
from florence_sim.grid import buildings_that_fit, room_for_buildings
from florence_sim.purse import pay, take, wealth
from florence_sim.records import (
    BONUS,
    BONUS_DECK,
    BUILD,
    BUILDER,
    BUILDING,
    BUILDING_SIZES,
    BUILDINGS,
    FREEDOM,
    FREEDOMS,
    HIRE,
    INTRODUCE,
    MAX_BUILDINGS,
    PLACING,
    PROFESSION_DECK,
    RECRUITING,
    Player,
    Rules,
    State,
)
from meeple_sim.kit import Actions, full_set, including, jit, nonzero, offer, offer_each, without


@jit
def building_price(rules: Rules, player: Player) -> int:
    return rules.building_prices[player.holdings[BUILDER]]


@jit
def may_add(state: State, player: Player, good: int) -> bool:
    """Nobody has two of one building or freedom."""
    return (state.supply[good] > 0) & (player.holdings[good] == 0)


@jit
def offer_purchases(
    rules: Rules, state: State, player: Player, actions: Actions, count: int
) -> int:
    budget = wealth(rules, player)
    # `may_add` for every building and freedom at once, as a set from BUILDING on.
    addable = nonzero(state.supply[BUILDING:]) & ~nonzero(player.holdings[BUILDING:])
    if budget >= building_price(rules, player):
        fitting = buildings_that_fit(rules, room_for_buildings(rules, player)) >> BUILDING
        buildings = addable & fitting & full_set(MAX_BUILDINGS)
        count = offer_each(actions, count, rules.base[BUILD] + BUILDING, buildings)
    may_introduce = (state.freedoms_left > 0) & (budget >= rules.freedom_price)
    freedoms = addable >> MAX_BUILDINGS if may_introduce else 0
    count = offer_each(actions, count, rules.base[INTRODUCE] + FREEDOM, freedoms)
    may_hire = (state.hires_left > 0) & (state.decks[PROFESSION_DECK].size > 0)
    count = offer(actions, count, rules.base[HIRE], may_hire & (budget >= rules.hire_price))
    bonus_left = state.decks[BONUS_DECK].size > 0
    return offer(actions, count, rules.base[BONUS], bonus_left & (budget >= rules.bonus_price))


@jit
def build(rules: Rules, state: State, player: Player, building: int) -> None:
    pay(rules, player, building_price(rules, player))
    take(state, player, building)
    size = rules.tiles[building].size
    player.holdings[BUILDINGS] += 1
    player.holdings[BUILDING_SIZES] += player.holdings[size] == 0
    player.holdings[size] += 1
    player.points += rules.building_points
    player.earned.buildings += rules.building_points
    state.step = PLACING
    state.subject = building


@jit
def introduce(rules: Rules, state: State, player: Player, freedom: int) -> None:
    pay(rules, player, rules.freedom_price)
    take(state, player, freedom)
    player.holdings[FREEDOMS] += 1
    state.freedoms_left -= 1


@jit
def hire(rules: Rules, state: State, seat: int) -> None:
    pay(rules, state.players[seat], rules.hire_price)
    state.hires_left -= 1
    for player in state.players[: rules.players]:
        player.discards = 0  # any of them may now leave the deck
    draw(rules, state, seat, PROFESSION_DECK)


@jit
def buy_bonus(rules: Rules, state: State, seat: int) -> None:
    pay(rules, state.players[seat], rules.bonus_price)
    draw(rules, state, seat, BONUS_DECK)


@jit
def recruitable(rules: Rules, state: State, player: Player) -> int:
    """The professions on rivals' tables, less any that may not work for `player` again."""
    tables = 0
    for other in state.players[: rules.players]:
        tables |= other.table
    return tables & ~(player.table if rules.recruit_back else player.worked)


@jit
def recruit(rules: Rules, state: State, player: Player, profession: int) -> None:
    """The two cards change places, so the hand and the rival's works keep their counts."""
    for other in state.players[: rules.players]:
        other.table = without(other.table, profession)
    player.cards[PROFESSION_DECK] = including(player.cards[PROFESSION_DECK], profession)
    player.shown = including(player.shown, profession)
    player.holdings[RECRUITING] -= 1
