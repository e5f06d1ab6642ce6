"""Beam search through the rest of a seat's own turn, on one determinized copy.

A line ends with the turn, at the depth limit, or at a draw. Nothing is planned beyond a draw, so no
line counts on randomness. Where the best lines are close, the rivals' replies decide between them.
"""

import math
from collections.abc import Sequence

from agents.expert.auctions import NO_AUCTIONS, choose_bid, is_bidding
from agents.expert.draws import begin_extending, play
from agents.expert.lines import (
    LEANING,
    ROUTINE,
    SECRETS,
    TRANSPOSITION,
    WORLD,
    Finding,
    Line,
    Lookahead,
    Shift,
    is_routine,
    keep_if_best,
)
from agents.expert.network import Network
from agents.expert.replies import (
    all_begin_with,
    choose_finalist,
    is_finalist,
    keep_finalist,
    see_ending,
)
from agents.expert.settings import HEURISTIC, LookaheadSettings
from agents.expert.transpositions import new_position, new_transpositions
from agents.expert.valuation import adopt, new_appraisal, new_valuer
from meeple_sim import Game, engine
from meeple_sim.agent import bans
from meeple_sim.agent.bans import Ban
from meeple_sim.compiled import Bytes, array_of, call, kernel, new_array
from meeple_sim.kit import Actions, Array, Bool, Int32, copy_into, derive, jit

DRAW_SAMPLES = 4
_LAST_SAMPLES = 32  # no later decision can mend a wrong last one


def new_lookahead(
    game: Game,
    widths: Sequence[int],
    settings: LookaheadSettings,
    depth: int,
    win_weight: float,
    draws: int = DRAW_SAMPLES,
    infers: bool = False,
    unread: range = range(0),
) -> Lookahead:
    routine = set(game.layout.routine)
    passing = game.layout.auction_pass if settings.truthful else ""
    size = game.state_size
    beam = settings.beam
    is_first = settings.version == 1
    has_secrets = game.definition.hidden_information
    win_weight = win_weight if game.players > 1 else 0.0
    last_draws = draws if is_first else max(draws, _LAST_SAMPLES)

    def new_lines(count: int) -> Array[Line]:
        return array_of(Line, [Line(position=new_position(size)) for _ in range(count)])

    return Lookahead(
        entry=search_turn.address,
        valuer=new_valuer(game, widths),
        transpositions=new_transpositions(size),
        depth=depth,
        win_weight=win_weight,
        threshold=settings.threshold,
        draws=draws,
        last_draws=last_draws,
        infers=infers and has_secrets,
        has_secrets=has_secrets,
        unread_from=unread.start,
        unread_to=unread.stop,
        sees_endings=not (is_first or has_secrets) and win_weight > 0,
        auction_pass=game.action_id(passing) if passing else NO_AUCTIONS,
        routine=array_of(Bool, [name in routine for name in game.action_names if routine]),
        findings=new_array(Finding, 0 if is_first else game.num_actions),
        lines=new_lines(2 * beam + 1),
        beam=array_of(Int32, range(beam)),
        following=array_of(Int32, range(beam, 2 * beam)),
        spare=2 * beam,
        finalists=new_lines(settings.finalists if settings.finalists > 1 else 0),
        margin=settings.margin,
        by_heuristic=settings.rivals == HEURISTIC and game.definition.agents.heuristic is not None,
        twin=game.new_state_memory(),
        resampled=game.new_state_memory(),
        sample=game.new_state_memory(),
        trial=Line(position=new_position(size)),
        shifts=new_array(Shift, last_draws),
        here=new_appraisal(game, widths),
        there=new_appraisal(game, widths),
        before=new_appraisal(game, widths),
        choices=game.new_action_buffer(),
        replies=game.new_action_buffer(),
        twin_replies=game.new_action_buffer(),
    )


@jit
def play_with(search: Lookahead, network: Network, generation: int) -> None:
    """`generation` is a key that must change whenever the weights do, and for each game."""
    if generation != search.generation:
        search.generation = generation
        adopt(search.valuer, network)


