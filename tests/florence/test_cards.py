"""A scenario for each profession, bonus card and prestige card."""

from collections import Counter

import pytest

from tests.florence.scenes import SHIPPED_GAME, Scene

CONFIG = SHIPPED_GAME.config

WISHED_FOR_BY = {
    "university": "mathematician theologian philosopher",
    "laboratory": "botanist alchemist physicist",
    "workshop": "watchmaker goldsmith bellmaker",
    "library": "cartographer lawyer",
    "opera": "choreographer composer",
    "studio": "sculptor painter",
    "hospital": "pharmacist physician",
    "theater": "dramatist poet",
    "tower": "astronomer",
    "chapel": "organmaker",
    "forest": "philosopher physicist bellmaker lawyer choreographer sculptor physician astronomer "
    "organmaker",
    "lake": "mathematician alchemist watchmaker cartographer composer painter poet",
    "park": "theologian botanist goldsmith pharmacist dramatist",
    "travel": "theologian physicist watchmaker choreographer painter physician poet",
    "religion": "mathematician botanist bellmaker cartographer sculptor dramatist astronomer",
    "opinion": "philosopher alchemist goldsmith lawyer composer pharmacist organmaker",
}


def test_the_wishes_are_spread_as_published():
    cards = CONFIG.professions.values()
    assert Counter(card.landscape for card in cards) == {"forest": 9, "lake": 7, "park": 5}
    assert Counter(card.freedom for card in cards) == {"travel": 7, "religion": 7, "opinion": 7}


@pytest.mark.parametrize("good", WISHED_FOR_BY)
def test_each_good_pleases_its_professions_and_no_other(good):
    scene = Scene().own(good).hold(*CONFIG.professions)
    values = {}
    for profession in CONFIG.professions:
        state = scene.state.copy()
        state.apply(f"work {profession}")
        values[profession] = state.record.work_value - 21
    added = 4 if good in CONFIG.buildings else 3
    assert values == dict.fromkeys(values, 0) | dict.fromkeys(WISHED_FOR_BY[good].split(), added)


def bonus_values(scene, profession):
    scene.hold(*scene.config.bonus_cards).play(f"work {profession}")
    values = {}
    for card in scene.config.bonus_cards:
        before = scene.record.work_value
        values[card] = scene.play(f"play {card}").record.work_value - before
    return values


@pytest.mark.parametrize(
    ("edition", "last_seven"), [(1, [3, 2, 0, 3, 2, 2, 1]), (2, [3, 3, 0, 3, 2, 2, 5])]
)
def test_bonus_cards_in_the_rulebooks_example(edition, last_seven):
    scene = Scene(edition=edition, grid=["......."] * 9)
    scene.own("university", "workshop", "opera", "tower", "chapel")
    scene.own("forest", "forest", "lake", "builder", "builder", "travel", "opinion", "recruiting")
    scene.table("painter", "lawyer").hold("poet", "composer", "patron")
    values = list(bonus_values(scene, "poet").values())
    assert values[:13] == [5, 5, 4, 4, 4, 3, 2, 4, 6, 2, 0, 3, 4]
    assert values[13:] == last_seven


@pytest.mark.parametrize(
    ("edition", "own_cards"),
    [
        (1, {"medium": 4, "jesters_and_forests": 4 + 1, "medium_and_parks": 2 + 3}),
        (2, {"medium_and_forests": 2 + 1, "jesters_and_freedoms": 4 + 3, "categories": 7}),
    ],
)
def test_bonus_cards_in_another_principality(edition, own_cards):
    scene = Scene(edition=edition)
    scene.own("library", "opera", "chapel", "park", "park", "park", "lake", "lake")
    scene.own("forest", *["jester"] * 4, "builder", "travel", "opinion", "religion")
    assert bonus_values(scene.hold("poet", "patron", "two_large"), "poet") == {
        "buildings": 3,
        "small_and_landscapes": 1 + 6,
        "forests": 2,
        "freedoms": 6,
        "builders": 2,
        "prestige_and_freedoms": 2 + 3,
        "hand": 0,
        "large": 0,
        "sizes": 4,
        "lakes": 4,
        "jesters": 8,
        "builders_and_lakes": 1 + 2,
        "landscape_types": 6,
        "works": 1,
        "parks": 6,
        "landscapes": 6,
        "prestige": 4,
        **own_cards,
    }


