"""What a seat sees: its own turn so far, and everything else as the turn began.

Players and quadrants are listed clockwise from the seat.
"""

from collections.abc import Sequence
from typing import Annotated

from formaggio_sim.orders import cards_left
from formaggio_sim.records import (
    MAX_BOARDS,
    MAX_PLAYERS,
    MAX_SPACES,
    ORDER_KINDS,
    ORDER_NAMES,
    PARLOUR_NAMES,
    PARLOURS,
    PLOT_NAMES,
    PLOTS,
    QUADRANTS,
    RESOURCE_NAMES,
    RESOURCES,
    STRUCTURE_NAMES,
    STRUCTURES,
    TYPE_NAMES,
    TYPES,
    VENUE_NAMES,
    VENUES,
    Player,
    Rules,
    State,
)
from formaggio_sim.rotation import facing_venue, known_player, quadrant_at
from formaggio_sim.venues import dispatch
from formaggio_sim.venues.mechanism import Grid, Prepared
from formaggio_sim.venues.registry import MECHANISMS
from formaggio_sim.workers import turns_held
from meeple_sim.kit import (
    Array,
    Axis,
    Feature,
    Int16,
    Record,
    has_bit,
    jit,
    mark,
    seats_after,
)

RESOURCE_SCALE = 16
ORDER_SCALE = 4


class Common(Record):
    turns_left: Int16
    to_move: Int16
    made: Int16
    gathered: Int16
    used_barn: Int16
    used_greenhouse: Int16
    must_put: Annotated[Array[Int16], PARLOURS]
    venues: Annotated[Grid, QUADRANTS, VENUES]
    resources: Annotated[Grid, QUADRANTS, RESOURCES]
    blocked: Annotated[Grid, QUADRANTS, PLOTS]
    deck: Annotated[Array[Int16], ORDER_KINDS]
    facing: Annotated[Grid, MAX_PLAYERS, VENUES]
    boards: Annotated[Grid, MAX_PLAYERS, MAX_BOARDS]
    tokens: Annotated[Array[Int16], MAX_PLAYERS]
    workers_away: Annotated[Grid, MAX_PLAYERS, TYPES]
    stock: Annotated[Grid, MAX_PLAYERS, RESOURCES]
    spent: Annotated[Grid, MAX_PLAYERS, RESOURCES]
    orders: Annotated[Grid, MAX_PLAYERS, ORDER_KINDS]
    milked: Annotated[Grid, MAX_PLAYERS, PARLOURS]
    built: Annotated[Grid, MAX_PLAYERS, STRUCTURES]
    cheeses: Annotated[Grid, MAX_PLAYERS, VENUES * MAX_SPACES]


# The common fields, and those of every mechanism.
Observation: type[Record] = type(
    "Observation", (*(each.seen for each in MECHANISMS.values() if each.seen), Common), {}
)


def features(
    rules: Rules, venues: Sequence[Prepared], boards: Sequence[str], spaces: Sequence[str]
) -> list[Feature]:
    players = Axis.clockwise("player", rules.players)
    quadrants = Axis.clockwise("quadrant", QUADRANTS)
    venue_names = Axis("venue", VENUE_NAMES)
    resources = Axis("resource", RESOURCE_NAMES)
    parlours = Axis("parlour", PARLOUR_NAMES)
    orders = Axis("order", ORDER_NAMES)
    longest_gather = max(plot.turns for plot in rules.plots)
    longest_away = max(longest_gather, *rules.ageing, *(each.barn_turns for each in rules.boards))
    return [
        Feature("turns_left", scale=rules.max_turns),
        *map(Feature, ("to_move", "made", "gathered", "used_barn", "used_greenhouse")),
        Feature("must_put", (parlours,)),
        *(feature for venue in venues for feature in venue.turn_features),
        Feature("venues", (quadrants, venue_names)),
        Feature("resources", (quadrants, resources)),
        Feature("blocked", (quadrants, Axis("plot", PLOT_NAMES)), longest_gather),
        Feature("deck", (orders,), max(rules.deck)),
        Feature("facing", (players, venue_names)),
        Feature("boards", (players, Axis("board", boards))),
        Feature("tokens", (players,), rules.cheese_tokens),
        Feature("workers_away", (players, Axis("worker", TYPE_NAMES)), longest_away),
        Feature("stock", (players, resources), RESOURCE_SCALE),
        Feature("spent", (players, resources), RESOURCE_SCALE),
        Feature("orders", (players, orders), ORDER_SCALE),
        Feature("milked", (players, parlours)),
        Feature("built", (players, Axis("structure", STRUCTURE_NAMES))),
        Feature("cheeses", (players, Axis("space", spaces))),
        *(feature for venue in venues for feature in venue.features),
    ]


@jit
def observe(rules: Rules, state: State, seat: int, seen: Common) -> None:
    turn = state.players[seat].this_turn
    seen.turns_left = rules.max_turns - state.turn
    seen.to_move = has_bit(state.moving, seat)
    seen.made = turn.made
    seen.gathered = turn.gathered
    seen.used_barn = turn.used_barn
    seen.used_greenhouse = turn.used_greenhouse
    seen.must_put[turn.parlour] = turn.must_put
    observe_board(rules, state, seat, seen)
    for other in range(rules.players):
        row = seats_after(seat, other, rules.players)
        seen.facing[row][facing_venue(rules, state, other)] = 1
        observe_player(rules, state, known_player(state, seat, other), row, seen)


@jit
def observe_board(rules: Rules, state: State, seat: int, seen: Common) -> None:
    player = state.players[seat]
    for step in range(QUADRANTS):
        quadrant = quadrant_at(state, rules.places[seat] + step)
        resource = state.resources[quadrant]
        seen.venues[step][state.venues[quadrant]] = 1
        seen.resources[step][resource] = 1
        for plot in range(PLOTS):
            seen.blocked[step][plot] = turns_held(rules, state, seat, resource, plot)
    for kind in range(ORDER_KINDS):
        seen.deck[kind] = cards_left(state, player.this_turn, kind)
    for venue in range(VENUES):
        dispatch.observe(rules, state, venue, seat, seen)


@jit
def observe_player(rules: Rules, state: State, player: Player, row: int, seen: Common) -> None:
    seen.boards[row][player.board] = 1
    seen.tokens[row] = player.tokens
    seen.stock[row] = player.stock
    seen.spent[row] = player.spent
    seen.orders[row] = player.orders
    mark(seen.milked[row], player.milked)
    mark(seen.built[row], player.built)
    for worker in range(TYPES):
        seen.workers_away[row][worker] = max(player.back_on[worker] - state.turn, 0)
    for venue, layout in enumerate(rules.venues):
        mark(seen.cheeses[row][layout.first_space :][: layout.space_count], player.cheeses[venue])
