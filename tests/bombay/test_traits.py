"""Traits, against values worked by hand on the shipped map."""

import pytest

from bombay_sim.traits.assessment import Traits, assess
from tests.bombay.scenes import Scene

TOP_SALE = 4  # rupees, the unit of the traits
BEST_PAYOUT = 8


def traits(scene, seat=0):
    found = Traits()
    assess(scene.game.rules_record, scene.record, seat, found)
    return found


def hot(flags, first=1):
    """The number that a one-hot array stands for, or None."""
    return next((number for number, flag in enumerate(flags, first) if flag), None)


def only_indore_buys_yellow(scene):
    scene.demand("indore", "yellow", "purple", "blue")
    for city in ("bombay", "hyderabad", "nagpur"):
        scene.demand(city, "purple", "blue", "orange")


def test_the_clock_counts_a_seats_own_turns_and_action_points():
    scene = Scene()
    scene.play("move indore")
    mover = traits(scene).clock
    last = traits(scene, 3).clock
    assert list(mover.action_points) == [1, 1, 0] and list(last.action_points) == [0, 0, 0]
    assert (mover.game_left, last.game_left) == pytest.approx((47 / 48, 1))
    scene.play("end", *["consolidate"] * (4 * 16 - 4))  # the last set ends with seats 0, 1 and 2
    assert scene.state.current_player == 0
    assert [hot(traits(scene, seat).clock.last_points, 0) for seat in range(4)] == [3, 3, 3, 0]
    scene.play(*["consolidate"] * 3)
    assert [traits(scene, seat).clock.game_left for seat in range(4)] == [0] * 4


def test_a_second_bale_of_one_colour_sells_at_the_bottom_and_earns_no_token():
    scene = Scene(at="plain1")
    only_indore_buys_yellow(scene)
    scene.carry("yellow", "yellow")
    found = traits(scene)
    sales = [
        (hot(sale.time), sale.rupees * TOP_SALE, sale.clients, sale.token)
        for sale in (found.first_sale, found.second_sale)
    ]
    assert sales == [(2, 5, 0, 1), (1, 2, 1, 0)]


def test_a_sale_that_the_game_leaves_no_time_for_is_none():
    scene = Scene(at="post8")
    only_indore_buys_yellow(scene)
    scene.carry("yellow")
    assert traits(scene).first_sale.possible
    scene.record.set = 3
    scene.record.turn = 13
    assert not traits(scene).first_sale.possible


def test_a_rival_who_is_nearer_with_the_same_colour_spoils_a_sale():
    scene = Scene(at="post8")
    only_indore_buys_yellow(scene)
    scene.carry("yellow")
    scene.put(1, "bonus1")
    scene.carry("blue", seat=1)
    assert traits(scene).spoilers == 0
    scene.carry("yellow", seat=1)
    assert traits(scene).spoilers == 1


@pytest.mark.parametrize(("colour", "time"), [("blue", 3), ("orange", 5)])
def test_a_purchase_waits_for_a_turn_with_enough_action_points(colour, time):
    """Two steps leave one AP: enough for the left market, but lost in waiting for the middle."""
    scene = Scene(at="indore")
    for post in scene.game.config.sites.posts:
        scene.post(post, colour)
    purchase = traits(scene).purchase
    assert (hot(purchase.time), purchase.price * TOP_SALE) == (time, 1)


def test_the_standings_give_what_one_more_client_or_colour_would_pay():
    scene = Scene()
    for player, clients in zip(scene.record.players, (2, 3, 4, 0), strict=False):
        player.clients = clients
    scene.record.players[1].clients = 2
    scene.record.players[1].palaces = 1
    scene.me.city_colours = 0b11
    found = traits(scene)
    assert found.empire.payout * BEST_PAYOUT == 2
    assert found.empire.gains[0] * BEST_PAYOUT == 4 - 2  # level with seat 1, and more clients
    assert [gain * BEST_PAYOUT for gain in found.prestige.gains] == [4, 8]
    assert list(found.prestige.obtainable) == [1] * 4  # two cities and two bonus tokens


def test_a_palace_on_a_crossroads_promises_more_tolls_than_one_in_a_corner():
    def promise(site):
        scene = Scene()
        scene.plot(site).palace_owner = 0
        return traits(scene).tolls.own

    assert promise("plain2") > promise("bonus3") > 0
