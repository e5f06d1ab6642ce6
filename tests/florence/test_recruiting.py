"""Recruiting on winning the card, and recruiting a profession back."""

import pytest

import meeple_sim as ms
from florence_sim.records import MAY_RECRUIT
from tests.florence.scenes import Scene, hand_of


def with_two_professions_on_tables(**overrides):
    return Scene(auction=True, **overrides).table("poet", seat=1).table("lawyer", seat=2)


def test_the_winner_of_the_card_recruits_or_holds_and_does_nothing_else():
    scene = with_two_professions_on_tables().table("painter", seat=3)
    scene.play("open recruiting", "pass", "bid", "pass", "pass")
    assert (scene.mover, scene.legal()) == (2, {"hold", "recruit poet", "recruit painter"})
    scene.play("recruit poet")
    assert (hand_of(scene.state, 2), scene.count("recruiting", 2)) == ({"poet"}, 0)
    assert (scene.count("works", 1), scene.players[2].florins) == (1, 3500 - 300)
    assert (scene.mover, scene.legal("decline")) == (0, {"decline"})


def test_only_one_profession_is_recruited_however_many_cards_are_held():
    scene = with_two_professions_on_tables().own("recruiting").win("recruiting")
    scene.play("recruit poet")
    assert (scene.mover, scene.legal("recruit"), scene.count("recruiting")) == (1, set(), 1)


def test_a_card_that_is_held_can_be_used_in_the_turn():
    scene = with_two_professions_on_tables().win("recruiting").play("hold")
    scene.finish_auctions()
    assert scene.legal("recruit") == {"recruit poet", "recruit lawyer"}
    assert "hold" not in scene.legal()


def test_the_last_buyer_recruits_before_the_first_turn_begins():
    scene = with_two_professions_on_tables().play("decline", "decline", "decline")
    scene.win("recruiting").play("recruit lawyer")
    assert (scene.mover, scene.record.actions_left, hand_of(scene.state, 3)) == (0, 2, {"lawyer"})


def test_with_nobody_to_recruit_there_is_no_step():
    scene = Scene(auction=True).table("poet").win("recruiting")
    assert (scene.mover, scene.legal("decline")) == (1, {"decline"})


@pytest.mark.parametrize("overrides", [{"edition": 1}, {"recruit_on_winning": False}])
def test_other_rules_wait_for_the_turn(overrides):
    scene = with_two_professions_on_tables(**overrides).win("recruiting")
    assert scene.mover == 1 and "hold" not in scene.game.action_names
    scene.record.step = MAY_RECRUIT
    scene.record.mover = 0
    with pytest.raises(ms.MeepleError, match="no recruiting during the auctions"):
        scene.check()


def after_the_poet_has_worked_for_two_seats(**overrides):
    scene = Scene(minimum_values=[1], **overrides).hold("poet").table("lawyer")
    scene.own("recruiting").own("recruiting", seat=1).play("work poet", "convert 0", "end")
    scene.play("recruit poet", "work poet", "convert 0")
    scene.finish_round()
    scene.finish_auctions()
    return scene.play("end", "end", "end")


def test_a_profession_never_works_twice_for_one_player_by_default():
    scene = after_the_poet_has_worked_for_two_seats()
    assert (scene.mover, scene.legal("recruit")) == (0, set())


def test_recruit_back_lets_it_and_counts_both_works():
    scene = after_the_poet_has_worked_for_two_seats(recruit_back=True)
    assert scene.legal("recruit") == {"recruit poet"}  # not the lawyer, on its own table
    scene.play("recruit poet")
    assert all("poet" in hand_of(scene.state.determinize(2, seed), 0) for seed in range(5))
    scene.play("work poet")
    assert scene.record.work_value == 3  # the lawyer, the poet, and the card left in its place
    assert scene.play("convert 0").state.statistics(0)["works"] == 3
