"""The position as text. A seat sees its rivals as they stood when the turn began."""

from collections.abc import Iterable

from formaggio_sim.records import (
    ORDER_NAMES,
    ORDERS,
    PARLOUR_NAMES,
    PLOT_NAMES,
    REGIONI,
    RESOURCE_NAMES,
    SIDES,
    TYPE_NAMES,
    VENEZIA,
    VENUE_NAMES,
    VIGNETO,
    Player,
    Rules,
    State,
)
from formaggio_sim.rotation import facing_resource, facing_venue, known_player
from formaggio_sim.schema import NOTHING, Board, Config, Ladder, Space
from meeple_sim.kit import count_bits, has_bit, listing


def describe(config: Config, rules: Rules, state: State, seat: int | None) -> str:
    players, moving = known_players(rules, state, seat), known_movers(rules, state, seat)
    lines = [heading(rules, state, moving)]
    for number, player in enumerate(players):
        lines += _player(config, rules, state, number, player)
    for venue, resource in zip(state.venues, state.resources, strict=True):
        plots = _plots(rules, state, players, resource)
        lines.append(f"{VENUE_NAMES[venue].title()} (stand-in), with {plots}")
        lines.append(f"  {scoring(config, rules, venue)}")
        lines += _venue_notes(config, rules, state, players, venue)
        lines += _spaces(config, rules, state, players, venue)
    lines.append(f"Order deck: {order_deck(state, players)}")
    return "\n".join(lines)


def known_players(rules: Rules, state: State, seat: int | None) -> list[Player]:
    seats = range(rules.players)
    return [known_player(state, each if seat is None else seat, each) for each in seats]


def known_movers(rules: Rules, state: State, seat: int | None) -> list[int]:
    """A seat cannot tell whether a rival has ended the turn."""
    seats = range(rules.players if state.moving else 0)
    return [each for each in seats if has_bit(state.moving, each) or seat not in (each, None)]


def order_deck(state: State, players: list[Player]) -> str:
    drawn = map(sum, zip(*(player.this_turn.drawn for player in players), strict=True))
    return cards(max(count - gone, 0) for count, gone in zip(state.deck, drawn, strict=True))


def afloat(state: State, players: list[Player]) -> int:
    return state.gondolas | sum(player.this_turn.gondolas for player in players)


def tray(rules: Rules, state: State, players: list[Player]) -> int:
    return rules.venezia.gondolas - count_bits(afloat(state, players))


def ladder(rungs: Ladder) -> str:
    more = f", then {rungs.each_more} each" if rungs.each_more else ""
    return f"{_steps(rungs.points)}{more}"


def scoring(config: Config, rules: Rules, venue: int) -> str:
    if venue == REGIONI:
        return f"Most influence scores a region; level leaders score {rules.regioni.tie_points}."
    if venue == VIGNETO:
        more = f"Wines of one vintage: {ladder(config.vigneto.vintage_points)}."
    elif venue == VENEZIA:
        more = (
            f"With 0 to {SIDES} gondolas beside it: {_steps(rules.venezia.gondola_points)}. "
            f"Gondolas launched, by age: {_steps(rules.venezia.launches)}."
        )
    else:
        more = f"Cheeses in one row or column: {ladder(config.banca.line_points)}."
    return f"A cheese scores {_steps(rules.venues[venue].points)} by age. {more}"


def _steps(values: Iterable[int]) -> str:
    return "/".join(map(str, values))


def cards(counts: Iterable[int]) -> str:
    return listing(f"{n} {name}" for name, n in zip(ORDER_NAMES, counts, strict=True) if n)


def heading(rules: Rules, state: State, moving: list[int]) -> str:
    if state.moving == 0:
        return f"The game is over after {state.turn} turns"
    return f"Turn {state.turn + 1} of at most {rules.max_turns}; seats to move: {listing(moving)}"


def _player(config: Config, rules: Rules, state: State, seat: int, player: Player) -> list[str]:
    name, board = list(config.boards.items())[player.board]
    venue = VENUE_NAMES[facing_venue(rules, state, seat)]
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
        *([f"  this turn: {listing(done)}"] if (done := this_turn(player)) else []),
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


def this_turn(player: Player) -> list[str]:
    turn = player.this_turn
    notes = {
        "made a cheese": turn.made,
        "gathered": turn.gathered,
        "used the barn": turn.used_barn,
        "used the greenhouse": turn.used_greenhouse,
        f"must put the cheese of parlour {PARLOUR_NAMES[turn.parlour]}": turn.must_put,
        f"gondolas to place {turn.gondolas_due}": turn.gondolas_due > 0,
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


def _venue_notes(
    config: Config, rules: Rules, state: State, players: list[Player], venue: int
) -> list[str]:
    if venue == VENEZIA:
        gondolas = afloat(state, players)
        canals = (name for n, name in enumerate(config.venezia.canals) if has_bit(gondolas, n))
        return [f"  gondolas: {listing(canals)}; {tray(rules, state, players)} in the tray"]
    if venue == REGIONI:
        tokens = zip(config.regioni.regions, state.region_tokens, strict=False)
        return [f"  tokens: {listing(f'{region} {points}' for region, points in tokens)}"]
    return []


def _spaces(
    config: Config, rules: Rules, state: State, players: list[Player], venue: int
) -> list[str]:
    lines = []
    for index, (name, space) in enumerate(config.spaces[VENUE_NAMES[venue]].items()):
        if has_bit(rules.venues[venue].open, index):
            owners = [n for n, each in enumerate(players) if has_bit(each.cheeses[venue], index)]
            notes = [*_printed(space), *(f"cheese of seat {owner}" for owner in owners)]
            if venue == VIGNETO:
                tiles = zip(config.vigneto.vintages, state.vintages, strict=False)
                notes[1:1] = [f"vintage {each}" for each, spaces in tiles if has_bit(spaces, index)]
            lines.append(f"  {name:>2}: {', '.join(notes)}")
    return lines


def _printed(space: Space) -> list[str]:
    """Its type and age, its icon, and whatever its venue adds."""
    added = space.model_dump(exclude=set(Space.model_fields))
    return [
        f"{space.type} {space.age}",
        *([space.icon] if space.icon != NOTHING else []),
        *(
            f"{key} {' '.join(value) if isinstance(value, list) else value}"
            for key, value in added.items()
        ),
    ]
