"""Workers, gathering, fruit, orders and the end of the game."""

from collections import Counter

import pytest
from scipy.stats import chisquare

import meeple_sim as ms
from tests.formaggio.table import (
    cover,
    deck,
    give,
    load,
    offered,
    only_cards,
    open_orders,
    points,
    position,
    rotate,
    spaces,
    stock,
    table,
    table_1,
    workers,
)
from tests.support import legal, play

EVERY_WORKER = {"soft", "hard", "blue"}


@pytest.mark.parametrize(("space", "back_on"), [(4, 4), (2, 5), (17, 6), (9, 7)])
def test_a_worker_placed_on_turn_3_comes_back_by_its_age(space, back_on):
    state = rotate(table("banca"), 3)
    play(state, f"make vigneto {space}")
    for _ in range(3, back_on):
        assert workers(state) == {"soft", "blue"}
        rotate(state)
    assert workers(state) == EVERY_WORKER


def test_platinum_gold_and_silver_leave_no_worker_on_turn_3():
    state = table_1("vigneto")
    for action in ("make vigneto 9", "make banca 7", "make regioni 12"):
        rotate(play(state, action))
    assert legal(state, 0) == {"end"}
    assert workers(rotate(state)) == EVERY_WORKER


def test_a_space_needs_the_worker_of_its_type():
    assert spaces(play(table(), "gather 1 hard")) == {6, 7, 8, 11, 15, 16, 18, 21}


@pytest.mark.parametrize("order", [1, -1])
def test_one_make_and_one_gather_in_either_order(order):
    state = play(table(), *["make vigneto 4", "gather 1 soft"][::order])
    assert legal(state, 0) == {"end"}


def test_a_filled_space_is_closed_to_everyone():
    state = rotate(play(table(), "make vigneto 4"))
    assert spaces(table()) - spaces(state, seat=1) == {4}
    assert spaces(table()) - spaces(rotate(state, 3)) == {4}


@pytest.mark.parametrize("amount", [1, 2, 3])
@pytest.mark.parametrize("resource", ["livestock", "orders", "structures", "fruit"])
def test_gathering_gives_n_and_takes_n_turns(resource, amount):
    state = play(table(resource=resource), f"gather {amount} blue")
    assert stock(state, resource) == sum(state.record.players[0].stock) == amount
    assert "blue" not in workers(rotate(state, amount - 1))
    assert "blue" in workers(rotate(state))


def test_a_gatherer_on_3_blocks_the_next_two_places():
    state = play(table(), "gather 3 soft")
    for place, plots in ((1, "12"), (2, "12"), (3, "123")):
        rotate(state)
        assert {name[0] for name in offered(state, "gather", place)} == set(plots)
        assert {name[0] for name in offered(state, "gather", 0)} == set("123")


@pytest.mark.parametrize(("space", "left"), [(14, 1), (12, 1), (4, 2)])
def test_a_fruit_or_jam_icon_costs_a_fruit(space, left):
    assert stock(play(give(table(), fruit=2), f"make vigneto {space}"), "fruit") == left


def test_fruit_gathered_this_turn_can_be_spent():
    state = table(resource="fruit")
    assert 14 not in spaces(state)
    assert 14 in spaces(play(state, "gather 1 soft"))


def test_fruit_scores_fruit_icons_times_jam_icons():
    state = cover(cover(table(), "vigneto", 1, 5, 2), "banca", 4)
    assert points(state, "fruit")[0] == 0
    assert points(cover(cover(state, "venezia", 8), "regioni", 5), "fruit")[0] == 3 * 2


def test_a_cheese_completes_one_order_of_its_type_and_age():
    state = give(table(), orders=["soft bronze", "hard bronze", "hard bronze", "hard silver"])
    play(state, "make vigneto 4")
    assert open_orders(state) == ["soft bronze", "hard bronze", "hard silver"]
    assert state.statistics(0)["orders"] == 1


@pytest.mark.parametrize(("fills", "left"), [("gold", []), ("none", ["hard gold"])])
def test_platinum_completes_a_gold_order(fills, left):
    state = give(table(overrides={"platinum_fills": fills}), orders=["hard gold"])
    assert open_orders(play(state, "make vigneto 9")) == left


def test_an_order_is_never_completed_by_an_earlier_cheese():
    state = table(resource="orders", overrides=only_cards({"hard bronze": 9}))
    late = rotate(play(state.copy(), "make vigneto 4", "gather 1 soft"))
    assert (open_orders(late), points(late, "orders")[0]) == (["hard bronze"], 0)
    early = play(state, "gather 1 soft", "make vigneto 4")
    assert (open_orders(early), points(early, "orders")[0]) == ([], 1)


