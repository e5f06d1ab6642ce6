"""What a position is worth to a seat: its present lead, plus what a network expects to follow."""

from collections.abc import Sequence

from agents.expert.network import (
    LEAD,
    WIN,
    Activations,
    Floats,
    Network,
    clear,
    forward,
    new_activations,
    padded,
    squash,
)
from meeple_sim import Game, engine
from meeple_sim.compiled import Bytes, call, new_array
from meeple_sim.engine import Engine, Standings
from meeple_sim.engine.dispatch import Assessment
from meeple_sim.kit import Float32, Record, jit

# The inputs that follow a game's own traits.
STANDING = ("lead", "margin", "ahead")
_LEAD, _MARGIN, _AHEAD = range(len(STANDING))

UNITS_IN_A_GAME = 4  # a typical score, in the units of a lead
_AHEAD_SHARPNESS = 8  # so that a margin of a thirtieth of a typical score is a clear one


class Appraisal(Record):
    """A position as one seat values it."""

    assessment: Assessment
    inputs: Floats  # the assessment's traits, then the standing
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
    inputs = new_array(Float32, padded(widths)[0])
    assessment = game.new_assessment(inputs[: len(game.trait_names)])
    return Appraisal(assessment=assessment, inputs=inputs)


@jit
def adopt(valuer: Valuer, network: Network) -> None:
    """Value with these weights, as they now stand."""
    valuer.network = network
    clear(network, valuer.scratch)


@jit
def assess(valuer: Valuer, state: Bytes, seat: int, out: Assessment) -> None:
    call(valuer.assess, valuer.engine, state, seat, out)


@jit
def appraise(valuer: Valuer, state: Bytes, seat: int, out: Appraisal) -> None:
    assess(valuer, state, seat, out.assessment)
    estimate(valuer, out)


@jit
def estimate(valuer: Valuer, out: Appraisal) -> None:
    """Value the assessment of a game in progress."""
    standing = out.inputs[len(out.assessment.traits) :]
    lead = out.assessment.lead * valuer.point
    margin = out.assessment.margin * valuer.point
    standing[_LEAD] = lead
    standing[_MARGIN] = margin
    standing[_AHEAD] = squash(margin * _AHEAD_SHARPNESS)
    outputs = forward(valuer.network, valuer.scratch, out.inputs)
    out.final_lead = lead + outputs[LEAD]
    out.win = squash(outputs[WIN])


@jit
def settle(valuer: Valuer, state: Bytes, seat: int, out: Appraisal) -> None:
    """Value the assessment of a finished game, which needs no network."""
    engine.standings(valuer.engine, state, valuer.standings)
    out.final_lead = out.assessment.lead * valuer.point
    out.win = valuer.standings.seats[seat].win
