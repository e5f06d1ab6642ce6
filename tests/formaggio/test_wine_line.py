"""Vigneto in edition 2: the line of wine tiles."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import meeple_sim as ms
from meeple_sim.rules.merging import merge
from tests.formaggio.table import (
    deal_wine,
    give,
    load,
    offered,
    open_orders,
    points,
    rotate,
    stock,
    table,
)
from tests.support import legal, play

TILES = {
    "bronze": "r1w w1r x1r w1x x1x r1x",
    "silver": "r2r w2w x2w r2x w2r x2r",
    "gold": "r4w w4r r4r w4w x4w w4x",
    "platinum": "r6r w6w r6w",
}
TAKES = {"take livestock", "take orders", "take structures", "take fruit"}


def two_tiles(silver, bronze, **options):
    """Seat 0 has a silver tile, and has just taken a bronze one."""
    state = play(deal_wine(table(**options), {2: silver, 4: bronze}), "make vigneto 2")
    return play(rotate(state, 4), "make vigneto 4")


def dealt(state):
    """The age and tile of each open space, as the text shows them."""
    lines = [line.split(", ") for line in state.describe().splitlines() if ", tile " in line]
    return [(line[0].split()[-1], line[1].removeprefix("tile").replace(" ", "")) for line in lines]


@pytest.mark.parametrize(("players", "spaces"), [(4, 21), (3, 18)])
def test_each_open_space_has_a_tile_of_its_age(players, spaces):
    found = dealt(load(players).new_state(5))
    assert len(set(found)) == len(found) == spaces
    assert all(tile in TILES[age].split() for age, tile in found)


def test_the_deal_is_uniform():
    game = load(3)
    tiles = Counter(game.new_state(1, deal).record.wine_tiles[3] for deal in range(600))
    assert len(tiles) == 6 and chisquare(list(tiles.values())).pvalue > 1e-4


@pytest.mark.parametrize(("space", "bottles"), [(4, 1), (2, 2), (7, 4), (9, 6)])
def test_a_first_tile_gives_its_bottles_and_needs_no_step(space, bottles):
    state = play(table(), f"make vigneto {space}")
    assert points(state, "vigneto")[0] == bottles
    assert "end" in legal(state, 0)


@pytest.mark.parametrize(
    ("silver", "bronze", "end", "score"),
    [
        ("rr", "rw", "right", 5),
        ("rr", "rw", "left", 3),
        ("ww", "rw", "left", 5),
        ("rr", "xx", "left", 3),
        ("xw", "rw", "left", 3),
    ],
)
def test_like_colours_that_touch_give_two_bottles(silver, bronze, end, score):
    state = two_tiles(silver, bronze)
    assert legal(state, 0) == {"wine left", "wine right"}
    assert points(play(state, f"wine {end}"), "vigneto")[0] == score
    assert "end" in legal(state, 0)


@pytest.mark.parametrize("resource", ["livestock", "orders", "structures", "fruit"])
def test_two_wild_icons_give_any_resource_and_no_bottles(resource):
    state = play(two_tiles("rx", "xr"), "wine right")
    assert legal(state, 0) == TAKES
    assert state.action_label(f"take {resource}") == f"take {resource}"
    play(state, f"take {resource}")
    assert stock(state, resource) == sum(state.record.players[0].stock) == 1
    assert len(open_orders(state)) == (resource == "orders")
    assert points(state, "vigneto")[0] == 3
    assert "end" in legal(state, 0)


def test_the_greenhouse_adds_to_a_take():
    state = play(deal_wine(table(), {2: "rx", 4: "xr"}), "make vigneto 2")
    play(give(rotate(state, 4), structures=3), "build greenhouse", "make vigneto 4", "wine right")
    assert stock(play(state, "take fruit"), "fruit") == 2


def test_only_the_ends_of_the_line_count_and_a_parlour_takes_a_tile_too():
    state = play(deal_wine(two_tiles("rr", "rw"), {6: "rx"}), "wine right")
    play(give(state, livestock=2), "milk 2", "put vigneto 6")
    assert offered(state, "wine") == {"left", "right"}
    assert points(play(state, "wine right"), "vigneto")[0] == 5 + 1  # r meets w, not the first r
    assert "seat 0: line r ... x, bottles 6" in state.describe(0)


def test_the_line_shows_to_rivals_once_the_board_rotates():
    def seen(seat, name, *shape):
        values = state.observe(seat)[state.game.observation_slices[name]]
        return np.argwhere(values.reshape(shape)).tolist()

    red = 0
    white = 1
    state = two_tiles("rr", "rw")
    assert (seen(0, "must_join", 2, 3), seen(1, "must_join", 2, 3)) == ([[0, red], [1, white]], [])
    assert "must join the tile r 1 w" in state.describe(0)
    play(state, "wine right")
    assert seen(0, "wine_ends", 4, 2, 3) == [[0, 0, red], [0, 1, white]]
    assert seen(1, "wine_ends", 4, 2, 3) == [[3, 0, red], [3, 1, red]]
    assert [[3] in seen(seat, "wine_bottles", 21) for seat in (0, 1)] == [False, True]
    rotate(state)
    assert seen(1, "wine_ends", 4, 2, 3) == [[3, 0, red], [3, 1, white]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"wine_tiles.0": 200}, "a tile is lost"),
        ({"wine_tiles.3": 0, "wine_tiles.5": 0}, "a tile is doubled"),
        ({"players.0.bottles": 32767}, "bottles do not add up"),
        ({"players.0.wine_ends.0": 9}, "an icon that it does not have"),
        ({"players.0.this_turn.space": 200}, "no tile has been taken"),
        ({"players.0.this_turn.follow_up": 3}, "no tile has been taken"),
        ({"players.1.this_turn.follow_up": 1}, "a venue that has none"),
        ({"moving": 14}, "a follow-up action cannot be played"),
    ],
)
def test_an_impossible_line_is_refused(changes, message):
    state = two_tiles("rr", "rw")
    saved = state.to_dict()
    assert state.game.state_from_dict(saved).to_dict() == saved
    with pytest.raises(ms.MeepleError, match=message):
        state.game.state_from_dict(saved | {"position": merge(saved["position"], changes)})
