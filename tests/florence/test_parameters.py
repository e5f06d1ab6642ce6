"""Rules as data: every parameter matters, and unplayable rules are refused."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meeple_sim as ms
from agents import make_agent
from tests.florence.scenes import SHIPPED_GAME
from tests.support import changes_play, load_edition, parameters

SHIPPED = parameters(SHIPPED_GAME)
CONFIG = SHIPPED_GAME.config
CARD_TABLES = ("professions.", "bonus_cards.", "prestige_cards.")  # see test_cards.py

CHANGES = {
    "rounds": 6,
    "professions_discarded": 2,
    "building_prices": [700, 400, 300, 0],
    "max_builders": 1,
    "builders_to_touch": 1,
    "minimum_values": [7, 10, 12, 14, 15, 16, 20],
    "max_conversion": 3,
    "freedoms": [*CONFIG.freedoms, "speech"],
    "grid": ["......#", *CONFIG.grid[1:]],
    "bonus_cards.works.works": 5,
    "prestige_cards.most_works.points": 1,
    "professions.poet.freedom": "opinion",
}


def change_to(key):
    value = SHIPPED[key]
    if key in CHANGES:
        return CHANGES[key]
    if isinstance(value, bool):
        return not value
    if "supply" in key:
        return 0
    if key.endswith("outline"):
        return ["#"]
    return value + (100 if value >= 100 else 1)


@pytest.mark.parametrize(
    "key",
    [
        key
        for key in SHIPPED
        if key in CHANGES or not (key.startswith(CARD_TABLES) or key.endswith(".size"))
        if key != "min_players"  # see test_two_players.py
        if key != "wide_observation"  # see test_editions.py
    ],
)
def test_every_parameter_changes_play(key):
    assert changes_play("florence", {key: change_to(key)})


@pytest.mark.parametrize("building", CONFIG.buildings)
def test_every_buildings_size_changes_play(building):
    size = CONFIG.buildings[building].size
    only_cards = {f"prestige_cards.{card}": False for card in CONFIG.prestige_cards}
    only_cards["prestige_cards.sized"] = {
        "most": f"{size}_buildings",
        "points": 9,
        "shared_points": 4,
    }
    change = {f"buildings.{building}.size": "small" if size != "small" else "large"}
    assert changes_play("florence", change, base=only_cards)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (
            {"buildings.tower.outline": ["########"]},
            "buildings.tower.outline: cannot fit on the empty grid",
        ),
        ({"landscapes.lake.outline": ["######"] * 6}, "landscapes.lake.outline: cannot fit"),
        (
            {"buildings.opera.outline": ["#######"] * 5, "max_builders": 1},
            "buildings.opera.outline: cannot fit",
        ),
        (
            {"buildings.tower.outline": ["#" * 26] * 26},
            "tower.outline: has 676 cells, so it cannot fit",
        ),
        ({"buildings.tower.outline": ["..."]}, "buildings.tower.outline: has no cell"),
        ({"buildings.tower.outline": ["##", "#"]}, "outline.1: is 1 wide, and the first row 2"),
        ({"buildings.tower.outline": ["xx"]}, "outline.0: must be 1 to 26 of # and ."),
        ({"buildings.tower.size": "tiny"}, "buildings.tower.size: 'tiny' is not allowed"),
        ({"grid": ["........"] * 8}, "grid: has 64 cells, and the limit is 63"),
        ({"grid": [""]}, "grid.0: must be 1 to 26"),
        (
            {"professions.poet.building": "theatre"},
            "professions.poet.building: 'theatre' is unknown; the nearest is 'theater'",
        ),
        ({"professions.poet.landscape": "tower"}, "professions.poet.landscape: 'tower' is unknown"),
        ({"professions.poet.freedom": "press"}, "professions.poet.freedom: 'press' is unknown"),
        ({"buildings.tower": False}, "professions.astronomer.building: 'tower' is unknown"),
        ({"bonus_cards.lakes.castle": 1}, "bonus_cards.lakes: 'castle' is unknown"),
        ({"prestige_cards.patron.at_least.castle": 1}, "prestige_cards.patron.at_least: 'castle'"),
        (
            {"prestige_cards.most_lakes.most": "lakes"},
            "most_lakes.most: 'lakes' is unknown; the nearest is 'lake'",
        ),
        ({"prestige_cards.patron.most": "lake"}, "prestige_cards.patron: must have exactly one of"),
        (
            {"prestige_cards.patron.shared_points": 1},
            "patron.shared_points: an at_least card has no",
        ),
        ({"prestige_cards.new": {"most": "lake", "points": 1}}, "new.shared_points: is missing"),
        ({"professions_dealt": 6}, "professions: there are 21, too few to deal 6"),
        (
            {f"professions.{card}": False for card in list(CONFIG.professions)[:6]},
            "professions: there are 15, too few to deal 4 (professions_dealt) to each of 4 players",
        ),
        ({"professions_discarded": 5}, "professions_discarded: is more than the 4 that are dealt"),
        ({"bonus_cards.poet": {"lake": 1}}, "bonus_cards: 'poet' appears twice"),
        ({"freedoms": ["travel", "lake"]}, "freedoms: 'lake' appears twice"),
        (
            {f"bonus_cards.x{n}": {"empty_cells": 20, "buildings": 20} for n in range(20)},
            "bonus_cards: together they might lift a work's value to",
        ),
        ({"start_florins": [1, 2]}, "start_florins: has 2 entries for 4 players"),
        (
            {"extra_freedoms": {"drawn": 4, "pool": 1}},
            "extra_freedoms.drawn: is more than the 3 in",
        ),
        ({"prestige_cards.most_lakes.most": "any_lake"}, "most_lakes.most: 'any_lake' is unknown"),
        ({"recruit_back": None}, "recruit_back: must be true or false"),
        ({"bid_step": 0}, "bid_step: must be from 1 to 10000, not 0"),
    ],
)
def test_refusals(overrides, message):
    with pytest.raises(ms.RulesError) as refusal:
        ms.load_game("florence", overrides=overrides)
    assert message in str(refusal.value)


def test_an_owner_can_type_in_a_printed_component(tmp_path):
    path = tmp_path / "printed.toml"
    path.write_text(
        "edition = 2\n"
        'landscapes.park.outline = ["....", ".#..", "...."]\n'
        'origins.landscapes.origin = "published"\n'
    )
    game = ms.load_game("florence", rules=path, overrides={"professions_discarded": 0})
    state = game.new_state()
    for action in ("open park", "pass", "pass", "pass"):
        state.apply(action)
    assert len(state.legal_actions()) == 49 - 6
    assert set(load_edition("florence", 2).stand_ins) - set(game.stand_ins) == {"landscapes"}


def without_components():
    tables = ("landscapes", "buildings", "professions", "bonus_cards", "prestige_cards")
    return {**SHIPPED_GAME.rules, **{table: {} for table in tables}}


def components(largest):
    """As many of everything as the schema allows, or as few as leave something hidden."""
    landscapes, buildings, freedoms, cards = (6, 24, 8, 48) if largest else (1, 1, 1, 0)
    tile = {"supply": 60, "outline": ["#"]}
    conditions = [{"fewest": "hand", "shared_points": 100}, {"at_least": {"works": 0, "b0": 60}}]
    return {
        "grid": ["." * 21] * 3 if largest else ["."],
        "professions_dealt": 9 * largest,
        "professions_discarded": 2 * largest,
        "freedoms": [f"f{n}" for n in range(freedoms)],
        "landscapes": {f"l{n}": tile for n in range(landscapes)},
        "buildings": {f"b{n}": {"size": "large", **tile} for n in range(buildings)},
        "professions": {
            f"p{n}": {"building": f"b{n % 24}", "landscape": f"l{n % 6}", "freedom": f"f{n % 8}"}
            for n in range(cards)
        },
        "bonus_cards": {f"x{n}": {"hand": 1, "works": n % 3, "jester": 2} for n in range(cards)},
        "prestige_cards": {
            f"y{n}": {**conditions[n % 2], "points": 100} for n in range(cards or 2)
        },
    }


EXTREMES = {
    "actions_per_turn": [1, 20],
    "cards_drawn": [1, 48],
    "start_florins": [0, 100_000],
    "building_prices": [[0], [0, 10_000]],
    "minimum_values": [[0], [100]],
    "max_conversion": [0, 200],
    "conversion_price": [1, 1000],
    "freedom_shortage": [0, 5],
    "extra_freedoms": [{"drawn": 0, "pool": 0}, {"drawn": 60, "pool": 60}],
    **{key: [False, True] for key in ("one_landscape_stack", "recruit_on_winning", "recruit_back")},
    **{key: [0, 1000] for key in ("florins_per_value", "sale_price")},
    **{key: [0, 10_000] for key in ("opening_bid", "freedom_price", "hire_price", "bonus_price")},
    **{key: [0, 20] for key in ("freedoms_per_turn", "hires_per_turn", "max_builders")},
    **{key: [0, 20] for key in SHIPPED if key.endswith("_value") and key != "florins_per_value"},
    **{key: [0, 100] for key in SHIPPED if key.endswith("_points") and "." not in key},
    **{key: [0, 60] for key in SHIPPED if key.startswith(("supply.", "builders_to"))},
}


@settings(max_examples=5)
@given(
    st.booleans(),
    st.fixed_dictionaries({key: st.sampled_from(values) for key, values in EXTREMES.items()}),
    st.integers(2, 5),
)
@pytest.mark.checked
def test_extreme_rules_can_be_played(largest, numbers, players):
    overrides = {**components(largest), **numbers, "rounds": 1, "bid_step": 10_000}
    game = ms.load_game("florence", players, without_components(), overrides)
    assert ms.check_game(game, games=2).decisions >= 4 * players


@pytest.mark.parametrize("end", [0, -1])
@pytest.mark.parametrize("agent", ["random", "heuristic"])
def test_the_longest_games_stay_within_their_fields(agent, end):
    numbers = {key: values[end] for key, values in EXTREMES.items()}
    rich = {"rounds": 20, "bid_step": 1000, "start_florins": 100_000, "minimum_values": [0]}
    game = ms.load_game(
        "florence", 5, without_components(), {**components(True), **numbers, **rich}
    )
    state = game.new_state()
    player = make_agent(agent, game)
    steps = 0
    while not state.is_terminal:
        state.apply(player.act(state))
        steps += 1
    assert steps <= game.layout.max_steps
    assert game.state_from_dict(state.to_dict()).is_terminal
