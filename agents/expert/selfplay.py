"""Plays training games, and gives each position that it records a TD(λ) target."""

from collections.abc import Sequence

from agents.expert.lookahead import Lookahead, best_action, is_routine, new_lookahead, play_with
from agents.expert.network import Floats, Network
from agents.expert.settings import Settings
from agents.expert.valuation import Appraisal, appraise, assess, new_appraisal, settle
from meeple_sim import Game, engine
from meeple_sim.agent.bans import Ban
from meeple_sim.compiled import Bytes, kernel, new_array
from meeple_sim.engine.chance import uniform
from meeple_sim.kit import (
    Actions,
    Array,
    Bool,
    Float32,
    Int32,
    Record,
    below,
    copy_into,
    derive,
    has_bit,
    including_if,
    jit,
    lowest_bit,
)

CHUNK_GAMES = 8  # played in one call
_CHANCE, _SEATS, _STEPS = range(3)
_CHOICE, _EXPLORE, _WATCH, _WATCHER, _SECRETS, _REPEATS = range(6)
NO_ACTION = -1
_SAMPLES_IN_A_STEP = 2  # the mover's, and a watcher's


class Sample(Record):
    seat: Int32
    explored: Bool  # a random move led here
    present_lead: Float32
    # The network's estimates, until `assign_targets` puts the λ-returns in their place.
    final_lead: Float32
    win: Float32


class Habit(Record):
    label: int
    repeats: int  # that are left


class SelfPlay(Record):
    """For one thread."""

    search: Lookahead
    ban: Ban
    td_lambda: float
    exploration: float
    habit: int  # the most repeats of a random move
    habits: Array[Habit]  # by seat
    watching: float
    state: Bytes
    buffer: Actions
    appraisal: Appraisal
    # A row for each position recorded.
    count: int
    samples: Array[Sample]
    inputs: Floats


def new_selfplay(game: Game, widths: Sequence[int], settings: Settings) -> SelfPlay:
    appraisal = new_appraisal(game, widths)
    most = CHUNK_GAMES * game.layout.max_steps * _SAMPLES_IN_A_STEP
    return SelfPlay(
        search=new_lookahead(game, widths, settings.beam, settings.depth, settings.win_weight),
        td_lambda=settings.td_lambda,
        exploration=settings.exploration,
        habit=settings.habit,
        habits=new_array(Habit, game.players),
        watching=settings.watching,
        state=game.new_state_memory(),
        buffer=game.new_action_buffer(),
        appraisal=appraisal,
        samples=new_array(Sample, most),
        inputs=new_array(Float32, most * len(appraisal.inputs)),
    )


@kernel
def play_games(selfplay: SelfPlay, network: Network, heuristic_share: float, key: int) -> int:
    """Return how many samples there are. With the heuristic in every seat, it is the teacher."""
    play_with(selfplay.search, network, key)
    selfplay.count = 0
    for game in range(CHUNK_GAMES):
        first = selfplay.count
        _play_game(selfplay, heuristic_share, derive(key, game))
        score_game(selfplay, selfplay.samples[first : selfplay.count])
    return selfplay.count


@jit
def _play_game(selfplay: SelfPlay, heuristic_share: float, key: int) -> None:
    game = selfplay.search.valuer.engine
    state = selfplay.state
    chance = derive(key, _CHANCE)
    heuristic_seats = step = 0
    for seat in range(game.players):
        drawn = uniform(derive(derive(key, _SEATS), seat)) < heuristic_share
        heuristic_seats = including_if(heuristic_seats, seat, drawn)
        selfplay.habits[seat].repeats = 0
    unrecorded = heuristic_seats if heuristic_share < 1 else 0
    engine.reset(game, state, chance)
    movers = engine.to_move(game, state)
    while movers:
        seat = lowest_bit(movers)
        rng_key = derive(derive(key, _STEPS), step)
        choices = engine.legal_actions(game, state, seat, selfplay.buffer)
        action = explore(selfplay, seat, choices, rng_key)
        explores = action != NO_ACTION
        if not explores:
            action = _choose(
                selfplay, seat, choices, has_bit(heuristic_seats, seat), derive(rng_key, _CHOICE)
            )
        movers = engine.apply(game, state, seat, action, chance)
        step = step + 1
        if not has_bit(unrecorded, seat):
            record(selfplay, seat, explores, derive(rng_key, _SECRETS))
        # Tree search also asks what a position is worth to the seats that did not just move.
        watcher = below(derive(rng_key, _WATCHER), game.players)
        watches = watcher != seat and uniform(derive(rng_key, _WATCH)) < selfplay.watching
        if watches and not has_bit(unrecorded, watcher):
            record(selfplay, watcher, False, derive(rng_key, _SECRETS))