@pytest.mark.parametrize(
    ("edition", "printed"), [(1, [1, 3, 5, 8, 11, 14, 18, 22]), (2, [1, 2, 3, 5, 7, 10, 14, 18])]
)
def test_the_points_for_orders(edition, printed):
    state = table(edition=edition)
    scored = []
    for completed in range(9):
        state.record.players[0].spent[1] = completed
        scored.append(points(state, "orders")[0])
    assert scored == [0, *printed]


def test_two_seats_may_draw_the_same_last_card():
    overrides = only_cards({"soft gold": 1}) | {"boards.2.barn.resource": "orders"}
    state = give(table(resource="orders", overrides=overrides), 1, structures=1)
    play(state, "gather 1 soft", seat=0)
    play(state, "build barn", "barn soft", seat=1)
    assert open_orders(state, 0) == open_orders(state, 1) == ["soft gold"]
    assert deck(state) == {"soft gold": 1}
    assert deck(rotate(state)) == {}


def test_own_draws_leave_the_deck_at_once_and_an_empty_deck_gives_any_card():
    game = table(resource="orders", overrides=only_cards({"soft gold": 1, "blue bronze": 1})).game
    arranged = table(resource="orders").record.resources
    third_cards = Counter()
    for deal in range(450):
        state = game.new_state(0, deal)
        state.record.resources = arranged
        drawn = open_orders(play(state, "gather 3 soft"))
        drawn.remove("soft gold")
        drawn.remove("blue bronze")
        third_cards.update(drawn)
    assert len(third_cards) == 9
    assert chisquare(list(third_cards.values())).pvalue > 1e-4


def test_a_completed_order_does_not_return_to_the_deck():
    state = table(resource="orders", overrides=only_cards({"hard bronze": 5}))
    assert deck(rotate(play(state, "gather 2 soft", "make vigneto 4"), 2)) == {"hard bronze": 3}


def test_leftovers_are_halved_and_rounded_down():
    state = give(table(), fruit=3, livestock=1, structures=1)
    assert points(state, "leftovers")[0] == 2
    assert points(give(state, orders=["soft gold"]), "leftovers")[0] == 3


def test_everyone_finishes_the_turn_of_the_last_cheese():
    state = play(table_1(overrides={"cheese_tokens": 1}), "make vigneto 9", "gather 2 soft", "end")
    assert state.to_move == (1, 2, 3)
    rotate(play(state, "make banca 8", seat=3))
    assert state.is_terminal
    # Both cheeses are platinum, and neither has aged.
    assert state.scores().tolist() == [6 + 1, 0, 0, 5]
    assert (state.statistics(1)["turns"], state.statistics(1)["capped"]) == (1, 0)


@pytest.mark.parametrize(("players", "turns"), [(1, 15), (2, 40), (3, 40), (4, 40)])
def test_players_who_only_end_stop_at_the_cap(players, turns):
    state = rotate(load(players).new_state(0), turns - 1)
    assert not state.is_terminal
    assert state.statistics(0)["capped"] == 0
    assert rotate(state).is_terminal
    assert (state.statistics(0)["turns"], state.statistics(0)["capped"]) == (turns, 1)
    assert state.win_shares().tolist() == [1 / players] * players


def test_max_turns_also_bounds_a_solo_game():
    assert rotate(load(1, {"max_turns": 3}).new_state(0), 3).is_terminal


def test_a_last_cheese_on_the_last_turn_is_not_capped():
    state = table_1(overrides={"cheese_tokens": 1, "max_turns": 1})
    rotate(play(state, "make banca 2", seat=3))
    assert [state.statistics(seat)["capped"] for seat in range(4)] == [0] * 4


def test_more_cheeses_break_a_tie():
    state = cover(cover(table_1(), "vigneto", 2), "banca", 2, 13, seat=1)
    cover(state, "banca", 6, seat=2)
    assert state.scores().tolist() == [2, 2, 2, 0]
    assert state.win_shares().tolist() == [0, 1, 0, 0]


def test_a_seat_acts_only_in_its_own_quadrant_and_not_after_end():
    state = play(table(), "end", seat=1)
    before = position(state)
    for action, seat in (("make banca 2", 0), ("put vigneto 4", 0), ("gather 1 soft", 1)):
        with pytest.raises(ms.IllegalActionError):
            state.apply(action, seat)
    assert position(state) == before


def test_labels_name_the_resource_and_the_age():
    state = give(table_1("venezia", "fruit"), livestock=2, structures=2)
    labelled = []
    for action in (
        *("build barn", "barn blue", "gather 2 soft", "milk 2", "put venezia 6", "gondola 5-6"),
        *("make venezia 9", "gondola 2-9", "end"),
    ):
        labelled.append(state.action_label(action))
        state.apply(action)
    assert labelled == [
        *("build barn", "barn", "gather fruit 2", "milk 2", "put venezia bronze", "gondola"),
        *("make venezia silver", "gondola", "end"),
    ]
