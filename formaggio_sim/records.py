"""The game's vocabulary, and its rules and state as kernels see them.

An action writes only to the mover's own `Player`, and the board catches up when it rotates. So the
seats' turns commute, and a seat's view of a rival is that rival's entry in `State.turn_start`.
"""

from typing import Annotated

from meeple_sim.kit import Array, Bool, Int8, Int16, Int64, Record, UInt8

TYPE_NAMES = ("soft", "hard", "blue")  # of cheeses and of workers
TYPES = len(TYPE_NAMES)

AGE_NAMES = ("bronze", "silver", "gold", "platinum")
AGES = len(AGE_NAMES)

ORDER_AGE_NAMES = AGE_NAMES[:-1]
ORDER_NAMES = tuple(f"{kind} {age}" for kind in TYPE_NAMES for age in ORDER_AGE_NAMES)
ORDER_KINDS = len(ORDER_NAMES)

VENUE_NAMES = ("vigneto", "venezia", "regioni", "banca")
VENUES = QUADRANTS = len(VENUE_NAMES)
VIGNETO, VENEZIA, REGIONI, BANCA = range(VENUES)
LEFT, OPPOSITE = 1, 2  # in quadrants, clockwise from a player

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

SIDES = 4  # of a space in Venezia
NONE = -1

MIN_PLAYERS, MAX_PLAYERS = 1, 4
MAX_TURNS = 500
MAX_TURNS_AWAY = 20
MAX_GAIN = 10  # of a resource, from one source at one time
MAX_COST = 50
MAX_TOKENS = 60
MAX_BOARDS = 12
MAX_SPACES = 48  # in one venue
MAX_CANALS = 60
MAX_GRID = 12  # rows, and columns
MAX_COLOURS = MAX_VINTAGES = 8
MAX_REGIONS = 12

# Action ids. Those of `make` run through every venue's spaces, and `Rules` says where the ids of
# `put` and `gondola` start.
END, GATHER = range(2)
MILK = GATHER + PLOTS * TYPES
BUILD = MILK + PARLOURS
USE_BARN = BUILD + STRUCTURES
MAKE = USE_BARN + TYPES

# Chance events.
VENUE_DEAL, RESOURCE_DEAL, BOARD_DEAL, TILE_DEAL, GONDOLA_DEAL, REGION_DEAL, ORDER_DRAW = range(7)

Spaces = Int64  # a bit for each space of one venue
Canals = Int64  # likewise
ByVenue = Annotated[Array[Spaces], VENUES]
ByResource = Annotated[Array[Int16], RESOURCES]
Deck = Annotated[Array[UInt8], ORDER_KINDS]
# The points for 0, 1, 2 ... of something, with room for the heuristic to look two rungs up.
Ladder = Annotated[Array[Int16], MAX_TOKENS + 3]


class Space(Record):
    type: UInt8
    age: UInt8
    order: Int8  # the kind that it fills, or NONE


class Venue(Record):
    """What all four venues have."""

    open: Spaces
    fruit_icons: Spaces
    jam_icons: Spaces
    of_type: Annotated[Array[Spaces], TYPES]
    of_age: Annotated[Array[Spaces], AGES]
    first_space: UInt8  # how many the earlier venues have
    space_count: UInt8
    points: Annotated[Array[UInt8], AGES]
    spaces: Annotated[Array[Space], MAX_SPACES]


class Colour(Record):
    tables: Spaces  # the open ones
    tile_count: UInt8
    tiles: Annotated[Array[UInt8], MAX_SPACES]  # their vintages


class Vigneto(Record):
    colour_count: UInt8
    vintage_count: UInt8
    colours: Annotated[Array[Colour], MAX_COLOURS]
    vintage_points: Ladder


class Venezia(Record):
    gondolas: UInt8
    start_gondolas: UInt8
    canal_count: UInt8
    launches: Annotated[Array[UInt8], AGES]
    gondola_points: Annotated[Array[UInt8], SIDES + 1]
    beside: Annotated[Array[Canals], MAX_SPACES]
    banks: Annotated[Array[Spaces], MAX_CANALS]


class Regioni(Record):
    region_count: UInt8
    tie_points: UInt8
    tokens: Annotated[Array[UInt8], MAX_REGIONS]
    influence: Annotated[Array[Spaces], MAX_REGIONS]  # the spaces that give it


class Banca(Record):
    line_count: UInt8
    lines: Annotated[Array[Spaces], 2 * MAX_GRID]  # rows and columns
    line_points: Ladder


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
    barn_turns: UInt8
    dock_venue: UInt8
    parlours: Annotated[Array[Parlour], PARLOURS]
    # By how much a player has to pay with, a bit for each that it would pay for.
    parlours_within: Annotated[Array[UInt8], MAX_COST + 1]
    structures_within: Annotated[Array[UInt8], MAX_COST + 1]


class Rules(Record):
    players: UInt8
    cheese_tokens: UInt8
    max_turns: Int16
    first_put: Int16  # action ids
    first_gondola: Int16
    icon_cost: UInt8
    fruit_points: UInt8
    structure_points: UInt8
    leftovers_per_point: UInt8
    board_count: UInt8
    places: Annotated[Array[UInt8], MAX_PLAYERS]
    ageing: Annotated[Array[UInt8], AGES]
    resource_order: Annotated[Array[UInt8], QUADRANTS]
    start_resources: Annotated[Array[UInt8], QUADRANTS]  # clockwise from the player
    plots: Annotated[Array[Plot], PLOTS]
    deck: Deck
    order_points: Ladder
    boards: Annotated[Array[Board], MAX_BOARDS]
    venues: Annotated[Array[Venue], VENUES]
    vigneto: Vigneto
    venezia: Venezia
    regioni: Regioni
    banca: Banca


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


class Player(Record):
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


class State(Record):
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
