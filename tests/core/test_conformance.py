"""The conformance check catches games that are broken on purpose."""

import dataclasses

import pytest

import meeple_sim as ms
from meeple_sim.engine import checking
from meeple_sim.kit import Feature, below, jit, offer, require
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


@jit
def count_past_the_field(rules, state, seat, action, key):
    wager.apply(rules, state, seat, action, key)
    state.points[0] += 2**16


@jit
def write_before_the_array(rules, state, seat, action, key):
    wager.apply(rules, state, seat, action, key)
    state.points[seat - 1] = 0


@jit
def read_before_the_array(rules, state, seat, seen):
    seen.phase = state.points[state.phase - 1]  # at the opening, that is where the coin lies


@jit
def forget_the_end(rules, state):
    if state.phase != wager.OVER:
        return 1


@pytest.mark.parametrize(
    ("field", "function", "message"),
    [
        ("apply", count_past_the_field, "too narrow in {}: 655.* does not fit in int16"),
        ("apply", write_before_the_array, "an overrun in {}: index -1 is out of bounds for 3"),
        ("observe", read_before_the_array, "an overrun in {}: index -1"),
    ],
)
def test_what_a_kernel_would_not_notice_is_told_with_its_line(field, function, message):
    line = function.__code__.co_firstlineno + (3 if field == "apply" else 2)
    place = rf"{function.__name__} \(.*test_conformance.py, line {line}\)"
    with pytest.raises(ms.ConformanceError, match=message.format(place)):
        ms.check_game(ms.load_game(dataclasses.replace(WAGER, **{field: function})))


def test_an_overrun_that_the_samples_miss_is_not_taken_for_a_leak(monkeypatch):
    monkeypatch.setattr(checking.Checks, "_is_due", lambda checks, name: False)
    with pytest.raises(ms.ConformanceError, match=r"an overrun in read_before|out of bounds"):
        ms.check_game(ms.load_game(dataclasses.replace(WAGER, observe=read_before_the_array)))


def test_a_path_with_no_return_is_named():
    with pytest.raises(ms.ConformanceError, match="forget_the_end: it can end without returning"):
        ms.check_game(ms.load_game(dataclasses.replace(WAGER, to_move=forget_the_end)))


def test_it_warns_of_a_feature_that_is_often_clipped(meeple, monkeypatch):
    def unscaled(config, players, rules):
        layout = wager.prepare(config, players, rules)
        return dataclasses.replace(layout, features=[Feature("phase")])

    assert ms.check_game(ms.load_game(WAGER)).warnings == ()
    monkeypatch.setattr(wager, "WAGER", dataclasses.replace(WAGER, prepare=unscaled))
    status, _, errors = meeple("check tests.wager:WAGER")
    assert (status, errors.count("warning: the feature 'phase' is clipped")) == (0, 1)
    assert "runs from 0 to 2, and agents see only 0 to 1; give its Feature scale=2" in errors
