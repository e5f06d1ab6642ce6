"""Restocking, buying and selling."""

from collections import Counter

import pytest
from scipy import stats

import meeple_sim as ms
from bombay_sim.records import COLOUR_NAMES
from tests.bombay.scenes import Scene

# AP and rupees.
LEFT = (1, 1)
MIDDLE = (2, 1)
RIGHT = (2, 2)
UNAVAILABLE = None


def at_post(colour, **overrides):
    scene = Scene(at="post3", **overrides)
    scene.post("post3", colour)
    return scene


def price_paid(scene):
    if "buy" not in scene.legal():
        return UNAVAILABLE
    scene.play("buy")
    return 3 - scene.record.action_points, 10 - scene.me.rupees


@pytest.mark.parametrize(
    ("drawn", "prices"),
    [  # blue, orange, purple, yellow
        ((4, 3, 1, 1), (LEFT, MIDDLE, RIGHT, RIGHT)),
        ((3, 3, 2, 1), (LEFT, LEFT, MIDDLE, RIGHT)),
        ((3, 2, 2, 2), (LEFT, MIDDLE, MIDDLE, MIDDLE)),
        ((5, 4, 0, 0), (LEFT, MIDDLE, UNAVAILABLE, UNAVAILABLE)),
    ],
)
def test_the_draw_sets_the_prices(drawn, prices):
    colours = ("blue", "orange", "purple", "yellow")
    for colour, price in zip(colours, prices, strict=True):
        scene = at_post(colour)
        scene.stock(**dict(zip(colours, drawn, strict=True)))
        assert price_paid(scene) == price


def test_compiled_restocks_rank_the_colours_and_draw_fairly():
    game = ms.load_game("bombay")
    yellows = Counter()
    for deal in range(2000):
        record = game.new_state(0, deal).record
        counts = sorted(set(record.stock), reverse=True)
        for count, market in zip(record.stock, record.market, strict=True):
            assert count == 0 or market == min(counts.index(count), 2)
        yellows[record.stock[COLOUR_NAMES.index("yellow")]] += 1
    expected = 2000 * stats.hypergeom(17, 3, 9).pmf(range(4))
    assert stats.chisquare([yellows[count] for count in range(4)], expected).pvalue > 0.001


def test_buying_moves_a_bale_from_the_market_once_a_turn():
    scene = at_post("blue")
    scene.play("buy")
    assert (scene.carried(), scene.in_stock()["blue"]) == ({"blue": 1}, 3)
    assert "buy" not in scene.legal()
    scene.play("end")
    scene.others_pass()
    assert "buy" in scene.legal()


def test_a_colour_keeps_its_market_as_it_runs_down():
    scene = at_post("blue")
    scene.put(1, "post3")
    scene.put(2, "post3")
    scene.play("buy", "end", "buy", "end", "buy")  # the third buys from 2 blue, beside 3 orange
    assert (scene.record.action_points, scene.record.players[2].rupees) == (2, 9)


def test_buying_needs_a_post_room_rupees_and_points():
    assert "buy" not in Scene().legal()
    full = at_post("blue")
    full.carry("orange", "yellow")
    assert "buy" not in full.legal()
    assert "buy" not in at_post("yellow", start_rupees=1).legal()
    assert "buy" in at_post("yellow", start_rupees=2).legal()
    tired = at_post("orange")
    tired.play("move plain1", "move post3")
    assert "buy" not in tired.legal()


def finish_set(scene):
    while scene.record.set == 0:
        scene.play("consolidate" if "consolidate" in scene.legal() else "end")


def test_a_restock_takes_back_all_but_the_bales_on_elephants():
    scene = Scene(restock_size=17)  # more than the bag will hold, so all of it is drawn
    scene.carry("yellow", "blue")
    scene.carry("yellow", "yellow", seat=1)
    scene.play("build blue")
    assert scene.in_stock()["blue"] == 4
    finish_set(scene)
    assert scene.in_stock() == {"purple": 4, "blue": 5, "orange": 5}
    assert scene.carried(1) == {"yellow": 2}


def test_restocks_differ_by_set_but_not_by_what_was_played():
    game = ms.load_game("bombay", 2)

    def stocks(deal, wander):
        state = game.new_state(0, deal)
        seen = {}
        while not state.is_terminal:
            seen.setdefault(state.record.set, tuple(state.record.stock))
            state.apply(state.legal_actions()[-wander])  # a move, or else consolidate
        return list(seen.values())

    assert all(stocks(deal, True) == stocks(deal, False) for deal in range(5))
    assert any(len(set(stocks(deal, False))) == 4 for deal in range(5))


def in_city(*bales, **options):
    scene = Scene(at="indore", **options)
    scene.demand("indore", "yellow", "purple", "blue")
    scene.carry(*bales)
    return scene


@pytest.mark.parametrize(
    ("colour", "rupees", "clients", "column"),
    [
        ("yellow", 5, 0, ("purple", "blue", "yellow")),
        ("purple", 3, 1, ("yellow", "blue", "purple")),
        ("blue", 1, 1, ("yellow", "purple", "blue")),
    ],
)
def test_a_sale_pays_by_the_column_and_drops_the_colour(colour, rupees, clients, column):
    scene = in_city(colour)
    stock = scene.in_stock()
    scene.play(f"sell {colour}")
    assert (scene.me.rupees - 10, scene.me.clients, scene.demand("indore")) == (
        rupees,
        clients,
        column,
    )
    assert (scene.carried(), scene.in_stock(), scene.record.action_points) == ({}, stock, 2)


def test_a_second_yellow_pays_two_and_a_client():
    scene = in_city("yellow", "yellow")
    scene.play("sell yellow", "sell yellow")
    assert (scene.me.rupees, scene.me.clients) == (10 + 5 + 2, 1)
    assert scene.state.statistics(0)["bales_sold"] == 2


def test_purple_at_the_bottom_brings_two_clients():
    scene = in_city("purple")
    scene.demand("indore", "orange", "yellow", "purple")
    scene.play("sell purple")
    assert (scene.me.rupees, scene.me.clients) == (11, 2)


def test_only_a_carried_colour_in_a_citys_column_sells():
    scene = in_city("orange", "blue")
    assert scene.legal("sell") == {"sell blue"}
    scene.play("move plain1")
    assert not scene.legal("sell")


def test_a_city_gives_each_seller_one_token_while_they_last():
    scene = in_city("blue", "blue", players=3)
    for seat in (1, 2):
        scene.put(seat, "indore")
        scene.carry("blue", seat=seat)
    scene.play("sell blue", "sell blue", "end", "sell blue", "end", "sell blue")
    assert [scene.state.statistics(seat)["city_colours"] for seat in range(3)] == [1, 1, 0]
    assert scene.city("indore").tokens == 0
