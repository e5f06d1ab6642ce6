"""The player boards: milking parlours and structures."""

import pytest

from tests.formaggio.table import (
    cover,
    give,
    offered,
    only_cards,
    open_orders,
    points,
    rotate,
    spaces,
    stock,
    table,
    table_1,
    workers,
)
from tests.support import legal, play

PLAIN_SPACE = {"vigneto": 4, "venezia": 14, "regioni": 6, "banca": 13}  # hard bronze


@pytest.mark.parametrize(
    ("board", "parlours"),
    [
        (1, [{6, 13}, {2, 3}, {7, 15}]),
        (2, [{6, 13}, {16, 21}, {10, 17}]),
        (3, [{14, 18}, {16, 21}, {7, 15}]),
        (4, [{14, 18}, {2, 3}, {10, 17}]),
    ],
)
def test_each_parlour_costs_its_number_and_puts_its_own_cheese(board, parlours):
    for number, wanted in enumerate([*parlours, set(range(1, 22))], 2):
        state = give(table(board=board), livestock=number - 1, fruit=1)
        assert str(number) not in offered(state, "milk")
        play(give(state, livestock=1), f"milk {number}")
        assert stock(state, "livestock") == 0
        assert legal(state, 0) == {f"put vigneto {space}" for space in wanted}


def test_parlours_need_no_worker_and_leave_the_make():
    state = play(give(table_1(), livestock=5), "milk 2", "put vigneto 6", "milk 3", "put vigneto 2")
    assert workers(state) == {"soft", "hard", "blue"}
    play(state, "make vigneto 4")
    assert state.record.players[0].tokens == 12
    assert state.statistics(0)["parlours"] == 2


def test_a_parlour_works_while_its_type_of_worker_is_away_and_after_the_make():
    state = play(give(table(), livestock=2), "make vigneto 8", "milk 2")
    assert spaces(state, "put") == {6}


def test_a_parlour_works_once_a_game():
    state = play(give(table(), livestock=4), "milk 2", "put vigneto 6")
    assert offered(rotate(state), "milk") == set()


def test_milking_needs_a_space_that_can_be_paid_for():
    state = cover(give(table(), livestock=2), "vigneto", 6, seat=1)
    assert offered(state, "milk") == set()
    play(give(state, fruit=1, orders=["soft bronze"]), "milk 2", "put vigneto 13")
    assert (stock(state, "fruit"), open_orders(state)) == (0, [])


def test_no_cheese_without_a_token():
    state = give(table(overrides={"cheese_tokens": 1}), livestock=9)
    assert offered(play(state.copy(), "make vigneto 4"), "milk") == set()
    assert spaces(play(state, "milk 2", "put vigneto 6")) == set()


@pytest.mark.parametrize(
    ("board", "costs"), [(1, (2, 2, 3, 5)), (2, (1, 2, 3, 5)), (3, (2, 1, 3, 5)), (4, (2, 2, 2, 5))]
)
def test_each_structure_is_built_once_for_its_cost(board, costs):
    for name, cost in zip(("barn", "dock", "greenhouse", "headquarters"), costs, strict=True):
        state = give(table_1(board=board), structures=cost - 1)
        assert name not in offered(state, "build")
        play(give(state, structures=1), f"build {name}")
        assert stock(state, "structures") == 0
        assert name not in offered(give(state, structures=9), "build")
        assert points(state, "structures")[0] == (6 if (board, cost) == (1, 5) else 1)


@pytest.mark.parametrize(
    ("board", "resource"), [(1, "livestock"), (2, "structures"), (3, "fruit"), (4, "orders")]
)
def test_the_barn_gives_one_for_a_turn_of_a_worker(board, resource):
    state = give(table(board=board), structures=2)
    assert offered(state, "barn") == set()
    before = stock(play(state, "build barn", "make vigneto 4"), resource)
    assert offered(state, "barn") == {"soft", "blue"}
    assert stock(play(state, "barn soft"), resource) == before + 1
    assert (offered(state, "barn"), workers(state)) == (set(), {"blue"})
    assert offered(rotate(state), "barn") == {"soft", "hard", "blue"}


