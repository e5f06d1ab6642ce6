"""Plays training games, and records their positions with what the look-ahead found there."""

from collections.abc import Sequence

from agents.expert.auctions import goes_on_bidding, is_bidding
from agents.expert.exploration import (
    NO_ACTION,
    Explorer,
    begin_game,
    begin_round,
    committed,
    new_explorer,
    random_move,
)
from agents.expert.lines import Lookahead, is_routine
from agents.expert.lookahead import look_ahead, new_lookahead, play_with
from agents.expert.network import Network
from agents.expert.samples import NO_SEAT, Sample, Samples, end_paths, new_samples, record
from agents.expert.settings import LookaheadSettings, Settings
from meeple_sim import Game, engine
from meeple_sim.agent.bans import Ban
from meeple_sim.compiled import Bytes, kernel
from meeple_sim.engine.arrays import contains
from meeple_sim.engine.chance import uniform
from meeple_sim.engine.gifts import NOT_YET
from meeple_sim.engine.handouts import hand_out
from meeple_sim.kit import (
    Actions,
    Record,
    below,
    copy_into,
    derive,
    has_bit,
    including,
    including_if,
    jit,
    lowest_bit,
)

CHUNK_GAMES = 8  # played in one call
_CHANCE, _SEATS, _STEPS, _STRATEGIES, _GIFTS = range(5)
_CHOICE, _EXPLORE, _LEANING, _WATCH, _WATCHER, _SECRETS, _FORK, _FORKED = range(8)
_SAMPLES_IN_A_STEP = 3  # the mover's, a watcher's and a fork's; a sale has one for each seat
_SPARE_STEPS = 2  # times `max_steps`, since gifts lengthen a game


class SelfPlay(Record):
    """For one thread."""

    search: Lookahead
    ban: Ban
    explorer: Explorer
    samples: Samples
    forks: float
    watching: float
    search_targets: bool
    state: Bytes
    fork: Bytes
    buffer: Actions
    # Of the move in hand.
    explored: bool
    searched: bool
    expected_lead: float
    expected_win: float


def new_selfplay(
    game: Game,
    widths: Sequence[int],
    settings: Settings,
    lookahead: LookaheadSettings,
    max_steps: int,
) -> SelfPlay:
    assert settings.td_lambda is not None, "they must be `going_on`"
    in_a_step = _SAMPLES_IN_A_STEP + (game.players if game.layout.auction_pass else 0)
    most = CHUNK_GAMES * max_steps * _SPARE_STEPS * in_a_step
    return SelfPlay(
        search=new_lookahead(game, widths, lookahead, settings.depth, settings.win_weight),
        explorer=new_explorer(game, settings),
        samples=new_samples(game, widths, settings.td_lambda, most),
        forks=settings.forks,
        watching=settings.watching,
        search_targets=settings.search_targets,
        state=game.new_state_memory(),
        fork=game.new_state_memory(),
        buffer=game.new_action_buffer(),
    )


@kernel
def play_games(selfplay: SelfPlay, network: Network, heuristic_share: float, key: int) -> int:
    """Return how many samples there are. With the heuristic in every seat, it is the teacher."""
    play_with(selfplay.search, network, key)
    selfplay.samples.count = 0
    selfplay.samples.settled = 0
    for game in range(CHUNK_GAMES):
        _play_game(selfplay, heuristic_share, derive(key, game))
    return selfplay.samples.count


@jit
def _play_game(selfplay: SelfPlay, heuristic_share: float, key: int) -> None:
    valuer = selfplay.search.valuer
    game = valuer.engine
    state = selfplay.state
    explorer = selfplay.explorer
    chance = derive(key, _CHANCE)
    heuristic_seats = 0
    for seat in range(game.players):
        drawn = uniform(derive(derive(key, _SEATS), seat)) < heuristic_share
        heuristic_seats = including_if(heuristic_seats, seat, drawn)
    unrecorded = heuristic_seats if heuristic_share < 1 else 0
    begin_game(explorer, derive(key, _STRATEGIES))
    engine.reset(game, state, chance)
    movers = engine.to_move(game, state)
    rounds_begun = 0
    step = 0
    while movers:
        if rounds_begun <= max(engine.round_of(game, state), 0):
            begin_round(explorer, rounds_begun, derive(derive(key, _GIFTS), rounds_begun))
            rounds_begun = max(engine.round_of(game, state), 0) + 1
        if explorer.handout.outcome == NOT_YET:
            end_paths(selfplay.samples, valuer, state)  # so that no seat learns to expect a gift
            movers = hand_out(explorer.handout, game, state, chance)
        if movers:
            rng_key = derive(derive(key, _STEPS), step)
            seat = lowest_bit(movers)
            bids = is_bidding(selfplay.search, state, seat)
            action = _choose(selfplay, seat, has_bit(heuristic_seats, seat), rng_key)
            movers = engine.apply(game, state, seat, action, chance)
            step = step + 1
            if bids:
                _record_bid(selfplay, movers, unrecorded, rng_key)
            else:
                _record(selfplay, seat, unrecorded, rng_key)
    end_paths(selfplay.samples, valuer, state)


