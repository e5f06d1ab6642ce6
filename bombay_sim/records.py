"""The game's vocabulary, and its rules and state as kernels see them."""

from typing import Annotated

from meeple_sim.kit import Array, Bool, Float32, Int8, Int16, Int32, Int64, Record, UInt8

COLOUR_NAMES = ("yellow", "purple", "blue", "orange")
COLOURS = len(COLOUR_NAMES)

MARKET_NAMES = ("left", "middle", "right")
MARKETS = len(MARKET_NAMES)
LEFT, MIDDLE, RIGHT = range(MARKETS)

PLACE_NAMES = ("top", "middle", "bottom")  # in a demand column
PLACES = len(PLACE_NAMES)
BOTTOM = PLACES - 1

TOKEN_NAMES = ("city", "client", "rupees", "bale")
TOKEN_KINDS = len(TOKEN_NAMES)
CITY_TOKEN, CLIENT_TOKEN, RUPEES_TOKEN, BALE_TOKEN = range(TOKEN_KINDS)

NOBODY = NONE = -1

MIN_PLAYERS, MAX_PLAYERS = 2, 5
MAX_ACTION_POINTS = 20
MAX_SITES = 60
MAX_ROADS = 8  # from one site
MAX_CITIES = 8
MAX_CITY_COLOURS = 16  # the cities' own, and one for each city token on a bonus site

# Units and limits of `Estimates`.
WORTH_OF_RUPEE = 20
TRAFFIC_SCALE = 1000  # of all sites together
HORIZON = 64  # AP, beyond which the waits between turns are not counted
NEVER = 30_000  # more AP than any game has

# Action ids. A colour or a site is added to the last four.
CONSOLIDATE, END, BUY, SELL = range(4)
BUILD = SELL + COLOURS
TAKE = BUILD + COLOURS
MOVE = TAKE + COLOURS

# Chance events.
POST_DEAL, BONUS_DEAL, DEMAND_DEAL, RESTOCK = range(4)

ByColour = Annotated[Array[UInt8], COLOURS]
Column = Annotated[Array[UInt8], PLACES]


class Moves(Record):
    count: UInt8
    actions: Annotated[Array[Int32], MAX_ROADS]


class Site(Record):
    city: Int8  # its number among the cities, or NONE
    entry_cost: UInt8
    allows_palace: Bool
    road_count: UInt8
    neighbours: Annotated[Array[UInt8], MAX_ROADS]


class Price(Record):
    action_points: UInt8
    rupees: Int16


class Payment(Record):
    rupees: Int16
    clients: Int16


class Estimates(Record):
    """Rules of thumb for the traits. A time is in AP, and a worth in parts of a rupee."""

    rounds_per_set: UInt8
    per_rupee: Float32  # these scale a figure to about 1
    per_payout: Float32
    per_game: Float32
    per_rival: Float32
    action_point: Int32
    client: Int32
    city_colour: Annotated[Array[Int32], MAX_CITY_COLOURS + 1]  # one more, by those held
    tokens: Annotated[Array[Int32], TOKEN_KINDS]
    sales: Annotated[Array[Array[Int32]], COLOURS, PLACES]
    sale_times: Annotated[Array[Array[Int16]], MAX_SITES, MAX_CITIES]  # the walk included
    # By market and time of arrival, both counted from the start of a turn.
    purchase_times: Annotated[Array[Array[Int16]], MARKETS, HORIZON]
    traffic: Annotated[Array[Int16], MAX_SITES]
    # By site and market, a bit for each post at which one turn is enough to buy.
    posts_in_reach: Annotated[Array[Array[Int64]], MAX_SITES, MARKETS]


class Rules(Record):
    """The rules in force, as kernels read them."""

    players: UInt8
    sets: UInt8
    turns_per_set: Int16  # of all players together
    action_points: UInt8
    purchases_per_turn: UInt8
    elephant_capacity: UInt8
    palaces: UInt8
    sell_cost: UInt8
    build_cost: UInt8
    consolidate_rupees: Int16
    palace_toll: Int16
    restock_size: UInt8
    city_tokens: UInt8
    bonus: Payment
    bag: ByColour
    prices: Annotated[Array[Price], MARKETS]
    sales: Annotated[Array[Payment], PLACES]
    sale_bonus: Annotated[Array[Payment], COLOURS]
    start_rupees: Annotated[Array[Int16], MAX_PLAYERS]
    empire: Annotated[Array[Int16], MAX_PLAYERS]
    prestige: Annotated[Array[Int16], MAX_CITY_COLOURS + 1]

    start: UInt8
    site_count: UInt8
    city_count: UInt8
    post_count: UInt8
    bonus_count: UInt8
    city_colours: UInt8
    road_ends: Int16
    sites: Annotated[Array[Site], MAX_SITES]
    cities: Annotated[Array[UInt8], MAX_CITIES]
    posts: Annotated[Array[UInt8], MAX_SITES]
    bonus_sites: Annotated[Array[UInt8], MAX_SITES]
    moves: Annotated[Array[Array[Moves]], MAX_ACTION_POINTS + 1, MAX_SITES]  # by AP left and site
    distance: Annotated[Array[Array[Int16]], MAX_SITES, MAX_SITES]  # in AP, from and to

    # What is dealt at the start.
    post_tokens: Annotated[Array[UInt8], MAX_SITES]
    bonus_tokens: Annotated[Array[UInt8], MAX_SITES]
    demand_columns: Annotated[Array[Column], MAX_CITIES]

    estimates: Estimates


class Player(Record):
    """One seat's part of a position."""

    rupees: Int32
    clients: Int32
    city_colours: Int32  # a bit for each
    site: UInt8
    palaces: UInt8  # built
    load: UInt8
    bales: ByColour
    # For statistics only.
    first_palace: Int8
    bales_sold: Int32
    tolls: Int32


class Plot(Record):
    """What lies on a site."""

    palace_owner: Int8
    post_colour: Int8
    token: Int8
    token_colour: Int8  # of a city token


class City(Record):
    demand: Column
    tokens: UInt8


class State(Record):
    """A position."""

    set: UInt8  # equals `Rules.sets` once the game is over
    mover: UInt8
    turn: Int16  # within the set
    action_points: UInt8
    purchases: UInt8
    must_take: Bool
    stock: ByColour
    market: ByColour  # which one each colour stands in
    players: Annotated[Array[Player], MAX_PLAYERS]
    cities: Annotated[Array[City], MAX_CITIES]
    plots: Annotated[Array[Plot], MAX_SITES]
