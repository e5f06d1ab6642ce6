"""The game's vocabulary, and its rules and state as kernels see them.

A set of cards, cells, stacks or seats is an integer with a bit for each member.
"""

from typing import Annotated

from meeple_sim.kit import Array, Bool, Float32, Int8, Int16, Int32, Int64, Record, UInt8

NOBODY = NONE = -1

MIN_PLAYERS, MAX_PLAYERS = 2, 5
MAX_ROUNDS = 20
MAX_CELLS = 63  # a grid is one signed word
MAX_ORIENTATIONS = 8
USUAL_AREA = 7  # not a limit: tiles up to this size are tested without a branch
MAX_LANDSCAPES = 6
MAX_BUILDINGS = 24
MAX_FREEDOMS = 8
MAX_SHAPES = MAX_BUILDINGS * MAX_ORIENTATIONS
SHAPES_IN_A_BLOCK = 16
MAX_BUILDERS = 20
MAX_CARDS = 48  # in one deck
MAX_TERMS = 6  # holdings that one card names
UNCAPPED = 255  # above any holding
MAX_MINIMUM = 100
MAX_CONVERSION = 200
MAX_WORK_VALUE = 30_000

# Goods: all that a player can buy from a supply. Those before BUILDING are the auction's stacks.
# A landscape, a building or a freedom adds its place in the rules file to the first of its kind.
# Where all landscapes are sold as one stack, that stack is LANDSCAPE.
ITEM_NAMES = ("jester", "builder", "prestige", "recruiting")
JESTER, BUILDER, PRESTIGE, RECRUITING, LANDSCAPE = range(len(ITEM_NAMES) + 1)
BUILDING = LANDSCAPE + MAX_LANDSCAPES
FREEDOM = BUILDING + MAX_BUILDINGS
GOODS = FREEDOM + MAX_FREEDOMS
BARE = 0  # in place of a tile, on a cell that has none

# Holdings: all that a card can count. They are the goods, and then these totals.
SIZE_NAMES = ("small", "medium", "large")
TOTAL_NAMES = (
    *(f"{size}_buildings" for size in SIZE_NAMES),
    *("buildings", "building_sizes", "landscapes", "landscape_types", "freedoms"),
    *("empty_cells", "works", "hand"),
)
HOLDINGS = GOODS + len(TOTAL_NAMES)
SIZE = GOODS  # a size adds its place in SIZE_NAMES
BUILDINGS, BUILDING_SIZES, LANDSCAPES, LANDSCAPE_TYPES, FREEDOMS, EMPTY_CELLS, WORKS, HAND = range(
    SIZE + len(SIZE_NAMES), HOLDINGS
)

DECK_NAMES = ("profession", "bonus", "prestige")
DECKS = len(DECK_NAMES)
PROFESSION_DECK, BONUS_DECK, PRESTIGE_DECK = range(DECKS)

# The conditions of prestige cards.
MOST, FEWEST, AT_LEAST = range(3)

# What the mover has to decide. Only some rules have the steps after OVER.
STEP_NAMES = (
    *("discarding", "opening", "bidding", "acting", "working", "placing", "keeping", "over"),
    *("choosing", "may recruit"),
)
STEPS = len(STEP_NAMES)
(
    DISCARDING, OPENING, BIDDING, ACTING, WORKING, PLACING, KEEPING, OVER, CHOOSING, MAY_RECRUIT,
) = range(STEPS)  # fmt: skip

# An action's id is `Rules.base[verb]` plus the card, good or number that it names.
VERBS = 17
(
    DISCARD, OPEN, DECLINE, END, WORK, BUILD, INTRODUCE, HIRE, BONUS, RECRUIT, PLAY, CONVERT, KEEP,
    HOLD, CHOOSE, BID, PLACE,
) = range(VERBS)  # fmt: skip
PASS_ON, RAISE = range(2)  # what BID names
MAX_PLACEMENTS = MAX_ORIENTATIONS * MAX_CELLS
MAX_ACTIONS = (
    VERBS + GOODS + MAX_LANDSCAPES + (4 + DECKS) * MAX_CARDS + MAX_CONVERSION + MAX_PLACEMENTS
)

