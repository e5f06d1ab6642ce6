"""Each venue's own rules and scoring, in edition 1."""

import pytest

from tests.formaggio.table import (
    cover,
    float_gondolas,
    give,
    offered,
    points,
    rotate,
    table_1,
)
from tests.support import legal, play


def with_vintages(*groups):
    state = table_1()
    state.record.vintages.load(sum(1 << space - 1 for space in group) for group in groups)
    return state


@pytest.mark.parametrize(
    ("venue", "spaces", "scores"),
    [
        ("vigneto", (4, 2, 7, 9), (1, 2, 4, 6)),
        ("venezia", (3, 4, 1, 18), (0, 1, 1, 3)),
        ("banca", (2, 6, 7, 8), (1, 2, 3, 5)),
    ],
)
def test_a_lone_cheese_scores_by_its_age(venue, spaces, scores):
    state = table_1()
    for seat, space in enumerate(spaces):
        cover(state, venue, space, seat=seat)
    assert points(state, venue) == list(scores)


def test_vigneto_scores_a_vintage_across_colours():
    spaces = (4, 13, 18, 6, 14, 20, 2)
    for_age = (1, 1, 1, 1, 1, 1, 2)
    state = with_vintages(spaces, (), ())
    for held, vintage in enumerate((0, 2, 4, 7, 10, 13, 16), 1):
        cover(state, "vigneto", spaces[held - 1])
        assert points(state, "vigneto")[0] == sum(for_age[:held]) + vintage


def test_vigneto_scores_each_vintage_and_player_apart():
    state = cover(with_vintages((4, 6, 13), (14, 18), (20,)), "vigneto", 4, 6, 14, 18, 20)
    assert points(cover(state, "vigneto", 13, seat=1), "vigneto") == [5 + 2 + 2, 1, 0, 0]


@pytest.mark.parametrize(("space", "gondolas"), [(3, 1), (9, 1), (10, 2), (18, 2)])
def test_venezia_demands_gondolas_by_age(space, gondolas):
    state = play(table_1("venezia"), f"make venezia {space}")
    for _ in range(gondolas):
        assert {name.split()[0] for name in legal(state, 0)} == {"gondola"}
        state.apply(state.legal_actions(0)[0])
    assert "end" in legal(state, 0)
    assert offered(state, "gondola") == set()


def test_a_gondola_goes_on_a_free_canal_beside_any_own_cheese():
    state = cover(cover(table_1("venezia"), "venezia", 7), "venezia", 20, seat=1)
    play(float_gondolas(state, "3-10"), "make venezia 10")
    assert offered(state, "gondola") == {"9-10", "10-11", "10-17", "6-7", "7-14"}
    assert offered(play(state, "gondola 6-7"), "gondola") == {"9-10", "10-11", "10-17", "7-14"}


def test_a_canal_beside_a_closed_space_is_in_play():
    assert offered(play(table_1("venezia", players=2), "make venezia 1"), "gondola") == {
        "1-2",
        "1-8",
    }


def test_a_parlours_cheese_launches_gondolas_too():
    state = play(give(table_1("venezia"), livestock=2), "milk 2", "put venezia 6")
    assert legal(state, 0) == {"gondola 5-6", "gondola 6-7", "gondola 6-13"}


def test_gondolas_stop_when_no_canal_is_free():
    state = play(float_gondolas(table_1("venezia"), "1-2"), "make venezia 1", "gondola 1-8")
    assert "end" in legal(state, 0)
    assert "end" in legal(
        play(float_gondolas(table_1("venezia"), "1-2", "1-8"), "make venezia 1"), 0
    )


def test_gondolas_stop_when_the_tray_is_empty():
    state = float_gondolas(table_1("venezia", overrides={"venezia.gondolas": 2}), "20-21")
    rotate(play(state, "make venezia 10", "gondola 9-10"))
    assert "end" in legal(play(state, "make venezia 18", seat=1), 1)


def test_a_cheese_scores_the_gondolas_beside_it():
    state = float_gondolas(cover(table_1(), "venezia", 12), "4-5")
    scored = [points(state, "venezia")[0]]
    for canal in ("5-12", "11-12", "12-13", "12-19"):
        scored.append(points(float_gondolas(state, canal), "venezia")[0])
    assert scored == [0, 1, 2, 4, 5]


def test_a_gondola_scores_for_a_rival_once_the_board_rotates():
    state = play(cover(table_1("venezia"), "venezia", 4, seat=2), "make venezia 3", "gondola 3-4")
    assert points(state, "venezia") == [1, 0, 1, 0]
    assert points(rotate(state), "venezia") == [1, 0, 2, 0]


@pytest.mark.parametrize(
    ("players", "tokens"),
    [(1, [3, 4, 5]), (2, [3, 4, 5]), (3, [5, 6, 7]), (4, [7, 8, 9])],
)
def test_a_sole_leader_scores_the_regions_token(players, tokens):
    state = table_1(players=players)
    dealt = list(state.record.region_tokens[:6])
    assert sorted(dealt) == sorted(tokens * 2)
    assert points(state, "regioni") == [0] * players
    assert points(cover(state, "regioni", 8), "regioni")[0] == dealt[1] + dealt[2]


@pytest.mark.parametrize(("players", "tie"), [(2, 1), (3, 2), (4, 3)])
def test_level_leaders_score_the_tie_value(players, tie):
    state = cover(cover(table_1(players=players), "regioni", 1), "regioni", 12, seat=1)
    region_f = state.record.region_tokens[5]
    assert points(state, "regioni") == [tie, tie + region_f, 0, 0][:players]


def test_second_place_in_a_region_scores_nothing():
    state = cover(cover(table_1(), "regioni", 1), "regioni", 7, 12, seat=1)
    a, b, *_, f = state.record.region_tokens[:6]
    assert points(state, "regioni") == [0, a + b + f, 0, 0]


def test_the_regions_of_each_space():
    listed = "a b c d e f ab bc cd de ef fa cde def efa fab abc bcd abcd cdef efab"
    for space, regions in enumerate(listed.split(), 1):
        state = cover(table_1(seed=space), "regioni", space)
        state.record.region_tokens.load([1, 2, 4, 8, 16, 32])
        assert points(state, "regioni")[0] == sum(2 ** "abcdef".index(name) for name in regions)


@pytest.mark.parametrize(
    ("line", "for_age"),
    [((9, 13, 11, 10, 12), (3, 1, 3, 1, 2)), ((1, 19, 10, 5, 15), (2, 1, 1, 3, 3))],
)
def test_banca_scores_a_row_or_column_adjacent_or_not(line, for_age):
    state = table_1()
    for held, for_line in enumerate((0, 1, 3, 6, 10), 1):
        cover(state, "banca", line[held - 1])
        assert points(state, "banca")[0] == sum(for_age[:held]) + for_line


def test_a_cheese_in_banca_counts_in_its_row_and_its_column():
    state = cover(cover(table_1(), "banca", 2, 3, 21), "banca", 1, seat=1)
    assert points(state, "banca") == [1 + 5 + 2 + 1 + 1, 2, 0, 0]
