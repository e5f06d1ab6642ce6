"""The positions that a training records, and their TD(λ) targets."""

from collections.abc import Sequence

from agents.expert.network import Floats
from agents.expert.valuation import Appraisal, Valuer, appraise, assess, new_appraisal, settle
from meeple_sim import Game, engine
from meeple_sim.compiled import Bytes, new_array
from meeple_sim.kit import Array, Bool, Float32, Int32, Record, copy_into, jit

NO_SEAT = -1  # of a sample that lies on no seat's path, and whose target is already known


class Sample(Record):
    seat: Int32
    explored: Bool  # the move that led here was not the seat's own choice
    present_lead: Float32
    # What the seat expected when it moved, until `assign_targets` puts the λ-returns here.
    final_lead: Float32
    win: Float32


class Samples(Record):
    """For one thread."""

    td_lambda: float
    world: Bytes
    appraisal: Appraisal
    # A row for each position recorded.
    count: int
    settled: int  # the first so many have their targets
    rows: Array[Sample]
    inputs: Floats


def new_samples(game: Game, widths: Sequence[int], td_lambda: float, most: int) -> Samples:
    appraisal = new_appraisal(game, widths)
    return Samples(
        td_lambda=td_lambda,
        world=game.new_state_memory(),
        appraisal=appraisal,
        rows=new_array(Sample, most),
        inputs=new_array(Float32, most * len(appraisal.inputs)),
    )


@jit
def record(samples: Samples, valuer: Valuer, state: Bytes, seat: int, key: int) -> Sample:
    """As the seat's own look-ahead would meet it: with the rivals' secrets sampled."""
    copy_into(samples.world, state)
    engine.determinize(valuer.engine, samples.world, seat, key)
    return add_sample(samples, valuer, samples.world, seat)


@jit
def add_sample(samples: Samples, valuer: Valuer, world: Bytes, seat: int) -> Sample:
    """With the network's own estimates."""
    if samples.count == len(samples.rows):
        raise RuntimeError("a game ran past its max_steps")
    appraisal = samples.appraisal
    sample = samples.rows[samples.count]
    appraise(valuer, world, seat, appraisal)
    copy_into(samples.inputs[samples.count * len(appraisal.inputs) :], appraisal.inputs)
    sample.seat = seat
    sample.explored = False
    sample.present_lead = appraisal.assessment.lead * valuer.point
    sample.final_lead = appraisal.final_lead
    sample.win = appraisal.win
    samples.count += 1
    return sample


@jit
def end_paths(samples: Samples, valuer: Valuer, state: Bytes) -> None:
    """Give the latest samples their targets: from the result, or else from the estimates here."""
    rows = samples.rows[samples.settled : samples.count]
    end = samples.appraisal
    for seat in range(valuer.engine.players):
        if engine.to_move(valuer.engine, state):
            appraise(valuer, state, seat, end)
        else:
            assess(valuer, state, seat, end.assessment)
            settle(valuer, state, seat, end)
        assign_targets(rows, seat, end.final_lead, end.win, samples.td_lambda)
    samples.settled = samples.count


@jit
def assign_targets(
    samples: Array[Sample], seat: int, final_lead: float, win: float, td_lambda: float
) -> None:
    """λ-returns along one seat's positions, from its result back.

    The position before a move that explored takes nothing from what followed: only what the
    look-ahead expected of the seat's own choice.
    """
    for index in range(len(samples) - 1, -1, -1):
        sample = samples[index]
        if sample.seat == seat:
            expected_lead = sample.final_lead
            expected_win = sample.win
            sample.final_lead = final_lead
            sample.win = win
            trace = 0.0 if sample.explored else td_lambda
            final_lead = trace * final_lead + (1 - trace) * expected_lead
            win = trace * win + (1 - trace) * expected_win
