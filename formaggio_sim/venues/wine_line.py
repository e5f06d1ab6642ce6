"""The wine line: a cheese takes its space's tile, which joins an end of the player's own line.

Where two like icons meet, they give bottles, or a free resource if they are wild. A tile never
moves, so the state keeps only the icons at the line's two ends.
"""

import re
from typing import Annotated

from pydantic import AfterValidator

from formaggio_sim import icons
from formaggio_sim.records import (
    AGES,
    ENDS,
    MAX_PLAYERS,
    MAX_SPACES,
    RESOURCE_NAMES,
    RESOURCES,
    VENUE_NAMES,
    WINE_DEAL,
    Player,
    Rules,
    State,
    Turn,
)
from formaggio_sim.resources import gain
from formaggio_sim.rotation import facing_venue, known_player
from formaggio_sim.sections import Gain, Numbered, Points, Space, Venue, by_name
from formaggio_sim.venues.mechanism import FollowUp, Grid, Mechanism, Prepared, empty_spaces
from formaggio_sim.venues.tiles import MAX_COLOURS, Colours, deal_tiles, prepare_colours
from formaggio_sim.venues.view import MARGIN, Point, View
from meeple_sim.kit import (
    Array,
    Axis,
    Canvas,
    Feature,
    Int16,
    Name,
    Paint,
    Record,
    RulesError,
    Section,
    UInt8,
    count_bits,
    counted,
    derive,
    full_set,
    has_bit,
    jit,
    lowest_bit,
    members_of,
    require,
    seats_after,
    sized,
    view_as,
    without_lowest,
)

ICON_LETTERS = "-rwx"
NO_LINE, RED, WHITE, WILD = range(len(ICON_LETTERS))
_ICON_NAMES = {RED: "red", WHITE: "white", WILD: "wild"}
ICONS = len(ICON_LETTERS) - RED
LEFT_END, RIGHT_END = range(ENDS)
DONE, JOIN, TAKE = range(3)  # `Turn.follow_up`
FIRST_TAKE = ENDS  # the options are the two ends, and then the resources
MAX_TILES = 250
BOTTLE_SCALE = 8  # in tiles of the most bottles

RESOURCE_PRICE = 0.6  # an estimate, in `Rules.cheese_points`


def _check_icons(icons: str) -> str:
    if not re.fullmatch(f"[{ICON_LETTERS[RED:]}]{{2}}", icons):
        raise ValueError(f"a tile is two icons, each r (red), w (white) or x (wild), not {icons!r}")
    return icons


class Tiles(Section):
    """Those of one colour."""

    bottles: Points | list[Points]  # on each
    icons: Annotated[list[Annotated[Name, AfterValidator(_check_icons)]], sized(1, MAX_SPACES)]


class WineSpace(Space):
    colour: Name | None = None  # its age, unless given


class WineLine(Venue):
    match_bottles: Points
    match_resources: Gain
    tiles: Annotated[dict[Name, Tiles], sized(1, MAX_COLOURS), AfterValidator(by_name)]
    spaces: Numbered[WineSpace]


class Tile(Record):
    icons: Annotated[Array[UInt8], ENDS]
    bottles: UInt8


class Tables(Record):
    colours: Colours
    match_bottles: UInt8
    match_resources: UInt8
    tiles: Annotated[Array[Tile], MAX_TILES]


class Seen(Record):
    must_join: Annotated[Grid, ENDS, ICONS]
    must_take: Int16
    wine_icons: Annotated[Array[Grid], ENDS, ICONS, MAX_SPACES]
    wine_bottles: Annotated[Array[Int16], MAX_SPACES]
    wine_ends: Annotated[Array[Grid], MAX_PLAYERS, ENDS, ICONS]
    bottles: Annotated[Array[Int16], MAX_PLAYERS]


@jit
def tables_of(rules: Rules, venue: int) -> Tables:
    return view_as(rules.venues[venue].tables, Tables)


