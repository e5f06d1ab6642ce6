"""The components, and the deal."""

from collections import Counter

import pytest
from scipy.stats import chisquare

from experiments import balance
from formaggio_sim.records import RESOURCE_NAMES, VENUE_NAMES
from tests.formaggio.table import (
    deck,
    load,
    load_1,
    open_orders,
    rotate,
    spaces,
    stock,
    table,
)

# Type, age, icon, and * for four players only.
LAYOUTS = {
    "vigneto": "B4f H2 H2f* H1 S3f S1 B3 S3 H4 H3j B2 B2j S1j* B1f B3* S2 H3 B1 S4j H1 S2",
    "venezia": "H3 B2f* B1 S2 H4f S1 S3 H3j* H2 S3 S4j B1f B2 H1 H1j H2 B3f B4 S1* B3 S2j",
    "regioni": "S1 S1* B1f B1 H1j H1 H2j S2 S2 H2 B2f* B2 H3j* S3f B3 S3 H3 B3 B4j H4 S4f",
    "banca": "S1 H1j B1 S1f* H1 B1 H2 B2j* S2 H2f B2 S2 B3 S3f H3 B3j S3 H3* H4j B4f S4",
}
FIRST_BANCA = "B2j* S1 H4j H2f B3j S2 S3 S4 S3f B1 B3 B2 H1 S1f* H3 B1 H2 H3* H1j B4f S2"
AGES = {"bronze": "1", "silver": "2", "gold": "3", "platinum": "4"}
ICONS = {"none": "", "fruit": "f", "jam": "j"}


@pytest.mark.parametrize("venue", VENUE_NAMES)
@pytest.mark.parametrize("edition", [1, 2])
def test_each_venue_has_its_21_spaces(venue, edition):
    codes = [
        space.type[0].upper() + AGES[space.age] + ICONS[space.icon] + "*" * (space.min_players == 4)
        for space in load(edition=edition).config.spaces[venue].values()
    ]
    assert codes == (FIRST_BANCA if (venue, edition) == ("banca", 1) else LAYOUTS[venue]).split()


@pytest.mark.parametrize("players", [1, 2, 3, 4])
@pytest.mark.parametrize("venue", VENUE_NAMES)
def test_marked_spaces_open_only_with_four_and_icons_only_with_fruit(venue, players):
    state = table(venue, players=players)
    codes = dict(enumerate(LAYOUTS[venue].split(), 1))
    in_play = {space for space, code in codes.items() if players == 4 or "*" not in code}
    assert spaces(state) == {space for space in in_play if not set(codes[space]) & set("fj")}
    state.record.players[0].stock[RESOURCE_NAMES.index("fruit")] = 1
    assert spaces(state) == in_play


def test_the_actions():
    verbs = Counter(name.split()[0] for name in load_1().action_names)
    assert verbs == {
        **{"end": 1, "gather": 9, "milk": 4, "build": 4, "barn": 3},
        **{"make": 84, "put": 84, "gondola": 32},
    }
    assert load_1(1).action_names == load_1().action_names


def test_the_actions_of_edition_2():
    names = load().action_names
    first = load_1().action_names
    assert names[:189] == first[:189]
    assert names[189:195] == ("wine left", "wine right", *(f"take {n}" for n in RESOURCE_NAMES))
    canals = [
        tuple(i + step for step in steps)
        for i in range(1, 7)
        for steps in ((0, 1), (0, 1, 7), (1, 7, 8), (7, 8, 15), (7, 14, 15), (14, 15))
    ]
    assert list(names[195:]) == [f"gondola {'-'.join(map(str, each))}" for each in sorted(canals)]
    assert load().layout.routine == list(names[195:])


def test_origins_say_what_is_published_in_each_edition():
    assert load_1().stand_ins.keys() - load().stand_ins.keys() == {"structure_points"}
    for venue in VENUE_NAMES:
        assert "layout" in load().stand_ins[venue] and "teaching notes" in load().stand_ins[venue]


def test_the_venues_lead_the_stand_ins():
    first = list(load().stand_ins.items())[:4]
    assert [key for key, _ in first] == list(VENUE_NAMES)
    assert all("stand-in" in what for _, what in first)


@pytest.mark.parametrize(
    ("players", "places"), [(1, [0]), (2, [0, 2]), (3, [0, 1, 2]), (4, [0, 1, 2, 3])]
)
def test_seats_start_with_two_from_their_left_and_one_from_opposite(players, places):
    for seed in range(8):
        state = load(players).new_state(seed)
        venues = list(state.record.venues)
        resources = list(state.record.resources)
        assert state.to_move == tuple(range(players))
        for seat, place in enumerate(places):
            held = [
                stock(state, RESOURCE_NAMES[resources[(place + n) % 4]], seat) for n in range(4)
            ]
            assert held == [0, 2, 1, 0]
            assert state.record.players[seat].tokens == 15
            figures = state.statistics(seat)
            assert figures["start_venue"] == VENUE_NAMES[venues[place]]
            assert figures["start_resource"] == RESOURCE_NAMES[resources[(place + 1) % 4]]
        drawn = [order for seat in range(players) for order in open_orders(state, seat)]
        assert list((Counter(deck(state)) + Counter(drawn)).values()) == [4] * 9


