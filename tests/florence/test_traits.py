"""Traits, against values worked by hand from the rules."""

import pytest

from florence_sim.traits.assessment import Traits, assess
from tests.florence.scenes import SHIPPED_GAME, Scene

# The units of the traits.
VALUE = 10
FLORINS = 1000
POINTS = 4
PRESTIGE_POINTS = 8


def traits(scene, seat=0):
    found = Traits()
    assess(scene.game.rules_record, scene.record, seat, found)
    return found


def test_works_are_sorted_by_value_and_set_against_the_minimum():
    scene = Scene(round=2).own("theater", "lake", "jester", seat=1)
    found = traits(scene.hold("lawyer", "poet", "painter", "lakes", seat=1), 1).professions
    assert found.court * VALUE == pytest.approx(2 + 3)
    works = [
        (round(work.wishes_met * VALUE), round(work.lack * VALUE), work.ready, work.within_reach)
        for work in found.works
    ]
    assert works == [(7, 0, 1, 1), (3, 2, 0, 1), (0, 5, 0, 0), (0, 0, 0, 0)]  # the minimum is 10
    assert [work.wants_building for work in found.works] == [0, 1, 1, 0]
    assert (found.freedoms.wanted, found.freedoms.shared) == (2 / 2, 1 / 2)  # travel, twice


def test_a_seat_that_has_had_its_turn_looks_to_the_next_minimum():
    scene = Scene().play("end")
    assert [traits(scene, seat).clock.minimum * VALUE for seat in range(3)] == pytest.approx(
        [10, 7, 7]
    )


def test_the_leader_of_an_auction_is_assessed_as_its_winner():
    bidding, won = (Scene(auction=True).own("lake").hold("poet", "lakes") for _ in range(2))
    bidding.play("open lake", "bid", "pass", "pass", "bid")
    won.play("open lake", "bid", "pass", "pass", "bid", "pass")
    leader = traits(bidding)
    rival = traits(bidding, 1)
    assert (leader.pending.points * POINTS, leader.bonuses.total * VALUE) == pytest.approx((3, 4))
    assert repr(leader.holdings) == repr(traits(won).holdings)
    assert [leader.auction.own_bid, rival.auction.rival_bid] == pytest.approx([400 / FLORINS] * 2)
    assert (rival.auction.may_outbid, traits(bidding, 2).auction.may_outbid) == (1, 0)
    assert rival.holdings.landscapes == 0


def test_a_bid_beyond_the_purse_counts_the_points_that_it_would_sell():
    scene = Scene(auction=True).fund(0, points=5).play("open jester")
    assert traits(scene).pending.points * POINTS == -2


def test_a_bid_for_the_one_stack_of_landscapes_foresees_the_best_choice():
    scene = Scene(auction=True, players=2).hold("botanist", "goldsmith").play("open landscape")
    met = [work.wishes_met * VALUE for work in traits(scene).professions.works]
    assert met == pytest.approx([3, 3, 0, 0])  # a park


def test_a_recruiting_card_stands_for_the_best_profession_that_it_could_bring():
    scene = Scene().own("recruiting", "theater").table("lawyer", "poet", seat=1)
    assert traits(scene).professions.works[0].wishes_met * VALUE == pytest.approx(4)


def test_prestige_cards_are_filed_by_how_near_they_are():
    scene = Scene().hold("most_jesters", "all_freedoms").own("jester", "travel")
    found = traits(scene.own("jester", seat=2)).prestige
    assert found.scoring_now * PRESTIGE_POINTS == 3
    assert [points * PRESTIGE_POINTS for points in found.by_auction.races] == [0, 0, 0, 6, 0, 0]
    assert [points * PRESTIGE_POINTS for points in found.by_action.quotas] == [0, 0, 8, 0, 0]


def test_a_draw_is_assessed_alike_whatever_it_turns_up():
    one, other = (Scene().on_top(card).play("hire") for card in ("poet", "lawyer"))
    assert repr(traits(one)) == repr(traits(other))
    assert list(traits(one).holdings.hand) == [1, 0, 0, 0, 0]


def test_only_placing_is_routine():
    assert set(SHIPPED_GAME.layout.routine) == {
        name for name in SHIPPED_GAME.action_names if name.startswith("place")
    }
