"""Gondolas: a cheese launches some onto canals, and each scores for the cheeses that it touches."""

import itertools
from functools import cached_property
from typing import Annotated

from formaggio_sim.records import (
    AGES,
    GONDOLA_DEAL,
    MAX_FOLLOW_UPS,
    MAX_SPACES,
    VENUE_NAMES,
    Canals,
    Player,
    Rules,
    Spaces,
    State,
    Turn,
)
from formaggio_sim.rotation import facing_venue
from formaggio_sim.sections import (
    ByAge,
    Coordinate,
    Gain,
    GridSpace,
    Numbered,
    Pieces,
    Points,
    Venue,
    check_grid,
    slashed,
)
from formaggio_sim.venues.mechanism import FollowUp, Mechanism, Prepared
from formaggio_sim.venues.view import MARGIN, SPACE_HEIGHT, SPACE_WIDTH, Point, View
from meeple_sim.kit import (
    Array,
    Axis,
    Canvas,
    Feature,
    Int16,
    Paint,
    Record,
    RulesError,
    UInt8,
    between,
    count_bits,
    counted,
    derive,
    distinct,
    full_set,
    has_bit,
    jit,
    listing,
    local_ints,
    lowest_bit,
    mark,
    require,
    shuffled,
    sized,
    view_as,
    without_lowest,
)

MAX_CANALS = MAX_FOLLOW_UPS
MAX_BANKS = 4  # spaces that one canal touches
SIDES = 4  # of a space in a grid

# Estimates.
PROMISE = 0.43  # of the points for a cheese's empty canals, early in the game
SPITE = 0.099  # of the points that a gondola gives a rival

Canal = Annotated[list[Annotated[int, between(1, 999)]], sized(2, MAX_BANKS)]


class Gondolas(Venue):
    gondolas: Pieces
    start_gondolas: Annotated[int, between(0, MAX_CANALS)]
    launches: ByAge[Gain]
    touch_points: Points | None = None  # for each gondola that touches a cheese
    # For a cheese that 0, 1, 2 ... gondolas touch.
    gondola_points: Annotated[list[Points], sized(SIDES + 1, MAX_CANALS + 1)] | None = None
    canals: list[Canal] | None = None  # unless given, between any two spaces that share a side
    indented_rows: list[Coordinate] | None = None  # drawn half a space to the right
    spaces: Numbered[GridSpace]

    @property
    def banks(self) -> dict[str, list[str]]:
        """Each canal's name, and the spaces that it touches."""
        canals = self.canals
        if canals is None:
            pairs = itertools.combinations(self.spaces.items(), 2)
            canals = [
                [int(one), int(other)]
                for (one, here), (other, there) in pairs
                if abs(here.row - there.row) + abs(here.column - there.column) == 1
            ]
        return {_name(canal): list(map(str, canal)) for canal in sorted(map(sorted, canals))}


def _name(canal: list[int]) -> str:
    return "-".join(map(str, sorted(canal)))


class Tables(Record):
    gondolas: UInt8
    start_gondolas: UInt8
    canal_count: UInt8
    launches: Annotated[Array[UInt8], AGES]
    points: Annotated[Array[Int16], MAX_CANALS + 1]  # for a cheese, by the gondolas that touch it
    beside: Annotated[Array[Canals], MAX_SPACES]
    banks: Annotated[Array[Spaces], MAX_CANALS]


class Seen(Record):
    gondolas_due: Int16
    gondolas: Annotated[Array[Int16], MAX_CANALS]
    tray: Int16


@jit
def tables_of(rules: Rules, venue: int) -> Tables:
    return view_as(rules.venues[venue].tables, Tables)


