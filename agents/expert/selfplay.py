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
def play_games(table: SelfPlay, network: Network, heuristic_share: float, key: int) -> int:
    """Return how many samples there are. With the heuristic in every seat, it is the teacher."""
    play_with(table.search, network, key)
    table.count = 0
    for game in range(CHUNK_GAMES):
        first = table.count
        _play_game(table, heuristic_share, derive(key, game))
        score_game(table, table.samples[first : table.count])
    return table.count


@jit
def _play_game(table: SelfPlay, heuristic_share: float, key: int) -> None:
    game = table.search.valuer.engine
    state = table.state
    chance = derive(key, _CHANCE)
    heuristic_seats = step = 0
    for seat in range(game.players):
        drawn = uniform(derive(derive(key, _SEATS), seat)) < heuristic_share
        heuristic_seats = including_if(heuristic_seats, seat, drawn)
        table.habits[seat].repeats = 0
    unrecorded = heuristic_seats if heuristic_share < 1 else 0
    engine.reset(game, state, chance)
    movers = engine.to_move(game, state)
    while movers:
        seat = lowest_bit(movers)
        rng_key = derive(derive(key, _STEPS), step)
        choices = engine.legal_actions(game, state, seat, table.buffer)
        action = explore(table, seat, choices, rng_key)
        explores = action != NO_ACTION
        if not explores:
            action = _choose(
                table, seat, choices, has_bit(heuristic_seats, seat), derive(rng_key, _CHOICE)
            )
        movers = engine.apply(game, state, seat, action, chance)
        step = step + 1
        if not has_bit(unrecorded, seat):
            record(table, seat, explores, derive(rng_key, _SECRETS))
        # Tree search also asks what a position is worth to the seats that did not just move.
        watcher = below(derive(rng_key, _WATCHER), game.players)
        watches = watcher != seat and uniform(derive(rng_key, _WATCH)) < table.watching
        if watches and not has_bit(unrecorded, watcher):
            record(table, watcher, False, derive(rng_key, _SECRETS))


@jit
def _choose(table: SelfPlay, seat: int, choices: Actions, by_heuristic: bool, key: int) -> int:
    if len(choices) == 1:
        return choices[0]
    if by_heuristic:
        return engine.heuristic(table.search.valuer.engine, table.state, seat, choices, key)
    return best_action(table.search, table.state, seat, choices, table.ban, key)


@jit
def explore(table: SelfPlay, seat: int, choices: Actions, key: int) -> int:
    """εz-greedy: a random move may become a habit, which tries out what pays only if kept up."""
    game = table.search.valuer.engine
    habit = table.habits[seat]
    if len(choices) == 1 or is_routine(table.search, choices):
        return NO_ACTION
    for action in choices[: len(choices) * (habit.repeats > 0)]:
        if engine.label(game, table.state, seat, action) == habit.label:
            habit.repeats -= 1
            return action
    if uniform(derive(key, _EXPLORE)) >= table.exploration:
        return NO_ACTION
    action = choices[below(derive(key, _CHOICE), len(choices))]
    habit.label = engine.label(game, table.state, seat, action)
    habit.repeats = below(derive(key, _REPEATS), table.habit + 1)
    return action


@jit
def score_game(table: SelfPlay, samples: Array[Sample]) -> None:
    valuer = table.search.valuer
    result = table.appraisal
    for seat in range(valuer.engine.players):
        assess(valuer, table.state, seat, result.assessment)
        settle(valuer, table.state, seat, result)
        assign_targets(samples, seat, result.final_lead, result.win, table.td_lambda)


@jit
def record(table: SelfPlay, seat: int, explored: bool, key: int) -> None:
    """As the seat's own look-ahead would meet it: with the rivals' secrets sampled."""
    world = table.search.twin
    copy_into(world, table.state)
    engine.determinize(table.search.valuer.engine, world, seat, key)
    add_sample(table, world, seat, explored)


@jit
def add_sample(table: SelfPlay, world: Bytes, seat: int, explored: bool) -> None:
    if table.count == len(table.samples):
        raise RuntimeError("a game ran past its max_steps")
    valuer = table.search.valuer
    appraisal = table.appraisal
    sample = table.samples[table.count]
    appraise(valuer, world, seat, appraisal)
    copy_into(table.inputs[table.count * len(appraisal.inputs) :], appraisal.inputs)
    sample.seat = seat
    sample.explored = explored
    sample.present_lead = appraisal.assessment.lead * valuer.point
    sample.final_lead = appraisal.final_lead
    sample.win = appraisal.win
    table.count += 1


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
