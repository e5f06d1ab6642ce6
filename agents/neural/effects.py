"""What each choice would do, as a network is told it.

An effect names one output of the policy layer, and how much of it goes into a choice's logit. The
outputs are, in order: the actions, the labels, the parts of the score, and the cells of the
observation. So what is learnt about one action carries over to all that have a like effect.
"""

import itertools

from meeple_sim import Game, engine
from meeple_sim.compiled import LANES, Bytes, new_array, unequal
from meeple_sim.engine import Engine, Standings
from meeple_sim.kit import (
    Actions,
    Array,
    Float32,
    Int32,
    Record,
    copy_into,
    derive,
    jit,
    lowest_bit,
    without_lowest,
)

POINTS_IN_A_GAME = 20  # a typical score, in the units of an effect
_SECRETS, _CHANCE = range(2)


class Effect(Record):
    choice: Int32  # its place among the choices
    output: Int32
    amount: Float32


class Foresight(Record):
    """Scratch space for one thread."""

    first_label: int
    first_part: int
    first_cell: int
    point: float
    count: int
    effects: Array[Effect]
    world: Bytes
    after: Bytes
    standings: Standings
    parts: Array[Int32]
    seen: Array[Float32]


def output_groups(game: Game) -> list[int]:
    """Where each group of outputs ends."""
    sizes = (game.action_names, game.layout.labels, game.score_part_names)
    return list(itertools.accumulate([*map(len, sizes), game.observation_size]))


def new_floats(size: int) -> Array[Float32]:
    """Zeros, padded to whole vectors."""
    return new_array(Float32, size + -size % LANES)


def new_foresight(game: Game) -> Foresight:
    first_label, first_part, first_cell, end = output_groups(game)
    return Foresight(
        first_label=first_label,
        first_part=first_part,
        first_cell=first_cell,
        point=POINTS_IN_A_GAME / game.point_scale,
        effects=new_array(Effect, game.num_actions * (2 + end - first_part) + 1),
        world=game.new_state_memory(),
        after=game.new_state_memory(),
        standings=game.new_standings(),
        parts=new_array(Int32, len(game.score_part_names)),
        seen=new_floats(game.observation_size),
    )


@jit
def foresee(
    sight: Foresight,
    game: Engine,
    state: Bytes,
    seat: int,
    observation: Array[Float32],
    choices: Actions,
    key: int,
) -> Array[Effect]:
    """Try each choice in a world that the seat finds possible."""
    copy_into(sight.world, state)
    engine.determinize(game, sight.world, seat, derive(key, _SECRETS))
    copy_into(sight.parts, _parts(sight, game, sight.world, seat))
    sight.count = 0
    for choice, action in enumerate(choices):
        _note(sight, choice, action, 1.0)
        if sight.first_part > sight.first_label:
            label = engine.label(game, sight.world, seat, action)
            _note(sight, choice, sight.first_label + label, 1.0)
        copy_into(sight.after, sight.world)
        engine.apply(game, sight.after, seat, action, derive(key, _CHANCE))
        for part, points in enumerate(_parts(sight, game, sight.after, seat)):
            _note(
                sight, choice, sight.first_part + part, (points - sight.parts[part]) * sight.point
            )
        engine.observe(game, sight.after, seat, sight.seen)
        for start in range(0, len(observation), LANES):
            changed = unequal(sight.seen[start:], observation[start:])
            while changed:
                cell = start + lowest_bit(changed)
                changed = without_lowest(changed)
                _note(sight, choice, sight.first_cell + cell, sight.seen[cell] - observation[cell])
    return sight.effects[: sight.count]


@jit
def _parts(sight: Foresight, game: Engine, state: Bytes, seat: int) -> Array[Int32]:
    engine.standings(game, state, sight.standings)
    return sight.standings.parts[seat * len(sight.parts) : (seat + 1) * len(sight.parts)]


@jit
def _note(sight: Foresight, choice: int, output: int, amount: float) -> None:
    effect = sight.effects[sight.count]
    effect.choice = choice
    effect.output = output
    effect.amount = amount
    sight.count += amount != 0