def prepare(config: Gondolas, rules: Rules, venue: int) -> Prepared:
    tables = tables_of(rules, venue)
    canals = config.banks
    launches = config.launches.in_order
    _check_canals(config, VENUE_NAMES[venue])
    tables.gondolas = config.gondolas
    tables.start_gondolas = config.start_gondolas
    tables.canal_count = len(canals)
    tables.launches.load(launches)
    for canal, banks in enumerate(canals.values()):
        for space in map(list(config.spaces).index, banks):
            tables.beside[space] |= 1 << canal
            tables.banks[canal] |= 1 << space
    listed = config.gondola_points or [0] * len(tables.points)
    each = config.touch_points or 0
    if len(listed) <= (most := max(map(count_bits, tables.beside))):
        raise RulesError(
            f"{VENUE_NAMES[venue]}.gondola_points: must go from 0 to {most} gondolas, "
            f"since a space touches {most} canals"
        )
    tables.points.load(points + each * count for count, points in enumerate(listed))
    return Prepared(
        follow_ups=[FollowUp(f"gondola {canal}", "gondola", routine=True) for canal in canals],
        labels=["gondola"],
        max_steps=config.gondolas,
        cheese_steps=max(launches),
        turn_features=[Feature("gondolas_due", scale=max(launches))],
        features=[
            Feature("gondolas", (Axis("canal", canals),)),
            Feature("tray", scale=config.gondolas),
        ],
        lone_points=[each * count for count in launches] if each else (),
    )


def _check_canals(config: Gondolas, key: str) -> None:
    check_grid(key, config.spaces)
    for number, canal in enumerate(config.canals or ()):
        distinct(f"{key}.canals.{number}", canal)
        for space in canal:
            if str(space) not in config.spaces:
                raise RulesError(
                    f"{key}.canals.{number}: canal {_name(canal)} touches space {space}, "
                    f"which is not in {key}.spaces"
                )
    distinct(f"{key}.canals", map(_name, config.canals or ()))
    if (count := len(config.banks)) > MAX_CANALS:
        subject = "canals: there are" if config.canals else "spaces: make"
        raise RulesError(f"{key}.{subject} {count} canals, and the limit is {MAX_CANALS}")
    if config.start_gondolas > min(config.gondolas, count):
        raise RulesError(
            f"{key}.start_gondolas: {config.start_gondolas} is too many for "
            f"{config.gondolas} gondolas and {count} canals"
        )


def check(rules: Rules, state: State, venue: int) -> None:
    tables = tables_of(rules, venue)
    for seat, player in enumerate(state.players[: rules.players]):
        turn = player.this_turn
        facing = facing_venue(rules, state, seat) == venue
        require(
            afloat(state, player) & ~full_set(tables.canal_count) == 0, "a gondola is on no canal"
        )
        require(turn.gondolas & state.gondolas == 0, "two gondolas share a canal")
        require(in_tray(tables, state, player) >= 0, "there are too many gondolas")
        require(facing or not (turn.gondolas or turn.gondolas_due), "a gondola is astray")
        require(turn.gondolas_due <= room(tables, state, player, venue), "no canal is free")


@jit
def deal(rules: Rules, state: State, venue: int, key: int) -> None:
    tables = tables_of(rules, venue)
    canals = shuffled(local_ints(MAX_CANALS), tables.canal_count, derive(key, GONDOLA_DEAL))
    for canal in canals[: tables.start_gondolas]:
        state.gondolas |= 1 << canal


@jit
def afloat(state: State, player: Player) -> int:
    """The canals on which the player knows of a gondola."""
    return state.gondolas | player.this_turn.gondolas


@jit
def in_tray(tables: Tables, state: State, player: Player) -> int:
    return tables.gondolas - count_bits(afloat(state, player))


@jit
def free_canals(tables: Tables, state: State, player: Player, venue: int) -> int:
    """Those beside any cheese of the player's."""
    canals = 0
    cheeses = player.cheeses[venue]
    while cheeses:
        canals |= tables.beside[lowest_bit(cheeses)]
        cheeses = without_lowest(cheeses)
    return canals & ~afloat(state, player)


@jit
def room(tables: Tables, state: State, player: Player, venue: int) -> int:
    """How many gondolas the player could launch."""
    return min(
        in_tray(tables, state, player), count_bits(free_canals(tables, state, player, venue))
    )


@jit
def after_cheese(rules: Rules, state: State, venue: int, seat: int, space: int) -> None:
    tables = tables_of(rules, venue)
    player = state.players[seat]
    launches = tables.launches[rules.venues[venue].spaces[space].age]
    player.this_turn.gondolas_due = min(launches, room(tables, state, player, venue))


