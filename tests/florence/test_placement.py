"""Tiles on the grid, against a brute-force search."""

import random

import pytest

from tests.florence.geometry import cells_in, mask_of, placements
from tests.florence.scenes import SHIPPED_GAME, Scene

TILES = {**SHIPPED_GAME.config.landscapes, **SHIPPED_GAME.config.buildings}
ODD_BUILDINGS = {
    "buildings.cloister": {"size": "large", "supply": 1, "outline": ["####", "#..#", "###."]},
    "buildings.arcade": {"size": "medium", "supply": 1, "outline": ["######"]},
}
PALAZZO = {(column, row) for column in range(3) for row in range(2)}


def test_areas_follow_the_sizes():
    areas = {name: "".join(tile.outline).count("#") for name, tile in TILES.items()}
    assert areas == {
        **dict.fromkeys(("university", "laboratory", "workshop"), 7),
        **dict.fromkeys(("library", "opera", "studio", "hospital", "theater"), 5),
        **{"tower": 3, "chapel": 3, "forest": 5, "lake": 4, "park": 3},
    }
    assert cells_in(Scene().me.covered, 7) == PALAZZO


@pytest.mark.parametrize(
    ("orientation", "cells"),
    list(
        enumerate(
            [
                *("e4 f4 d3 e3 f3", "d5 d4 e4 d3 e3", "d4 e4 f4 d3 e3", "d5 e5 d4 e4 e3"),
                *("d4 e4 d3 e3 f3", "e5 d4 e4 d3 e3", "d4 e4 f4 e3 f3", "d5 e5 d4 e4 d3"),
            ]
        )
    ),
)
def test_orientations_are_clockwise_turns_and_then_their_mirror_images(orientation, cells):
    scene = Scene(auction=True).win("forest")
    assert scene.state.action_label(f"place {orientation} d3") == "place forest"
    scene.play(f"place {orientation} d3")
    expected = {("abcdefg".index(cell[0]), int(cell[1]) - 1) for cell in cells.split()}
    assert cells_in(scene.me.covered, 7) - PALAZZO == expected


@pytest.mark.parametrize(("builders", "may_touch"), [(0, False), (1, False), (2, True), (3, True)])
def test_buildings_share_an_edge_only_with_two_builders(builders, may_touch):
    scene = Scene().own(*["builder"] * builders).play("build chapel")
    assert ("place 0 d1" in scene.legal()) == may_touch  # beside the palazzo
    scene.play("place 0 d3", "build tower")  # corner to corner with it
    assert ("place 0 d4" in scene.legal()) == may_touch
    assert "place 0 b4" in scene.legal() and "place 0 d3" not in scene.legal()


def test_landscapes_and_buildings_may_touch():
    scene = Scene(auction=True).win("park").play("place 0 d2")
    scene.finish_auctions()
    scene.play("build chapel", "place 0 d3").finish_round()
    assert "place 0 d4" in scene.play("open lake", "pass", "pass", "bid", "pass").legal()
    assert scene.mover == 0


def test_the_text_view_draws_the_grid():
    scene = Scene().play("build tower", "place 0 f6")
    assert "7 . . . . . I .\n   6 . . . . . I I\n" in scene.state.describe(1)


@pytest.mark.parametrize(
    ("width", "height", "mirror", "palazzo_blocks"),
    [(7, 7, True, True), (7, 7, False, False), (9, 7, True, True), (5, 12, True, False)],
)
def test_legality_matches_brute_force_on_random_grids(width, height, mirror, palazzo_blocks):
    dice = random.Random(width + mirror)
    outcomes = set()
    grid = ["." * width] * (height - 2) + ["###".ljust(width, ".")] * 2
    rules = {"grid": grid, "mirror_tiles": mirror, "palazzo_blocks": palazzo_blocks}
    rules |= ODD_BUILDINGS
    scenes = {True: Scene(auction=True, **rules), False: Scene(**rules)}
    open_cells = sorted({(x, y) for x in range(width) for y in range(height)} - PALAZZO)
    for _ in range(20):
        taken = set(dice.sample(open_cells, dice.randrange(len(open_cells) * 3 // 4)))
        built = set(dice.sample(sorted(taken), min(len(taken), dice.randrange(6))))
        builders = dice.randrange(4)
        for name, tile in (TILES | scenes[False].config.buildings).items():
            landscape = name in SHIPPED_GAME.config.landscapes
            scene = scenes[landscape]
            state = scene.state.copy()
            me = state.record.players[0]
            me.covered = mask_of(taken | PALAZZO, width)
            me.built_on = mask_of(built, width)
            me.holdings[scene.numbers["builder"]] = builders
            shunned = built | PALAZZO if palazzo_blocks else built
            shunned = () if landscape or builders >= 2 else shunned
            expected = placements(tile.outline, width, height, taken | PALAZZO, shunned, mirror)
            assert len(set(map(frozenset, expected.values()))) == len(expected)
            buy = scene.game.action_id(f"{'open' if landscape else 'build'} {name}")
            assert (buy in state.legal_actions()) == bool(expected)
            outcomes.add(bool(expected))
            if expected:
                for action in (buy, *["pass"] * 3 * landscape):
                    state.apply(action)
                assert sorted(map(scene.game.action_name, state.legal_actions())) == sorted(
                    expected
                )
                state.apply(action := dice.choice(sorted(expected)))
                assert cells_in(me.covered, width) == taken | PALAZZO | expected[action]
                assert cells_in(me.built_on, width) == built | (
                    set() if landscape else expected[action]
                )
    assert outcomes == {True, False}
