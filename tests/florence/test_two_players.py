"""The two-player game."""

from collections import Counter

import pytest
from scipy import stats

import meeple_sim as ms
from florence_sim.records import FREEDOM
from tests.florence.scenes import Scene

LANDSCAPES = {"choose forest", "choose lake", "choose park"}


def auction(**overrides):
    return Scene(auction=True, players=2, **overrides)


@pytest.mark.parametrize("overrides", [{"edition": 1}, {"min_players": 3}])
def test_rules_that_have_no_such_game_refuse_it(overrides):
    with pytest.raises(ms.MeepleError, match="must be from 3 to 5, not 2"):
        ms.load_game("florence", 2, overrides=overrides)


def test_purses_are_smaller_and_both_players_open_at_300():
    scene = auction().win("jester").win("builder")
    assert [player.florins for player in scene.players] == [2500 - 300] * 2


def test_one_stack_holds_every_landscape_and_sells_one_a_round():
    scene = auction()
    others = {"open jester", "open builder", "open prestige", "open recruiting"}
    assert scene.legal("open") == {*others, "open landscape"}
    scene.play("open landscape")
    assert scene.state.action_label("bid") == "bid landscape"
    scene.play("bid", "pass")
    assert (scene.mover, scene.players[1].florins, scene.legal()) == (1, 2500 - 400, LANDSCAPES)
    scene.play("choose lake")
    assert {scene.state.action_label(action) for action in scene.legal()} == {"place lake"}
    scene.place_anywhere()
    assert (scene.count("lake", 1), scene.mover, scene.legal("open")) == (1, 0, others)
    assert scene.state.statistics(1)["item_1"] == "landscape"


def test_a_second_landscape_of_the_chosen_type_scores():
    scene = auction().own("park").win("landscape").play("choose park").place_anywhere()
    assert scene.part("landscapes") == [3, 0]


def test_the_choice_is_among_those_in_supply_that_fit():
    small = {"grid": ["....", "....", "...."], "landscapes.forest.outline": ["###"] * 3}
    assert auction(**small).own("forest").win("landscape").legal() == {"choose park"}
    scene = auction(**{"landscapes.forest.supply": 0}).win("landscape")
    assert scene.legal() == LANDSCAPES - {"choose forest"}


def test_a_player_with_room_for_none_in_supply_neither_opens_nor_bids():
    small = {"grid": ["....", "....", "...."], "landscapes.forest.outline": ["###"] * 3}
    scene = auction(**small, **{"landscapes.park.supply": 0}).own("forest", seat=1)
    assert scene.play("open landscape").legal() == LANDSCAPES - {"choose park"}
    scene = auction(**small, **{"landscapes.park.supply": 0}).own("forest")
    assert "open landscape" not in scene.legal()


def test_five_freedoms_are_one_of_each_and_two_drawn_from_nine():
    game = ms.load_game("florence", 2)
    supplies = (
        game.new_state(1, deal).record.supply[FREEDOM : FREEDOM + 3] for deal in range(2400)
    )
    counts = Counter(map(tuple, supplies))
    # Of the 36 pairs among nine, 3 are of any one freedom, and 9 of any two.
    pairs = {(3, 1, 1): 3, (1, 3, 1): 3, (1, 1, 3): 3, (2, 2, 1): 9, (2, 1, 2): 9, (1, 2, 2): 9}
    assert set(counts) == set(pairs)
    expected = [2400 * ways / 36 for ways in pairs.values()]
    assert stats.chisquare([counts[supply] for supply in pairs], expected).pvalue > 0.001


def test_a_saved_game_with_freedoms_that_no_draw_gives_is_refused():
    scene = auction()
    scene.record.supply[FREEDOM] += 1
    with pytest.raises(ms.MeepleError, match="the goods do not add up"):
        scene.game.state_from_dict(scene.state.to_dict())
