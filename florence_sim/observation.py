"""What a seat sees and remembers, with the players listed clockwise from itself."""

from typing import Annotated, NamedTuple

from florence_sim.auction import start_player
from florence_sim.dealing import most_of_a_freedom
from florence_sim.decks import cards_in_reach
from florence_sim.outlines import cell_names
from florence_sim.records import (
    BIDDING,
    BONUS_DECK,
    BUILDING,
    DECK_NAMES,
    DECKS,
    FREEDOM,
    GOODS,
    HAND,
    ITEM_NAMES,
    KEEPING,
    MAX_BUILDINGS,
    MAX_CARDS,
    MAX_CELLS,
    MAX_FREEDOMS,
    MAX_PLAYERS,
    OVER,
    PLACING,
    STEP_NAMES,
    STEPS,
    WORKING,
    WORKS,
    Player,
    Rules,
    State,
)
from florence_sim.schema import Config
from meeple_sim.kit import (
    Array,
    Axis,
    Feature,
    Int16,
    Record,
    clipped,
    count_bits,
    has_bit,
    jit,
    mark,
    seats_after,
)


class Scales(NamedTuple):
    """What counts as 1, for the figures that have no small maximum in the rules."""

    florins: int
    bid: int
    points: int
    value: int
    cards: int


NARROW = Scales(florins=8000, bid=2000, points=100, value=50, cards=10)
# Well above all that we have seen, also from players who hoard or never pass.
WIDE = Scales(florins=20_000, bid=8000, points=150, value=80, cards=16)


Rows = Array[Array[Int16]]
ByPlayer = Annotated[Array[Int16], MAX_PLAYERS]
ByStack = Annotated[Array[Int16], BUILDING]
ByBuilding = Annotated[Array[Int16], MAX_BUILDINGS]
ByCard = Annotated[Array[Int16], MAX_CARDS]
ByAnyCard = Annotated[Array[Int16], DECKS * MAX_CARDS]
CardsByPlayer = Annotated[Rows, MAX_PLAYERS, MAX_CARDS]
CellsByPlayer = Annotated[Rows, MAX_PLAYERS, MAX_CELLS]


class Observation(Record):
    rounds_left: Int16
    minimum_value: Int16
    step: Annotated[Array[Int16], STEPS]
    mover: ByPlayer
    start_player: ByPlayer
    buyers: ByPlayer
    bidders: ByPlayer
    leader: ByPlayer
    bid: Int16
    lot: ByStack
    sold: ByStack
    actions_left: Int16
    freedoms_left: Int16
    hires_left: Int16
    building_to_place: ByBuilding
    profession_at_work: ByCard
    work_value: Int16
    item_supply: ByStack
    building_supply: ByBuilding
    freedom_supply: Annotated[Array[Int16], MAX_FREEDOMS]
    deck_sizes: Annotated[Array[Int16], DECKS]
    played_bonus_cards: ByCard

    florins: ByPlayer
    points: ByPlayer
    best_work: ByPlayer
    works: ByPlayer
    hand_sizes: ByPlayer
    bonus_counts: ByPlayer
    items: Annotated[Rows, MAX_PLAYERS, BUILDING]
    buildings: Annotated[Rows, MAX_PLAYERS, MAX_BUILDINGS]
    freedoms: Annotated[Rows, MAX_PLAYERS, MAX_FREEDOMS]
    tables: CardsByPlayer
    worked: CardsByPlayer
    recruited: CardsByPlayer
    covered: CellsByPlayer
    built_on: CellsByPlayer

    own_cards: ByAnyCard
    drawn_cards: ByAnyCard
    deck_places: ByAnyCard
    own_discards: ByCard