@jit
def follow_ups(rules: Rules, state: State, venue: int, seat: int) -> int:
    player = state.players[seat]
    canals = free_canals(tables_of(rules, venue), state, player, venue)
    return canals * (player.this_turn.gondolas_due > 0)


@jit
def launch(rules: Rules, state: State, venue: int, seat: int, canal: int, key: int) -> None:
    turn = state.players[seat].this_turn
    turn.gondolas |= 1 << canal
    turn.gondolas_due -= 1


@jit
def score(rules: Rules, state: State, venue: int, seat: int) -> int:
    tables = tables_of(rules, venue)
    player = state.players[seat]
    points = 0
    cheeses = player.cheeses[venue]
    gondolas = afloat(state, player)
    while cheeses:
        points += tables.points[count_bits(tables.beside[lowest_bit(cheeses)] & gondolas)]
        cheeses = without_lowest(cheeses)
    return points


@jit
def observe(rules: Rules, state: State, venue: int, seat: int, seen: Seen) -> None:
    player = state.players[seat]
    seen.gondolas_due = player.this_turn.gondolas_due
    mark(seen.gondolas, afloat(state, player))
    seen.tray = in_tray(tables_of(rules, venue), state, player)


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
    points = tables.points
    gondolas = afloat(state, player)
    tray = in_tray(tables, state, player)
    own_canals = free_canals(tables, state, player, venue)
    mean_step = (points[SIDES] - points[0]) / SIDES
    while spaces:
        space = lowest_bit(spaces)
        beside = tables.beside[space]
        launches = min(tables.launches[rules.venues[venue].spaces[space].age], tray)
        touching = count_bits(beside & gondolas)
        canals = count_bits(beside)
        at_once = min(touching + launches, canals)
        at_best = min(touching + tray, canals)
        # Launches that serve an older cheese too, and those that serve only an older one.
        shared = min(launches, count_bits(beside & own_canals))
        elsewhere = min(touching + launches - at_once, count_bits(own_canals))
        worth[space] += (
            points[at_once]
            + PROMISE * time_left * (points[at_best] - points[at_once])
            + mean_step * (shared + elsewhere)
        )
        spaces = without_lowest(spaces)


@jit
def gains_from(tables: Tables, gondolas: int, cheeses: int) -> int:
    """What one more gondola beside each of `cheeses` would score."""
    points = 0
    while cheeses:
        touching = count_bits(tables.beside[lowest_bit(cheeses)] & gondolas)
        points += tables.points[touching + 1] - tables.points[touching]
        cheeses = without_lowest(cheeses)
    return points


@jit
def appraise_launch(rules: Rules, state: State, venue: int, seat: int, canal: int) -> float:
    tables = tables_of(rules, venue)
    player = state.players[seat]
    gondolas = afloat(state, player)
    own = player.cheeses[venue]
    banks = tables.banks[canal]
    to_rivals = gains_from(tables, gondolas, banks & state.filled[venue] & ~own)
    return gains_from(tables, gondolas, banks & own) - SPITE * to_rivals


@jit
def outline(rules: Rules, state: State, venue: int, seat: int, figures: Array[float]) -> None:
    """The tray; free canals beside one of the seat's cheeses, and beside two; gondolas due; and how
    often this turn's gondolas touch a rival's cheese, which the rival's score does not yet show."""
    tables = tables_of(rules, venue)
    player = state.players[seat]
    cheeses = player.cheeses[venue]
    launched = player.this_turn.gondolas
    once = twice = gifts = 0
    while cheeses:
        free = tables.beside[lowest_bit(cheeses)] & ~afloat(state, player)
        once, twice = once | free, twice | (once & free)
        cheeses = without_lowest(cheeses)
    while launched:
        banks = tables.banks[lowest_bit(launched)]
        gifts += count_bits(banks & state.filled[venue] & ~player.cheeses[venue])
        launched = without_lowest(launched)
    tray = in_tray(tables, state, player)
    scale = rules.per_point
    figures[0] = tray / max(tables.gondolas, 1)
    figures[1] = min(count_bits(once), tray) * scale
    figures[2] = min(count_bits(twice), tray) * scale
    figures[3] = player.this_turn.gondolas_due * scale
    figures[4] = gifts * scale


