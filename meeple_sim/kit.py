"""Everything that a game's package imports. docs/games.md explains how the parts fit.

Attributes:
    Bool: A field of one byte that reads as ``bool``.
    UInt8: A field of 8 bits with no sign. Every integer reads as ``int``.
    Int8: A field of 8 bits.
    Int16: A field of 16 bits.
    Int32: A field of 32 bits.
    Int64: A field of 64 bits, as a plain ``int`` is.
    Float32: A real field of 32 bits. A plain ``float`` takes 64.
    Actions: An array of action ids.
    Name: In a schema, up to 40 letters, digits, spaces, ``_``, ``-`` and ``'``, put in lower case.
    Names: What a game's `names` gives for one kind. It is a list, or a dict by number.
    Events: The numeric columns of `Run.events`, by name, as a game's own code is handed them.
    NO_VALUE: What a `Statistic` holds where it has no value.
    MONEY: The kind of a `Gift` that is a sum.
    TAKEN: What a game's `give` returns if the seat took the gift.
    REFUSED: What it returns if the seat cannot take it.
    NOT_YET: What it returns to be asked again before the next decision.
    PANEL_WIDTH: The width of a picture that fits a phone, or three of which fit a laptop.
"""

from meeple_sim.compiled import (
    Array,
    Bool,
    Float32,
    Int8,
    Int16,
    Int32,
    Int64,
    Record,
    UInt8,
    copy_into,
    count_bits,
    derive,
    jit,
    local,
    local_ints,
    lowest_bit,
    nonzero,
    view_as,
)
from meeple_sim.engine.additions import Counter, Named, Parameter
from meeple_sim.engine.arrays import (
    Actions,
    best_of,
    clipped,
    fill,
    full_set,
    has_bit,
    including,
    including_if,
    mark,
    offer,
    offer_each,
    one_hot,
    seats_after,
    thermometer,
    total,
    without,
    without_lowest,
)
from meeple_sim.engine.canvas import Canvas, Paint, Tiling
from meeple_sim.engine.chance import below, draw_kind, shuffle, shuffled
from meeple_sim.engine.contract import (
    NO_VALUE,
    Axis,
    Components,
    Events,
    Feature,
    ForAgents,
    ForAnalysts,
    GameDefinition,
    Hand,
    Layout,
    Names,
    Pictures,
    Statistic,
)
from meeple_sim.engine.gifts import MONEY, NOT_YET, REFUSED, TAKEN, Gift, Gifts
from meeple_sim.engine.guide import (
    PANEL_WIDTH,
    Bidding,
    Guide,
    Move,
    Offer,
    PlayerNames,
    counted,
    first_reason,
    joined,
)
from meeple_sim.engine.sets import disjoint_union, members_of
from meeple_sim.engine.sheets import arrange
from meeple_sim.engine.variants import variant
from meeple_sim.errors import RulesError, listing, require
from meeple_sim.rules.schema import (
    Name,
    Section,
    between,
    by_seat,
    distinct,
    index_of,
    one_of,
    sized,
)

__all__ = [
    "MONEY",
    "NOT_YET",
    "NO_VALUE",
    "PANEL_WIDTH",
    "REFUSED",
    "TAKEN",
    "Actions",
    "Array",
    "Axis",
    "Bidding",
    "Bool",
    "Canvas",
    "Components",
    "Counter",
    "Events",
    "Feature",
    "Float32",
    "ForAgents",
    "ForAnalysts",
    "GameDefinition",
    "Gift",
    "Gifts",
    "Guide",
    "Hand",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "Layout",
    "Move",
    "Name",
    "Named",
    "Names",
    "Offer",
    "Paint",
    "Parameter",
    "Pictures",
    "PlayerNames",
    "Record",
    "RulesError",
    "Section",
    "Statistic",
    "Tiling",
    "UInt8",
    "arrange",
    "below",
    "best_of",
    "between",
    "by_seat",
    "clipped",
    "copy_into",
    "count_bits",
    "counted",
    "derive",
    "disjoint_union",
    "distinct",
    "draw_kind",
    "fill",
    "first_reason",
    "full_set",
    "has_bit",
    "including",
    "including_if",
    "index_of",
    "jit",
    "joined",
    "listing",
    "local",
    "local_ints",
    "lowest_bit",
    "mark",
    "members_of",
    "nonzero",
    "offer",
    "offer_each",
    "one_hot",
    "one_of",
    "require",
    "seats_after",
    "shuffle",
    "shuffled",
    "sized",
    "thermometer",
    "total",
    "variant",
    "view_as",
    "without",
    "without_lowest",
]
