"""What a cheese on each space would add to the mover's score."""

from formaggio_sim.heuristic.judgement import ICONS_TO_COME, TEMPO
from formaggio_sim.heuristic.outlook import Outlook, value_of_gain
from formaggio_sim.orders import holds_order
from formaggio_sim.records import DOCK, FRUIT, Player, Rules, State
from formaggio_sim.structures import has_dock_at, headquarters_rate
from formaggio_sim.venues import dispatch
from meeple_sim.kit import Array, has_bit, jit, lowest_bit, without_lowest


@jit
def appraise(
    rules: Rules,
    state: State,
    seat: int,
    outlook: Outlook,
    venue: int,
    spaces: int,
    worth: Array[float],
) -> None:
    """Fill in `worth` for each of `spaces`, leaving out the worker or livestock that it takes."""
    player = state.players[seat]
    appraise_anywhere(rules, player, outlook, venue, spaces, worth)
    dispatch.appraise(rules, state, venue, seat, outlook.time_left, spaces, worth)


@jit
def appraise_anywhere(
    rules: Rules, player: Player, outlook: Outlook, venue: int, spaces: int, worth: Array[float]
) -> None:
    """For its age, icon and order, and from the dock."""
    layout = rules.venues[venue]
    common = outlook.cheese * TEMPO
    if has_dock_at(rules, player, venue):
        dock = rules.boards[player.board].structures[DOCK]
        common += value_of_gain(rules, player, outlook, dock.resource, dock.gain)
    order = outlook.order - outlook.leftover
    on_fruit = value_of_icon(rules, player, outlook, outlook.on_jam)
    on_jam = value_of_icon(rules, player, outlook, outlook.on_fruit)
    while spaces:
        index = lowest_bit(spaces)
        space = layout.spaces[index]
        worth[index] = (
            common
            + layout.points[space.age]
            + order * holds_order(player, space.order)
            + on_fruit * has_bit(layout.fruit_icons, index)
            + on_jam * has_bit(layout.jam_icons, index)
        )
        spaces = without_lowest(spaces)


@jit
def value_of_icon(rules: Rules, player: Player, outlook: Outlook, unlike: int) -> float:
    """Net of its fruit, with `unlike` icons of the other kind covered."""
    fruit = outlook.leftover - headquarters_rate(rules, player, FRUIT)
    return (
        rules.fruit_points * (unlike + ICONS_TO_COME * outlook.time_left) - rules.icon_cost * fruit
    )
