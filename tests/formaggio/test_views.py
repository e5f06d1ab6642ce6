"""The observation, the text view and the statistics."""

import numpy as np
import pytest

from tests.formaggio.table import cover, give, only_cards, rotate, table_1
from tests.support import play


@pytest.fixture
def state():
    """Seat 0 has been busy in Venezia, and the board has not rotated."""
    state = table_1("venezia", "orders", overrides=only_cards({"soft gold": 4}))
    give(state, livestock=7, structures=2)
    play(state, "build barn", "gather 3 hard", "make venezia 7", "gondola 6-7", "gondola 7-14")
    return play(state, "milk 3")


def seen(state, seat, name, rows=1):
    return state.observe(seat)[state.game.observation_slices[name]].reshape(rows, -1)


def marked(state, seat, name, rows=1):
    return np.argwhere(seen(state, seat, name, rows)).tolist()


def test_a_seat_observes_its_own_turn_at_once(state):
    flags = ("to_move", "made", "gathered", "used_barn", "used_greenhouse")
    assert [seen(state, 0, flag).item() for flag in flags] == [1, 1, 1, 0, 0]
    assert marked(state, 0, "must_put") == [[0, 1]]
    assert marked(state, 0, "cheeses", 4) == [[0, 21 + 6]]
    assert marked(state, 0, "blocked", 4) == [[0, 2]]
    assert marked(state, 0, "built", 4) == [[0, 0]]
    assert marked(state, 0, "milked", 4) == [[0, 1]]
    assert seen(state, 0, "workers_away", 4)[0].tolist() == [3 / 4, 3 / 4, 0]
    assert (seen(state, 0, "stock", 4)[0] * 16).tolist() == [4, 2, 0, 0]
    assert (seen(state, 0, "spent", 4)[0] * 16).tolist() == [3, 1, 2, 0]
    assert seen(state, 0, "orders", 4)[0, 2] == 2 / 4
    assert (seen(state, 0, "deck")[0, 2], seen(state, 1, "deck")[0, 2]) == (1 / 4, 1)
    assert seen(state, 0, "gondolas").sum() == 2
    assert seen(state, 0, "tray").item() == pytest.approx(22 / 24)


def test_a_rival_observes_it_clockwise_from_itself_after_the_rotation(state):
    rotate(play(state, "put venezia 9", "gondola 2-9"))
    assert marked(state, 1, "cheeses", 4) == [[3, 21 + 6], [3, 21 + 8]]
    assert marked(state, 1, "boards", 4) == [[0, 1], [1, 2], [2, 3], [3, 0]]
    for name in ("venues", "resources", "facing"):
        assert marked(state, 1, name, 4) == [[0, 1], [1, 2], [2, 3], [3, 0]]
    assert seen(state, 1, "blocked", 4)[0].tolist() == pytest.approx([0, 0, 2 / 3])
    assert seen(state, 1, "tokens")[0].tolist() == pytest.approx([1, 1, 1, 13 / 15])
    assert seen(state, 1, "turns_left").item() == pytest.approx(39 / 40)
    assert seen(state, 1, "vintages", 3).sum(axis=0).tolist() == [1] * 21
    assert sorted((seen(state, 1, "region_tokens")[0] * 9).round()) == [7, 7, 8, 8, 9, 9]


def test_the_text_shows_a_turn_to_its_own_seat_alone(state):
    for line in (
        "workers: soft away 3, hard away 3, blue in hand",
        "open orders: 2 soft gold; completed 1",
        "barn (livestock, built)",
        "must put the cheese of parlour 3",
        "Venezia (stand-in), with orders: 1 free, 2 free, 3 held 3",
        "gondolas: 6-7, 7-14; 22 in the tray",
        "7: soft gold, row 1, column 7, cheese of seat 0",
        "Order deck: 1 soft gold",
    ):
        assert line in state.describe(0)
        assert line in state.describe()
        assert line not in state.describe(1)


def test_the_statistics(state):
    cover(cover(state, "banca", 2, 8), "regioni", 1)
    assert rotate(play(state, "put venezia 9", "gondola 2-9")).statistics(0) == {
        "board": "1",
        "start_venue": "venezia",
        "start_resource": "structures",
        **{"cheeses_bronze": 2, "cheeses_silver": 1, "cheeses_gold": 1, "cheeses_platinum": 1},
        **{"cheeses_vigneto": 0, "cheeses_venezia": 2, "cheeses_regioni": 1, "cheeses_banca": 2},
        **{"parlours": 1, "structures": 1, "orders": 1, "turns": 1, "capped": 0},
    }
