"""The expert's traits, with values worked from the rules."""

import pytest

from formaggio_sim.records import ORDERS
from formaggio_sim.traits.agenda import Agenda, share_out
from formaggio_sim.traits.record import Plan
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


def before_regioni(turns=2):
    """Regioni is next, where the seat has 9 flags in three regions. Region c is missing."""
    return cover(table("banca", overrides={"max_turns": turns}), "regioni", 19, 20, 21)


def all_in_points(state, prefix):
    return [in_points(state, name) for name in traits(state) if name.startswith(f"{prefix}.")]


def test_the_next_turns_choice_by_worker_age_and_order():
    state = before_regioni()
    assert group(traits(state), "plan.choices.0.venue") == [0, 0, 1, 0]
    # Hard and blue have a gold in region c, for 4 * 11 - 27. Elsewhere a flag scores 3.
    assert all_in_points(state, "plan.choices.0.by_age") == pytest.approx([0, 3, 17, 0])
    assert in_points(state, "plan.choices.0.best") == pytest.approx(17)
    assert in_points(state, "plan.choices.0.others") == pytest.approx(17 + 6)
    assert in_points(state, "plan.cheeses") == pytest.approx(17 / 3)
    assert not any(group(traits(state), "plan.choices.1"))  # the game is over by then
    give(state, orders=["hard silver"])  # a flag and an order, less the card's half point
    assert in_points(state, "plan.choices.0.with_order") == pytest.approx(3 + 1 - 0.5)


def test_what_the_lack_of_a_worker_or_of_fruit_costs_next_turn():
    state = play(before_regioni(), "gather 3 hard", "make banca 13")  # which leaves soft
    assert in_points(state, "plan.choices.0.with_workers") == pytest.approx(17 - 6)
    state = cover(before_regioni(), "regioni", 15, 17, seat=1)
    # A silver on an icon enters region c, and adds 1 to the product for half a point of fruit.
    assert in_points(state, "plan.choices.0.with_fruit") == pytest.approx(4 * 10 - 27 + 0.5 - 6)
    assert traits(give(state, fruit=1))["plan.choices.0.with_fruit"] == 0


@pytest.mark.parametrize(("turns", "missed"), [(3, 1), (4, 2), (5, 2)])
def test_a_gold_cheese_pays_for_the_turns_that_its_worker_misses(turns, missed):
    state = before_regioni(turns)
    absence = in_points(state, "plan.choices.0.by_age.2") - in_points(state, "plan.choices.0.best")
    assert absence == pytest.approx(missed * state.game.rules_record.cheese_points / 2, rel=1e-5)


def test_a_parlour_is_priced_once_it_is_within_three_livestock():
    state = give(before_regioni(), livestock=1)  # soft bronze, hard silver, blue gold, and any
    assert all_in_points(state, "plan.parlours") == pytest.approx([0, 3, 17, 0])
    assert traits(state)["plan.paid_parlours"] == 0
    give(state, livestock=2)
    assert all_in_points(state, "plan.parlours") == pytest.approx([0, 3, 17, 17])
    assert in_points(state, "plan.paid_parlours") == pytest.approx(3)


def test_a_rivals_worker_blocks_a_gathering_space_until_it_is_back():
    for plot, free in ((2, [1, 1, 1]), (3, [1, 1, 0])):  # seat 0 comes two turns after seat 2
        state = rotate(play(table(), f"gather {plot} soft", seat=2))
        assert group(traits(state), "plan.choices.0.plots") == free


def test_the_plan_forgoes_a_better_cheese_to_have_its_worker_back():
    agenda = Agenda()
    offers = {(0, 0): (1, 5, 9), (1, 0): (4, 4, 4), (2, 0): (6, 6, 6)}  # by turn and worker
    offers |= {(1, 1): (2, 2, 2), (2, 1): (1, 1, 1)}
    for (turn, worker), points in offers.items():
        makes = agenda.turns[turn][worker]
        makes.for_next, makes.for_second, makes.at_leisure = points
    plan = Plan()
    share_out(agenda, plan)
    assert plan.cheeses * 3 == pytest.approx(max(1 + 4 + 6, 5 + 2 + 6, 9 + 2 + 1))


def test_the_counts_in_finer_steps():
    state = give(table(board=3), livestock=6, structures=2)
    cover(cover(state, "vigneto", 1, 3, 5, 10), "banca", 1, 3, 5, 6, 7)
    state.record.players[0].spent[ORDERS] = 2
    found = traits(state)
    assert group(found, "counts.board") == [0, 0, 1, 0]
    assert group(found, "counts.affordable") == [1, 1, 0, 0]  # the barn and the dock
    steps = {"livestock": 6 - 4, "tokens": 15 - 9 - 4, "orders": 2, "on_fruit": 3, "on_jam": 1}
    assert {name: sum(group(found, f"counts.{name}")) for name in steps} == steps
    assert found["counts.scarcer_icons"] * 6 == pytest.approx(4 * 4 - 1)  # jam


def test_a_parlour_brings_a_rival_a_turn_nearer_to_the_end():
    def race():
        found = traits(state)
        return 1 + sum(group(found, "counts.rivals_turns")), found["counts.rivals_near"] * 2

    state = cover(table(), "banca", *range(1, 13), seat=2)
    assert race() == (3, 0)
    give(state, seat=2, livestock=2)
    assert race() == (2, 1)
