"""The position as text. A seat sees its rivals as they stood when the turn began."""

import textwrap
from collections.abc import Iterable
from typing import Any

from formaggio_sim.records import (
    ORDER_NAMES,
    ORDERS,
    PARLOUR_NAMES,
    PLOT_NAMES,
    RESOURCE_NAMES,
    TYPE_NAMES,
    VENUE_NAMES,
    Player,
    Rules,
    State,
)
from formaggio_sim.rotation import facing_resource, facing_venue, known_player
from formaggio_sim.schema import Board, Config
from formaggio_sim.sections import NOTHING, Space, slashed
from formaggio_sim.turn import owes_follow_up
from formaggio_sim.venues.registry import mechanism_at
from formaggio_sim.venues.view import View
from meeple_sim.kit import PlayerNames, has_bit, listing

# In letters: of a line, and from one space to the next.
_LINE = 96
_PITCH = 13


def describe(config: Config, rules: Rules, state: State, seat: int | None) -> str:
    players = known_players(rules, state, seat)
    moving = known_movers(rules, state, seat)
    lines = [heading(rules, state, moving)]
    views = venue_views(config, rules, state, players)
    for number in range(rules.players):
        lines += _player(config, views[facing_venue(rules, state, number)], number)
    for venue, resource in zip(state.venues, state.resources, strict=True):
        plots = _plots(rules, state, players, resource)
        lines.append(f"{VENUE_NAMES[venue].title()} (stand-in), with {plots}")
        view = views[venue]
        lines += [f"  {line}" for line in (scoring(view), *view.notes(), *_spaces(view))]
    lines.append(f"Order deck: {order_deck(state, players)}")
    return "\n".join(lines)


def brief(config: Config, rules: Rules, state: State, seat: int) -> str:
    """The seat's own board and quadrant, with the spaces laid out as they are drawn."""
    players = known_players(rules, state, seat)
    view = venue_views(config, rules, state, players)[facing_venue(rules, state, seat)]
    left = listing(f"seat {number} has {player.tokens}" for number, player in enumerate(players))
    return "\n".join(
        [
            f"Turn {state.turn + 1} of at most {rules.max_turns}. Cheese tokens: {left}",
            *_player(config, view, seat),
            _plots(rules, state, players, facing_resource(rules, state, seat)),
            *textwrap.wrap(f"{VENUE_NAMES[view.venue].title()}: {scoring(view)}", _LINE),
            *_space_rows(view),
            *view.notes(),
        ]
    )


def _space_rows(view: View[Any]) -> list[str]:
    rows: dict[float, list[str]] = {}
    spaces = zip(view.cells(), enumerate(view.config.spaces.items()), strict=True)
    for (row, column), (index, (name, space)) in sorted(spaces):
        icon = "" if space.icon == NOTHING else space.icon
        face = [f"{name} {space.type}", space.age, f"{view.tag(index)} {icon}".strip()]
        if not has_bit(view.rules.venues[view.venue].open, index):
            face = [f"{name} closed", "", ""]
        for owner in owners(view, index):
            face = [f"{name} [seat {owner}]", "", view.tag(index)]
        lines = zip(rows.get(row, ["", "", ""]), face, strict=True)
        rows[row] = [f"{line} ".ljust(2 + int(column * _PITCH)) + part for line, part in lines]
    return [line.rstrip() for lines in rows.values() for line in lines if line.strip()]


def known_players(rules: Rules, state: State, seat: int | None) -> list[Player]:
    seats = range(rules.players)
    return [known_player(state, each if seat is None else seat, each) for each in seats]


def venue_views(
    config: Config,
    rules: Rules,
    state: State,
    players: list[Player],
    names: PlayerNames | None = None,
) -> list[View[Any]]:
    return [
        mechanism_at(rules, venue).view(
            section, rules, state, players, venue, names or PlayerNames()
        )
        for venue, section in enumerate(config.venues.values())
    ]


def known_movers(rules: Rules, state: State, seat: int | None) -> list[int]:
    """A seat cannot tell whether a rival has ended the turn."""
    seats = range(rules.players if state.moving else 0)
    return [each for each in seats if has_bit(state.moving, each) or seat not in (each, None)]


def order_deck(state: State, players: list[Player]) -> str:
    drawn = map(sum, zip(*(player.this_turn.drawn for player in players), strict=True))
    return cards(max(count - gone, 0) for count, gone in zip(state.deck, drawn, strict=True))


def scoring(view: View[Any]) -> str:
    points = view.config.points
    by_age = f"A cheese scores {slashed(points.in_order)} by age. " if points else ""
    return by_age + view.scoring()