# For the traits: how a holding changes as the game goes on, and the steps of a purse.
SOURCES = 4
BY_AUCTION, BY_PURCHASE, BY_WORKING, DWINDLING = range(SOURCES)
PURSE_STEPS = 9

# Chance events.
DEAL, DISCARD_SHUFFLE, FREEDOM_DRAW = range(3)


class Orientation(Record):
    cells: Int64  # with the lower left of its bounding box on a1
    corners: Int64  # where that corner may lie, for the tile to be inside the grid
    offsets: Annotated[Array[UInt8], USUAL_AREA]  # of its first cells, repeated if it has fewer
    further_cells: Int64  # those that `offsets` has no room for


class Tile(Record):
    size: UInt8  # of a building: the holding that counts those of its size
    area: UInt8
    orientation_count: UInt8
    orientations: Annotated[Array[Orientation], MAX_ORIENTATIONS]


ByShape = Annotated[Array[Int64], MAX_SHAPES]


class Shapes(Record):
    """The orientations of several tiles side by side, for vector instructions to test together."""

    blocks: UInt8
    oversized: Int64  # the tiles with further cells, which this test alone does not settle
    tiles: ByShape  # as a set of one
    anchors: ByShape  # where the first cell may lie
    offsets: Annotated[Array[ByShape], USUAL_AREA - 1]  # of the others, from that one


class Grid(Record):
    """Cells are numbered from a1, row by row."""

    width: UInt8
    area: UInt8
    cells: Int64
    palazzo: Int64
    kept_clear: Int64  # the palazzo, if buildings may not touch it
    has_left: Int64  # the cells with a neighbour on their left


class Profession(Record):
    building: UInt8
    landscape: UInt8
    freedom: UInt8


class Term(Record):
    holding: UInt8
    amount: UInt8  # a bonus card's value for each, or how many a prestige card asks for
    cap: UInt8  # the most that a bonus card counts


Terms = Annotated[Array[Term], MAX_TERMS]


class BonusCard(Record):
    term_count: UInt8
    terms: Terms


class PrestigeCard(Record):
    condition: UInt8
    points: UInt8
    shared_points: UInt8
    term_count: UInt8
    terms: Terms


class Estimates(Record):
    """Tables for the traits."""

    per_value: Float32  # these scale a figure to about 1
    per_florin: Float32
    per_rival: Float32
    per_cell: Float32
    purse_floors: Annotated[Array[Float32], PURSE_STEPS]
    purse_slopes: Annotated[Array[Float32], PURSE_STEPS]
    wishes: Annotated[Array[Int64], MAX_CARDS]  # of each profession, as a set of goods
    provision: Annotated[Array[Float32], GOODS]  # what each adds to a profession drawn blind
    growth: Annotated[Array[Array[Float32]], MAX_CARDS, SOURCES]  # of each bonus card
    won_at_auction: Annotated[Array[Bool], MAX_CARDS]  # what each prestige card counts


