"""Turns a validated rules file into the rules record, refusing what cannot be played."""

from formaggio_sim import records
from formaggio_sim.figures import components, hands
from formaggio_sim.labels import LABELS
from formaggio_sim.observation import features
from formaggio_sim.records import (
    LEFT,
    MAKE,
    OPPOSITE,
    PARLOUR_NAMES,
    PARLOURS,
    PLOT_NAMES,
    QUADRANTS,
    RESOURCE_NAMES,
    STRUCTURE_NAMES,
    STRUCTURES,
    TYPE_NAMES,
    VENUE_NAMES,
    Rules,
    bits,
)
from formaggio_sim.schema import Board, Config, Parlour
from formaggio_sim.sections import ANY
from formaggio_sim.venue_setup import number_follow_ups, prepare_venues
from meeple_sim.kit import Layout, RulesError, distinct

STEPS_EACH_TURN = len(("gather", "barn", "end"))


def prepare(config: Config, players: int, rules: Rules) -> Layout:
    _numbers(config, players, rules)
    _seating(config, players, rules)
    _boards(config, rules)
    venues = prepare_venues(config, rules)
    spaces = [f"{venue} {space}" for venue, names in config.spaces.items() for space in names]
    rules.first_put = MAKE + len(spaces)
    rules.first_follow_up = rules.first_put + len(spaces)
    labels = [*LABELS, *(label for venue in venues for label in venue.labels)]
    number_follow_ups(venues, labels, rules)
    follow_ups = [action for venue in venues for action in venue.follow_ups]
    steps = rules.max_turns * STEPS_EACH_TURN + rules.cheese_tokens + PARLOURS + STRUCTURES
    cheeses_each_turn = 1 + PARLOURS
    steps_each_cheese = 1 + max(venue.cheese_steps for venue in venues)
    return Layout(
        actions=[
            "end",
            *(f"gather {plot} {worker}" for plot in PLOT_NAMES for worker in TYPE_NAMES),
            *(f"milk {parlour}" for parlour in PARLOUR_NAMES),
            *(f"build {structure}" for structure in STRUCTURE_NAMES),
            *(f"barn {worker}" for worker in TYPE_NAMES),
            *(f"{verb} {space}" for verb in ("make", "put") for space in spaces),
            *(action.name for action in follow_ups),
        ],
        features=features(rules, venues, list(config.boards), spaces),
        rounds=rules.max_turns,
        hands=hands(rules),
        components=components(rules),
        labels=labels,
        routine=[action.name for action in follow_ups if action.routine],
        max_steps=players * steps + sum(venue.max_steps for venue in venues),
        turn_steps=STEPS_EACH_TURN + PARLOURS + STRUCTURES + cheeses_each_turn * steps_each_cheese,
    )


def _numbers(config: Config, players: int, rules: Rules) -> None:
    rules.players = players
    rules.cheese_tokens = config.cheese_tokens
    rules.max_turns = config.max_turns if players > 1 else min(config.max_turns, config.solo_turns)
    rules.icon_cost = config.icon_cost
    rules.fruit_points = config.fruit_points
    rules.structure_points = config.structure_points
    rules.leftovers_per_point = config.leftovers_per_point
    rules.ageing.load(turns for _, turns in config.ageing)
    rules.plots.load(records.Plot(**dict(plot)) for _, plot in config.gather)
    rules.deck.load(cards for _, by_age in config.order_deck for _, cards in by_age)
    config.order_points.load_into(rules.order_points)


def _seating(config: Config, players: int, rules: Rules) -> None:
    places = config.places.of(players)
    if len(places) != players:
        raise RulesError(f"places.{players}: must have {players} entries, one for each seat")
    # Two seats in one quadrant could not move at once.
    distinct(f"places.{players}", places)
    distinct("resource_order", config.resource_order)
    rules.places.load(places)
    rules.resource_order.load(map(RESOURCE_NAMES.index, config.resource_order))


def _boards(config: Config, rules: Rules) -> None:
    if len(config.boards) < rules.players:
        raise RulesError(f"boards: there are {len(config.boards)} for {rules.players} players")
    rules.board_count = len(config.boards)
    rules.boards.load(_board(config, board) for board in config.boards.values())


def _board(config: Config, board: Board) -> records.Board:
    producers = (board.barn, board.dock, board.greenhouse)
    headquarters = board.headquarters
    structures = [(each.cost, each.resource, each.gain) for each in producers]
    structures.append((headquarters.cost, headquarters.resource, headquarters.points))
    return records.Board(
        structures=[
            records.Structure(cost=cost, resource=RESOURCE_NAMES.index(resource), gain=gain)
            for cost, resource, gain in structures
        ],
        start=[_start(config, board, resource) for resource in RESOURCE_NAMES],
        barn_turns=board.barn.turns,
        dock_venue=VENUE_NAMES.index(board.dock.venue),
        parlours=[_parlour(config, parlour) for _, parlour in board.parlours],
        parlours_within=_affordable([parlour.cost for _, parlour in board.parlours]),
        structures_within=_affordable([cost for cost, _, _ in structures]),
    )


def _start(config: Config, board: Board, resource: str) -> list[int]:
    """How much of a resource the board starts with, for each quadrant that it may lie in."""
    amounts = {"left": 0, "opposite": 0, resource: 0}
    for start in filter(None, (config.start_resources, board.start_resources)):
        given = start.model_dump(exclude_none=True)
        for key in amounts:
            amounts[key] = given.get(f"if_{key}", {}).get(resource, given.get(key, amounts[key]))
    by_quadrant = {LEFT: amounts["left"], OPPOSITE: amounts["opposite"]}
    return [amounts[resource] + by_quadrant.get(step, 0) for step in range(QUADRANTS)]


def _affordable(costs: list[int]) -> list[int]:
    """For each amount that a player may have to pay with, the set of the costs that it covers."""
    return [bits(cost <= stock for cost in costs) for stock in range(records.MAX_COST + 1)]


def _parlour(config: Config, parlour: Parlour) -> records.Parlour:
    matching = [
        bits(
            parlour.type in (space.type, ANY) and parlour.age in (space.age, ANY)
            for space in spaces.values()
        )
        for spaces in config.spaces.values()
    ]
    return records.Parlour(cost=parlour.cost, spaces=matching)