@jit
def best_action(
    search: Lookahead, state: Bytes, seat: int, choices: Actions, ban: Ban, key: int
) -> int:
    """The first action of the most valuable line."""
    if is_routine(search, choices):
        return engine.heuristic(search.valuer.engine, state, seat, choices, derive(key, ROUTINE))
    return look_ahead(search, state, seat, choices, ban, key, search.depth, False)


@jit
def look_ahead(
    search: Lookahead,
    state: Bytes,
    seat: int,
    choices: Actions,
    ban: Ban,
    key: int,
    most_depth: int,
    for_value: bool,
) -> int:
    """It stops once the first action is settled, unless it is `for_value`.

    `best_value` and `best_win` are left as those of the most valuable line, as far as it looked.
    """
    root = search.lines[search.beam[0]].position
    copy_into(root.state, state)  # the true state goes no further than this
    engine.determinize(search.valuer.engine, root.state, seat, derive(derive(key, WORLD), SECRETS))
    search.seat = seat
    search.ban = ban
    search.key = key
    return call(search.entry, search, choices, most_depth, for_value)


@kernel
def search_turn(search: Lookahead, choices: Actions, most_depth: int, for_value: bool) -> int:
    """A kernel of its own, so that play, search and training compile it once."""
    root = search.lines[search.beam[0]].position
    search.round = engine.round_of(search.valuer.engine, root.state)
    search.decision += 1
    search.best = choices[0]
    search.best_value = -math.inf
    search.best_win = 0.0
    search.kept = 0
    if is_bidding(search, root.state, search.seat):
        choose_bid(search, root.state, choices)
        return search.best
    count = 1
    for depth in range(most_depth):
        search.found = 0
        for place in search.beam[:count]:
            line = search.lines[place]
            offered = _choices(search, line, depth) if depth else choices
            _extend(search, line, offered, depth == 0)
        search.beam, search.following = search.following, search.beam
        count = _contenders(search)
        if count == 0 or (not for_value and _is_decided(search, count)):
            break
    if count > 0:
        keep_if_best(search, search.lines[search.beam[0]])
    elif not all_begin_with(search, search.best):
        choose_finalist(search)
    return search.best


@jit
def _contenders(search: Lookahead) -> int:
    """How many of the lines just found are within the threshold of the best, finished or not."""
    count = 0
    best = search.best_value
    for place in search.beam[: search.found]:
        best = max(best, search.lines[place].value)
        count += search.lines[place].value >= best - search.threshold
    return count


@jit
def _is_decided(search: Lookahead, count: int) -> bool:
    """Whether looking on could no longer change the first action."""
    first = search.lines[search.beam[0]].first
    decided = search.best == first or search.best_value == -math.inf
    for place in search.beam[:count]:
        decided &= search.lines[place].first == first
    return decided and all_begin_with(search, first)


@jit
def _choices(search: Lookahead, line: Line, depth: int) -> Actions:
    game = search.valuer.engine
    seat = search.seat
    state = line.position.state
    choices = engine.legal_actions(game, state, seat, search.choices)
    # All lines lean at the same depths, or the luckiest would pass for the best.
    key = derive(derive(search.key, LEANING), depth)
    choices = bans.narrowed(search.ban, game, state, seat, choices, key)
    if is_routine(search, choices):
        choices[0] = engine.heuristic(game, state, seat, choices, derive(search.key, ROUTINE))
        return choices[:1]
    return choices


@jit
def _extend(search: Lookahead, parent: Line, choices: Actions, is_root: bool) -> None:
    begin_extending(search)
    for action in choices:
        line = search.lines[search.spare]
        line.first = action if is_root else parent.first
        if play(search, line, parent.position.state, action, is_root):
            _admit(search, line.value)
        elif is_finalist(search, line):
            if search.sees_endings:
                see_ending(search, line)
            if len(search.finalists) > 0 and is_finalist(search, line):
                keep_finalist(search, line)
            keep_if_best(search, line)


@jit
def _admit(search: Lookahead, value: float) -> None:
    """Put the spare line among the following, if it is one of the best."""
    following = search.following
    rank = 0
    for place in following[: search.found]:
        if abs(search.lines[place].value - value) < TRANSPOSITION:
            return
        rank += search.lines[place].value > value
    if rank < len(following):
        search.found = min(search.found + 1, len(following))
        for index in range(rank, search.found):
            following[index], search.spare = search.spare, following[index]
