"""The ways in which a training leaves the path that its members would take by themselves.

The lab hands out gifts, forces strategies and changes rules, so a member must have met all that.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from agents.expert.settings import Settings
from meeple_sim import Game, MeepleError, engine, load_game
from meeple_sim.agent.bans import Ban, favouring, leaning
from meeple_sim.compiled import Bytes, array_of, new_array
from meeple_sim.engine import Engine
from meeple_sim.engine.chance import uniform
from meeple_sim.engine.gifts import NOT_YET, REFUSED, Gift
from meeple_sim.engine.handouts import Handout, gifts_of, new_handout
from meeple_sim.kit import Actions, Array, Record, below, derive, jit

NO_ACTION = -1
_NO_STRATEGY = -1
_WHETHER, _WHICH, _REPEATS, _SEAT = range(4)
_LEAN = 0.5  # of a committed seat; at 1 it would bid away all that it has
_PERTURBATION = 0.25  # of a rule's value


class Habit(Record):
    label: int
    repeats: int  # that are left
    strategy: int


class Explorer(Record):
    """For one thread."""

    exploration: float
    habit: int  # the most repeats of a random move
    commitment: float
    strategies: Array[Ban]
    habits: Array[Habit]  # by seat
    gift_chance: float  # in the first round
    gifts: Array[Handout]
    handout: Handout  # of the round in play


def gifts_in_training(game: Game, settings: Settings) -> Sequence[Gift]:
    gives = settings.gifts > 0 and game.definition.analysts.give is not None
    return gifts_of(game).gifts if gives else []


def new_explorer(game: Game, settings: Settings) -> Explorer:
    assert settings.exploration is not None and settings.commitment is not None
    gifts = gifts_in_training(game, settings)
    strategies = [favouring(game, labels, _LEAN) for labels in strategies_of(game).values()]
    return Explorer(
        exploration=settings.exploration,
        habit=settings.habit,
        commitment=settings.commitment if strategies else 0.0,
        strategies=array_of(Ban, strategies),
        habits=new_array(Habit, game.players),
        gift_chance=settings.gifts if gifts else 0.0,
        gifts=array_of(Handout, [new_handout(game, gift.name, 1) for gift in gifts]),
    )


def strategies_of(game: Game) -> dict[str, list[str]]:
    """For each word that several labels share, such as "jester" or "build", those labels."""
    spared = {*game.layout.refusals, *game.layout.routine}
    labels = [each for each in game.layout.labels or game.action_names if each not in spared]
    counts = Counter(word for label in labels for word in dict.fromkeys(label.split()))
    words = [word for word, count in counts.items() if count > 1 and not word.isdigit()]
    return {word: [label for label in labels if word in label.split()] for word in words}


def perturbations(game: Game) -> list[Game]:
    """Its rules with one plain number a step lower or higher, where traits and actions stay."""
    return [each for each in _neighbours(game) if _names(each) == _names(game)]


def _neighbours(game: Game) -> Iterator[Game]:
    for key, value in game.parameters.items():
        if type(value) is int:
            step = math.ceil(max(abs(value), 1) * _PERTURBATION)
            for changed in (value - step, value + step):
                try:
                    yield load_game(game.source, game.players, game.rules, {key: changed})
                except MeepleError:
                    continue


def _names(game: Game) -> tuple[object, ...]:
    return game.trait_names, game.action_names


@jit
def begin_game(explorer: Explorer, key: int) -> None:
    """Some seats are committed to a strategy."""
    explorer.handout.outcome = REFUSED
    for seat, habit in enumerate(explorer.habits):
        seats_key = derive(key, seat)
        habit.repeats = 0
        habit.strategy = _NO_STRATEGY
        if uniform(derive(seats_key, _WHETHER)) < explorer.commitment:
            habit.strategy = below(derive(seats_key, _WHICH), len(explorer.strategies))


@jit
def begin_round(explorer: Explorer, number: int, key: int) -> None:
    """A seat may be due a gift. An early one has the most to teach."""
    if uniform(derive(key, _WHETHER)) * (number + 1) < explorer.gift_chance:
        explorer.handout = explorer.gifts[below(derive(key, _WHICH), len(explorer.gifts))]
        explorer.handout.seat = below(derive(key, _SEAT), len(explorer.habits))
        explorer.handout.outcome = NOT_YET


@jit
def committed(
    explorer: Explorer, game: Engine, state: Bytes, seat: int, choices: Actions, key: int
) -> Actions:
    """What the seat's strategy leaves of `choices`, which it reorders."""
    strategy = explorer.habits[seat].strategy
    if strategy == _NO_STRATEGY:
        return choices
    return leaning(explorer.strategies[strategy], game, state, seat, choices, key)


@jit
def random_move(
    explorer: Explorer, game: Engine, state: Bytes, seat: int, choices: Actions, key: int
) -> int:
    """εz-greedy: a random move may become a habit, which tries out what pays only if kept up."""
    habit = explorer.habits[seat]
    for action in choices[: len(choices) * (habit.repeats > 0)]:
        if engine.label(game, state, seat, action) == habit.label:
            habit.repeats -= 1
            return action
    if uniform(derive(key, _WHETHER)) >= explorer.exploration:
        return NO_ACTION
    action = choices[below(derive(key, _WHICH), len(choices))]
    habit.label = engine.label(game, state, seat, action)
    habit.repeats = below(derive(key, _REPEATS), explorer.habit + 1)
    return action
