"""The look-ahead's memory, and the value of a position that it reaches."""

from agents.expert.transpositions import Position, Transpositions, entry_for, hash_of
from agents.expert.valuation import Appraisal, Valuer, assess, estimate, settle
from meeple_sim.agent.bans import Ban
from meeple_sim.compiled import Bytes
from meeple_sim.kit import Actions, Array, Bool, Int32, Record, derive, jit

WORLD, TWIN, SAMPLES, SECRETS, CHANCE, ROUTINE, LEANING, REPLIES = range(8)
TRANSPOSITION = 1e-5  # lines whose values are this close reach one position by two roads
_CERTAINTY = 1e6  # outweighs any value


class Line(Record):
    """Where some actions lead."""

    position: Position
    first: int  # action
    value: float
    win: float  # the chance, which is a part of the value


class Shift(Record):
    """What a sample's secrets take from the seat's standing, before any action."""

    lead: float
    margin: float


class Finding(Record):
    """What the twin showed about an action, earlier in one decision."""

    decision: int
    is_draw: bool


class Lookahead(Record):
    """For one thread."""

    entry: int  # the address of its kernel
    valuer: Valuer
    transpositions: Transpositions
    generation: int  # a value is remembered while this stays the same
    depth: int
    win_weight: float
    threshold: float  # a line that is further than this behind the best is dropped
    draws: int  # how many samples value a draw
    last_draws: int  # likewise, if it is the choice itself and ends the game
    # Whether the network also values the end of a game, whose sampled secrets ignore all that the
    # rivals' play has implied. Any action that ends a round is then a draw.
    infers: bool
    has_secrets: bool
    # The traits that a game has appended since its panel was trained, which show it nothing.
    unread_from: int
    unread_to: int
    sees_endings: bool  # a certain win comes first, and a certain loss last
    auction_pass: int  # the action, where it bids truthfully; or else NO_AUCTIONS
    routine: Array[Bool]  # by action; empty if the game has none
    findings: Array[Finding]  # by action; empty if the twin is asked every time
    # The lines to extend, and those that extend them, best first. Places in `lines`.
    lines: Array[Line]
    beam: Array[Int32]
    following: Array[Int32]
    found: int  # how many of `following` are in use
    spare: int
    # The best finished lines, which are played on through the rivals' replies.
    finalists: Array[Line]
    kept: int  # how many are in use
    margin: float  # the most that one may be behind the best
    by_heuristic: bool  # it models the rivals, in place of the network
    # The decision at hand.
    decision: int  # counts them
    seat: int
    round: int
    ban: Ban
    key: int
    has_twin: bool  # of the line being extended
    recurs: bool  # its world has no sampled secrets, so later decisions meet its positions again
    best: int
    best_value: float
    best_win: float
    # Scratch.
    twin: Bytes  # the line being extended, with other secrets
    resampled: Bytes  # likewise, for a further sample of a draw
    sample: Bytes
    trial: Line
    shifts: Array[Shift]  # for each sample of a draw; all the draws from one line share them
    known_shifts: int
    here: Appraisal
    there: Appraisal
    before: Appraisal
    choices: Actions
    replies: Actions
    twin_replies: Actions


@jit
def is_routine(search: Lookahead, choices: Actions) -> bool:
    if len(search.routine) == 0:
        return False
    routine = True
    for action in choices:
        routine &= search.routine[action]
    return routine


@jit
def ranking(search: Lookahead, value: float, win: float) -> float:
    """Only a finished game's chance is 0 or 1, while an estimate of the lead may pass a win's."""
    certainty = (win >= 1) - (win <= 0)
    return value + _CERTAINTY * certainty if search.sees_endings else value


@jit
def keep_if_best(search: Lookahead, line: Line) -> None:
    if ranking(search, line.value, line.win) > ranking(search, search.best_value, search.best_win):
        search.best = line.first
        search.best_value = line.value
        search.best_win = line.win


@jit
def value_of(search: Lookahead, state: Bytes, seat: int, assessed: Appraisal, movers: int) -> float:
    if movers or search.infers:
        estimate(search.valuer, assessed)
    else:
        settle(search.valuer, state, seat, assessed)
    return assessed.final_lead + search.win_weight * assessed.win


@jit
def value_line(search: Lookahead, line: Line, seat: int, movers: int, recurs: bool) -> None:
    """Give a line its position's value. One that `recurs` is worked out only the first time."""
    position = line.position
    hashed = derive(hash_of(search.transpositions, position), seat) if recurs else 0
    entry = entry_for(search.transpositions, hashed)
    if not recurs or entry.key != hashed ^ search.generation:
        assess(search.valuer, position.state, seat, search.there.assessment)
        entry.value = value_of(search, position.state, seat, search.there, movers)
        entry.win = search.there.win
        entry.key = hashed ^ search.generation
    line.value = entry.value
    line.win = entry.win
