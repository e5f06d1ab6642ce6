"""Whole games beside a second implementation, under the shipped rules and under scrambled ones."""

import random

import pytest

from agents import make_agent
from formaggio_sim.records import AGE_NAMES, RESOURCE_NAMES, TYPE_NAMES, VENUE_NAMES
from tests.formaggio.referee import Referee
from tests.formaggio.table import load
from tests.support import legal, parameters

WORDS = {
    "type": TYPE_NAMES,
    "age": AGE_NAMES,
    "icon": ("none", "none", "fruit", "jam"),
    "resource": RESOURCE_NAMES,
    "venue": VENUE_NAMES,
    "platinum_fills": ("none", "bronze", "silver", "gold"),
}


def scrambled(players, dice):
    """Overrides that redraw nearly every value in the rules."""
    overrides = {}
    for key, value in parameters(load(players)).items():
        last = key.split(".")[-1]
        if last in WORDS:
            overrides[key] = dice.choice(WORDS[last])
        elif last == "min_players":
            overrides[key] = dice.choice((1, 1, 1, 2, 3, 4))
        elif isinstance(value, int) and last not in ("row", "column"):
            positive = last in ("turns", "leftovers_per_point") or key.startswith("ageing")
            overrides[key] = max(value + dice.randint(-2, 2), int(positive))
        elif last.endswith("points") or last == "tokens":
            overrides[key] = [dice.randint(0, 20) for _ in value]
    return overrides | {
        f"places.{players}": dice.sample(range(4), players),
        "resource_order": dice.sample(RESOURCE_NAMES, 4),
        "venezia.gondolas": dice.randint(6, 24),
    }


def play_beside_the_referee(game, seed):
    state, dice, agent = game.new_state(seed), random.Random(seed), make_agent("heuristic", game)
    referee = Referee(state)
    while not state.is_terminal:
        seat, turn = dice.choice(state.to_move), referee.turn
        assert legal(state, seat) == referee.legal(seat)
        stray = dice.random() < 0.4
        action = dice.choice(state.legal_actions(seat)) if stray else agent.act(state, seat)
        state.apply(action, seat)
        referee.follow(seat, game.action_name(action))
        if referee.turn > turn:
            assert state.is_terminal == referee.over
            parts = state.score_parts()
            for each in range(game.players):
                assert {name: part[each] for name, part in parts.items()} == referee.score(each)


@pytest.mark.parametrize("players", [1, 2, 3, 4])
def test_the_shipped_rules(players):
    for seed in range(8):
        play_beside_the_referee(load(players), seed)


@pytest.mark.parametrize("players", [1, 2, 3, 4])
def test_scrambled_rules(players):
    for seed in range(8):
        play_beside_the_referee(load(players, scrambled(players, random.Random(seed))), seed)