@pytest.mark.parametrize(
    ("board", "home", "resource"),
    [
        (1, "vigneto", "orders"),
        (2, "banca", "livestock"),
        (3, "regioni", "structures"),
        (4, "venezia", "fruit"),
    ],
)
def test_the_dock_pays_for_a_cheese_at_its_venue(board, home, resource):
    for venue, space in PLAIN_SPACE.items():
        state = give(table_1(venue, board=board), structures=2)
        unbuilt = play(state.copy(), f"make {venue} {space}")
        assert stock(unbuilt, resource) == stock(state, resource)
        before = stock(play(state, "build dock"), resource)
        assert stock(play(state, f"make {venue} {space}"), resource) == before + (venue == home)


def test_a_cheese_does_not_complete_the_order_that_it_draws_from_the_dock():
    state = give(
        table(overrides=only_cards({"soft bronze": 9})), structures=2, livestock=2, fruit=1
    )
    play(state, "build dock", "make vigneto 6")
    assert (open_orders(state), points(state, "orders")[0]) == (["soft bronze"], 0)
    play(state, "milk 2", "put vigneto 13")
    assert (open_orders(state), points(state, "orders")[0]) == (["soft bronze"], 1)


@pytest.mark.parametrize(
    ("board", "grown"), [(1, "fruit"), (2, "orders"), (3, "livestock"), (4, "structures")]
)
def test_the_greenhouse_adds_one_of_its_resource(board, grown):
    for resource in ("livestock", "orders", "structures", "fruit"):
        state = play(give(table(resource=resource, board=board), structures=3), "build greenhouse")
        before = stock(state, resource)
        assert stock(play(state, "gather 2 soft"), resource) == before + 2 + (resource == grown)


def test_the_greenhouse_works_once_a_turn():
    state = table(resource="fruit", overrides={"boards.1.barn.resource": "fruit"})
    play(give(state, structures=5), "build barn", "build greenhouse", "barn soft", "gather 1 hard")
    assert stock(state, "fruit") == 2 + 1
    assert stock(play(rotate(state), "barn soft"), "fruit") == 3 + 2


def test_a_gain_before_the_greenhouse_is_built_does_not_use_it_up():
    state = table(resource="fruit", overrides={"boards.1.barn.resource": "fruit"})
    play(give(state, structures=5), "gather 1 hard", "build greenhouse")
    assert stock(state, "fruit") == 1
    assert stock(play(state, "build barn", "barn soft"), "fruit") == 1 + 2


@pytest.mark.parametrize(("board", "counted"), [(1, 5 + 2), (2, 2), (3, 1), (4, 5)])
def test_the_headquarters_counts_what_was_spent_before_it_was_built(board, counted):
    state = give(table_1(board=board), structures=7, livestock=5, fruit=3, orders=["blue bronze"])
    play(state, "build barn", "make vigneto 14", "milk 5", "put vigneto 12")
    assert points(state, "structures")[0] == 1
    assert points(play(state, "build headquarters"), "structures")[0] == 2 + counted


@pytest.mark.parametrize(("board", "cost"), [(1, 2), (2, 3), (3, 1), (4, 3)])
def test_in_edition_2_two_docks_cost_3_and_a_structure_scores_nothing(board, cost):
    state = give(table(board=board), structures=cost - 1)
    assert "dock" not in offered(state, "build")
    play(give(state, structures=1), "build dock")
    assert (stock(state, "structures"), points(state, "structures")[0]) == (0, 0)


def test_in_edition_2_the_headquarters_scores_only_what_it_counts():
    state = play(give(table(board=1), structures=7), "build barn", "build headquarters")
    assert points(state, "structures")[0] == 2 + 5