@pytest.mark.parametrize(
    ("goods", "value"),
    [("tower recruiting", 0), ("jester jester", 1), ("builder builder travel opinion", 2)],
)
def test_categories_counts_each_kind_once(goods, value):
    assert (
        bonus_values(Scene(minimum_values=[1]).own(*goods.split()).hold("poet"), "poet")[
            "categories"
        ]
        == value
    )


def test_a_rules_file_can_describe_a_new_bonus_card():
    card = {"opera": 5, "travel": 3, "tower": 9, "empty_cells": 1}
    scene = Scene(**{"bonus_cards.gala": card}).own("opera", "travel").hold("poet")
    assert bonus_values(scene, "poet")["gala"] == 5 + 3 + (43 - 5)


def give(scene, seat, names):
    for name in names:
        (scene.table if name in CONFIG.professions else scene.own)(name, seat=seat)


def prestige(card, own, rivals="", **overrides):
    scene = Scene(**overrides).hold(card, seat=1)
    give(scene, 1, own.split())
    give(scene, 3, rivals.split())
    scene.check()
    first, points, *others = scene.part("prestige_cards")
    assert [first, *others] == [0, 0, 0]  # only the holder scores it
    return points


MOST = {
    "most_buildings": (6, 3, "tower chapel opera library"),
    "most_works": (7, 4, "poet lawyer painter composer"),
    "most_jesters": (6, 3, "jester jester jester jester"),
    "most_builders": (6, 3, "builder builder builder builder"),
    "most_landscapes": (7, 4, "park lake forest park"),
    "most_forests": (7, 4, "forest forest forest forest"),
    "most_lakes": (6, 3, "lake lake lake lake"),
    "most_parks": (5, 3, "park park park park"),
}


@pytest.mark.parametrize("card", MOST)
def test_most_cards(card):
    sole, shared, pieces = MOST[card]
    a, b, c, d = pieces.split()
    assert prestige(card, f"{a} {b}", c) == sole
    assert prestige(card, f"{a} {b}", f"{c} {d}") == shared
    assert prestige(card, a, f"{c} {d}") == 0
    assert prestige(card, "") == 0


def test_most_works_counts_a_recruiting_card_on_the_table():
    scene = Scene().own("recruiting").table("poet", seat=1).hold("most_works", seat=1)
    assert scene.play("recruit poet").part("prestige_cards") == [0, 7, 0, 0]


def test_fewest_empty():
    assert prestige("fewest_empty", "forest", "lake") == 8
    assert prestige("fewest_empty", "tower", "park") == 4
    assert prestige("fewest_empty", "park", "lake") == 0
    assert prestige("fewest_empty", "") == 4


def test_fewest_empty_pays_for_a_full_grid():
    scene = Scene(grid=["......"] * 3).hold("fewest_empty").own(*["park"] * 6)
    assert (scene.count("empty_cells"), scene.part("prestige_cards")[0]) == (0, 8)


AT_LEAST = {
    "all_landscapes": (8, "forest lake park", "jester"),
    "all_freedoms": (8, "travel religion opinion", "park"),
    "two_large": (5, "university workshop", "opera"),
    "household": (7, "builder jester park park", "tower"),
    "patron": (6, "tower chapel opera library travel opinion poet lawyer painter composer", "park"),
}


@pytest.mark.parametrize("card", AT_LEAST)
def test_at_least_cards_need_every_part(card):
    points, parts, no_help = AT_LEAST[card]
    assert prestige(card, parts) == prestige(card, f"{parts} {no_help}") == points
    for part in set(parts.split()):
        assert prestige(card, parts.replace(part, no_help, 1)) == 0


def test_the_patron_of_edition_1_pays_7():
    assert prestige("patron", AT_LEAST["patron"][1], edition=1) == 7


def test_all_landscapes_counts_types():
    assert prestige("all_landscapes", "park park lake") == 0


def test_prestige_cards_add_up_and_all_are_covered_here():
    assert {*MOST, *AT_LEAST, "fewest_empty"} == set(CONFIG.prestige_cards)
    scene = Scene().own("park").hold(*CONFIG.prestige_cards)
    assert scene.state.scores()[0] == 7 + 5 + 8  # landscapes, parks and fewest empty