class GondolasView(View[Gondolas]):
    row_gap = 14

    def scoring(self) -> str:
        config = self.config
        parts = []
        if listed := config.gondola_points:
            parts.append(f"With 0 to {len(listed) - 1} gondolas beside it: {slashed(listed)}.")
        if config.touch_points:
            parts.append(f"A cheese scores {config.touch_points} for each gondola that touches it.")
        return " ".join(
            [*parts, f"From bronze to platinum, it launches {slashed(config.launches.in_order)}."]
        )

    def notes(self) -> list[str]:
        canals = (name for n, name in enumerate(self._banks) if has_bit(self._afloat, n))
        return [f"gondolas: {listing(canals)}; {self._tray} in the tray"]

    def prompt(self, turn: Turn) -> str:
        return f"Launch {counted(turn.gondolas_due, 'gondola')}, beside any cheese of yours."

    def outcome(self, turn: Turn) -> str:
        return f"{counted(turn.gondolas_due, 'gondola')} to launch" if turn.gondolas_due else ""

    def owed(self, turn: Turn) -> str:
        return f"gondolas to place {turn.gondolas_due}" if turn.gondolas_due else ""

    def remark(self, space: int) -> str:
        """Its canals, unless they follow from the grid."""
        name = list(self.config.spaces)[space]
        canals = [canal for canal, banks in self._banks.items() if name in banks]
        return f"canals {' '.join(canals)}" if self.config.canals and canals else ""

    def cells(self) -> list[Point]:
        indented = self.config.indented_rows or ()
        return [(row, column + (row + 1 in indented) / 2) for row, column in super().cells()]

    def draw(self, canvas: Canvas, corners: list[Point]) -> None:
        """A canal lies in the middle of the spaces that it touches."""
        places = dict(zip(self.config.spaces, corners, strict=True))
        for canal, (name, banks) in enumerate(self._banks.items()):
            lefts, tops = zip(*map(places.__getitem__, banks), strict=True)
            middle_x = (min(lefts) + max(lefts) + SPACE_WIDTH) / 2
            middle_y = (min(tops) + max(tops) + SPACE_HEIGHT) / 2
            canvas.target(middle_x - 9, middle_y - 9, 18, 18, f"gondola {name}")
            half = 16 if len(banks) == 2 else 12
            hull = [
                (-half, 0),
                (9 - half, -3),
                (half - 9, -3),
                (half, 0),
                (half - 9, 3),
                (9 - half, 3),
            ]
            ends = [(4 - half, 0), (half - 4, 0)]
            if min(tops) == max(tops):  # upright, between neighbours in one row
                hull, ends = ([(down, along) for along, down in each] for each in (hull, ends))
            if has_bit(self._afloat, canal):
                canvas.shape(middle_x, middle_y, hull, Paint.INK)
            elif len(banks) > 2:
                canvas.disc(middle_x, middle_y, 3.5, None, stroke=Paint.BLUE)
            else:
                line = [(middle_x + across, middle_y + down) for across, down in ends]
                canvas.line(*line, stroke=Paint.BLUE, dashed=True)
        tray = f"{counted(self._tray, 'gondola')} in the tray"
        canvas.text(MARGIN, canvas.bottom + 11, tray, size=11)

    @cached_property
    def _banks(self) -> dict[str, list[str]]:
        return self.config.banks

    @cached_property
    def _afloat(self) -> int:
        return self.state.gondolas | sum(player.this_turn.gondolas for player in self.players)

    @property
    def _tray(self) -> int:
        return self.config.gondolas - count_bits(self._afloat)


MECHANISM = Mechanism(
    name="gondolas",
    schema=Gondolas,
    view=GondolasView,
    seen=Seen,
    keeps_state=True,
    prepare=prepare,
    check=check,
    deal=deal,
    after_cheese=after_cheese,
    follow_ups=follow_ups,
    play_follow_up=launch,
    score=score,
    observe=observe,
    appraise=appraise,
    appraise_follow_up=appraise_launch,
    outline=outline,
)
