"""The traits of plans that span several turns, against values worked by hand from the rules."""

import pytest
from pytest import approx

from florence_sim.records import PROFESSION_DECK
from tests.florence.scenes import Scene
from tests.florence.test_traits import FLORINS, VALUE, traits

# Further units of the traits.
PAIR = 2
FEW = 4
DECK_POINTS = 32


def leave_professions(scene, count):
    scene.record.decks[PROFESSION_DECK].size = count
    return scene


@pytest.mark.parametrize(("hires_per_turn", "each_turn"), [(0, 0), (1, 1), (2, 2), (3, 2)])
def test_the_last_professions_go_to_those_who_come_first(hires_per_turn, each_turn):
    """A turn has two actions, whatever the limit on hires."""
    turns = [0, 1, 2, 1, 2, 0, 2, 0, 1]
    hirers = [seat for seat in turns for _ in range(each_turn)]
    scene = Scene(auction=True, players=3, hires_per_turn=hires_per_turn)
    for deck in range(1, 8):
        for seat in range(3):
            found = traits(leave_professions(scene, deck), seat).supply
            assert sum(found.hires) == min(hirers[:deck].count(seat), len(found.hires))
            assert found.near_miss == (hirers[deck : deck + 1] == [seat])


@pytest.mark.parametrize(("hires_per_turn", "hires"), [(1, 0), (2, 1)])
def test_a_turn_in_progress_has_only_the_hires_that_are_left_of_it(hires_per_turn, hires):
    scene = Scene(hires_per_turn=hires_per_turn).on_top("poet").play("hire", "keep poet")
    assert sum(traits(leave_professions(scene, 3)).supply.hires) == hires


def test_the_supply_counts_what_is_left_and_the_last_of_what_is_wished_for():
    scene = Scene(round=2).hold("poet").own("travel", "theater", "jester", "recruiting", seat=1)
    scene.own("travel", "theater", "tower", "recruiting", "recruiting", seat=2)
    found = traits(scene.own("tower", seat=3)).supply
    assert list(found.turn_order) == [0, 0, 0, 1, 0]
    assert (found.professions * 8, found.jesters * FEW, found.builders * FEW) == (20, 6, 6)
    assert list(found.recruiting) == [1, 1, 0]
    assert (found.last_freedoms, found.last_buildings) == (1, 1)  # it wants no tower


def test_the_programme_has_only_the_works_that_there_are_actions_for():
    scene = Scene(round=7).hold("poet", "dramatist", "painter").table("lawyer")
    found = traits(scene.own("jester", "lake")).programme
    assert (found.works_done * FEW, found.works * FEW, found.actions_short) == (1, 2, 1)
    assert found.court_income * VALUE * FEW == approx(2 * (2 + 4))  # a jester and four cards
    assert found.wishes_income * VALUE * FEW == approx(3 + 3)
    assert (found.best_building * PAIR, found.second_building * PAIR) == (2, 1)  # theater, studio
    assert found.best_freedom * PAIR == 2  # travel
    assert (found.best_landscape * PAIR, found.second_landscape) == (1, 0)  # a park
    assert found.florins * FLORINS * FEW == approx(3500)


def test_actions_beyond_the_cards_in_hand_are_spare():
    scene = Scene(round=4).hold("poet", "dramatist", "painter")  # 8 actions are left
    assert list(traits(scene).programme.spare_actions) == approx([1, 2 / 3, 0])
    found = traits(scene.hold("lawyer", "botanist", "sculptor")).programme
    assert list(found.spare_actions) == approx([2 / 3, 0, 0])
    assert (list(found.more_cards), found.actions_short) == ([1, 0], 0)


def test_each_prestige_card_has_its_own_progress():
    scene = Scene().hold("most_jesters", "most_builders", "all_freedoms")
    scene.own("jester", "builder", "travel").own("jester", seat=2)
    goals = zip(scene.config.prestige_cards, traits(scene).goals, strict=True)
    assert {name: goal.progress * FEW - 3 for name, goal in goals if goal.held} == {
        "most_jesters": 0,
        "most_builders": 1,
        "all_freedoms": -1,  # a card's last purchase brings it from 0 to 1
    }


