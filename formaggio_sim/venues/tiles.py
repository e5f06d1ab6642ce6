"""Wine tiles that come in colours, one being dealt to each open space of its colour."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from formaggio_sim.records import MAX_SPACES, VENUE_NAMES, Rules, Spaces, bits
from meeple_sim.kit import (
    Array,
    Int16,
    Record,
    RulesError,
    UInt8,
    count_bits,
    derive,
    index_of,
    jit,
    local_ints,
    lowest_bit,
    shuffled,
    without_lowest,
)

MAX_COLOURS = 8


class Colour(Record):
    spaces: Spaces  # the open ones
    first_tile: Int16  # tiles are numbered through all the colours
    tile_count: UInt8


class Colours(Record):
    each: Annotated[Array[Colour], MAX_COLOURS]
    count: UInt8


def prepare_colours(
    rules: Rules, venue: int, spaces: Mapping[str, str], tiles: Mapping[str, Sequence[object]]
) -> Colours:
    """From the colour of each space, and the tiles of each colour."""
    key = VENUE_NAMES[venue]
    colours = Colours(count=len(tiles))
    first_tile = 0
    for name, colour in spaces.items():
        index_of(f"{key}.spaces.{name}.colour", colour, tiles)
    for (name, own), record in zip(tiles.items(), colours.each, strict=False):
        record.spaces = rules.venues[venue].open & bits(each == name for each in spaces.values())
        if len(own) < (needed := count_bits(record.spaces)):
            raise RulesError(f"{key}.tiles.{name}: there are {len(own)} for {needed} spaces")
        record.first_tile = first_tile
        record.tile_count = len(own)
        first_tile += len(own)
    return colours


@jit
def deal_tiles(colours: Colours, dealt: Array[int], key: int) -> None:
    """Write the number of each open space's tile in `dealt`."""
    buffer = local_ints(MAX_SPACES)
    for number, colour in enumerate(colours.each[: colours.count]):
        spaces = colour.spaces
        for tile in shuffled(buffer, colour.tile_count, derive(key, number))[: count_bits(spaces)]:
            dealt[lowest_bit(spaces)] = colour.first_tile + tile
            spaces = without_lowest(spaces)
