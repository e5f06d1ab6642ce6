"""Edition 1's rules file: what it refuses, how far it stretches, and that all of it counts."""

import json
import re

import pytest

import meeple_sim as ms
from experiments import simulate
from formaggio_sim.records import AGE_NAMES, TYPE_NAMES
from tests.formaggio.table import (
    layout,
    load_1,
    offered,
    only_cards,
    position,
    table_1,
)
from tests.support import changes_play, parameters, play

BOARD = load_1().rules["boards"]["1"]


def grid(count, columns):
    return [{"row": n // columns + 1, "column": n % columns + 1} for n in range(count)]


REFUSALS = [
    ({"cheese_tokens": 0}, "cheese_tokens"),
    ({"cheese_tokens": 61}, "cheese_tokens"),
    ({"max_turns": 0}, "max_turns"),
    ({"max_turns": 501}, "max_turns"),
    ({"ageing.gold": 0}, "ageing.gold"),
    ({"leftovers_per_point": 0}, "leftovers_per_point"),
    ({"gather.3.gain": 11}, "gather.3.gain"),
    ({"order_points.points": []}, "order_points.points"),
    ({"places.4": [0, 1, 2]}, "places.4: must have 4 entries"),
    ({"places.4": [0, 1, 2, 2]}, "places.4: 2 appears twice"),
    ({"places.4": [0, 1, 2, 4]}, "places.4.3"),
    ({"resource_order": ["fruit"] * 4}, "resource_order: 'fruit' appears twice"),
    ({"boards.4": False}, "boards: there are 3 for 4 players"),
    ({"boards": {f"extra {n}": BOARD for n in range(9)}}, "boards: must have from 1 to 12"),
    ({"boards.1.dock.venue": "venice"}, "boards.1.dock.venue"),
    ({"boards.1.parlours.2.age": "tin"}, "boards.1.parlours.2.age"),
    ({"vigneto.spaces.1.colour": "green"}, "vigneto.spaces.1.colour: 'green' is unknown"),
    ({"vigneto.tiles.red": ["a"] * 6}, "vigneto.tiles.red: there are 6 for 7 spaces"),
    ({"vigneto.tiles.red": list("defghij")}, "vigneto.tiles: show 10 vintages"),
    ({"vigneto.spaces": layout([{"colour": "red"}] * 49)}, "vigneto.spaces: must have from 1"),
    ({"banca.spaces": layout([])}, "banca.spaces: must have from 1"),
    ({"banca.spaces.top": layout(grid(1, 1))["1"]}, "banca.spaces: a space's name must be"),
    ({"banca.spaces.1.column": 3}, "banca.spaces: 'row 1, column 3' appears twice"),
    ({"venezia.spaces.1.row": 2}, "venezia.spaces: 'row 2, column 1' appears twice"),
    ({"venezia.spaces": layout(grid(48, 8))}, "venezia.spaces: make 82 canals"),
    ({"venezia.start_gondolas": 25}, "venezia.start_gondolas: 25 is too many"),
    ({"venezia.start_gondolas": 33, "venezia.gondolas": 40}, "venezia.start_gondolas: 33"),
    ({"venezia.gondola_points": [0, 1]}, "venezia.gondola_points"),
    ({"regioni.regions": list("abcdea")}, "regioni.regions: 'a' appears twice"),
    ({"regioni.players.4.tokens": [7]}, "regioni.players.4.tokens: there are 1 for 6"),
    ({"regioni.spaces.1.regions": ["g"]}, "regioni.spaces.1.regions: 'g' is unknown"),
    ({"regioni.spaces.1.regions": ["a", "a"]}, "regioni.spaces.1.regions: 'a' appears twice"),
]


@pytest.mark.parametrize(("overrides", "message"), REFUSALS, ids=[text for _, text in REFUSALS])
def test_refusals_name_the_key(overrides, message):
    with pytest.raises(ms.RulesError, match=re.escape(message)):
        load_1(4, overrides)


def every_board(**structures):
    return {"boards": dict.fromkeys("1234", structures)}


def producers(**values):
    return dict.fromkeys(("barn", "dock", "greenhouse"), values)


LARGEST = {
    "cheese_tokens": 60,
    "fruit_points": 100,
    "icon_cost": 0,
    "order_points": {"points": [100], "each_more": 100},
    "order_deck": {kind: dict.fromkeys(AGE_NAMES[:3], 100) for kind in TYPE_NAMES},
    "boards": {f"extra {n}": BOARD for n in range(8)},
    "vigneto.tiles": dict.fromkeys(("red", *"vwxyz"), [*"abcdefgh"] * 6),
    "vigneto.spaces": layout([{"colour": "red", "icon": "fruit"}] * 48),
    "venezia": {"gondolas": 100, "launches": dict.fromkeys(AGE_NAMES, 10)},
    "venezia.spaces": layout(grid(36, 6)),
    "regioni.regions": [*"abcdefghijkl"],
    "regioni.players": {n: {"tokens": [100] * 12} for n in "1234"},
    "regioni.spaces": layout([{"regions": [*"abcdefghijkl"], "icon": "jam"}] * 48),
    "banca.spaces": layout([{"row": n % 12 + 1, "column": n // 4 + 1} for n in range(48)]),
}
SMALLEST = only_cards({}) | {
    "start_resources": {"left": 0, "opposite": 0},
    "vigneto.spaces": layout([{"colour": "red", "min_players": 4}]),
    "venezia": {"gondolas": 0, "start_gondolas": 0, "spaces": layout(grid(1, 1))},
    "regioni.spaces": layout([{"regions": []}]),
    "banca.spaces": layout(grid(1, 1)),
    "max_turns": 6,
}
EXTREMES = {
    "largest": LARGEST,
    "smallest": SMALLEST,
    "one turn": {"max_turns": 1, "cheese_tokens": 1, "venezia.start_gondolas": 24},
    "all free": every_board(
        parlours={n: {"cost": 0} for n in "2345"},
        headquarters={"cost": 0},
        **producers(cost=0, gain=0),
    ),
    "slow": {"ageing": dict.fromkeys(AGE_NAMES, 20), "gather.1.turns": 20, "icon_cost": 10},
}


@pytest.mark.parametrize("players", [1, 4])
@pytest.mark.parametrize("name", EXTREMES)
@pytest.mark.checked
def test_extreme_rules_keep_the_contract(name, players):
    game = load_1(players, EXTREMES[name])
    assert ms.check_game(game, games=1).decisions >= players
    results = simulate(game, "heuristic", games=20).results
    assert results["score"].min() >= 0
    assert results["decisions"].max() * players <= game.layout.max_steps


@pytest.mark.parametrize("resource", ["orders", "fruit"])
def test_the_richest_and_longest_game_overflows_nothing(resource):
    overrides = every_board(**producers(cost=0, gain=10, resource=resource))
    state = table_1(players=1, overrides=overrides | {"max_turns": 500, "solo_turns": 500})
    play(state, "build barn", "build greenhouse")
    while not state.is_terminal:
        play(state, "barn soft", "gather 1 hard", "end")
    assert state.score_parts()["leftovers"][0] == 500 * (10 + 10 + 1) // 2
    assert position(state.game.state_from_dict(state.to_dict())) == position(state)


def test_the_order_of_a_files_lines_changes_nothing():
    shuffled = ms.load_game(
        "formaggio", rules=json.loads(json.dumps(load_1().rules, sort_keys=True))
    )
    assert shuffled.action_names == load_1().action_names
    assert repr(shuffled.rules_record) == repr(load_1().rules_record)


def test_removing_a_space_removes_its_actions_and_canals():
    state = play(table_1("venezia", overrides={"venezia.spaces.2": False}), "make venezia 3")
    assert offered(state, "gondola") == {"3-4", "3-10"}
    assert state.game.num_actions == load_1().num_actions - 2 - 3


# One board and one space of each venue stand for the rest, which `test_referee` scrambles.
SAMPLED = {
    key: value
    for key, value in parameters(load_1()).items()
    if not re.match(r"boards\.[234]|\w+\.spaces\.(?!6\.)|\w+\.mechanism", key)
}
OTHER_WORD = {
    "type": lambda word: "blue" if word != "blue" else "soft",
    "age": lambda word: "gold" if word != "gold" else "silver",
    "resource": lambda word: "fruit" if word != "fruit" else "orders",
    "venue": lambda word: "banca",
    "icon": lambda word: "jam",
    "platinum_fills": lambda word: "none",
}
SPECIAL = {
    "max_turns": {"max_turns": 5},
    "solo_turns": {"solo_turns": 5},
    "venezia.gondolas": {"venezia.gondolas": 6},
    "vigneto.spaces.6.colour": {
        "vigneto.spaces.6.colour": "white",
        "vigneto.spaces.8.colour": "red",
    },
    "regioni.spaces.6.regions": {"regioni.spaces.6.regions": ["a"]},
    "places.1": {"places.1": [1]},
}


def changed(key, value):
    last = key.split(".")[-1]
    if key in SPECIAL:
        return SPECIAL[key]
    if last in OTHER_WORD:
        return {key: OTHER_WORD[last](value)}
    if isinstance(value, list):
        scores = last.endswith(("points", "tokens"))
        return {key: [points + 1 for points in value] if scores else value[::-1]}
    return {key: {"min_players": 4, "row": 12, "column": 12}.get(last, value + 2)}


def within_reach(key):
    """Rules under which play gets as far as a parameter that it would seldom meet."""
    if key.endswith("each_more"):
        return {key.replace("each_more", "points"): [1]}
    return {"boards.1.headquarters.cost": 2} if "headquarters" in key else {}


@pytest.mark.parametrize("key", SAMPLED)
def test_every_parameter_changes_play(key):
    by_players = re.search(r"(?:places|players)\.(\d)", key)
    players = int(by_players[1]) if by_players else 4
    players = 1 if key == "solo_turns" else 3 if key.endswith("min_players") else players
    base = {"edition": 1, **within_reach(key)}
    overrides = changed(key, SAMPLED[key])
    if key == "regioni.players.1.tie":  # nobody to tie with
        assert not changes_play("formaggio", overrides, players, base, deals=5)
    else:
        assert changes_play("formaggio", overrides, players, base)