def prepare(config: WineLine, rules: Rules, venue: int) -> Prepared:
    key = VENUE_NAMES[venue]
    tables = tables_of(rules, venue)
    spaces = len(config.spaces)
    by_colour = {name: _tiles(f"{key}.tiles.{name}", own) for name, own in config.tiles.items()}
    tiles = [tile for own in by_colour.values() for tile in own]
    if len(tiles) > MAX_TILES:
        raise RulesError(f"{key}.tiles: there are {len(tiles)}, and the limit is {MAX_TILES}")
    colours = {name: space.colour or space.age for name, space in config.spaces.items()}
    tables.colours = prepare_colours(rules, venue, colours, by_colour)
    tables.tiles.load(tiles)
    tables.match_bottles = config.match_bottles
    tables.match_resources = config.match_resources
    bottles = [tile.bottles for tile in tiles]
    takes = [f"take {name}" for name in RESOURCE_NAMES]
    players = Axis.clockwise("player", rules.players)
    ends = Axis("end", ("left", "right"))
    icons = Axis("icon", ("red", "white", "wild"))
    space_names = Axis("space", config.spaces)
    return Prepared(
        follow_ups=[
            *(FollowUp(f"wine {end}", "wine") for end in ends.labels),
            *(FollowUp(name, name, n, config.match_resources) for n, name in enumerate(takes)),
        ],
        labels=["wine", *takes],
        max_steps=len((JOIN, TAKE)) * spaces,
        cheese_steps=len((JOIN, TAKE)),
        turn_features=[Feature("must_join", (ends, icons)), Feature("must_take")],
        features=[
            Feature("wine_icons", (ends, icons, space_names)),
            Feature("wine_bottles", (space_names,), max(bottles)),
            Feature("wine_ends", (players, ends, icons)),
            Feature("bottles", (players,), BOTTLE_SCALE * max(*bottles, config.match_bottles)),
        ],
        lone_points=[sum(bottles) / len(bottles)] * AGES,
    )


def _tiles(key: str, tiles: Tiles) -> list[Tile]:
    count = len(tiles.icons)
    bottles = tiles.bottles if isinstance(tiles.bottles, list) else [tiles.bottles] * count
    if len(bottles) != count:
        raise RulesError(f"{key}.bottles: has {len(bottles)} entries for {count} tiles")
    return [
        Tile(icons=map(ICON_LETTERS.index, icons), bottles=shown)
        for icons, shown in zip(tiles.icons, bottles, strict=True)
    ]


def check(rules: Rules, state: State, venue: int) -> None:
    tables = tables_of(rules, venue)
    for colour in tables.colours.each[: tables.colours.count]:
        dealt = [state.wine_tiles[space] - colour.first_tile for space in members_of(colour.spaces)]
        require(set(dealt) <= set(range(colour.tile_count)), "a tile is lost or astray")
        require(len(set(dealt)) == len(dealt), "a tile is doubled")
    for seat, player in enumerate(state.players[: rules.players]):
        turn = player.this_turn
        facing = facing_venue(rules, state, seat) == venue
        if facing and turn.follow_up:
            taken = player.cheeses[venue] & ~state.filled[venue]
            follows = turn.follow_up <= TAKE and turn.space in members_of(taken)
            require(follows and count_bits(player.cheeses[venue]) > 1, "no tile has been taken")
        for each in (state.turn_start[seat], player):
            _check_line(tables, state, each, venue)


def _check_line(tables: Tables, state: State, player: Player, venue: int) -> None:
    tiles = [tile_at(tables, state, space) for space in members_of(player.cheeses[venue])]
    for end in range(ENDS):
        icons = {tile.icons[end] for tile in tiles} or {NO_LINE}
        require(player.wine_ends[end] in icons, "a line ends in an icon that it does not have")
    matched = player.bottles - sum(tile.bottles for tile in tiles)
    possible = [joins * tables.match_bottles for joins in range(max(len(tiles), 1))]
    require(matched in possible, "bottles do not add up")


@jit
def deal(rules: Rules, state: State, venue: int, key: int) -> None:
    deal_tiles(tables_of(rules, venue).colours, state.wine_tiles, derive(key, WINE_DEAL))


@jit
def tile_at(tables: Tables, state: State, space: int) -> Tile:
    return tables.tiles[state.wine_tiles[space]]


@jit
def matches(player: Player, tile: Tile, end: int) -> bool:
    """Whether the tile would meet this end of the line with a like icon."""
    return tile.icons[RIGHT_END - end] == player.wine_ends[end]


@jit
def take_tile(rules: Rules, state: State, venue: int, seat: int, space: int) -> None:
    player = state.players[seat]
    tile = tile_at(tables_of(rules, venue), state, space)
    player.bottles += tile.bottles
    if player.wine_ends[LEFT_END] == NO_LINE:
        player.wine_ends = tile.icons
    else:
        player.this_turn.follow_up = JOIN
        player.this_turn.space = space


@jit
def follow_ups(rules: Rules, state: State, venue: int, seat: int) -> int:
    step = state.players[seat].this_turn.follow_up
    return full_set(ENDS) * (step == JOIN) | (full_set(RESOURCES) << FIRST_TAKE) * (step == TAKE)


