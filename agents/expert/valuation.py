"""What a position is worth to a seat: its present lead, plus what a network expects to follow."""

from collections.abc import Sequence

from agents.expert.network import (
    LEAD,
    WIN,
    Activations,
    Floats,
    Network,
    first_sums,
    forward,
    new_activations,
    padded,
    squash,
    update_sums,
)
from meeple_sim import Game, engine
from meeple_sim.compiled import Bytes, call, new_array
from meeple_sim.engine import Engine, Standings
from meeple_sim.engine.table import Assessment
from meeple_sim.kit import Float32, Record, copy_into, jit

# The inputs that follow a game's own traits.
STANDING = ("lead", "margin", "ahead")
_LEAD, _MARGIN, _AHEAD = range(len(STANDING))

UNITS_IN_A_GAME = 4  # a typical score, in the units of a lead
_AHEAD_SHARPNESS = 8  # so that a margin of a thirtieth of a typical score is a clear one


class Appraisal(Record):
    """A position as one seat values it."""

    assessment: Assessment
    inputs: Floats  # the assessment's traits, then the standing
    sums: Floats  # of the first layer
    final_lead: float  # expected, over the rivals' mean
    win: float


class Valuer(Record):
    """For one thread."""

    engine: Engine
    assess: int  # the address of the game's kernel
    point: float  # in the units of a lead
    network: Network
    scratch: Activations
    standings: Standings


def input_count(game: Game) -> int:
    return len(game.trait_names) + len(STANDING)


def point_of(game: Game) -> float:
    return UNITS_IN_A_GAME / game.point_scale


def new_valuer(game: Game, widths: Sequence[int]) -> Valuer:
    return Valuer(
        engine=game.engine,
        assess=game.kernels["assess"].address,
        point=point_of(game),
        scratch=new_activations(widths),
        standings=game.new_standings(),
    )


def new_appraisal(game: Game, widths: Sequence[int]) -> Appraisal:
    inputs, sums = (new_array(Float32, size) for size in padded(widths)[:2])
    assessment = game.new_assessment(inputs[: len(game.trait_names)])
    return Appraisal(assessment=assessment, inputs=inputs, sums=sums)


@jit
def assess(valuer: Valuer, state: Bytes, seat: int, out: Assessment) -> None:
    call(valuer.assess, valuer.engine, state, seat, out)


@jit
def appraise(valuer: Valuer, state: Bytes, seat: int, out: Appraisal) -> None:
    assess(valuer, state, seat, out.assessment)
    _add_standing(valuer, out)
    first_sums(valuer.network, valuer.scratch, out.inputs, out.sums)
    _estimate(valuer, out)


@jit
def appraise_near(valuer: Valuer, near: Appraisal, out: Appraisal) -> None:
    """Value an assessment, paying only for the inputs in which it differs from `near`."""
    _add_standing(valuer, out)
    copy_into(out.sums, near.sums)
    update_sums(valuer.network, valuer.scratch, near.inputs, out.inputs, out.sums)
    _estimate(valuer, out)


@jit
def settle(valuer: Valuer, state: Bytes, seat: int, out: Appraisal) -> None:
    """Value the assessment of a finished game, which needs no network."""
    engine.standings(valuer.engine, state, valuer.standings)
    out.final_lead = out.assessment.lead * valuer.point
    out.win = valuer.standings.seats[seat].win


@jit
def _add_standing(valuer: Valuer, out: Appraisal) -> None:
    standing = out.inputs[len(out.assessment.traits) :]
    margin = out.assessment.margin * valuer.point
    standing[_LEAD], standing[_MARGIN] = out.assessment.lead * valuer.point, margin
    standing[_AHEAD] = squash(margin * _AHEAD_SHARPNESS)


@jit
def _estimate(valuer: Valuer, out: Appraisal) -> None:
    outputs = forward(valuer.network, valuer.scratch, out.sums)
    out.final_lead = out.assessment.lead * valuer.point + outputs[LEAD]
    out.win = squash(outputs[WIN])
