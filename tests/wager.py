"""A three-seat game small enough to solve by hand, and quick to compile.

Seat 0 may share the win, gamble on chance, call a hidden coin with three faces, or defer to a
judge, who then crowns any seat. A lost gamble or call crowns seat 2.
"""

from pathlib import Path
from typing import Annotated

from meeple_sim import kit
from meeple_sim.kit import Array, Int16, Int32, Record, below, derive, jit, offer

PLAYERS = FACES = 3
ODDS_OUT_OF = 12
SHARE, GAMBLE, DEFER, CALL = range(4)
CROWN = CALL + FACES
OPENING, JUDGING, OVER = range(3)
COIN, LUCK = range(2)
PRIZE = 10


class Config(kit.Section):
    judge: Annotated[int, kit.between(0, PLAYERS - 1)]
    odds: Annotated[int, kit.between(0, ODDS_OUT_OF)]


class Rules(Record):
    judge: Int16
    odds: Int16


class State(Record):
    phase: Int16
    coin: Int16
    points: Annotated[Array[Int16], PLAYERS]


class Observation(Record):
    phase: Int16


class Score(Record):
    points: Int32


def prepare(config, players, rules):
    rules.judge = config.judge
    rules.odds = config.odds
    numbered = [f"{verb} {number}" for verb in ("call", "crown") for number in range(PLAYERS)]
    return kit.Layout(
        ["share", "gamble", "defer", *numbered], [kit.Feature("phase", scale=OVER)], 2
    )


@jit
def reset(rules, state, key):
    state.coin = below(derive(key, COIN), FACES)


@jit
def to_move(rules, state):
    return 0 if state.phase == OVER else 1 << rules.judge * (state.phase == JUDGING)


@jit
def legal_actions(rules, state, seat, actions):
    count = 0
    for action in range(CROWN + PLAYERS):
        count = offer(actions, count, action, (action >= CROWN) == (state.phase == JUDGING))
    return count


@jit
def apply(rules, state, seat, action, key):
    state.phase = JUDGING if action == DEFER else OVER
    if action >= CROWN:
        state.points[action - CROWN] = PRIZE
    elif action >= CALL:
        state.points[0 if action - CALL == state.coin else PLAYERS - 1] = PRIZE
    elif action == GAMBLE:
        won = below(derive(key, LUCK), ODDS_OUT_OF) < rules.odds
        state.points[0 if won else PLAYERS - 1] = PRIZE


@jit
def score_parts(rules, state, seat, score):
    score.points = state.points[seat]


@jit
def observe(rules, state, seat, seen):
    seen.phase = state.phase


@jit
def determinize(rules, state, seat, key):
    state.coin = below(key, FACES)


WAGER = kit.GameDefinition(
    name="wager",
    title="Wager",
    version=1,
    player_counts=range(PLAYERS, PLAYERS + 1),
    default_players=PLAYERS,
    typical_score=PRIZE,
    hidden_information=True,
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
    determinize=determinize,
)