class Rules(Record):
    """The rules in force, as kernels read them."""

    players: UInt8
    rounds: UInt8
    actions_per_turn: UInt8
    freedoms_per_turn: UInt8
    hires_per_turn: UInt8
    professions_dealt: UInt8
    professions_discarded: UInt8
    cards_drawn: UInt8
    one_landscape_stack: Bool
    recruit_on_winning: Bool
    recruit_back: Bool
    freedoms_drawn: UInt8
    freedom_pool: UInt8
    max_builders: UInt8
    builders_to_touch: UInt8
    building_value: UInt8
    landscape_value: UInt8
    freedom_value: UInt8
    jester_value: UInt8
    card_value: UInt8
    max_conversion: UInt8
    building_points: UInt8
    extra_landscape_points: UInt8
    extra_builder_points: UInt8
    best_work_points: UInt8
    opening_bid: Int16
    bid_step: Int16
    freedom_price: Int16
    hire_price: Int16
    bonus_price: Int16
    florins_per_value: Int16
    conversion_price: Int16
    sale_price: Int16
    start_florins: Annotated[Array[Int32], MAX_PLAYERS]
    building_prices: Annotated[Array[Int16], MAX_BUILDERS + 1]
    minimum_values: Annotated[Array[UInt8], MAX_ROUNDS + 1]
    # Tables that spare a division.
    start_players: Annotated[Array[UInt8], MAX_ROUNDS + 1]  # by round
    orientation_of: Annotated[Array[UInt8], MAX_PLACEMENTS]  # by placement

    # One past the last good of each kind.
    stacks_end: UInt8
    landscapes_end: UInt8
    buildings_end: UInt8
    freedoms_end: UInt8
    supply: Annotated[Array[UInt8], GOODS]  # without the freedoms that are drawn
    grid: Grid
    tiles: Annotated[Array[Tile], FREEDOM]  # by good
    building_shapes: Shapes

    deck_sizes: Annotated[Array[UInt8], DECKS]
    first_card: Annotated[Array[UInt8], DECKS]  # where all decks are numbered as one
    professions: Annotated[Array[Profession], MAX_CARDS]
    wishers: Annotated[Array[UInt8], GOODS]  # how many professions wish for each good
    bonus_cards: Annotated[Array[BonusCard], MAX_CARDS]
    prestige_cards: Annotated[Array[PrestigeCard], MAX_CARDS]

    base: Annotated[Array[Int16], VERBS]
    verbs: Annotated[Array[UInt8], MAX_ACTIONS]  # by action

    estimates: Estimates


class Earned(Record):
    """Points by their source, those since sold included."""

    works: Int32
    best_work: Int32
    buildings: Int32
    landscapes: Int32
    builders: Int32


class Player(Record):
    """One seat's part of a position."""

    florins: Int32
    points: Int32
    covered: Int64  # cells, the palazzo's too
    built_on: Int64  # cells under buildings
    cards: Annotated[Array[Int64], DECKS]  # in hand, and secret
    discards: Int64  # secret; forgotten once anyone hires
    shown: Int64  # the professions in hand that everyone saw recruited
    table: Int64  # the rules' word for the professions that lie face up before the player
    worked: Int64  # the table, and those recruited away from it
    played: Int64  # bonus cards
    best_work: Int16  # in this round, or NONE
    holdings: Annotated[Array[UInt8], HOLDINGS]
    earned: Earned
    # For statistics and the text view only.
    tiles: Annotated[Array[UInt8], MAX_CELLS]  # by cell
    items: Annotated[Array[Int8], MAX_ROUNDS]  # won at auction, or NONE
    prices: Annotated[Array[Int32], MAX_ROUNDS]
    work_values: Annotated[Array[Int16], MAX_CARDS]  # by profession, or NONE


class Deck(Record):
    """The top comes first. Cards that a player is looking at are still on it."""

    size: UInt8
    cards: Annotated[Array[UInt8], MAX_CARDS]
    seen_by: Annotated[Array[Int8], MAX_CARDS]  # the last seat to draw each, or NOBODY


class State(Record):
    """A position."""

    round: UInt8  # from 0; equals `Rules.rounds` once the game is over
    step: UInt8
    mover: UInt8
    subject: UInt8  # the stack bid for, profession at work, tile to place or deck drawn from

    buyers: UInt8  # the seats still in the auction phase
    bidders: UInt8  # those that may yet outbid the leader
    leader: UInt8
    sold: Int16  # stacks, in this round
    bid: Int32

    actions_left: UInt8
    freedoms_left: UInt8
    hires_left: UInt8
    work_value: Int16

    supply: Annotated[Array[UInt8], GOODS]
    decks: Annotated[Array[Deck], DECKS]
    players: Annotated[Array[Player], MAX_PLAYERS]