@pytest.mark.parametrize(
    ("overrides", "board_1", "others"),
    [
        ({"start_resources.fruit": 4}, [0, 2, 1, 4], [0, 2, 1, 4]),
        ({"start_resources.orders": 1}, [0, 3, 1, 0], [0, 3, 1, 0]),
        ({"start_resources.if_left": {"orders": 5, "fruit": 9}}, [0, 5, 1, 0], [0, 5, 1, 0]),
        ({"boards.1.start_resources": {"opposite": 0, "livestock": 3}}, [3, 2, 0, 0], [0, 2, 1, 0]),
        (
            {"start_resources.if_left.orders": 5, "boards.1.start_resources.left": 1},
            [0, 1, 1, 0],
            [0, 5, 1, 0],
        ),
    ],
)
def test_starting_resources_by_resource_and_by_board(overrides, board_1, others):
    """For a seat with orders to its left and structures opposite."""
    game = load(4, overrides)
    found = {}
    for deal in range(24):
        state = game.new_state(0, deal)
        seat = list(state.record.resources).index(RESOURCE_NAMES.index("livestock"))
        found[state.statistics(seat)["board"]] = [stock(state, n, seat) for n in RESOURCE_NAMES]
    assert found == {"1": board_1, "2": others, "3": others, "4": others}


def test_start_resource_is_reported_as_the_place_in_the_rotation():
    game = load(4, {"start_resources": {"left": 0, "opposite": 0}})
    findings = balance(game, "random", 40).findings
    (said,) = (each for each in findings if "A rotation place is named" in each)
    assert "the order in which the player faces all four" in said
    for deal in range(8):
        state = game.new_state(0, deal)
        faced = state.action_label("gather 1 soft", 0).split()[1]
        assert f"{faced} {state.statistics(0)['start_resource']}" in " ".join(RESOURCE_NAMES * 2)


def test_starting_draws_come_from_one_deck():
    single = {kind: {"bronze": 1, "silver": 0, "gold": 0} for kind in ("soft", "hard", "blue")}
    game = load(4, {"order_deck": single})
    for seed in range(20):
        state = game.new_state(seed)
        drawn = [order for seat in range(4) for order in open_orders(state, seat)]
        assert sorted(drawn) == ["blue bronze", "hard bronze", "soft bronze"]


def test_place_0_faces_quadrants_0_3_2_1_0():
    state = table("vigneto")
    faced = []
    for _ in range(5):
        faced.append(state.game.action_name(max(state.legal_actions(0))).split()[1])
        rotate(state)
    assert faced == [VENUE_NAMES[quadrant] for quadrant in (0, 3, 2, 1, 0)]


def test_every_deal_is_uniform():
    records = [load_1().new_state(1, deal).record for deal in range(1200)]

    def assert_uniform(outcomes, kinds):
        counts = Counter(outcomes)
        assert len(counts) == kinds
        assert chisquare(list(counts.values())).pvalue > 1e-4

    assert_uniform((tuple(record.venues) for record in records), 24)
    assert_uniform((tuple(each.board for each in record.players) for record in records), 24)
    assert_uniform((tuple(record.resources) for record in records), 4)
    assert_uniform((record.region_tokens[0] for record in records), 3)
    assert_uniform((n for record in records for n in range(63) if record.gondolas >> n & 1), 32)
    assert {record.gondolas.bit_count() for record in records} == {4}
    for record in records[:50]:
        names = [RESOURCE_NAMES[resource] for resource in record.resources] * 2
        assert "livestock orders structures fruit" in " ".join(names)
    # Space 1 is red, whose tiles are a, a, a, b, b, c, c.
    first_tiles = [sum(record.vintages[vintage] & 1 for record in records) for vintage in range(3)]
    assert chisquare(first_tiles, [1200 * tiles / 7 for tiles in (3, 2, 2)]).pvalue > 1e-4


@pytest.mark.parametrize(("players", "dealt"), [(4, 7), (3, 6)])
def test_each_open_table_has_one_tile_of_its_colour(players, dealt):
    vintages = list(load_1(players).new_state(3).record.vintages[:3])
    for row, printed in enumerate([(3, 2, 2), (2, 3, 2), (2, 2, 3)]):
        tiles = [(spaces >> 7 * row & 0b1111111).bit_count() for spaces in vintages]
        assert sum(tiles) == dealt
        assert all(count <= limit for count, limit in zip(tiles, printed, strict=True))