@jit
def _choose(selfplay: SelfPlay, seat: int, choices: Actions, by_heuristic: bool, key: int) -> int:
    if len(choices) == 1:
        return choices[0]
    if by_heuristic:
        return engine.heuristic(selfplay.search.valuer.engine, selfplay.state, seat, choices, key)
    return best_action(selfplay.search, selfplay.state, seat, choices, selfplay.ban, key)


@jit
def explore(selfplay: SelfPlay, seat: int, choices: Actions, key: int) -> int:
    """εz-greedy: a random move may become a habit, which tries out what pays only if kept up."""
    game = selfplay.search.valuer.engine
    habit = selfplay.habits[seat]
    if len(choices) == 1 or is_routine(selfplay.search, choices):
        return NO_ACTION
    for action in choices[: len(choices) * (habit.repeats > 0)]:
        if engine.label(game, selfplay.state, seat, action) == habit.label:
            habit.repeats -= 1
            return action
    if uniform(derive(key, _EXPLORE)) >= selfplay.exploration:
        return NO_ACTION
    action = choices[below(derive(key, _CHOICE), len(choices))]
    habit.label = engine.label(game, selfplay.state, seat, action)
    habit.repeats = below(derive(key, _REPEATS), selfplay.habit + 1)
    return action


@jit
def score_game(selfplay: SelfPlay, samples: Array[Sample]) -> None:
    valuer = selfplay.search.valuer
    result = selfplay.appraisal
    for seat in range(valuer.engine.players):
        assess(valuer, selfplay.state, seat, result.assessment)
        settle(valuer, selfplay.state, seat, result)
        assign_targets(samples, seat, result.final_lead, result.win, selfplay.td_lambda)


@jit
def record(selfplay: SelfPlay, seat: int, explored: bool, key: int) -> None:
    """As the seat's own look-ahead would meet it: with the rivals' secrets sampled."""
    world = selfplay.search.twin
    copy_into(world, selfplay.state)
    engine.determinize(selfplay.search.valuer.engine, world, seat, key)
    add_sample(selfplay, world, seat, explored)


@jit
def add_sample(selfplay: SelfPlay, world: Bytes, seat: int, explored: bool) -> None:
    if selfplay.count == len(selfplay.samples):
        raise RuntimeError("a game ran past its max_steps")
    valuer = selfplay.search.valuer
    appraisal = selfplay.appraisal
    sample = selfplay.samples[selfplay.count]
    appraise(valuer, world, seat, appraisal)
    copy_into(selfplay.inputs[selfplay.count * len(appraisal.inputs) :], appraisal.inputs)
    sample.seat = seat
    sample.explored = explored
    sample.present_lead = appraisal.assessment.lead * valuer.point
    sample.final_lead = appraisal.final_lead
    sample.win = appraisal.win
    selfplay.count += 1


@jit
def assign_targets(
    samples: Array[Sample], seat: int, final_lead: float, win: float, td_lambda: float
) -> None:
    """λ-returns along one seat's positions, from its result back. A random move cuts the trace."""
    cut = False
    for index in range(len(samples) - 1, -1, -1):
        sample = samples[index]
        if sample.seat == seat:
            expected_lead = sample.final_lead
            expected_win = sample.win
            if cut:
                final_lead = expected_lead
                win = expected_win
            sample.final_lead = final_lead
            sample.win = win
            cut = sample.explored
            final_lead = td_lambda * final_lead + (1 - td_lambda) * expected_lead
            win = td_lambda * win + (1 - td_lambda) * expected_win
