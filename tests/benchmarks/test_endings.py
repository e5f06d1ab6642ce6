"""The solver of Connect Four's endings, on positions that are worked by hand."""

import itertools

import meeple_sim as ms
from benchmarks.endings import ending_of, endings, grade, solve


def position(drops, **rules):
    state = ms.load_game("connect_four", overrides=rules).new_state()
    for column in drops:
        state.apply(int(column))
    return state


def test_the_smallest_board_is_a_draw():
    assert solve(position("0123", columns=4, rows=4), {}) == 0.5


def test_a_win_in_three_is_found_and_is_not_urgent():
    """The mover has columns 1 and 2 of the bottom row. Column 3 makes three with open ends."""
    state = position("11221122", columns=5, rows=4)
    ending = ending_of(state)
    assert ending.right == {3}
    assert not ending.is_urgent


def test_the_heuristic_is_right_more_often_than_random_where_it_is_urgent():
    game = ms.load_game("connect_four")
    solved = list(itertools.islice(endings(game, 8), 25))
    heuristic, random = (grade(game, spec, solved)["urgent"] for spec in ("heuristic", "random"))
    assert 0 < random < heuristic
