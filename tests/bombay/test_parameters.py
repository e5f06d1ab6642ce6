"""Rules as data: every parameter matters, and unplayable rules are refused."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meeple_sim as ms
from tests.support import changes_play, parameters

SHIPPED = parameters(ms.load_game("bombay"))


def swapped(one, other):
    """Two sites trade kinds, and keep their roads."""
    first = SHIPPED[f"sites.{one}"]
    second = SHIPPED[f"sites.{other}"]
    return {f"sites.{one}": [*first[:-1], second[-1]], f"sites.{other}": [*second[:-1], first[-1]]}


def change_to(key):
    table, _, name = key.partition(".")
    value = SHIPPED[key]
    if table in ("post_tokens", "bonus_tokens"):  # their total is fixed by the map
        other = next(each for each in SHIPPED if each.startswith(table) and each != key)
        return {key: value + 1, other: SHIPPED[other] - 1}
    if table == "sites" and name != "start":
        return swapped(name, "hills" if name == "plain" else "plain")
    if key == "prestige" or key.endswith("empire"):
        return {key: [payout + 1 for payout in value]}
    special = {
        "sites.start": "hill",
        "palace_sites": "open_country",
        "palaces": 1,
        "roads": SHIPPED["roads"][1:],
        "demand_columns": [column[::-1] for column in SHIPPED["demand_columns"]],
    }
    return {key: special[key] if key in special else value + 1}


@pytest.mark.parametrize("key", SHIPPED)
def test_every_parameter_changes_play(key):
    players = int(key.split(".")[1]) if key.startswith("players.") else None
    assert changes_play("bombay", change_to(key), players)


def test_a_parameter_for_another_player_count_does_not():
    assert not changes_play("bombay", {"players.2.sets": 1}, 4, deals=2)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (
            {"roads": [r for r in SHIPPED["roads"] if "post8" not in r]},
            "roads: 'post8' cannot be reached",
        ),
        ({"roads.0.1": "bonsu1"}, "roads.0: 'bonsu1' is unknown; the nearest is 'bonus1'"),
        ({"roads.0": ["hill", "hill"]}, "roads.0: leads from 'hill' to itself"),
        ({"roads.0": ["indore", "bonus1"]}, "roads: 'bonus1 - indore' appears twice"),
        (
            {"roads": [["hill", f"post{n}"] for n in range(1, 9)] + [["hill", "start"]]},
            "more than 8",
        ),
        ({"sites.start": "strat"}, "sites.start: 'strat' is unknown; the nearest is 'start'"),
        ({"sites.plain": ["hill"]}, "sites: 'hill' appears twice"),
        ({"sites.plain": [f"x{n}" for n in range(39)]}, "there are 61, and the limit is 60"),
        ({"post_tokens.blue": 3}, "post_tokens: add up to 9, but there are 8 posts"),
        ({"bonus_tokens.bale": 0}, "bonus_tokens: add up to 6, but there are 8 bonus sites"),
        ({"demand_columns.1.0": "blue"}, "demand_columns.1: 'blue' appears twice"),
        (
            {"demand_columns.1.0": "bleu"},
            "demand_columns.1.0: 'bleu' is not allowed; the nearest is 'blue'",
        ),
        ({"demand_columns": SHIPPED["demand_columns"][:3]}, "there are 3 for 4 cities"),
        ({"players.4.empire": [8, 4]}, "players.4.empire: must have 4 entries"),
        ({"start_rupees": [1, 2]}, "start_rupees: has 2 entries for 4 players"),
        ({"costs.move": 0}, "costs.move: must be from 1 to 20, not 0; the nearest is 1"),
    ],
)
def test_refusals(overrides, message):
    with pytest.raises(ms.RulesError) as refusal:
        ms.load_game("bombay", overrides=overrides)
    assert message in str(refusal.value)


@st.composite
def maps(draw):
    kinds = {
        "hills": (0, 2),
        "cities": (1, 8),
        "posts": (0, 20),
        "bonus": (0, 20),
        "plain": (0, 10),
    }
    sites = {
        kind: [f"{kind}{n}" for n in range(draw(st.sampled_from([low, 2, high])))]
        for kind, (low, high) in kinds.items()
    }
    names = draw(st.permutations([name for group in sites.values() for name in group]))
    reach = draw(st.sampled_from([1, 4]))
    city_tokens = min(len(sites["bonus"]), 8)
    return {
        "sites": {"start": names[0], **sites},
        "roads": [
            [here, there]
            for at, here in enumerate(names)
            for there in names[at + 1 : at + 1 + reach]
        ],
        "post_tokens": {"yellow": len(sites["posts"]), "purple": 0, "blue": 0, "orange": 0},
        "bonus_tokens": {
            "city": city_tokens,
            "client": 0,
            "rupees": 0,
            "bale": len(sites["bonus"]) - city_tokens,
        },
        "demand_columns": [["yellow", "blue", "purple"]] * len(sites["cities"]),
    }


def extremes(key):
    if key.endswith(("sets", "rounds")):
        return [1, 2]
    if "action_points" in key or key.startswith("costs"):
        return [1, 1, 20]
    if key == "restock_size":
        return [0, 240]
    if "rupees" in key or key == "palace_toll":
        return [0, 1000]
    return [1 if key == "elephant_capacity" else 0, 60]


NUMBERS = {
    key: st.sampled_from(extremes(key))
    for key, value in SHIPPED.items()
    if isinstance(value, int) and not key.startswith(("post_tokens", "bonus_tokens"))
}


@settings(max_examples=12)
@given(maps(), st.fixed_dictionaries({}, optional=NUMBERS), st.integers(2, 5))
@pytest.mark.checked
def test_extreme_rules_can_be_played(board, numbers, players):
    game = ms.load_game(
        "bombay", players, overrides={f"players.{players}.sets": 1, **board, **numbers}
    )
    assert ms.check_game(game, games=2).decisions >= 2 * players
