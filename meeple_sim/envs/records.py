"""The memory of a batch of games, as the environments' kernels see it."""

from typing import Annotated

from meeple_sim.agent.seats import Chooser
from meeple_sim.compiled import Array, Bool, Bytes, Float32, Int8, Record, dtype_of
from meeple_sim.engine import Engine
from meeple_sim.engine.contract import MAX_PLAYERS
from meeple_sim.engine.positions import Part

WIN, SCORE, RANK = range(3)  # in the order of `options.REWARDS`
NEXT_STEP, SAME_STEP, NO_AUTORESET = range(3)
ANY_SEAT = NO_SEED = -1
# What a slot has still to do in this step. In the last two the opponents are playing.
READY, DEALING, OPENING, REPLYING = range(4)

# The one action that a mask allows where there is no decision to make. It is never played, but
# an empty mask would give a masked softmax nothing to sample.
IDLE_ACTION = 0


class Result(Record):
    score: int
    rank: int
    win: float


RESULTS = dtype_of(Result).names or ()


class Slot(Record):
    """One of the games. It points to nothing, so a copy of its bytes is a whole copy."""

    root: int  # the key of the last seed given
    deals: int  # episodes begun since that seed
    rule_set: int  # its row of `EnvBatch.rule_sets`
    stage: int
    ticket: int  # for the batched opponent's answer that it waits for
    pending: int  # `movers`, until the slot is READY
    movers: int  # a bit for each seat that may act; 0 while no game is in progress
    seat: int  # whose view is shown, and who acts next
    # What the last step did.
    actor: int
    forfeits: int  # a bit for each seat that chose an illegal action
    ended: bool
    reward: float  # the actor's
    rewards: Annotated[Array[float], MAX_PLAYERS]
    # By seat.
    rng_key: Annotated[Array[int], MAX_PLAYERS]
    decisions: Annotated[Array[int], MAX_PLAYERS]
    paid: Annotated[Array[float], MAX_PLAYERS]
    results: Annotated[Array[Result], MAX_PLAYERS]  # of the last episode that ended


class Columns(Record):
    """What the last step did, laid out as a vector environment returns it."""

    seat: Array[int]
    reward: Array[float]
    ended: Array[Bool]
    illegal: Array[Bool]
    # In self-play, a cell for each seat. Otherwise one, which is the learner's.
    rewards: Array[float]
    score: Array[int]  # these read 0 unless the game has just ended
    rank: Array[int]
    win: Array[float]


class LoadedRules(Record):
    """One rule set, ready for one thread."""

    engine: Engine
    forfeit_score: int
    opponents: Array[Chooser]  # clockwise from the learner
    shown: Array[Float32]  # after the game's own observation


class Drawing(Record):
    """Has Python draw a slot's rules, and load them into that row of `EnvBatch.rule_sets`."""

    draw: Bytes  # a callback, which sets `done`
    slot: int
    key: int
    done: bool


class EnvBatch(Record):
    """All the slots, and everything else that one thread needs to step some of them."""

    reward: int
    raise_on_illegal: bool
    autoreset: int
    self_play: bool
    fixed_seat: int
    listening: bool  # whether any opponent must be told the moves
    pauses: bool  # whether any opponent is batched, so that `resume` must finish each step
    # A row for each slot.
    slots: Array[Slot]
    episodes: Array[int]  # begun so far, under any seed
    actions: Array[int]
    final_observations: Array[Float32]  # only for SAME_STEP
    masks: Array[Int8]
    columns: Columns
    # The thread's own.
    part: Part  # the games
    rules: LoadedRules  # of the slot in hand
    rule_sets: Array[LoadedRules]  # empty unless they vary
    drawing: Array[Drawing]  # empty unless a function draws them
