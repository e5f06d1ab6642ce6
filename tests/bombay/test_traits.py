"""Traits, against values worked by hand on the shipped map."""

import pytest

from bombay_sim.records import COLOUR_NAMES, NONE
from bombay_sim.traits.assessment import Traits, assess
from tests.bombay.scenes import Scene

TOP_SALE = 4  # rupees, the unit of the traits
BEST_PAYOUT = 8
LONG_WAY = 8  # AP, at which nearness is 0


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


def supply(scene, colour):
    return traits(scene).supplies[COLOUR_NAMES.index(colour)]


def all_posts_sell(scene, colour):
    for post in scene.game.config.sites.posts:
        scene.post(post, colour)


def test_the_first_player_of_a_set_is_the_last_of_the_next():
    def places(seat):
        order = traits(scene, seat).order
        return hot(order.in_set), hot(order.in_next_set), sum(order.later_sets)

    scene = Scene()
    assert (places(0), places(1)) == ((1, 4, 3), (2, 1, 3))
    scene.play(*["consolidate"] * (3 * 16))
    assert (places(3), places(0)) == ((1, None, 0), (2, None, 0))


def test_a_colours_supply_gives_its_stock_market_and_nearest_post():
    scene = Scene(at="indore")
    all_posts_sell(scene, "blue")
    scene.post("post4", "yellow")  # by way of a hill
    scene.carry("blue")
    scene.carry("blue", "yellow", seat=1)
    scene.carry("blue", seat=2)
    found = [
        (it.carried, it.rivals_carry * 2, it.stock * 4, it.cheap, it.dear, it.nearness * LONG_WAY)
        for it in (supply(scene, "blue"), supply(scene, "yellow"))
    ]
    assert found == [(1, 2, 4, 1, 0, LONG_WAY - 2), (0, 1, 1, 0, 1, LONG_WAY - 4)]


def test_a_bale_is_spare_if_no_rival_has_the_way_the_room_and_the_rupees_for_it():
    def race():
        blue = supply(scene, "blue")
        return sum(blue.spare), blue.in_reach

    scene = Scene(at="plain2")  # all four are a step from a post
    all_posts_sell(scene, "blue")
    scene.stock(blue=3)
    assert race() == (0, 0)
    scene.carry("orange", "orange", seat=1)
    assert race() == (1, 1)
    scene.record.players[2].rupees = 0
    assert race() == (2, 1)
    scene.stock(blue=1, orange=2)  # the middle market leaves AP for one step
    assert race() == (0, 0)
    scene.put(3, "indore")
    assert race() == (1, 1)
    scene.put(0, "indore")
    assert race() == (1, 0)


def test_a_colour_is_worth_its_sale_less_its_price_and_the_time():
    scene = Scene(at="post3")
    all_posts_sell(scene, "blue")
    for city in ("bombay", "hyderabad", "nagpur"):
        scene.demand(city, "yellow", "purple", "orange")
    scene.demand("indore", "blue", "purple", "orange")
    scene.city("indore").tokens = 0
    # Buying, two steps and selling take 4 AP, each priced at 0.45 rupees.
    assert supply(scene, "blue").net_worth * TOP_SALE == pytest.approx(4 - 1 - 4 * 0.45)


def test_a_colour_that_no_post_sells_has_the_lowest_worth():
    scene = Scene(**{"post_tokens.yellow": 0, "post_tokens.blue": 4})
    yellow = supply(scene, "yellow")
    assert (yellow.net_worth, yellow.nearness, yellow.in_reach) == (-1, 0, 0)


def test_no_bale_is_in_anyones_reach_if_the_rules_allow_no_purchase():
    scene = Scene(at="post3", purchases_per_turn=0)
    all_posts_sell(scene, "blue")
    blue = supply(scene, "blue")
    assert (sum(blue.spare), blue.in_reach, blue.net_worth) == (2, 0, -1)


def test_the_place_tells_how_near_the_tokens_are_that_the_seat_can_still_earn():
    scene = Scene(at="plain1")
    scene.me.city_colours = 0b1  # Bombay's
    for site in scene.game.config.sites.bonus:
        scene.plot(site).token = NONE
    scene.token("bonus1", "client")
    scene.token("bonus3", "client")
    scene.token("bonus5", "rupees")
    place = traits(scene).place
    assert hot(place.site, 0) == scene.site("plain1")
    # A sale takes 6 AP in Hyderabad, 2 in Indore and 5 in Nagpur.
    assert [near * LONG_WAY for near in place.open_cities[:4]] == [0, 8 - 6, 8 - 2, 8 - 5]
    assert [near * LONG_WAY for near in place.bonus_tokens] == [0, 8 - 2, 8 - 3, 0]
