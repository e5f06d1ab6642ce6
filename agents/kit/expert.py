"""The expert's value, for an agent that asks for it. No other loads or compiles any of it."""

from typing import Annotated

from agents.expert.settings import MAX_MEMBERS
from agents.kit.records import World, game_in, require_seat
from meeple_sim import MeepleError
from meeple_sim.compiled import call
from meeple_sim.kit import Section, between, jit


class ExpertOptions(Section):
    """Base an agent's options on this to use `expert_value`. Its two are those of `expert`."""

    path: str = ""
    member: Annotated[int, between(0, MAX_MEMBERS - 1)] | None = None


@jit
def expert_value(world: World, seat: int) -> tuple[float, float]:
    """The final lead in points over the rivals' mean that a seat can expect, and its chance to win.

    A finished game is scored exactly.
    """
    game = game_in(world)
    context = game.context[0]
    require_seat(game, seat)
    if context.expert_entry == 0:
        raise MeepleError("expert_value needs an agent whose options are based on ExpertOptions")
    call(context.expert_entry, context, game.state, seat)
    return context.expected_lead, context.expected_win
