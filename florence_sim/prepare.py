"""Turns a validated rules file into the rules record, refusing what cannot be played."""

import math
from collections.abc import Mapping

from florence_sim import records, schema
from florence_sim.actions import concealed, number_actions
from florence_sim.dealing import most_of_a_freedom
from florence_sim.figures import components, hands
from florence_sim.grid import fits, room_for_buildings
from florence_sim.labels import labels, refusals
from florence_sim.observation import features
from florence_sim.outlines import read_grid, read_tile
from florence_sim.records import (
    AT_LEAST,
    BID,
    BUILDER,
    BUILDING,
    FEWEST,
    FREEDOM,
    HAND,
    ITEM_NAMES,
    JESTER,
    LANDSCAPE,
    MAX_WORK_VALUE,
    MOST,
    PASS_ON,
    PLACE,
    PRESTIGE,
    PROFESSION_DECK,
    RECRUITING,
    SIZE,
    SIZE_NAMES,
    TOTAL_NAMES,
    UNCAPPED,
    WORKS,
    Player,
    Rules,
    Term,
)
from florence_sim.schema import Config
from florence_sim.traits.estimates import estimate
from meeple_sim.kit import Array, Layout, RulesError, by_seat, distinct, index_of


def prepare(config: Config, players: int, rules: Rules) -> Layout:
    _names(config)
    _numbers(config, players, rules)
    _supply(config, rules)
    _tiles(config, rules)
    _cards(config, rules)
    estimate(rules)
    actions = number_actions(config, rules)
    return Layout(
        actions=actions,
        labels=labels(config, rules, actions),
        refusals=refusals(config),
        concealed=concealed(actions),
        routine=actions[rules.base[PLACE] :],
        auction_pass=actions[rules.base[BID] + PASS_ON],
        features=features(config, rules),
        hands=hands(config),
        components=components(config),
        max_steps=_max_steps(config, rules),
        rounds=config.rounds,
    )


def _names(config: Config) -> None:
    """Cards name holdings, and `keep` names cards, without saying of which kind."""
    holdings = [*ITEM_NAMES, *TOTAL_NAMES]
    for key in ("landscapes", "buildings", "freedoms"):
        holdings += getattr(config, key)
        distinct(key, holdings)
    cards: list[str] = []
    for key in ("professions", "bonus_cards", "prestige_cards"):
        cards += getattr(config, key)
        distinct(key, cards)


def _numbers(config: Config, players: int, rules: Rules) -> None:
    rules.players = players
    rules.start_florins.load(by_seat("start_florins", config.start_florins, players))
    for key, value in config:  # a plain number has the same name in the record
        if type(value) is int and key != "start_florins" and hasattr(rules, key):
            setattr(rules, key, value)
    rules.one_landscape_stack = bool(config.one_landscape_stack)
    rules.recruit_on_winning = bool(config.recruit_on_winning)
    rules.recruit_back = bool(config.recruit_back)
    _load_padded(rules.building_prices, config.building_prices)
    rules.start_players.load(number % players for number in range(config.rounds + 1))
    _load_padded(rules.minimum_values, config.minimum_values)


def _load_padded(array: Array[int], values: list[int]) -> None:
    array.load([*values, *[values[-1]] * (len(array) - len(values))])


def _supply(config: Config, rules: Rules) -> None:
    rules.stacks_end = len(config.stacks)
    rules.landscapes_end = LANDSCAPE + len(config.landscapes)
    rules.buildings_end = BUILDING + len(config.buildings)
    rules.freedoms_end = FREEDOM + len(config.freedoms)
    supply = rules.supply
    supply[JESTER] = config.supply.jester
    supply[BUILDER] = config.supply.builder
    supply[PRESTIGE] = len(config.prestige_cards)
    supply[RECRUITING] = config.supply.recruiting
    supply[LANDSCAPE:].load(landscape.supply for landscape in config.landscapes.values())
    supply[BUILDING:].load(building.supply for building in config.buildings.values())
    supply[FREEDOM:].load(max(rules.players - config.freedom_shortage, 0) for _ in config.freedoms)
    if extra := config.extra_freedoms:
        if extra.drawn > (pool := extra.pool * len(config.freedoms)):
            raise RulesError(f"extra_freedoms.drawn: is more than the {pool} in the pool")
        rules.freedoms_drawn = extra.drawn
        rules.freedom_pool = extra.pool


