"""What edition 3 changes: the tiles, their origins, and the scales of the observation."""

import numpy as np
import pytest

import meeple_sim as ms
from agents import make_agent
from agents.expert.fitting import fitting_for
from agents.expert.panel import shipped_file
from experiments.questions.rate.protocol import protocol_of
from florence_sim.records import BONUS_DECK
from meeple_sim.agent.fitting import Fit
from meeple_sim.files import file_hash
from tests.florence.geometry import cells_in
from tests.florence.scenes import SHIPPED_GAME, Scene
from tests.support import load_edition, parameters

# The cells that each printed tile covers, with the lower left of its bounding box on d3.
PRINTED = {
    "university": "d5 e5  d4 e4 f4  e3 f3",
    "laboratory": "d5 e5  d4 e4 f4  d3 f3",
    "workshop": "d5 e5 f5  d4 e4 f4  f3",
    "library": "e5  d4 e4 f4  d3",
    "opera": "d5 e5 f5  d4  d3",
    "studio": "d4 e4 f4  d3 f3",
    "hospital": "f5  d4 e4 f4  d3",
    "theater": "e4 f4 g4  d3 e3",
    "tower": "d4  d3 e3",
    "chapel": "d3 e3 f3",
    "forest": "e4 f4  d3 e3 f3",
    "lake": "d4 e4  d3 e3",
    "park": "d3 e3 f3",
}
# The most that we have met in play, or for points and works one past edition 2's scale.
LARGEST = {
    **{"florins": 16_100, "bid": 3500, "work_value": 51, "best_work": 51},
    **{"hand_sizes": 13, "bonus_counts": 12, "points": 101, "works": 11},
}
HOARDS = "ban=" + "|".join(f"convert {points}" for points in range(1, 41))


@pytest.mark.parametrize("tile", [*SHIPPED_GAME.config.buildings, *SHIPPED_GAME.config.landscapes])
def test_a_tile_covers_the_printed_cells(tile):
    landscape = tile in SHIPPED_GAME.config.landscapes
    scene = Scene(auction=True).win(tile) if landscape else Scene().play(f"build {tile}")
    palazzo = scene.me.covered
    scene.play("place 0 d3")
    covered = cells_in(scene.me.covered & ~palazzo, 7)
    assert {f"{'abcdefg'[column]}{row + 1}" for column, row in covered} == {*PRINTED[tile].split()}


def test_only_the_tiles_and_the_observation_differ_from_edition_2():
    old, new = parameters(load_edition("florence", 2)), parameters(SHIPPED_GAME)
    changed = {
        key.removesuffix(".outline").split(".")[-1]
        for key in old | new
        if old.get(key) != new.get(key)
    }
    assert changed == {*PRINTED, "wide_observation"}
    assert all(new[key] == old[key] for key in old if not key.endswith(".outline"))


def test_no_component_is_a_stand_in():
    assert set(SHIPPED_GAME.stand_ins) == {"max_conversion", "landscape_room", "deck_order"}


@pytest.mark.parametrize(("edition", "told_apart"), [(2, False), (3, True)])
@pytest.mark.parametrize(("feature", "largest"), LARGEST.items())
def test_the_largest_figures_are_told_from_their_neighbours(feature, largest, edition, told_apart):
    scene = Scene(auction=True, edition=edition).play("open jester")
    seen = []
    for value in (largest - 1, largest):
        scene.me.florins = scene.me.points = scene.me.best_work = value
        scene.record.bid = scene.record.work_value = value
        cards = min(value, 20)
        scene.me.holdings[scene.numbers["hand"]] = scene.me.holdings[scene.numbers["works"]] = cards
        scene.me.cards[BONUS_DECK] = (1 << cards) - 1
        seen.append(scene.state.observe(0)[scene.game.observation_slices[feature]][0])
    assert (seen[0] < seen[1]) == told_apart


@pytest.mark.parametrize(("edition", "clips"), [(2, True), (3, False)])
@pytest.mark.parametrize(
    ("spec", "feature"), [("random:ban=pass *", "bid"), (f"heuristic:{HOARDS}", "florins")]
)
def test_players_who_never_pass_or_never_convert_stay_in_range(spec, feature, edition, clips):
    game = load_edition("florence", edition, 3)
    state = game.new_state(1)
    agent = make_agent(spec, game)
    seen = []
    while not state.is_terminal:
        state.apply(agent.act(state))
        seen.append(state.observe(0)[game.observation_slices[feature]])
    assert (np.max(seen) == 1) == clips


@pytest.mark.parametrize("edition", [2, 3])
def test_the_expert_needs_no_training_and_has_a_protocol_in_its_edition(edition):
    game = load_edition("florence", edition)
    assert fitting_for(game, Fit()) is None
    protocol = protocol_of(game)
    assert (protocol.protocol, protocol.load("florence")) == (edition - 1, game)


def test_compared_editions_learn_from_the_same_start():
    sides = [load_edition("florence", 2), ms.load_game("florence")]
    starts = {fitting_for(side, Fit(compared_with=sides)).record["start"] for side in sides}
    assert starts == {file_hash(shipped_file(SHIPPED_GAME))}
