"""The game's vocabulary, and its rules and state as kernels see them.

An action writes only to the mover's own `Player`, and the board catches up when it rotates. So the
seats' turns commute, and a seat's view of a rival is that rival's entry in `State.turn_start`.
"""

from collections.abc import Iterable
from typing import Annotated

from meeple_sim.kit import Array, Bool, Int8, Int16, Int64, Record, UInt8

TYPE_NAMES = ("soft", "hard", "blue")  # of cheeses and of workers
TYPES = len(TYPE_NAMES)

AGE_NAMES = ("bronze", "silver", "gold", "platinum")
AGES = len(AGE_NAMES)

ORDER_AGE_NAMES = AGE_NAMES[:-1]
ORDER_NAMES = tuple(f"{kind} {age}" for kind in TYPE_NAMES for age in ORDER_AGE_NAMES)
ORDER_AGES = len(ORDER_AGE_NAMES)
ORDER_KINDS = len(ORDER_NAMES)

ICON_NAMES = ("none", "fruit", "jam")
ICONS = len(ICON_NAMES)
NO_ICON, FRUIT_ICON, JAM_ICON = range(ICONS)

VENUE_NAMES = ("vigneto", "venezia", "regioni", "banca")
VENUES = QUADRANTS = len(VENUE_NAMES)
VIGNETO, VENEZIA, REGIONI, BANCA = range(VENUES)
# In quadrants, clockwise from a player.
LEFT = 1
OPPOSITE = 2

RESOURCE_NAMES = ("livestock", "orders", "structures", "fruit")
RESOURCES = len(RESOURCE_NAMES)
LIVESTOCK, ORDERS, STRUCTURE_TOKENS, FRUIT = range(RESOURCES)

STRUCTURE_NAMES = ("barn", "dock", "greenhouse", "headquarters")
STRUCTURES = len(STRUCTURE_NAMES)
BARN, DOCK, GREENHOUSE, HEADQUARTERS = range(STRUCTURES)

PARLOUR_NAMES = ("2", "3", "4", "5")
PARLOURS = len(PARLOUR_NAMES)

PLOT_NAMES = ("1", "2", "3")  # the spaces on which workers gather a resource
PLOTS = len(PLOT_NAMES)

ENDS = 2  # of a line of wine tiles
NONE = -1

MIN_PLAYERS, MAX_PLAYERS = 1, 4
MAX_TURNS = 500
MAX_TURNS_AWAY = 20
MAX_GAIN = 10  # of a resource, from one source at one time
MAX_COST = 50
MAX_TOKENS = 60
MAX_BOARDS = 12
MAX_SPACES = 48  # in one venue
MAX_FOLLOW_UPS = 60  # actions of one venue's own
MAX_TABLE_BYTES = 4096  # of one venue's mechanism
MAX_GRID = 12  # rows, and columns
MAX_VINTAGES = 8
MAX_REGIONS = 12

# Action ids. Those of `make` run through every venue's spaces, and `Rules` says where the ids of
# `put` and of the venues' follow-ups start.
END, GATHER = range(2)
MILK = GATHER + PLOTS * TYPES
BUILD = MILK + PARLOURS
USE_BARN = BUILD + STRUCTURES
MAKE = USE_BARN + TYPES

# Chance events.
VENUE_DEAL, RESOURCE_DEAL, BOARD_DEAL, VINTAGE_DEAL, GONDOLA_DEAL, REGION_DEAL = range(6)
ORDER_DRAW, WINE_DEAL = range(6, 8)

Spaces = Int64  # a bit for each space of one venue
Canals = Int64  # a bit for each canal
ByVenue = Annotated[Array[Spaces], VENUES]
ByResource = Annotated[Array[Int16], RESOURCES]
Deck = Annotated[Array[UInt8], ORDER_KINDS]
# The points for 0, 1, 2 ... of something, with room for the heuristic to look two rungs up.
Ladder = Annotated[Array[Int16], MAX_TOKENS + 3]


def bits(flags: Iterable[bool]) -> int:
    """The set of the positions at which `flags` is true."""
    return sum(flag << index for index, flag in enumerate(flags))


class Space(Record):
    type: UInt8
    age: UInt8
    icon: UInt8
    order: Int8  # the kind that it fills, or NONE


