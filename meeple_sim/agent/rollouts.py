"""Agents that play many positions to their ends, for `States.rollout`."""

from collections.abc import Sequence
from typing import Annotated, cast

from meeple_sim import engine
from meeple_sim.agent.batched import NO_TICKET, is_ticket
from meeple_sim.agent.lookup import name_together
from meeple_sim.agent.seats import (
    Chooser,
    answer_queues,
    any_listens,
    awaited_action,
    common_batch_size,
    decide,
    new_chooser,
    tell,
)
from meeple_sim.agent.specs import Spec, hold_spec
from meeple_sim.compiled import (
    Array,
    Bool,
    Record,
    array_of,
    jit,
    kernel,
    lowest_bit,
    new_array,
)
from meeple_sim.engine.arrays import fill
from meeple_sim.engine.chance import agent_key
from meeple_sim.engine.contract import MAX_PLAYERS
from meeple_sim.engine.positions import Part, Positions, begin, interruptibly, state_of
from meeple_sim.errors import require
from meeple_sim.game import Game


class _Slot(Record):
    """One of the games that are played side by side."""

    ticket: int
    made: Annotated[Array[int], MAX_PLAYERS]  # decisions, by seat


def play_out(positions: Positions, agents: Spec | Sequence[Spec], root: int) -> None:
    """Finish the games in place. Row i has the agents' randomness of game i of a run."""
    game = cast(Game, positions.setup)
    if isinstance(agents, str) or not isinstance(agents, Sequence):
        agents = [agents]
    require(
        len(agents) in (1, game.players),
        f"agent must be one spec, or {game.players} for as many seats, not {len(agents)}",
    )
    name_together(agents)
    specs = [hold_spec(agent) for agent in agents] * (game.players // len(agents))
    fitted = {label: each.fitted(game) for label, each in {s.label: s for s in specs}.items()}
    stop = new_array(Bool, 1)
    width = max(min(common_batch_size(fitted.values()), len(positions)), 1)

    def seat_agents() -> Array[Chooser]:
        choosers = {label: new_chooser(spec, game, stop, width) for label, spec in fitted.items()}
        return array_of(Chooser, [choosers[spec.label] for spec in specs])

    parts = positions.parts
    seated = [seat_agents() for _ in parts]
    listening = any_listens(seated[0])

    def play(number: int) -> None:
        try:
            _play_rows(
                parts[number], seated[number], new_array(_Slot, width), listening, root, stop
            )
        except BaseException:
            stop[0] = True
            raise

    _ = _play_rows.address  # compiles it here, where Ctrl-C is seen
    interruptibly(lambda: positions.pool.do(play), stop)


@kernel
def _play_rows(
    part: Part,
    seated: Array[Chooser],
    slots: Array[_Slot],
    listening: bool,
    root: int,
    stop: Array[Bool],
) -> int:
    begin(part)
    for first in range(part.first, part.stop, len(slots)):
        for slot in slots:
            fill(slot.made, 0)
        waiting = True
        while waiting and not stop[0]:
            answer_queues(seated)
            waiting = False
            for row in range(first, min(first + len(slots), part.stop)):
                for chooser in seated:
                    chooser.decision.slot = row - first
                    chooser.decision.game = row
                _play_on(part, row, seated, slots[row - first], listening, root)
                waiting |= is_ticket(slots[row - first].ticket)
    return 0


@jit
def _play_on(
    part: Part, row: int, seated: Array[Chooser], slot: _Slot, listening: bool, root: int
) -> None:
    """Until the game ends, is stopped, or waits for a batched agent."""
    state = state_of(part, row)
    movers = engine.to_move(part.engine, state)
    while movers and not seated[0].decision.stop[0]:
        seat = lowest_bit(movers)
        if is_ticket(slot.ticket):
            action = awaited_action(seated[seat], slot.ticket)
            slot.ticket = NO_TICKET
        else:
            action = decide(seated[seat], state, seat, agent_key(root, row, seat), slot.made[seat])
        if is_ticket(action):
            slot.ticket = action
            return
        slot.made[seat] += 1
        if listening:
            _tell_all(part, row, seated, root, seat, action)
        movers = engine.apply(part.engine, state, seat, action, part.chances[row])


@jit
def _tell_all(
    part: Part, row: int, seated: Array[Chooser], root: int, seat: int, action: int
) -> None:
    for viewer, chooser in enumerate(seated):
        rng_key = agent_key(root, row, viewer)
        tell(chooser, viewer, rng_key, state_of(part, row), part.chances[row], seat, action)