def _tiles(config: Config, rules: Rules) -> None:
    grid = rules.grid = read_grid(config.grid, config.palazzo_blocks)
    rules.orientation_of.load(sorted([*range(records.MAX_ORIENTATIONS)] * grid.area))
    best_placed = Player(covered=grid.palazzo)
    best_placed.holdings[BUILDER] = config.max_builders
    for key, first, room in (
        ("landscapes", LANDSCAPE, grid.cells & ~grid.palazzo),
        ("buildings", BUILDING, room_for_buildings(rules, best_placed)),
    ):
        for good, (name, entry) in enumerate(getattr(config, key).items(), first):
            where = f"{key}.{name}.outline"
            rules.tiles[good] = read_tile(where, entry.outline, grid, config.mirror_tiles)
            if not fits(rules.tiles[good], room):
                raise RulesError(f"{where}: cannot fit on the empty grid, however it is turned")
    for good, building in enumerate(config.buildings.values(), BUILDING):
        rules.tiles[good].size = SIZE + SIZE_NAMES.index(building.size)
    _building_shapes(rules)


def _building_shapes(rules: Rules) -> None:
    shapes = rules.building_shapes
    count = 0
    for good in range(BUILDING, rules.buildings_end):
        tile = rules.tiles[good]
        for turned in tile.orientations[: tile.orientation_count]:
            first, *others = turned.offsets
            shapes.tiles[count] = 1 << good
            shapes.anchors[count] = turned.corners << first
            shapes.oversized |= bool(turned.further_cells) << good
            for cell, offset in enumerate(others):
                shapes.offsets[cell][count] = offset - first
            count += 1
    shapes.blocks = math.ceil(count / records.SHAPES_IN_A_BLOCK)


def _cards(config: Config, rules: Rules) -> None:
    dealt = config.professions_dealt
    players = rules.players
    if len(config.professions) < dealt * players:
        raise RulesError(
            f"professions: there are {len(config.professions)}, too few to deal "
            f"{dealt} (professions_dealt) to each of {players} players"
        )
    if config.professions_discarded > dealt:
        raise RulesError(f"professions_discarded: is more than the {dealt} that are dealt")
    sizes = [len(deck) for deck in config.decks]
    rules.deck_sizes.load(sizes)
    rules.first_card.load(sum(sizes[:deck]) for deck in range(len(sizes)))
    rules.professions.load(_profession(config, *entry) for entry in config.professions.items())
    for wishes in rules.professions[: len(config.professions)]:
        for good in (wishes.building, wishes.landscape, wishes.freedom):
            rules.wishers[good] += 1
    rules.prestige_cards.load(_prestige(config, *entry) for entry in config.prestige_cards.items())
    for card, (name, amounts) in zip(rules.bonus_cards, config.bonus_cards.items(), strict=False):
        card.term_count = len(amounts)
        card.terms.load(_terms(config, f"bonus_cards.{name}", amounts, may_cap=True))
    if (highest := _most_plain_value(config) + _most_bonus_value(rules)) > MAX_WORK_VALUE:
        raise RulesError(
            f"bonus_cards: together they might lift a work's value to {highest}, "
            f"and the limit is {MAX_WORK_VALUE}"
        )


