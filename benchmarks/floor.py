"""A game with no rules, to measure what the framework itself costs in a playout."""

from pathlib import Path

from meeple_sim import kit
from meeple_sim.kit import Actions, Int16, Int32, Record, UInt8, jit

# About as in the real games.
STEPS = 150
CHOICES = 6


class Config(kit.Section):
    pass


class Rules(Record):
    choices: UInt8


class State(Record):
    steps: Int16
    total: Int16  # of the actions, so that the compiler cannot skip choosing them


class Observation(Record):
    steps: Int16


class Score(Record):
    total: Int32


def prepare(config: Config, players: int, rules: Rules) -> kit.Layout:
    rules.choices = (1 << CHOICES) - 1
    return kit.Layout([f"pick {each}" for each in range(CHOICES)], [kit.Feature("steps")], STEPS)


@jit
def reset(rules: Rules, state: State, key: int) -> None:
    pass


@jit
def to_move(rules: Rules, state: State) -> int:
    return int(state.steps < STEPS)


@jit
def legal_actions(rules: Rules, state: State, seat: int, actions: Actions) -> int:
    return kit.offer_each(actions, 0, 0, rules.choices)


@jit
def apply(rules: Rules, state: State, seat: int, action: int, key: int) -> None:
    state.steps += 1
    state.total += action


@jit
def score_parts(rules: Rules, state: State, seat: int, score: Score) -> None:
    score.total = state.total


@jit
def observe(rules: Rules, state: State, seat: int, seen: Observation) -> None:
    seen.steps = state.steps


FLOOR = kit.GameDefinition(
    check_bounds=False,
    name="floor",
    title="No rules",
    version=1,
    player_counts=range(1, 2),
    default_players=1,
    typical_score=STEPS,
    rules_file=Path(__file__).with_suffix(".toml"),
    schema=Config,
    rules=Rules,
    state=State,
    observation=Observation,
    score=Score,
    prepare=prepare,
    reset=reset,
    to_move=to_move,
    legal_actions=legal_actions,
    apply=apply,
    score_parts=score_parts,
    observe=observe,
)
