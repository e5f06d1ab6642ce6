"""The traits. Counts are divided by a typical largest value, and points by a good cheese's."""

from typing import Annotated

from formaggio_sim.records import (
    AGES,
    MAX_PLAYERS,
    ORDER_AGES,
    PARLOURS,
    PLOTS,
    QUADRANTS,
    RESOURCES,
    STRUCTURES,
    TYPES,
    VENUES,
)
from formaggio_sim.venues.mechanism import FIGURES
from meeple_sim.kit import Array, Float32, Record

PRICED_TURNS = 3  # this one and the next two; later, rivals will have taken the best spaces
PLANNED_TURNS = 3  # after this one
NAMED_BOARDS = 4  # further ones share these places
STOCK_STEPS = TOKEN_STEPS = 4

Floats = Array[Float32]


class Clock(Record):
    turns: Float32  # expected after this one
    turn_steps: Annotated[Floats, 6]
    tokens: Float32
    token_steps: Annotated[Floats, TOKEN_STEPS]
    rival_tokens: Float32  # the fewest
    rival_token_steps: Annotated[Floats, 4]
    ahead: Float32  # in cheeses placed or about to be, against the nearest rival


class Best(Record):
    """The points for the best cheeses of one turn."""

    make: Float32  # net of its worker's absence
    put: Float32  # from a parlour that is paid for or affordable


class Now(Record):
    """What is left of this turn."""

    can_make: Float32
    must_put: Float32
    gathers: Float32  # by `gather` and `barn`, as far as there are workers for them


class Visit(Record):
    """One of the next four turns. What it offers shrinks as the game is less likely to reach it."""

    workers: Annotated[Floats, TYPES]  # steps, for those that are back
    makers: Float32  # how many of them have a space
    can_put: Float32
    order: Float32  # whether one of those cheeses completes an order
    gather: Float32  # the most on a free space, if a second worker is back
    dock: Float32


class VenueTraits(Record):
    cheeses: Float32
    room: Float32
    visits: Float32  # expected after this turn
    figures: Annotated[Floats, FIGURES]  # its mechanism's


class ResourceTraits(Record):
    stock: Float32
    steps: Annotated[Floats, STOCK_STEPS]
    lasting: Float32  # the stock, times the time in which to use it
    income: Float32  # from structures, until the end
    counted: Float32  # by the board's headquarters, built or not
    on_offer: Float32  # in what is left of this turn
    faced_next: Float32


class Orders(Record):
    completed: Float32
    next_points: Float32
    all_points: Float32  # for completing as many open ones as there is time for
    kinds: Float32
    on_schedule: Float32  # kinds that a cheese of this or the next four turns could complete
    by_age: Annotated[Floats, ORDER_AGES]


class Fruit(Record):
    fewer: Float32  # cheeses on the less covered kind of icon
    more: Float32
    stock_points: Float32  # for spending the fruit in stock at its best
    lasting: Float32  # icons covered, times the time left


class Parlours(Record):
    unused: Annotated[Floats, PARLOURS]
    affordable: Annotated[Floats, 2]  # steps, for how many can be paid for together
    nearly: Float32  # how much of the next one's cost is in stock after those


class Structures(Record):
    built: Annotated[Floats, STRUCTURES]
    lasting: Annotated[Floats, STRUCTURES]  # built, times the time left
    affordable: Float32
    headquarters_points: Float32  # for building it now
    headquarters_paid: Float32  # how much of its cost is in stock
    headquarters_stock: Float32  # once built, for spending the stock that it counts


class Rivals(Record):
    """Their means, as the turn began."""

    tokens: Float32
    livestock: Float32
    stock: Float32  # of all resources
    structures: Float32  # built
    orders: Float32  # completed
    turns_away: Float32


class Choice(Record):
    """The points on offer in one of the next turns. But for `by_age`, they are net of absence."""

    venue: Annotated[Floats, VENUES]
    best: Float32
    others: Float32  # the other workers' best, summed
    by_age: Annotated[Floats, AGES]
    with_order: Float32  # the best that completes one
    with_fruit: Float32  # how much better, if it had the fruit
    with_workers: Float32  # likewise, if all were back
    plots: Annotated[Floats, PLOTS]  # that are not known to be blocked


class Plan(Record):
    choices: Annotated[Array[Choice], PLANNED_TURNS]
    cheeses: Float32  # for one a turn, at best
    parlours: Annotated[Floats, PARLOURS]  # the best cheese of each unused one that is nearly paid
    paid_parlours: Float32  # the best of those that it can afford


class Counts(Record):
    """In finer steps, since they score by ladders and products."""

    board: Annotated[Floats, NAMED_BOARDS]
    livestock: Annotated[Floats, 4]  # beyond the steps of `ResourceTraits`
    orders: Annotated[Floats, 6]  # completed
    on_fruit: Annotated[Floats, 4]
    on_jam: Annotated[Floats, 4]
    scarcer_icons: Float32  # empty spaces with the icon that it has fewer of; jam, if level
    affordable: Annotated[Floats, STRUCTURES]
    tokens: Annotated[Floats, 4]  # beyond the steps of `Clock`
    rivals_turns: Annotated[Floats, 4]  # that the nearest needs, with the parlours that it affords
    rivals_near: Float32  # how many need no more than two


class Traits(Record):
    rivals_seated: Annotated[Floats, MAX_PLAYERS - 1]
    over: Float32  # then all that follows is 0
    clock: Clock
    now: Now
    best: Annotated[Array[Best], PRICED_TURNS]
    visits: Annotated[Array[Visit], QUADRANTS]
    venues: Annotated[Array[VenueTraits], VENUES]
    resources: Annotated[Array[ResourceTraits], RESOURCES]
    spare_leftovers: Float32  # towards the next point
    orders: Orders
    fruit: Fruit
    parlours: Parlours
    structures: Structures
    rivals: Rivals
    # A released panel reads the first traits, so new ones go last.
    plan: Plan
    counts: Counts