def cards(counts: Iterable[int]) -> str:
    return listing(f"{n} {name}" for name, n in zip(ORDER_NAMES, counts, strict=True) if n)


def heading(rules: Rules, state: State, moving: list[int]) -> str:
    if state.moving == 0:
        return f"The game is over after {state.turn} turns"
    return f"Turn {state.turn + 1} of at most {rules.max_turns}; seats to move: {listing(moving)}"


def _player(config: Config, facing: View[Any], seat: int) -> list[str]:
    rules = facing.rules
    state = facing.state
    player = facing.players[seat]
    name, board = list(config.boards.items())[player.board]
    venue = VENUE_NAMES[facing.venue]
    resource = RESOURCE_NAMES[facing_resource(rules, state, seat)]
    workers = (
        f"{worker} away {turn - state.turn}" if turn > state.turn else f"{worker} in hand"
        for worker, turn in zip(TYPE_NAMES, player.back_on, strict=True)
    )
    stock = (f"{each} {n}" for each, n in zip(RESOURCE_NAMES, player.stock, strict=True))
    parlours = (
        f"{PARLOUR_NAMES[number]} ({parlour.type} {parlour.age}, cost {parlour.cost})"
        for number, (_, parlour) in enumerate(board.parlours)
        if not has_bit(player.milked, number)
    )
    return [
        f"Seat {seat}, board {name}, faces {venue} and {resource}",
        f"  cheese tokens {player.tokens}, {listing(stock)}; workers: {listing(workers)}",
        f"  open orders: {cards(player.orders)}; completed {player.spent[ORDERS]}",
        f"  unused parlours: {listing(parlours)}",
        f"  structures: {_structures(board, player)}",
        *([f"  this turn: {listing(done)}"] if (done := this_turn(facing, player)) else []),
    ]


def _structures(board: Board, player: Player) -> str:
    structures = {
        f"barn ({board.barn.resource}": board.barn.cost,
        f"dock ({board.dock.resource} at {board.dock.venue}": board.dock.cost,
        f"greenhouse ({board.greenhouse.resource}": board.greenhouse.cost,
        f"headquarters ({board.headquarters.resource}": board.headquarters.cost,
    }
    return listing(
        f"{what}, built)" if has_bit(player.built, number) else f"{what}, cost {cost})"
        for number, (what, cost) in enumerate(structures.items())
    )


def this_turn(facing: View[Any], player: Player) -> list[str]:
    turn = player.this_turn
    notes = {
        "made a cheese": turn.made,
        "gathered": turn.gathered,
        "used the barn": turn.used_barn,
        "used the greenhouse": turn.used_greenhouse,
        f"must put the cheese of parlour {PARLOUR_NAMES[turn.parlour]}": turn.must_put,
        facing.owed(turn): owes_follow_up(turn),
    }
    return [note for note, holds in notes.items() if holds]


def plots_held(rules: Rules, state: State, players: list[Player], resource: int) -> list[int]:
    """For how many more turns; 0 or less if a plot is free."""
    held = [turn - state.turn for turn in state.free_on[resource]]
    for seat, player in enumerate(players):
        turn = player.this_turn
        if turn.gathered and facing_resource(rules, state, seat) == resource:
            held[turn.plot] = rules.plots[turn.plot].turns
    return held


def _plots(rules: Rules, state: State, players: list[Player], resource: int) -> str:
    held = plots_held(rules, state, players, resource)
    plots = (
        f"{name} held {turns}" if turns > 0 else f"{name} free"
        for name, turns in zip(PLOT_NAMES, held, strict=True)
    )
    return f"{RESOURCE_NAMES[resource]}: {listing(plots)}"


def owners(view: View[Any], space: int) -> list[int]:
    """The seat whose cheese is on a space, if there is one."""
    return [n for n, each in enumerate(view.players) if has_bit(each.cheeses[view.venue], space)]


def _spaces(view: View[Any]) -> list[str]:
    lines = []
    for index, (name, space) in enumerate(view.config.spaces.items()):
        if has_bit(view.rules.venues[view.venue].open, index):
            cheese = (f"cheese of seat {owner}" for owner in owners(view, index))
            notes = [f"{space.type} {space.age}", view.remark(index), *_printed(space), *cheese]
            lines.append(f"{name:>2}: {', '.join(filter(None, notes))}")
    return lines


def _printed(space: Space) -> list[str]:
    """Its icon, and the keys that its venue's mechanism adds."""
    added = space.model_dump(exclude=set(Space.model_fields), exclude_none=True)
    return [
        *([space.icon] if space.icon != NOTHING else []),
        *(
            f"{key} {' '.join(map(str, value)) if isinstance(value, list) else value}"
            for key, value in added.items()
        ),
    ]
