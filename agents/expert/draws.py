"""Finds out whether an action is a draw, by playing it again on a twin with other secrets and
other chance. A draw is valued by the mean of several samples.
"""

from agents.expert.lines import (
    CHANCE,
    SAMPLES,
    SECRETS,
    TWIN,
    WORLD,
    Line,
    Lookahead,
    value_line,
    value_of,
)
from agents.expert.valuation import assess
from meeple_sim import engine
from meeple_sim.compiled import Bytes, same
from meeple_sim.engine import Engine
from meeple_sim.engine.dispatch import Assessment
from meeple_sim.kit import copy_into, derive, has_bit, jit


@jit
def begin_extending(search: Lookahead) -> None:
    search.has_twin = False
    # Without secrets the shifts stay zero.
    search.known_shifts = 0 if search.has_secrets else len(search.shifts)


@jit
def play(search: Lookahead, line: Line, start: Bytes, action: int, is_root: bool) -> bool:
    """Make `line` the result of an action, with its value. Returns whether it can be extended."""
    game = search.valuer.engine
    seat = search.seat
    state = line.position.state
    copy_into(state, start)
    movers = engine.apply(game, state, seat, action, derive(derive(search.key, WORLD), CHANCE))
    same_round = movers != 0 and engine.round_of(game, state) == search.round
    goes_on = has_bit(movers, seat) and same_round
    closes = search.infers and not same_round
    trusts = len(search.findings) > 0 and movers != 0 and not closes
    is_known = trusts and search.findings[action].decision == search.decision
    other_movers = movers if is_known else _play_twin(search, start, action, is_root)
    if is_known or (same(state, search.sample) and not closes):
        value_line(search, line, seat, movers, not is_known)
        return goes_on and not (is_known and search.findings[action].is_draw)
    here = search.here.assessment
    there = search.there.assessment
    assess(search.valuer, state, seat, here)
    assess(search.valuer, search.sample, seat, there)
    line.value = value_of(search, state, seat, search.here, movers)
    line.win = search.here.win
    # The end shows every secret.
    differs = other_movers == 0 or not _look_alike(search, here, there)
    is_draw = closes or differs or (goes_on and _offers_others(search, state, other_movers))
    if trusts and not differs:
        search.findings[action].decision = search.decision
        search.findings[action].is_draw = is_draw
    elif is_draw:
        count = search.last_draws if is_root and movers == 0 else search.draws
        _average(search, line, start, action, other_movers, count)
    return goes_on and not is_draw


@jit
def _play_twin(search: Lookahead, start: Bytes, action: int, is_root: bool) -> int:
    """Leaves the result in `sample`, and returns its movers."""
    game = search.valuer.engine
    key = derive(search.key, TWIN)
    if not search.has_twin:
        _resample(game, search.twin, start, search.seat, key)
        search.has_twin = True
        if is_root:
            search.recurs = same(search.twin, start)
    copy_into(search.sample, search.twin)
    return engine.apply(game, search.sample, search.seat, action, derive(key, CHANCE))


@jit
def _resample(game: Engine, target: Bytes, state: Bytes, seat: int, key: int) -> None:
    copy_into(target, state)
    engine.determinize(game, target, seat, derive(key, SECRETS))


@jit
def _look_alike(search: Lookahead, here: Assessment, there: Assessment) -> bool:
    return (
        here.score == there.score
        and same(here.traits[: search.unread_from], there.traits[: search.unread_from])
        and same(here.traits[search.unread_to :], there.traits[search.unread_to :])
    )


@jit
def _offers_others(search: Lookahead, state: Bytes, other_movers: int) -> bool:
    """Whether the seat, which goes on in `state`, has other choices on the twin."""
    game = search.valuer.engine
    seat = search.seat
    if not has_bit(other_movers, seat):
        return True
    choices = engine.legal_actions(game, state, seat, search.replies)
    return not same(choices, engine.legal_actions(game, search.sample, seat, search.twin_replies))


@jit
def _average(
    search: Lookahead, line: Line, start: Bytes, action: int, movers: int, count: int
) -> None:
    """Give a line the mean of a draw's samples, of which it and its twin are the first two.

    What the rivals' secrets score must not differ between the lines that are compared. So each
    sample's lead is shifted by what its own secrets took from it before the action.
    """
    valuer = search.valuer
    seat = search.seat
    sample = search.sample
    known = search.before.assessment
    unplayed = search.here.assessment
    found = search.there
    source = search.twin
    if search.known_shifts == 0:
        assess(valuer, start, seat, known)
    for index in range(1, count):
        if index > 1:
            key = derive(derive(search.key, SAMPLES), index)
            source = search.resampled
            _resample(valuer.engine, source, start, seat, key)
            copy_into(sample, source)
            movers = engine.apply(valuer.engine, sample, seat, action, derive(key, CHANCE))
            assess(valuer, sample, seat, found.assessment)
        shift = search.shifts[index]
        if index >= search.known_shifts:
            assess(valuer, source, seat, unplayed)
            shift.lead = known.lead - unplayed.lead
            shift.margin = known.margin - unplayed.margin
        found.assessment.lead += shift.lead
        found.assessment.margin += shift.margin
        line.value += value_of(search, sample, seat, found, movers)
        line.win += found.win
    search.known_shifts = max(search.known_shifts, count)
    line.value /= count
    line.win /= count
