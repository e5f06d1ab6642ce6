"""Edition 2's rules file: what it refuses, how far it stretches, and that all of it counts."""

import itertools
import json
import re

import pytest

import meeple_sim as ms
from formaggio_sim.records import AGE_NAMES, VENUE_NAMES
from tests.formaggio.table import layout, load, load_1, mixed
from tests.support import changes_play, parameters

PAIRS = [list(pair) for pair in itertools.combinations(range(1, 22), 2)]
FULL_COLOUR = {"bottles": 100, "icons": ["xx", "rr"] * 24}

REFUSALS = [
    ({"banca.mechanism": "colums"}, "banca.mechanism: 'colums' is not allowed"),
    ({"banca.mechanism": 3}, "banca.mechanism: must be"),
    ({"banca.mechanism": "flags"}, "banca: 'column_points' is a key of the mechanism 'columns'"),
    ({"banca": 3}, "banca: must be"),
    ({"banca.row_size": False}, "banca.row_size: is missing"),
    ({"venezia.canals": [[1, 2, 40]]}, "venezia.canals.0: canal 1-2-40 touches space 40"),
    ({"venezia.spaces.2": False}, "venezia.canals.0: canal 1-2 touches space 2"),
    ({"venezia.canals": [[1]]}, "venezia.canals.0: must have from 2 to 4"),
    ({"venezia.canals": [[1, 1]]}, "venezia.canals.0: 1 appears twice"),
    ({"venezia.canals": [[1, 2], [2, 1]]}, "venezia.canals: '1-2' appears twice"),
    ({"venezia.canals": PAIRS[:61]}, "venezia.canals: there are 61 canals"),
    ({"venezia.gondola_points": [0, 1, 2, 3, 4]}, "venezia.gondola_points: must go from 0 to 6"),
    ({"vigneto.tiles.gold.icons": ["rr"] * 5}, "vigneto.tiles.gold: there are 5 for 6 spaces"),
    ({"vigneto.tiles.gold.icons.0": "rg"}, "vigneto.tiles.gold.icons.0: a tile is two icons"),
    ({"vigneto.tiles.gold.bottles": [1, 2]}, "vigneto.tiles.gold.bottles: has 2 entries for 6"),
    ({"vigneto.tiles.gold.bottles": 101}, "vigneto.tiles.gold.bottles: must be"),
    ({"vigneto.tiles.gold": False}, "vigneto.spaces.5.colour: 'gold' is unknown"),
    ({"vigneto.tiles": dict.fromkeys([*AGE_NAMES, "a", "b"], FULL_COLOUR)}, "the limit is 250"),
    ({"regioni.spaces.1.region": "e"}, "regioni.spaces.1.region: 'e' is unknown"),
    ({"regioni.regions": [*"abcda"]}, "regioni.regions: 'a' appears twice"),
    ({"banca.spaces.1.columns": [8]}, "banca.spaces.1.columns.0: must be"),
    ({"banca.spaces.1.columns": [1, 1]}, "banca.spaces.1.columns: 1 appears twice"),
    ({"banca.row_points.gold": False}, "banca.spaces.13.row: 'gold' is unknown"),
    ({"boards.1.start_resources.cows": 1}, "boards.1.start_resources.cows: unknown key"),
    ({"start_resources.if_left.fruit": 11}, "start_resources.if_left.fruit: must be"),
]


@pytest.mark.parametrize(("overrides", "message"), REFUSALS, ids=[text for _, text in REFUSALS])
def test_refusals_name_the_key(overrides, message):
    with pytest.raises(ms.RulesError, match=re.escape(message)):
        load(4, overrides)


def test_a_mechanism_with_pieces_serves_only_one_venue():
    with pytest.raises(ms.RulesError, match=r"banca\.mechanism: 'gondolas' .* venezia uses them"):
        mixed(banca=(1, "venezia"))


def test_rules_that_name_no_mechanism_are_edition_1s():
    rules = load_1().rules
    del rules["edition"]
    for venue in VENUE_NAMES:
        del rules[venue]["mechanism"]
    assert ms.load_game("formaggio", rules=rules) == load_1()


@pytest.mark.parametrize(
    ("key", "value", "edition"),
    [
        ("banca.points.gold", 4, 1),
        ("venezia.gondola_points.4", 9, 1),
        ("banca.spaces.1.icon", "jam", 2),
    ],
)
def test_only_a_file_with_an_old_mechanisms_key_is_of_edition_1(key, value, edition, tmp_path):
    (path := tmp_path / "mine.toml").write_text(f"{key} = {value!r}")
    assert ms.load_game("formaggio", rules=path).edition == edition


LARGEST = {
    "cheese_tokens": 60,
    "icon_cost": 0,
    "start_resources": {"left": 10, "orders": 10},
    "vigneto": {"match_bottles": 100, "match_resources": 10, "tiles.red": FULL_COLOUR},
    "vigneto.spaces": layout([{"colour": "red"}] * 48),
    "venezia": {"gondolas": 100, "touch_points": 100, "canals": PAIRS[:60]},
    "regioni.regions": [*"abcdefghijkl"],
    "regioni.spaces": layout([{"region": name, "flags": 10} for name in "abcdefghijkl" * 4]),
    "banca.row_points": dict.fromkeys("abcdefgh", 100) | dict.fromkeys(AGE_NAMES, False),
    "banca.spaces": layout([{"row": row, "columns": [*range(1, 8)]} for row in "abcdefgh" * 6]),
}
SMALLEST = {
    "vigneto": {"match_resources": 0, "spaces": layout([{"min_players": 4}])},
    "venezia": {"gondolas": 0, "start_gondolas": 0, "canals": [], "touch_points": False},
    "regioni.spaces": layout([{"region": "a"}]),
    "banca.spaces": layout([{"columns": []}]),
    "max_turns": 6,
}


@pytest.mark.parametrize(
    ("overrides", "players"), [(LARGEST, 4), (SMALLEST, 1)], ids=["largest", "smallest"]
)
@pytest.mark.checked
def test_extreme_rules_keep_the_contract(overrides, players):
    assert ms.check_game(load(players, overrides), games=1).decisions >= players


def test_the_order_of_a_files_lines_changes_nothing():
    rules = json.loads(json.dumps(load().rules, sort_keys=True))
    rules["venezia"]["canals"] = [canal[::-1] for canal in reversed(rules["venezia"]["canals"])]
    shuffled = ms.load_game("formaggio", rules=rules)
    assert shuffled.action_names == load().action_names
    assert repr(shuffled.rules_record) == repr(load().rules_record)


OLD_KEYS = parameters(load_1())
# One space of each venue stands for the rest, which `test_referee` scrambles.
NEW_KEYS = {
    key: value
    for key, value in parameters(load()).items()
    if key not in OLD_KEYS and not re.search(r"spaces\.(?!6\.)|indented_rows", key)
}
OTHER_VALUES = {
    "icons": ["ww"] * 6,
    "canals": PAIRS[:36],
    "region": "a",
    "columns": [1],
    "points": [1, 5, 11, 19],
}


@pytest.mark.parametrize("key", NEW_KEYS)
def test_every_new_parameter_changes_play(key):
    last = key.split(".")[-1]
    value = OTHER_VALUES[last] if last in OTHER_VALUES else NEW_KEYS[key] + 2
    base = {"banca.column_points.points": [1]} if last == "each_more" else None
    assert changes_play("formaggio", {key: value}, base=base)
