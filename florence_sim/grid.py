"""Where tiles may lie. One shift for each cell of a tile tests all its positions at once."""

from florence_sim.records import (
    BUILDER,
    BUILDING,
    EMPTY_CELLS,
    MAX_CELLS,
    PLACE,
    SHAPES_IN_A_BLOCK,
    USUAL_AREA,
    Grid,
    Orientation,
    Player,
    Rules,
    Tile,
)
from meeple_sim.kit import Actions, full_set, jit, lowest_bit, offer_each, without, without_lowest

_ALL_CELLS = full_set(MAX_CELLS)


@jit
def with_neighbours(grid: Grid, cells: int) -> int:
    """`cells`, and all that share an edge with one of them."""
    sideways = ((cells & grid.has_left) >> 1) | ((cells << 1) & grid.has_left)
    return (cells | sideways | cells << grid.width | cells >> grid.width) & grid.cells


@jit
def free_cells(rules: Rules, player: Player) -> int:
    return rules.grid.cells & ~player.covered


@jit
def may_touch(rules: Rules, player: Player) -> bool:
    return player.holdings[BUILDER] >= rules.builders_to_touch


@jit
def room_for_buildings(rules: Rules, player: Player) -> int:
    shunned = 0 if may_touch(rules, player) else player.built_on | rules.grid.kept_clear
    return free_cells(rules, player) & ~with_neighbours(rules.grid, shunned)


@jit
def room_for(rules: Rules, player: Player, tile: int) -> int:
    return room_for_buildings(rules, player) if tile >= BUILDING else free_cells(rules, player)


@jit
def corners_within(orientation: Orientation, room: int) -> int:
    """The corners from which the tile, so turned, lies wholly in `room`."""
    corners = orientation.corners
    cells = orientation.further_cells
    for offset in orientation.offsets:
        corners &= room >> offset
    while cells:
        corners &= room >> lowest_bit(cells)
        cells = without_lowest(cells)
    return corners


@jit
def fits(tile: Tile, room: int) -> bool:
    if corners_within(tile.orientations[0], room):  # usual, while the grid is open
        return True
    corners = 0
    for orientation in tile.orientations[1 : tile.orientation_count]:
        corners |= corners_within(orientation, room)
    return corners != 0


@jit
def buildings_that_fit(rules: Rules, room: int) -> int:
    """As a set of goods."""
    shapes = rules.building_shapes
    fitting = 0
    room &= _ALL_CELLS  # so that the compiler knows it is positive, and may use plain shifts
    for shape in range(shapes.blocks * SHAPES_IN_A_BLOCK):
        anchors = shapes.anchors[shape] & room
        for cell in range(USUAL_AREA - 1):
            anchors &= room >> shapes.offsets[cell][shape]
        fitting |= shapes.tiles[shape] if anchors else 0
    unsure = fitting & shapes.oversized
    while unsure:
        if not fits(rules.tiles[lowest_bit(unsure)], room):
            fitting = without(fitting, lowest_bit(unsure))
        unsure = without_lowest(unsure)
    return fitting


@jit
def offer_placements(rules: Rules, player: Player, tile: int, actions: Actions) -> int:
    count = 0
    room = room_for(rules, player, tile)
    for number in range(rules.tiles[tile].orientation_count):
        corners = corners_within(rules.tiles[tile].orientations[number], room)
        count = offer_each(actions, count, rules.base[PLACE] + number * rules.grid.area, corners)
    return count


@jit
def corner_of(rules: Rules, placement: int) -> int:
    return placement - rules.orientation_of[placement] * rules.grid.area


@jit
def cells_of(rules: Rules, tile: int, placement: int) -> int:
    orientation = rules.tiles[tile].orientations[rules.orientation_of[placement]]
    return orientation.cells << corner_of(rules, placement)


@jit
def lay_tile(rules: Rules, player: Player, tile: int, placement: int) -> None:
    orientation = rules.tiles[tile].orientations[rules.orientation_of[placement]]
    corner = corner_of(rules, placement)
    cells = cells_of(rules, tile, placement)
    player.covered |= cells
    player.built_on |= cells if tile >= BUILDING else 0
    player.holdings[EMPTY_CELLS] -= rules.tiles[tile].area
    for offset in orientation.offsets:
        player.tiles[corner + offset] = tile
    further = orientation.further_cells
    while further:
        player.tiles[corner + lowest_bit(further)] = tile
        further = without_lowest(further)