@jit
def play_follow_up(
    rules: Rules, state: State, venue: int, seat: int, option: int, key: int
) -> None:
    tables = tables_of(rules, venue)
    player = state.players[seat]
    if option >= FIRST_TAKE:
        player.this_turn.follow_up = DONE
        gain(rules, state, seat, option - FIRST_TAKE, tables.match_resources, key)
    else:
        tile = tile_at(tables, state, player.this_turn.space)
        match = matches(player, tile, option)
        wild = player.wine_ends[option] == WILD
        player.bottles += tables.match_bottles * (match & (not wild))
        player.this_turn.follow_up = TAKE if match & wild else DONE
        player.wine_ends[option] = tile.icons[option]


@jit
def score(rules: Rules, state: State, venue: int, seat: int) -> int:
    return state.players[seat].bottles


@jit
def observe(rules: Rules, state: State, venue: int, seat: int, seen: Seen) -> None:
    tables = tables_of(rules, venue)
    turn = state.players[seat].this_turn
    if turn.follow_up and facing_venue(rules, state, seat) == venue:
        seen.must_take = turn.follow_up == TAKE
        for end, icon in enumerate(tile_at(tables, state, turn.space).icons):
            seen.must_join[end][icon - RED] = turn.follow_up == JOIN
    spaces = empty_spaces(rules, state, venue, seat)
    while spaces:
        space = lowest_bit(spaces)
        tile = tile_at(tables, state, space)
        seen.wine_bottles[space] = tile.bottles
        for end, icon in enumerate(tile.icons):
            seen.wine_icons[end][icon - RED][space] = 1
        spaces = without_lowest(spaces)
    for other in range(rules.players):
        player = known_player(state, seat, other)
        row = seats_after(seat, other, rules.players)
        seen.bottles[row] = player.bottles
        for end, icon in enumerate(player.wine_ends):
            if icon != NO_LINE:
                seen.wine_ends[row][end][icon - RED] = 1


@jit
def value_of_match(rules: Rules, tables: Tables, icon: int) -> float:
    resources = tables.match_resources * RESOURCE_PRICE * rules.cheese_points
    return resources if icon == WILD else float(tables.match_bottles)


@jit
def appraise(
    rules: Rules,
    state: State,
    venue: int,
    seat: int,
    time_left: float,
    spaces: int,
    worth: Array[float],
) -> None:
    tables = tables_of(rules, venue)
    player = state.players[seat]
    left = value_of_match(rules, tables, player.wine_ends[LEFT_END])
    right = value_of_match(rules, tables, player.wine_ends[RIGHT_END])
    while spaces:
        space = lowest_bit(spaces)
        tile = tile_at(tables, state, space)
        match = max(
            left * matches(player, tile, LEFT_END), right * matches(player, tile, RIGHT_END)
        )
        worth[space] += tile.bottles + match
        spaces = without_lowest(spaces)


@jit
def appraise_follow_up(rules: Rules, state: State, venue: int, seat: int, option: int) -> float:
    tables = tables_of(rules, venue)
    player = state.players[seat]
    if option >= FIRST_TAKE:
        return 0.0
    match = matches(player, tile_at(tables, state, player.this_turn.space), option)
    return value_of_match(rules, tables, player.wine_ends[option]) * match


@jit
def outline(rules: Rules, state: State, venue: int, seat: int, figures: Array[float]) -> None:
    """Whether a line is begun; the share of the tiles left that match it; its wild ends; whether a
    tile that is to be joined matches; and whether a resource is to be taken."""
    tables = tables_of(rules, venue)
    player = state.players[seat]
    turn = player.this_turn
    spaces = empty_spaces(rules, state, venue, seat)
    matching = 0
    tiles_left = count_bits(spaces)
    while spaces:
        matching += matches_an_end(player, tile_at(tables, state, lowest_bit(spaces)))
        spaces = without_lowest(spaces)
    figures[0] = player.wine_ends[LEFT_END] != NO_LINE
    figures[1] = matching / max(tiles_left, 1)
    for icon in player.wine_ends:
        figures[2] += (icon == WILD) / ENDS
    if turn.follow_up and facing_venue(rules, state, seat) == venue:
        joins = matches_an_end(player, tile_at(tables, state, turn.space))
        figures[3] = joins & (turn.follow_up == JOIN)
        figures[4] = turn.follow_up == TAKE


@jit
def matches_an_end(player: Player, tile: Tile) -> bool:
    return matches(player, tile, LEFT_END) | matches(player, tile, RIGHT_END)


