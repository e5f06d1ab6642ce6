"""Venezia, Regioni and Banca in edition 2."""

import pytest

from tests.formaggio.table import cover, float_gondolas, offered, points, rotate, table
from tests.support import legal, play


def test_a_gondola_scores_once_for_each_cheese_that_it_touches():
    state = cover(table(), "venezia", 1, 2, 8)
    assert points(state, "venezia")[0] == 0
    assert points(float_gondolas(state, "1-2-8", "1-2"), "venezia")[0] == 5


def test_a_gondola_scores_for_two_rivals_once_the_board_rotates():
    state = cover(cover(table("venezia"), "venezia", 2, seat=1), "venezia", 9, seat=2)
    play(state, "make venezia 3", "gondola 2-3-9")
    assert points(state, "venezia") == [1, 0, 0, 0]
    assert points(rotate(state), "venezia") == [1, 1, 1, 0]


@pytest.mark.parametrize(("space", "gondolas"), [(3, 1), (9, 1), (10, 2), (18, 3)])
def test_a_cheese_launches_gondolas_by_its_age(space, gondolas):
    state = play(table("venezia"), f"make venezia {space}")
    for _ in range(gondolas):
        assert {name.split()[0] for name in legal(state, 0)} == {"gondola"}
        state.apply(state.legal_actions(0)[0])
    assert "end" in legal(state, 0)


def test_a_gondola_takes_a_free_canal_that_touches_any_own_cheese_even_beside_a_closed_space():
    state = float_gondolas(cover(table("venezia", players=2), "venezia", 14), "7-13-14")
    assert offered(play(state, "make venezia 1"), "gondola") == {"1-2", "1-2-8", "13-14-21"}


def test_gondolas_stop_early_with_no_free_canal_or_an_empty_tray():
    state = play(float_gondolas(table("venezia"), "1-2"), "make venezia 1", "gondola 1-2-8")
    assert "end" in legal(state, 0)
    state = table("venezia", overrides={"venezia.gondolas": 1})
    assert "end" in legal(play(state, "make venezia 18", "gondola 17-18"), 0)


@pytest.mark.parametrize(
    ("spaces", "score"),
    [((1, 9, 10, 15), 3 * 4), ((1, 2, 3, 4), 4 * 0), ((18, 21), 1 * 5), ((3, 19, 20, 21), 4 * 9)],
)
def test_regioni_scores_regions_times_flags_whatever_rivals_have(spaces, score):
    state = cover(cover(table(), "regioni", *spaces), "regioni", 13, 14, seat=1)
    assert points(state, "regioni") == [score, 2 * 4, 0, 0]


def test_the_region_of_each_space():
    spaces = table().game.config.regioni.spaces.values()
    assert "".join(space.region for space in spaces) == "abcdabcdabcdabcdcabda"


@pytest.mark.parametrize(
    ("spaces", "score"),
    [
        ((1, 2, 7, 15, 21), 10 + 4 + 2),
        ((21,), 0),
        ((1, 9, 17), 0),
        ((3, 9), 4),
        ((5, 11, 17), 10),
        ((5, 11, 17, 19), 18),
        ((1, 9, 17, 20), 4 + 4 + 4),
        ((1, 3, 5, 6), 2),
        ((7, 12), 5),
        ((13, 14), 9),
        ((19, 20, 21), 10),
        ((1, 19, 20), 4 + 10),
    ],
)
def test_banca_scores_columns_by_their_rows_and_rows_once(spaces, score):
    assert points(cover(table(), "banca", *spaces), "banca") == [score, 0, 0, 0]