def test_a_lot_is_set_against_the_bidders_and_what_else_is_on_sale():
    scene = Scene(auction=True).hold("poet", "painter", "dramatist").own("tower")
    scene.own("lake", seat=1).hold("lawyer", seat=1)
    scene.own("lake", "lake", seat=2).fund(500, seat=2)
    scene.table("astronomer", seat=3).fund(900, seat=3)
    found = traits(scene.play("open lake", "bid")).alternatives  # seat 1 leads at 300
    assert (found.lot_wishers * PAIR, found.leader_cards * FEW) == (2, 1)
    assert (found.leader_holds * PAIR, found.bidders_hold * PAIR) == (1, 2)
    assert [count * PAIR for count in found.bidders_florins] == [2, 1, 0]  # 500, 900 and 1500
    assert found.price_by_rounds * FLORINS * FEW == approx(300 * 7)
    assert list(found.price_steps) == approx([(300 - 250) / 500, 0, 0, 0])
    assert (found.best_landscape * PAIR, found.second_landscape) == (1, 0)  # a park
    assert found.recruit * VALUE == approx(4)  # the astronomer's tower
    assert [sum(traits(scene, seat).alternatives.openers_before) for seat in (0, 2, 3)] == [0, 1, 2]


def test_a_bid_for_the_one_stack_of_landscapes_is_for_any_of_them():
    scene = Scene(auction=True, players=2).own("park")
    scene.hold("botanist", "goldsmith", seat=1).own("lake", seat=1).play("open landscape")
    rival = traits(scene, 1)
    assert (rival.alternatives.lot_wishers * PAIR, rival.alternatives.leader_holds * PAIR) == (2, 1)
    assert rival.contest.leader_scores == 1
    assert traits(scene).alternatives.bidders_hold * PAIR == 1


@pytest.mark.parametrize(
    ("owned", "lot", "scores"),
    [("builder", "builder", 1), ("lake", "lake", 1), ("park", "lake", 0), ("jester", "jester", 0)],
)
def test_a_rival_scores_for_a_further_builder_or_landscape_of_a_type(owned, lot, scores):
    scene = Scene(auction=True).own(owned).play(f"open {lot}")
    assert [traits(scene, seat).contest.leader_scores for seat in (0, 1)] == [0, scores]


def test_a_draw_of_bonus_cards_leans_to_the_best_of_them():
    scene = Scene().own("jester")
    assert traits(scene).draws.bonus == 0
    # A lone jester makes one card worth 2 and two worth 1. Their weights are the squares.
    assert traits(scene.play("bonus")).draws.bonus * VALUE == approx((4 * 2 + 1 + 1) / (4 + 1 + 1))


def test_a_buyer_sums_what_the_prestige_cards_that_it_lacks_would_score():
    scene = Scene(auction=True).own("jester")
    assert traits(scene).draws.prestige * DECK_POINTS == 6 + 4  # all share the fewest empty cells
    assert traits(scene.hold("most_jesters")).draws.prestige * DECK_POINTS == 4
    scene.finish_auctions()
    assert traits(scene).draws.prestige == 0


def test_the_best_work_is_set_against_a_guess_at_each_rivals():
    scene = Scene().hold("poet").own("theater", "lake").own("builder", "builder", seat=2)
    scene.own("jester", "tower", "park", "travel", seat=1)
    found = traits(scene.hold("lawyer", "painter", "lakes", seat=1)).contest
    likely = 2 + 2 + 4 + (3 + 3) / 2  # a jester, two cards, a building, and half of the rest
    assert found.rivals_income * VALUE * FEW == approx(2 * likely / 3)
    assert found.rivals_work * VALUE * PAIR == approx(likely + 5)  # with its bonus card
    assert list(found.margins) == [0.5, 0, 0, 0, 0]  # 8 against 16, in steps of 4 from -10
    assert (found.most_jesters * PAIR, found.most_builders * PAIR) == (1, 2)


def test_the_last_professions_decide_how_many_rivals_play_for_works():
    """Seats 1, 2 and 3 come first in this round, and each has one card beyond a hand of none."""
    scene = Scene(auction=True, players=5, round=2)
    scene.hold("poet", seat=1).table("astronomer", seat=2).hold("composer", seat=3)
    scene.own("jester", "jester", seat=1).own("builder", seat=3).own("jester", "builder", seat=0)
    for deck in range(4):
        found = traits(leave_professions(scene, deck), 0).rivalry
        assert (sum(found.professions), sum(found.for_works)) == (deck, deck)
        assert [count * PAIR for count in found.further_cards] == [3, 0, 0, 0]
        assert [count * PAIR for count in found.with_hires] == [3, deck, 0, 0]
        assert (sum(found.with_jesters), sum(found.with_builders)) == (1, 1)


def test_a_rival_who_leads_for_a_lot_counts_as_holding_it():
    found = traits(Scene(auction=True).play("open builder"), 1).rivalry
    assert (sum(found.with_jesters), sum(found.with_builders)) == (0, 1)
    found = traits(Scene(auction=True).play("open recruiting"), 1).rivalry
    assert [count * PAIR for count in found.further_cards] == [1, 0, 0, 0]