def features(config: Config, rules: Rules) -> list[Feature]:
    scales = WIDE if config.wide_observation else NARROW
    players = Axis.clockwise("player", rules.players)
    items = Axis("item", [*ITEM_NAMES, *config.landscapes])
    cells = Axis("cell", cell_names(rules.grid))
    step_count = STEPS if rules.one_landscape_stack or rules.recruit_on_winning else OVER + 1
    steps = Axis("step", STEP_NAMES[:step_count])
    buildings = Axis("building", config.buildings)
    freedoms = Axis("freedom", config.freedoms)
    professions = Axis("profession", config.professions)
    cards = Axis("card", [name for deck in config.decks for name in deck])
    by_player = ("mover", "start_player", "buyers", "bidders", "leader")
    return [
        Feature("rounds_left", scale=rules.rounds),
        Feature("minimum_value", scale=scales.value),
        Feature("step", (steps,)),
        *(Feature(name, (players,)) for name in by_player),
        Feature("bid", scale=scales.bid),
        Feature("lot", (items,)),
        Feature("sold", (Axis("stack", config.stacks),)),
        Feature("actions_left", scale=rules.actions_per_turn),
        Feature("freedoms_left", scale=rules.freedoms_per_turn),
        Feature("hires_left", scale=rules.hires_per_turn),
        Feature("building_to_place", (buildings,)),
        Feature("profession_at_work", (professions,)),
        Feature("work_value", scale=scales.value),
        Feature("item_supply", (items,), max(rules.supply[:BUILDING])),
        Feature("building_supply", (buildings,), max(rules.supply[BUILDING:FREEDOM])),
        Feature("freedom_supply", (freedoms,), most_of_a_freedom(rules)),
        Feature("deck_sizes", (Axis("deck", DECK_NAMES),), max(rules.deck_sizes)),
        Feature("played_bonus_cards", (Axis("card", config.bonus_cards),)),
        Feature("florins", (players,), scales.florins),
        Feature("points", (players,), scales.points),
        Feature("best_work", (players,), scales.value),
        *(
            Feature(name, (players,), scales.cards)
            for name in ("works", "hand_sizes", "bonus_counts")
        ),
        Feature("items", (players, items), rules.rounds),
        Feature("buildings", (players, buildings)),
        Feature("freedoms", (players, freedoms)),
        *(Feature(name, (players, professions)) for name in ("tables", "worked", "recruited")),
        *(Feature(name, (players, cells)) for name in ("covered", "built_on")),
        Feature("own_cards", (cards,)),
        Feature("drawn_cards", (cards,)),
        Feature("deck_places", (cards,), max(rules.deck_sizes)),
        Feature("own_discards", (professions,)),
    ]


@jit
def observe(rules: Rules, state: State, seat: int, seen: Observation) -> None:
    observe_step(rules, state, seat, seen)
    copy_counts(seen.item_supply, state.supply[:BUILDING])
    copy_counts(seen.building_supply, state.supply[BUILDING:FREEDOM])
    copy_counts(seen.freedom_supply, state.supply[FREEDOM:])
    for other, player in enumerate(state.players[: rules.players]):
        place = seats_after(seat, other, rules.players)
        seen.buyers[place] = has_bit(state.buyers, other)
        seen.bidders[place] = has_bit(state.bidders, other)
        observe_player(rules, player, place, seen)
    observe_cards(rules, state, seat, seen)


@jit
def copy_counts(target: Array[int], counts: Array[int]) -> None:
    for index, count in enumerate(counts):
        target[index] = count


@jit
def observe_step(rules: Rules, state: State, seat: int, seen: Observation) -> None:
    seen.rounds_left = rules.rounds - state.round
    seen.minimum_value = rules.minimum_values[state.round]
    seen.step[state.step] = 1
    seen.mover[seats_after(seat, state.mover, rules.players)] = 1
    seen.start_player[seats_after(seat, start_player(rules, state), rules.players)] = 1
    mark(seen.sold, state.sold)
    seen.actions_left = state.actions_left
    seen.work_value = state.work_value
    seen.freedoms_left = state.freedoms_left
    seen.hires_left = state.hires_left
    if state.step == BIDDING:
        seen.leader[seats_after(seat, state.leader, rules.players)] = 1
        seen.bid = clipped(state.bid)
        seen.lot[state.subject] = 1
    elif state.step == WORKING:
        seen.profession_at_work[state.subject] = 1
    elif state.step == PLACING and state.subject < BUILDING:
        seen.lot[state.subject] = 1
    elif state.step == PLACING:
        seen.building_to_place[state.subject - BUILDING] = 1


@jit
def observe_player(rules: Rules, player: Player, place: int, seen: Observation) -> None:
    """All of this is public."""
    holdings = player.holdings
    seen.florins[place] = clipped(player.florins)
    seen.points[place] = clipped(player.points)
    seen.best_work[place] = clipped(player.best_work)
    seen.works[place] = holdings[WORKS]
    seen.hand_sizes[place] = holdings[HAND]
    seen.bonus_counts[place] = count_bits(player.cards[BONUS_DECK])
    copy_counts(seen.items[place], holdings[:BUILDING])
    copy_counts(seen.buildings[place], holdings[BUILDING:FREEDOM])
    copy_counts(seen.freedoms[place], holdings[FREEDOM:GOODS])
    mark(seen.tables[place], player.table)
    mark(seen.worked[place], player.worked)
    mark(seen.recruited[place], player.shown)
    mark(seen.covered[place], player.covered)
    mark(seen.built_on[place], player.built_on)
    mark(seen.played_bonus_cards, player.played)


@jit
def observe_cards(rules: Rules, state: State, seat: int, seen: Observation) -> None:
    mark(seen.own_discards, state.players[seat].discards)
    for kind, deck in enumerate(state.decks):
        first = rules.first_card[kind]
        seen.deck_sizes[kind] = deck.size
        mark(seen.own_cards[first:][: rules.deck_sizes[kind]], state.players[seat].cards[kind])
        drawing = state.step == KEEPING and state.subject == kind
        for place in range(deck.size):
            if deck.seen_by[place] == seat:
                card = first + deck.cards[place]
                seen.deck_places[card] = place + 1
                seen.drawn_cards[card] = drawing and place < cards_in_reach(rules, deck)
