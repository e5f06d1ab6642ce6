"""Whole games beside a second implementation, under the shipped rules and under scrambled ones."""

import random

import pytest

import meeple_sim as ms
from agents import make_agent
from formaggio_sim.records import AGE_NAMES, RESOURCE_NAMES, TYPE_NAMES, VENUE_NAMES
from tests.formaggio.referee import Referee
from tests.formaggio.table import load, mixed
from tests.support import legal, parameters, tables

WORDS = {
    "type": TYPE_NAMES,
    "age": AGE_NAMES,
    "icon": ("none", "none", "fruit", "jam"),
    "resource": RESOURCE_NAMES,
    "venue": VENUE_NAMES,
    "platinum_fills": ("none", "bronze", "silver", "gold"),
}
START_KEYS = ["left", "opposite"] + [
    side + resource for side in ("", "if_left.", "if_opposite.") for resource in RESOURCE_NAMES
]


def scrambled(players, edition, rng):
    """Overrides that redraw nearly every value in the rules."""
    overrides = {}
    for key, value in parameters(load(players, edition=edition)).items():
        last = key.split(".")[-1]
        if key.startswith("vigneto.spaces") and last == "age":
            continue  # it may be the colour of the space's tile
        if last in WORDS:
            overrides[key] = rng.choice(WORDS[last])
        elif last == "min_players":
            overrides[key] = rng.choice((1, 1, 1, 2, 3, 4))
        elif last == "icons":
            overrides[key] = ["".join(rng.choices("rwxx", k=2)) for _ in value]
            overrides[key.replace(last, "bottles")] = [rng.randint(0, 9) for _ in value]
        elif last == "region":
            overrides[key] = rng.choice("abcd")
            overrides[key.removesuffix(last) + "flags"] = rng.randint(0, 5)
        elif last == "columns":
            overrides[key] = rng.sample(range(1, 8), rng.randint(0, 3))
            overrides[key.replace(last, "row")] = rng.choice(AGE_NAMES)
        elif last == "canals":
            canals = {frozenset(rng.sample(range(1, 22), rng.randint(2, 4))) for _ in range(50)}
            overrides[key] = [list(canal) for canal in canals]
        elif isinstance(value, int) and last not in ("row", "column"):
            positive = last in ("turns", "leftovers_per_point", "row_size") or key.startswith(
                "ageing"
            )
            overrides[key] = max(value + rng.randint(-2, 2), int(positive))
        elif last.endswith("points") or last == "tokens":
            overrides[key] = [rng.randint(0, 20) for _ in value]
    return overrides | {
        f"places.{players}": rng.sample(range(4), players),
        "resource_order": rng.sample(RESOURCE_NAMES, 4),
        "venezia.gondolas": rng.randint(6, 24),
        **{
            f"{board}start_resources.{key}": rng.randint(0, 3)
            for board in ("", "boards.1.", "boards.2.")
            for key in rng.sample(START_KEYS, 5)
        },
    }


def play_beside_the_referee(game, seed):
    state = game.new_state(seed)
    rng = random.Random(seed)
    agent = make_agent("heuristic", game)
    referee = Referee(state)
    while not state.is_terminal:
        seat = rng.choice(state.to_move)
        turn = referee.turn
        assert legal(state, seat) == referee.legal(seat)
        stray = rng.random() < 0.4
        action = rng.choice(state.legal_actions(seat)) if stray else agent.act(state, seat)
        state.apply(action, seat)
        referee.follow(seat, game.action_name(action))
        if referee.turn > turn:
            assert state.is_terminal == referee.over
            parts = state.score_parts()
            for each in range(game.players):
                assert {name: part[each] for name, part in parts.items()} == referee.score(each)


@pytest.mark.parametrize(("edition", "players"), tables("formaggio"))
def test_the_shipped_rules(edition, players):
    for seed in range(5):
        play_beside_the_referee(load(players, edition=edition), seed)


@pytest.mark.parametrize(("edition", "players"), tables("formaggio"))
def test_scrambled_rules(edition, players):
    for seed in range(5):
        overrides = scrambled(players, edition, random.Random(seed))
        play_beside_the_referee(load(players, overrides, edition), seed)


@pytest.mark.parametrize(
    "venues",
    [
        {"regioni": (1, "regioni"), "banca": (1, "banca")},
        {"vigneto": (2, "venezia"), "venezia": (1, "vigneto"), "banca": (2, "vigneto")},
        {"vigneto": (2, "banca"), "venezia": (2, "regioni")},
    ],
    ids=["both editions", "moved", "used twice"],
)
def test_any_mechanism_serves_any_venue(venues):
    game = mixed(**venues)
    play_beside_the_referee(game, seed=1)
    assert ms.check_game(game, games=1).decisions > 0
