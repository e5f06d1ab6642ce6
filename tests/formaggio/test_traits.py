"""The expert's traits, with values worked from the rules."""

import pytest

from tests.formaggio.table import cover, deal_wine, give, rotate, table
from tests.support import play


def traits(state, seat=0):
    assessment = state.game.new_assessment()
    state.position.call("assess", seat, assessment)
    return dict(zip(state.game.trait_names, assessment.traits, strict=False))


def group(found, prefix):
    return [value for name, value in found.items() if name.startswith(f"{prefix}.")]


def in_points(state, name):
    return traits(state)[name] * 4 * state.game.rules_record.cheese_points


def test_the_workers_that_are_back_on_each_of_the_next_turns():
    found = traits(play(table(), "make vigneto 9", "gather 2 soft"))  # away for 4 turns, and for 2
    assert [sum(group(found, f"visits.{turn}.workers")) for turn in range(4)] == [1, 2, 2, 3]


def test_what_is_left_of_the_turn():
    state = table(resource="fruit")
    names = ("now.can_make", "now.gathers", "resources.3.on_offer")
    assert [traits(state)[name] for name in names] == [1, 0.5, 1]
    assert [traits(play(state.copy(), "gather 1 soft"))[name] for name in names] == [1, 0, 0]
    assert [traits(play(state.copy(), "make vigneto 4"))[name] for name in names] == [0, 0.5, 1]
    assert [traits(play(state, "end"))[name] for name in names] == [0, 0, 0]


@pytest.mark.parametrize("edition", [1, 2])
def test_a_seat_that_has_ended_reads_like_one_with_nothing_left_to_do(edition):
    state = play(table(edition=edition), "make vigneto 2", "gather 1 soft")
    assert traits(play(state.copy(), "end")) == traits(state)


def test_the_best_cheese_of_the_last_turn_is_what_it_would_score():
    state = cover(table("banca", overrides={"max_turns": 1}), "banca", 1, 7, 13, 3)
    # A hard gold on 15 completes the gold row, and takes column 2 from 0 to 4.
    assert in_points(state, "best.0.make") == pytest.approx(9 + 4)
    play(state, "gather 1 hard")  # soft platinum takes column 1 from 10 to 18 instead
    assert in_points(state, "best.0.make") == pytest.approx(8 + 4)


def test_the_next_quadrant_is_priced_with_its_orders_and_parlours():
    state = table("banca", overrides={"max_turns": 2})  # Regioni is next
    cover(state, "regioni", 19, 20, 21)  # 3 regions and 9 flags; region c is missing
    assert in_points(state, "best.1.make") == pytest.approx(4 * 11 - 27)
    assert traits(state)["best.1.put"] == traits(state)["visits.0.order"] == 0
    give(state, livestock=3, orders=["hard silver"])
    # Parlour 3 can fill space 10, for a flag and an order, less the card's half point.
    assert in_points(state, "best.1.put") == pytest.approx(3 + 1 - 0.5)
    assert (traits(state)["visits.0.order"], traits(state)["best.2.make"]) == (1, 0)


def test_the_race_to_the_last_cheese():
    state = cover(table(), "banca", *range(1, 13), seat=2)  # 3 tokens left, and one goes this turn
    found = traits(state)
    assert group(found, "clock.turn_steps") == [1, 1, 0, 0, 0, 0]
    assert (found["clock.ahead"], traits(state, 2)["clock.ahead"]) == (-1, 1)
    state = table(overrides={"cheese_tokens": 1})
    assert traits(play(state, "make vigneto 4"))["visits.0.makers"] == 0
    assert {name for name, value in traits(rotate(state)).items() if value} == {
        *("over", "rivals_seated.0", "rivals_seated.1", "rivals_seated.2")
    }


def test_fruit_in_stock_is_worth_the_best_product_that_it_allows():
    state = give(cover(table(), "vigneto", 1, 3, 5), fruit=2)  # 3 on fruit, and none on jam
    assert 2 * in_points(state, "fruit.stock_points") == pytest.approx(3 * 2)


def test_a_tile_that_is_yet_to_be_joined_shows_whether_it_matches():
    def pending(icons):
        state = play(deal_wine(table(), {2: "rr", 4: icons}), "make vigneto 2")
        return traits(play(rotate(state, 4), "make vigneto 4"))["venues.0.figures.3"]

    assert (pending("rw"), pending("xx")) == (1, 0)
