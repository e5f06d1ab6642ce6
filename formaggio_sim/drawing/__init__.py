"""The position as pictures. A seat sees its rivals as they stood when the turn began."""

from formaggio_sim import text
from formaggio_sim.drawing.boards import draw_own, draw_rival
from formaggio_sim.drawing.quadrants import draw_quadrant
from formaggio_sim.records import QUADRANTS, VENUE_NAMES, Rules, State
from formaggio_sim.rotation import quadrant_at
from formaggio_sim.schema import Config
from meeple_sim.kit import Canvas, Paint, PlayerNames, arrange

_COLUMNS = (0, 1, 1, 2)  # of the page, by the turns until a quadrant comes
_WHEN = ("is in front", "comes next", "comes in 2 turns", "comes in 3 turns")


def draw(config: Config, rules: Rules, state: State, seat: int | None) -> Canvas:
    heading = text.heading(rules, state, text.known_movers(rules, state, seat))
    shown = panels(config, rules, state, seat or 0, seat is None, PlayerNames(), labelled=True)
    canvas = arrange(heading, shown)
    note = f"Order deck: {text.order_deck(state, text.known_players(rules, state, seat))}."
    canvas.paragraph(16, canvas.bottom + 16, note, canvas.width - 32, fill=Paint.MUTED)
    return canvas


def panels(
    config: Config,
    rules: Rules,
    state: State,
    seat: int,
    openly: bool,
    names: PlayerNames,
    labelled: bool = False,
) -> dict[str, Canvas]:
    """The seat's quadrant and board, the quadrants in the order that they come, and the rivals."""
    players = text.known_players(rules, state, None if openly else seat)
    views = text.venue_views(config, rules, state, players, names)
    boards = [list(config.boards.values())[player.board] for player in players]
    facing = {quadrant_at(state, rules.places[each]): each for each in range(rules.players)}
    found = {}
    for turns in range(QUADRANTS):
        quadrant = (quadrant_at(state, rules.places[seat]) - turns) % QUADRANTS
        venue = state.venues[quadrant]
        who = f" · {names[facing[quadrant]]} is there" if turns and quadrant in facing else ""
        title = f"{VENUE_NAMES[venue].title()} {_WHEN[turns]}{who}"
        found[title] = draw_quadrant(views[venue], quadrant, _COLUMNS[turns], labelled)
        if turns:  # a `gather` names no quadrant, so only the seat's own keeps its marks
            found[title].targets.clear()
        else:
            own = draw_own(state, boards[seat], players[seat], seat, names)
            found[names.owning(seat, "board")] = own
    for step in range(1, rules.players):
        rival = (seat + step) % rules.players
        found[names.owning(rival, "board")] = draw_rival(state, players[rival], rival, names)
    return found