class WineLineView(View[WineLine]):
    def scoring(self) -> str:
        return (
            "A cheese takes its wine tile, and a bottle scores 1. Where tiles meet in your line, "
            f"two red or two white glasses give {counted(self.config.match_bottles, 'bottle')}, "
            f"and two wild stars {counted(self.config.match_resources, 'resource')}."
        )

    def notes(self) -> list[str]:
        lines = [
            f"seat {seat}: line {' ... '.join(ICON_LETTERS[icon] for icon in player.wine_ends)}, "
            f"bottles {player.bottles}"
            for seat, player in enumerate(self.players)
            if player.cheeses[self.venue]
        ]
        return ["a tile is an icon (r red, w white, x wild), its bottles and an icon", *lines]

    def prompt(self, turn: Turn) -> str:
        if turn.follow_up == JOIN:
            return "Add the wine tile to an end of your line."
        return "Two wild stars met. Take any resource."

    def outcome(self, turn: Turn) -> str:
        taken = counted(self.config.match_resources, "resource")
        return f"{taken} of any kind" if turn.follow_up == TAKE else ""

    def owed(self, turn: Turn) -> str:
        if turn.follow_up == JOIN:
            return f"must join the tile {self.tag(turn.space)} to the line"
        return "must take a resource" if turn.follow_up == TAKE else ""

    def remark(self, space: int) -> str:
        return f"tile {self.tag(space)}"

    def tag(self, space: int) -> str:
        if not has_bit(self.rules.venues[self.venue].open, space):
            return ""
        tile = tile_at(tables_of(self.rules, self.venue), self.state, space)
        return f" {tile.bottles} ".join(ICON_LETTERS[icon] for icon in tile.icons)

    def decorate(self, canvas: Canvas, space: int, x: float, y: float) -> None:
        if not any(has_bit(player.cheeses[self.venue], space) for player in self.players):
            self._tile(canvas, space, x, y, 1)

    def draw(self, canvas: Canvas, corners: list[Point]) -> None:
        """The ends of each seat's line, and any tile that is to be joined, at both ends."""
        y = canvas.bottom + 13
        for seat, player in enumerate(self.players):
            x = MARGIN + 8 + 83 * seat
            icons.chip(canvas, x, y, seat, self.names)
            self._line(canvas, player, x + 40, y, 1)
        y += 33
        for seat, player in enumerate(self.players):
            facing = facing_venue(self.rules, self.state, seat) == self.venue
            if facing and player.this_turn.follow_up == JOIN:
                middle = canvas.width / 2
                self._line(canvas, player, middle, y, 1.6)
                for end, place in {"left": middle - 88, "right": middle + 88}.items():
                    self._tile(canvas, player.this_turn.space, place, y, 1.7)
                    canvas.target(place - 38, y - 18, 76, 36, f"wine {end}")
                canvas.bottom = y + 18

    def _tile(self, canvas: Canvas, space: int, x: float, y: float, scale: float) -> None:
        tile = tile_at(tables_of(self.rules, self.venue), self.state, space)
        canvas.box(x - 19 * scale, y - 7 * scale, 38 * scale, 14 * scale, Paint.SAND, stroke=None)
        for side, icon in zip((-13, 13), tile.icons, strict=True):
            icons.wine(canvas, x + side * scale, y, _ICON_NAMES[icon], 0.58 * scale)
        canvas.text(x, y, tile.bottles, size=11 * scale, anchor="middle", bold=True)

    def _line(self, canvas: Canvas, player: Player, x: float, y: float, scale: float) -> None:
        canvas.box(x - 29 * scale, y - 8 * scale, 58 * scale, 16 * scale, stroke=Paint.LINE)
        for side, icon in zip((-22, 22), player.wine_ends, strict=True):
            if icon != NO_LINE:
                icons.wine(canvas, x + side * scale, y, _ICON_NAMES[icon], 0.6 * scale)
        canvas.text(x + 3 * scale, y, player.bottles, size=11 * scale, anchor="end", bold=True)
        icons.bottle(canvas, x + 8 * scale, y, 0.6 * scale)


MECHANISM = Mechanism(
    name="wine_line",
    schema=WineLine,
    view=WineLineView,
    seen=Seen,
    keeps_state=True,
    prepare=prepare,
    check=check,
    deal=deal,
    after_cheese=take_tile,
    follow_ups=follow_ups,
    play_follow_up=play_follow_up,
    score=score,
    observe=observe,
    appraise=appraise,
    appraise_follow_up=appraise_follow_up,
    outline=outline,
)
