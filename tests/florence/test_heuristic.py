"""The heuristic plays a game that a player would recognise."""

import pytest

from agents import make_agent
from experiments import simulate
from tests.florence.scenes import SHIPPED_GAME, Scene
from tests.support import moves

GAMES = 200


@pytest.fixture(scope="module")
def self_play():
    return simulate("florence", agents=["heuristic"], games=GAMES, seed=1).results


def choice(scene):
    scene.check()
    return scene.game.action_name(make_agent("heuristic", scene.game).act(scene.state))


def test_it_beats_three_random_players():
    results = simulate("florence", agents=["heuristic", *["random"] * 3], games=GAMES).results
    assert results[results.agent == "heuristic"].win.mean() >= 0.9


def test_its_winners_score_as_tournament_players_do(self_play):
    assert self_play[self_play["rank"] == 1].score.mean() > 53
    assert self_play.works.mean() > 5


def test_it_pays_most_for_jesters_and_then_for_recruiting_cards(self_play):
    prices = self_play.groupby("item_2", observed=True).price_2.mean().sort_values()
    assert list(prices.index[-2:]) == ["recruiting", "jester"]


def test_it_bids_by_the_rules_in_force():
    results = simulate("florence", agents=["heuristic"], games=GAMES, overrides={"jester_value": 0})
    assert results.results.jesters.mean() < 0.5


def test_it_converts_late():
    income = [0] * 7
    converted = [0] * 7
    for seed in range(5):
        state = SHIPPED_GAME.new_state(seed)
        for _, action in moves(state, randomness=0):
            verb, _, points = SHIPPED_GAME.action_name(action).partition(" ")
            if verb == "convert":
                income[state.record.round] += 100 * state.record.work_value
                converted[state.record.round] += 200 * int(points)
    assert sum(converted[:3]) / sum(income[:3]) < 0.5
    assert converted[6] / income[6] > 0.9


def test_it_provides_for_the_professions_in_its_hand():
    scene = Scene(hires_per_turn=0).hold("theologian", "philosopher", "mathematician")
    assert choice(scene) == "build university"
    scene = Scene(auction=True, **{"supply.jester": 0, "supply.recruiting": 0})
    assert choice(scene.hold("botanist", "goldsmith", "dramatist")) == "open park"


def test_it_keeps_the_profession_that_it_can_please():
    scene = (
        Scene().own("theater", "lake").on_top("lawyer", "botanist", "poet", "sculptor", "goldsmith")
    )
    assert choice(scene.play("hire")) == "keep poet"


def test_it_chooses_the_landscape_that_its_professions_wish_for():
    scene = Scene(auction=True, players=2).hold("botanist", "goldsmith", "poet")
    assert choice(scene.win("landscape")) == "choose park"


@pytest.mark.parametrize(("rivals_cards", "action"), [(0, "hold"), (1, "recruit poet")])
def test_it_recruits_at_once_only_if_a_rival_could_be_first(rivals_cards, action):
    scene = Scene(auction=True).own("theater").table("lawyer", "poet", seat=1)
    scene.own(*["recruiting"] * rivals_cards, seat=2)
    assert choice(scene.win("recruiting")) == action


def test_it_spends_every_bonus_card_on_its_last_work():
    scene = Scene(round=7, minimum_values=[1]).own("lake", seat=2).hold("poet", "lakes", seat=2)
    assert choice(scene.play("work poet")) == "play lakes"
    assert choice(scene.play("play lakes")) == "convert 3"
