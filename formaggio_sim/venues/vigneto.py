"""Vigneto: each cheese takes its table's wine tile, and tiles of one vintage score together."""

from formaggio_sim.records import MAX_SPACES, VIGNETO, Player, Rules, State
from meeple_sim.kit import count_bits, derive, jit, local_ints, lowest_bit, shuffled, without_lowest


@jit
def deal_tiles(rules: Rules, state: State, key: int) -> None:
    buffer = local_ints(MAX_SPACES)
    for number, colour in enumerate(rules.vigneto.colours[: rules.vigneto.colour_count]):
        tables = colour.tables
        for tile in shuffled(buffer, colour.tile_count, derive(key, number))[: count_bits(tables)]:
            state.vintages[colour.tiles[tile]] |= 1 << lowest_bit(tables)
            tables = without_lowest(tables)


@jit
def score_vintages(rules: Rules, state: State, player: Player) -> int:
    points = 0
    for tables in state.vintages[: rules.vigneto.vintage_count]:
        points += rules.vigneto.vintage_points[count_bits(player.cheeses[VIGNETO] & tables)]
    return points