def _profession(config: Config, name: str, card: schema.Profession) -> records.Profession:
    key = f"professions.{name}"
    return records.Profession(
        building=BUILDING + index_of(f"{key}.building", card.building, config.buildings),
        landscape=LANDSCAPE + index_of(f"{key}.landscape", card.landscape, config.landscapes),
        freedom=FREEDOM + index_of(f"{key}.freedom", card.freedom, config.freedoms),
    )


def _prestige(config: Config, name: str, card: schema.PrestigeCard) -> records.PrestigeCard:
    key = f"prestige_cards.{name}"
    if [card.most, card.fewest, card.at_least].count(None) != 2:
        raise RulesError(f"{key}: must have exactly one of most, fewest and at_least")
    if card.at_least:
        if card.shared_points is not None:
            raise RulesError(f"{key}.shared_points: an at_least card has no lead to share")
        condition = AT_LEAST
        terms = _terms(config, f"{key}.at_least", card.at_least)
    elif card.shared_points is None:
        raise RulesError(f"{key}.shared_points: is missing")
    elif card.most:
        condition = MOST
        terms = _terms(config, f"{key}.most", {card.most: 0})
    else:
        condition = FEWEST
        terms = _terms(config, f"{key}.fewest", {str(card.fewest): 0})
    return records.PrestigeCard(
        condition=condition,
        points=card.points,
        shared_points=card.shared_points or 0,
        term_count=len(terms),
        terms=terms,
    )


def _terms(
    config: Config, key: str, amounts: Mapping[str, int], may_cap: bool = False
) -> list[Term]:
    known = {name: (holding, UNCAPPED) for holding, name in config.holdings.items()}
    if may_cap:
        known = {f"any_{name}": (holding, 1) for name, (holding, _) in known.items()} | known
    terms = []
    for name, amount in amounts.items():
        index_of(key, name, known)
        holding, cap = known[name]
        terms.append(Term(holding=holding, amount=amount, cap=cap))
    return terms


def _most_plain_value(config: Config) -> int:
    wishes = config.building_value + config.landscape_value + config.freedom_value
    cards = len(config.professions) + config.supply.recruiting
    return wishes + config.jester_value * config.supply.jester + config.card_value * cards


def _most_bonus_value(rules: Rules) -> int:
    """A ceiling on what all the bonus cards add, played together or apart."""
    cards = rules.deck_sizes[PROFESSION_DECK] + rules.supply[RECRUITING]
    most = {**dict(enumerate(rules.supply)), WORKS: cards, HAND: cards}
    most |= dict.fromkeys(range(FREEDOM, rules.freedoms_end), most_of_a_freedom(rules))
    any_other = max(rules.grid.area, rules.freedoms_end - FREEDOM)
    terms = [term for card in rules.bonus_cards for term in card.terms[: card.term_count]]
    return sum(term.amount * min(most.get(term.holding, any_other), term.cap) for term in terms)


def _max_steps(config: Config, rules: Rules) -> int:
    """Every raise is paid for by its auction's winner, so all the wealth there is bounds them."""
    players = rules.players
    turns = rules.players * config.rounds
    actions = turns * config.actions_per_turn
    works = min(actions, len(config.professions) + config.supply.recruiting)
    value = works * _most_plain_value(config) + _most_bonus_value(rules)
    extra = max(config.extra_landscape_points, config.extra_builder_points)
    points = turns * (extra + config.best_work_points) + actions * config.building_points
    converted = min(works * config.max_conversion, value * config.florins_per_value)
    florins = sum(rules.start_florins) + value * config.florins_per_value
    raises = (florins + (points + converted) * config.sale_price) // config.bid_step
    # An auction has an opening, a pass from each rival and a follow-up. An action has a follow-up.
    auctions = turns * (players + 1)
    action_phases = 2 * actions + turns
    auctions += config.rounds * rules.one_landscape_stack  # the choice of a landscape
    cards = players * config.professions_discarded + config.supply.recruiting
    return raises + auctions + action_phases + cards + len(config.bonus_cards)
