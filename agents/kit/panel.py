"""The networks behind `expert_value`. Only an agent with `ExpertOptions` imports this."""

from typing import Any

from agents.expert import agent as expert
from agents.expert.fitting import fitting_for
from agents.expert.network import Network
from agents.expert.valuation import (
    Appraisal,
    Valuer,
    adopt,
    appraise,
    assess,
    new_appraisal,
    new_valuer,
    settle,
)
from agents.kit.expert import ExpertOptions
from agents.kit.records import Context
from meeple_sim import Game, engine
from meeple_sim.compiled import Bytes, bytes_of, kernel, view_as
from meeple_sim.kit import Array, Record


class _Panel(Record):
    members: Array[Network]
    valuer: Valuer
    appraisal: Appraisal


@kernel
def _value(context: Context, state: Bytes, seat: int) -> int:
    panel = view_as(context.expert, _Panel)
    valuer = panel.valuer
    appraisal = panel.appraisal
    adopt(valuer, panel.members[context.member])
    if engine.to_move(context.engine, state):
        appraise(valuer, state, seat, appraisal)
    else:
        assess(valuer, state, seat, appraisal.assessment)
        settle(valuer, state, seat, appraisal)
    context.expected_lead = appraisal.final_lead / valuer.point
    context.expected_win = appraisal.win
    return 0


def _as_expert(options: ExpertOptions) -> expert.Options:
    return expert.Options(path=options.path, member=options.member)


def attach(context: Context, game: Game, options: ExpertOptions) -> None:
    widths = expert.panel_of(game, _as_expert(options)).widths
    memory = _Panel(
        members=expert.prepare(game, _as_expert(options)).members,
        valuer=new_valuer(game, widths),
        appraisal=new_appraisal(game, widths),
    )
    context.expert = bytes_of(memory)
    context.expert_entry = _value.address


# The parts of an agent's definition by which runs record its panel, and seats draw its members.
DEFINITION: dict[str, Any] = {
    "files": ("path",),
    "locate": lambda game, options: {"path": expert.locate(game, _as_expert(options))},
    "stored_version": lambda options: expert.stored_version(_as_expert(options)),
    "members": lambda game, options: expert.members(game, _as_expert(options)),
    "fitting": fitting_for,
    "mismatch": lambda game, options: expert.mismatch(game, _as_expert(options)),
}