class Venue(Record):
    open: Spaces
    fruit_icons: Spaces
    jam_icons: Spaces
    of_type: Annotated[Array[Spaces], TYPES]
    of_age: Annotated[Array[Spaces], AGES]
    filling: Annotated[Array[Spaces], ORDER_KINDS]  # those that complete each kind of order
    tables: Annotated[Array[UInt8], MAX_TABLE_BYTES]  # a record that the mechanism declares
    mechanism: UInt8  # its place in the registry
    first_follow_up: Int16  # an action id
    first_space: UInt8  # how many the earlier venues have
    space_count: UInt8
    scores_age: Bool
    points: Annotated[Array[UInt8], AGES]
    spaces: Annotated[Array[Space], MAX_SPACES]


class FollowUp(Record):
    label: UInt8
    resource: UInt8  # that it gains, if `amount` is not 0
    amount: UInt8


class Plot(Record):
    gain: UInt8
    turns: UInt8


class Parlour(Record):
    spaces: ByVenue  # those of its type and age
    cost: UInt8


class Structure(Record):
    cost: UInt8
    resource: UInt8  # that it gives, or that the headquarters counts
    gain: UInt8  # in points, for the headquarters


class Board(Record):
    structures: Annotated[Array[Structure], STRUCTURES]
    # For each resource, what the board starts with, by its quadrant clockwise from the player.
    start: Annotated[Array[Array[UInt8]], RESOURCES, QUADRANTS]
    barn_turns: UInt8
    dock_venue: UInt8
    parlours: Annotated[Array[Parlour], PARLOURS]
    # By how much a player has to pay with, a bit for each that it would pay for.
    parlours_within: Annotated[Array[UInt8], MAX_COST + 1]
    structures_within: Annotated[Array[UInt8], MAX_COST + 1]


class Rules(Record):
    """The rules in force, as kernels read them."""

    players: UInt8
    cheese_tokens: UInt8
    max_turns: Int16
    first_put: Int16  # action ids
    first_follow_up: Int16
    icon_cost: UInt8
    fruit_points: UInt8
    structure_points: UInt8
    leftovers_per_point: UInt8
    board_count: UInt8
    places: Annotated[Array[UInt8], MAX_PLAYERS]
    ageing: Annotated[Array[UInt8], AGES]
    resource_order: Annotated[Array[UInt8], QUADRANTS]
    plots: Annotated[Array[Plot], PLOTS]
    deck: Deck
    order_points: Ladder
    boards: Annotated[Array[Board], MAX_BOARDS]
    venues: Annotated[Array[Venue], VENUES]
    follow_ups: Annotated[Array[FollowUp], VENUES * MAX_FOLLOW_UPS]  # from `first_follow_up` on
    cheese_points: float  # about what a cheese scores by itself: the unit of players' estimates
    per_point: float  # the scale of a trait that is in points: a good cheese adds about 1


class Turn(Record):
    """What a player has done since the board last rotated."""

    gondolas: Canals
    drawn: Deck
    made: Bool
    gathered: Bool
    plot: UInt8  # where, if so
    used_barn: Bool
    used_greenhouse: Bool
    must_put: Bool
    parlour: UInt8  # for which, if so
    gondolas_due: UInt8
    follow_up: UInt8  # any other step that the facing venue demands, as its mechanism numbers them
    space: UInt8  # of the cheese that it follows


class Player(Record):
    """One seat's part of a position."""

    cheeses: ByVenue
    this_turn: Turn
    stock: ByResource  # for orders, the open ones
    spent: ByResource  # for orders, the completed ones
    orders: Annotated[Array[Int16], ORDER_KINDS]  # open
    back_on: Annotated[Array[Int16], TYPES]  # the turn on which each worker is in hand
    board: UInt8
    tokens: UInt8  # still to place
    milked: UInt8  # a bit for each parlour
    built: UInt8  # a bit for each structure
    bottles: Int16
    wine_ends: Annotated[Array[UInt8], ENDS]  # the icons at the ends of the line, left and right


class State(Record):
    """A position."""

    turn: Int16
    moving: UInt8  # a bit for each seat that has not ended its turn; 0 once the game is over
    players: Annotated[Array[Player], MAX_PLAYERS]

    # As the turn began.
    turn_start: Annotated[Array[Player], MAX_PLAYERS]
    filled: ByVenue
    gondolas: Canals
    free_on: Annotated[Array[Array[Int16]], RESOURCES, PLOTS]  # the turn on which a plot is free
    deck: Deck

    # As dealt.
    venues: Annotated[Array[UInt8], QUADRANTS]
    resources: Annotated[Array[UInt8], QUADRANTS]
    region_tokens: Annotated[Array[UInt8], MAX_REGIONS]
    vintages: Annotated[Array[Spaces], MAX_VINTAGES]  # the spaces whose tile shows each
    wine_tiles: Annotated[Array[UInt8], MAX_SPACES]  # by space
