"""The conformance check catches games that are broken on purpose."""

import dataclasses

import pytest

import meeple_sim as ms
from meeple_sim.kit import below, jit, offer, require
from tests import wager
from tests.wager import CALL, FACES, OPENING, WAGER


@jit
def observe_the_coin(rules, state, seat, seen):
    seen.phase = state.coin


@jit
def score_the_coin(rules, state, seat, score):
    score.points = state.coin


@jit
def peek(rules, state, seat, choices, key):
    return choices[state.coin % len(choices)]


@jit
def ignore_the_choices(rules, state, seat, choices, key):
    return CALL


@jit
def nudge_the_coin(rules, state, seat, key):
    state.coin = (state.coin + below(key, 2)) % FACES


@jit
def list_twice(rules, state, seat, actions):
    return offer(actions, wager.legal_actions(rules, state, seat, actions), actions[0], True)


@jit
def list_nothing_later(rules, state, seat, actions):
    return wager.legal_actions(rules, state, seat, actions) if state.phase == OPENING else 0


def too_short(config, players, rules):
    return dataclasses.replace(wager.prepare(config, players, rules), max_steps=0)


def test_a_sound_game_passes():
    assert ms.check_game(ms.load_game(WAGER), games=30).decisions >= 30


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"observe": observe_the_coin}, "observation depends on secrets"),
        ({"describe": lambda config, rules, state, seat: str(state.coin)}, "text view depends"),
        ({"score_parts": score_the_coin}, "own score depends on secrets"),
        ({"heuristic": peek}, "heuristic depends on secrets"),
        ({"heuristic": ignore_the_choices}, "an action that it was not given"),
        ({"determinize": nudge_the_coin}, "keeps a trace of the secrets"),
        ({"determinize": None}, "never resamples"),
        ({"hidden_information": False}, "changes a public position"),
        ({"legal_actions": list_twice}, "listed twice"),
        ({"legal_actions": list_nothing_later}, "has no legal action"),
        ({"prepare": too_short}, "past max_steps"),
        ({"check_state": lambda rules, state: require(state.coin < 2, "bent coin")}, "bent coin"),
    ],
)
def test_a_broken_game_fails(fault, message):
    with pytest.raises(ms.ConformanceError, match=message):
        ms.check_game(ms.load_game(dataclasses.replace(WAGER, **fault)), games=30)