@jit
def _choose(selfplay: SelfPlay, seat: int, by_heuristic: bool, key: int) -> int:
    search = selfplay.search
    game = search.valuer.engine
    state = selfplay.state
    choices = engine.legal_actions(game, state, seat, selfplay.buffer)
    selfplay.explored = False
    selfplay.searched = False
    if len(choices) == 1:
        return choices[0]
    routine = is_routine(search, choices)
    if routine or by_heuristic:
        action = engine.heuristic(game, state, seat, choices, derive(key, _CHOICE))
    else:
        action = _look(selfplay, state, seat, choices, key)
        selfplay.searched = True
        selfplay.expected_win = search.best_win
        selfplay.expected_lead = _best_lead(search)
    if routine:
        return action
    explorer = selfplay.explorer
    other = random_move(explorer, game, state, seat, choices, derive(key, _EXPLORE))
    forked = choices[below(derive(key, _FORKED), len(choices))]
    if other == NO_ACTION and not by_heuristic:
        favoured = committed(explorer, game, state, seat, choices, derive(key, _LEANING))
        if not contains(favoured, action):
            other = _look(selfplay, state, seat, favoured, key)
    if not by_heuristic and forked != action and uniform(derive(key, _FORK)) < selfplay.forks:
        _fork(selfplay, seat, forked, derive(key, _FORK))
    selfplay.explored = other not in (NO_ACTION, action)
    return other if selfplay.explored else action


@jit
def _look(selfplay: SelfPlay, state: Bytes, seat: int, choices: Actions, key: int) -> int:
    search = selfplay.search
    key = derive(key, _CHOICE)
    return look_ahead(search, state, seat, choices, selfplay.ban, key, search.depth, False)


@jit
def _best_lead(search: Lookahead) -> float:
    return search.best_value - search.win_weight * search.best_win


@jit
def _fork(selfplay: SelfPlay, seat: int, action: int, key: int) -> None:
    """Learn the look-ahead's value of a move that was not played, if the turn goes on after it.

    The beam drops such a move on the network's word alone, so play would never correct that.
    """
    search = selfplay.search
    game = search.valuer.engine
    fork = selfplay.fork
    copy_into(fork, selfplay.state)
    if not has_bit(engine.apply(game, fork, seat, action, derive(key, _CHANCE)), seat):
        return
    choices = engine.legal_actions(game, fork, seat, selfplay.buffer)
    sample = record(selfplay.samples, search.valuer, fork, seat, derive(key, _SECRETS))
    if is_routine(search, choices):
        choices[0] = engine.heuristic(game, fork, seat, choices, key)
        choices = choices[:1]
    look_ahead(search, fork, seat, choices, selfplay.ban, key, search.depth, True)
    sample.seat = NO_SEAT
    sample.final_lead = _best_lead(search)
    sample.win = search.best_win


@jit
def _record(selfplay: SelfPlay, seat: int, unrecorded: int, key: int) -> None:
    if not has_bit(unrecorded, seat):
        _note_move(selfplay, _sample(selfplay, seat, key))
    _watch(selfplay, including(unrecorded, seat), key)


@jit
def _record_bid(selfplay: SelfPlay, movers: int, unrecorded: int, key: int) -> None:
    """Bidders value the position in which the auction has closed, so every seat learns that."""
    if goes_on_bidding(selfplay.search, selfplay.state, movers):
        _watch(selfplay, unrecorded, key)
        return
    for seat in range(selfplay.search.valuer.engine.players):
        if not has_bit(unrecorded, seat):
            _sample(selfplay, seat, key)


@jit
def _watch(selfplay: SelfPlay, unrecorded: int, key: int) -> None:
    """Replies and tree search also ask what a position is worth to a seat that did not move."""
    watcher = below(derive(key, _WATCHER), selfplay.search.valuer.engine.players)
    if uniform(derive(key, _WATCH)) < selfplay.watching and not has_bit(unrecorded, watcher):
        _sample(selfplay, watcher, key)


@jit
def _sample(selfplay: SelfPlay, seat: int, key: int) -> Sample:
    valuer = selfplay.search.valuer
    return record(selfplay.samples, valuer, selfplay.state, seat, derive(key, _SECRETS))


@jit
def _note_move(selfplay: SelfPlay, sample: Sample) -> None:
    """The best of several noisy values is too high, and a path's targets would add that up."""
    sample.explored = selfplay.explored
    if selfplay.searched and (selfplay.explored or selfplay.search_targets):
        sample.final_lead = selfplay.expected_lead
        sample.win = selfplay.expected_win
