"""Compiled agents that try the kit, and misuse it. They share one kernel, to compile little."""

import math

import meeple_sim as ms
from agents import kit
from meeple_sim.kit import Array, Float32, Record, Section, copy_into, jit, local

REPORT, SPY, WEIGHTS, APPRAISE, *MISUSES = range(24)
(
    ILLEGAL,
    FORGED,
    NO_SUCH_ACTION,
    WRONG_SEAT,
    NO_SEAT,
    FINISHED,
    FAR_SEAT,
    UNSAMPLED,
    STALE,
    UNMADE,
    ALIASED,
    FOREIGN,
    OWN_ROOT,
    STRAY,
    VANDAL,
    WEIGH_STRAY,
    WEIGH_NAN,
    NO_HEURISTIC,
    NO_EXPERT,
    FAR_VIEW,
) = MISUSES
# In the game Wager.
FIRST_CALL = 3
COIN_BYTE = 2
SEAT_FIGURES = 4

made = []  # every seat's memory, in the order of making


class Options(Section):
    how: int = REPORT


class WithExpert(kit.ExpertOptions):
    how: int = APPRAISE


class Memory(Record):
    how: int
    decisions: int
    world: kit.World
    other: kit.World
    unmade: kit.World
    observation: Array[Float32]
    figures: Array[float]
    legal: Array[int]
    hint: int
    mover: int


def prepare(game, options):
    made.append(
        Memory(
            how=options.how,
            world=kit.new_world(game),
            other=kit.new_world(ms.load_game("bombay", 2) if options.how == FOREIGN else game),
            observation=kit.new_array(Float32, game.observation_size),
            figures=kit.new_array(float, SEAT_FIGURES * game.players),
            legal=kit.new_array(int, game.num_actions),
        )
    )
    return made[-1]


@jit
def report(memory, root):
    world = memory.other
    kit.copy(world, memory.world)
    copy_into(memory.observation, kit.observe(world, root.seat))
    for action in kit.legal_actions(world, root.seat):
        memory.legal[action] = 1
    memory.mover = kit.mover(world)
    memory.hint = kit.heuristic(world, root.seat, 5)
    kit.score(world, 0)  # so that the standings must be worked out again
    kit.apply(world, root.seat, root.choices[0])
    for seat in range(root.players):
        row = memory.figures[SEAT_FIGURES * seat :]
        row[0] = kit.score(world, seat)
        row[1] = kit.lead(world, seat)
        row[2] = kit.rank(world, seat)
        row[3] = kit.win_share(world, seat)


@jit
def appraise(memory, root):
    for seat in range(root.players):
        row = memory.figures[SEAT_FIGURES * seat :]
        row[0], row[1] = kit.expert_value(memory.world, seat)
    kit.playout(memory.world, root.key)
    for seat in range(root.players):
        row = memory.figures[SEAT_FIGURES * seat :]
        row[2], row[3] = kit.expert_value(memory.world, seat)


@jit
def misuse(memory, root):
    how = memory.how
    world = memory.world
    seat = root.seat
    action = root.choices[0]
    if how == FINISHED:
        kit.playout(world, root.key)
    elif how == FORGED:
        action = kit.legal_actions(world, seat)[0] = 10**6
    elif how == ALIASED:  # the second name must see that the game is over
        memory.other = world
        kit.legal_actions(world, seat)
        kit.playout(memory.other, root.key)
    elif how in (FAR_SEAT, FAR_VIEW):
        return kit.score(world, root.players) if how == FAR_SEAT else len(kit.observe(world, -1))
    elif how in (FOREIGN, OWN_ROOT):
        kit.sample(root if how == FOREIGN else local(kit.Root), memory.other, 0)
    elif how in (WEIGH_STRAY, WEIGH_NAN):
        kit.weigh(root, -1 if how == WEIGH_STRAY else action, math.nan)
    elif how == NO_HEURISTIC:
        kit.heuristic(world, seat, 0)
    elif how == VANDAL:
        root.choices[0] = 10**6
    action = len(memory.legal) - 1 if how == ILLEGAL else -7 if how == NO_SUCH_ACTION else action
    seat = (seat + 1) % root.players if how == WRONG_SEAT else -1 if how == NO_SEAT else seat
    world = memory.other if how == UNSAMPLED else memory.unmade if how == UNMADE else world
    kit.apply(world, seat, action)
    return 10**6 if how == STRAY else root.choices[0]


@jit
def choose(memory, root):
    memory.decisions += 1
    if memory.how != STALE or memory.decisions == 1:
        kit.sample(root, memory.world, root.key)
    if memory.how == REPORT:
        report(memory, root)
    elif memory.how == SPY:
        return FIRST_CALL + root.private[0].known[COIN_BYTE]
    elif memory.how == WEIGHTS:
        for index, action in enumerate(root.choices):
            kit.weigh(root, action, index)
    elif memory.how in (APPRAISE, NO_EXPERT):
        appraise(memory, root)
    else:
        return misuse(memory, root)
    return root.choices[0]


PROBE = kit.CompiledAgent(choose=choose, memory=Memory, prepare=prepare, options=Options)
VALUER = kit.CompiledAgent(choose=choose, memory=Memory, prepare=prepare, options=WithExpert)
