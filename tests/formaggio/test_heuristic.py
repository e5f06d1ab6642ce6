"""The heuristic: how well it plays, what its games look like, and what it listens to."""

import pytest
from scipy.stats import chisquare

from agents import make_agent
from experiments import simulate
from formaggio_sim.records import AGE_NAMES, VENUE_NAMES
from tests.formaggio.table import (
    cover,
    deal_wine,
    float_gondolas,
    give,
    load,
    rotate,
    table,
    table_1,
)
from tests.support import play


@pytest.fixture(scope="module")
def self_play():
    return simulate(load(), "heuristic", games=4000, seed=1).results


def choices(state, seeds=20):
    """What seat 0 plays, over several agent seeds."""
    agents = (make_agent("heuristic", state.game, seed) for seed in range(seeds))
    return {state.game.action_name(agent.act(state)) for agent in agents}


@pytest.mark.parametrize("edition", [1, 2])
def test_it_beats_three_random_players(edition):
    results = simulate(
        load(edition=edition), ["heuristic", "random", "random", "random"], games=1000
    ).results
    assert results[results.agent == "heuristic"].win.mean() >= 0.9


def test_its_games_last_12_to_20_turns(self_play):
    assert self_play.turns.between(12, 20).mean() > 0.95
    assert not self_play.capped.any()


@pytest.mark.parametrize("kind", [*VENUE_NAMES, *AGE_NAMES])
def test_it_uses_every_venue_and_age(self_play, kind):
    cheeses = self_play[f"cheeses_{kind}"]
    assert cheeses.mean() > 1
    assert (cheeses.groupby(self_play.game).sum() > 0).mean() > 0.99


def test_it_uses_parlours_structures_orders_and_fruit(self_play):
    assert (self_play[["parlours", "structures", "orders", "score_fruit"]].mean() > 1).all()


def test_four_seats_win_alike(self_play):
    assert chisquare(self_play.groupby("seat").win.sum()).pvalue > 0.001


@pytest.mark.parametrize(
    ("overrides", "column"),
    [
        ({"vigneto.tiles.gold.bottles": 15}, "cheeses_gold"),
        ({"ageing.platinum": 1}, "cheeses_platinum"),
        ({"order_points": {"points": [10], "each_more": 10}}, "orders"),
        ({f"boards.{board}.parlours.5.cost": 1 for board in "1234"}, "parlours"),
        ({"structure_points": 20}, "structures"),
    ],
)
def test_it_does_more_of_what_the_rules_reward(self_play, overrides, column):
    changed = simulate(load(4, overrides), "heuristic", games=300, seed=1).results
    assert changed[column].mean() > 1.05 * self_play[column].mean()


def test_it_keeps_its_workers_busy():
    state = play(give(table(), structures=2), "build barn")
    agent = make_agent("heuristic", state.game)
    while 0 in state.to_move:
        state.apply(agent.act(state))
    assert min(state.record.players[0].back_on) > 0


def test_it_concentrates_on_a_line_that_it_has_started():
    state = play(table_1("banca"), "gather 1 blue")
    assert "make banca 21" not in choices(state)
    assert choices(cover(state, "banca", 3, 7, 12, 17)) == {"make banca 21"}


def test_it_makes_the_cheese_that_is_on_order():
    state = give(table(), orders=["blue silver"])
    state.record.players[0].spent[1] = 6
    assert choices(play(state, "gather 1 soft")) == {"make vigneto 11"}


def test_it_sends_a_gondola_between_its_own_cheeses_and_not_to_a_rivals():
    state = cover(cover(table_1("venezia"), "venezia", 2), "venezia", 4, seat=1)
    assert choices(play(state.copy(), "make venezia 3")) == {"gondola 2-3"}
    tied = choices(play(float_gondolas(state, "2-3"), "make venezia 3"), seeds=40)
    assert tied == {"gondola 3-10", "gondola 1-2", "gondola 2-9"}


def test_on_the_last_turn_it_makes_the_oldest_cheese():
    state = table(overrides={"max_turns": 1})
    assert choices(play(state, "gather 1 soft")) == {"make vigneto 9"}


@pytest.mark.parametrize(("icons", "end"), [("xr", "left"), ("wx", "right")])
def test_it_joins_a_tile_at_the_end_that_matches(icons, end):
    state = play(deal_wine(table(), {4: "rw", 20: icons}), "make vigneto 4")
    assert choices(play(rotate(state, 4), "make vigneto 20")) == {f"wine {end}"}


def test_it_sends_a_gondola_to_the_canal_that_touches_three_of_its_cheeses():
    state = cover(table("venezia"), "venezia", 2, 9)
    assert choices(play(state, "make venezia 3")) == {"gondola 2-3-9"}


def test_it_enters_a_new_region_once_it_has_flags():
    state = cover(table("regioni", overrides={"max_turns": 1}), "regioni", 19, 20, 21)
    assert choices(play(state, "gather 1 blue")) == {"make regioni 17"}


def test_it_completes_a_column():
    state = cover(table("banca", overrides={"max_turns": 1}), "banca", 1, 2, 7, 8, 19)
    assert choices(play(state, "gather 1 soft")) == {"make banca 13"}
