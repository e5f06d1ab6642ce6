"""A training leaves the path: by gifts, strategies, forks and perturbed rules."""

import numpy as np
import pytest

import meeple_sim as ms
from agents.expert.exploration import perturbations, strategies_of
from agents.expert.network import network_over, parameter_count
from agents.expert.panel import input_names, read_panel, shipped_file
from agents.expert.samples import NO_SEAT
from agents.expert.selfplay import new_selfplay, play_games
from agents.expert.settings import LookaheadSettings, Settings
from agents.expert.training import going_on
from meeple_sim.compiled import Float32, as_numpy, new_array

ON_THE_PATH = {"exploration": 0, "forks": 0, "gifts": 0, "commitment": 0, "watching": 0}


def played(name="bombay", heuristic_share=0.0, **changes):
    """Samples, and their traits. In Bombay a blank network only ever takes the sure rupee."""
    game = ms.load_game(name)
    widths = [len(input_names(game.trait_names, {})), 8, 8]
    settings = Settings(**{"td_lambda": 1} | ON_THE_PATH | changes)
    lookahead = LookaheadSettings(finalists=1)
    selfplay = new_selfplay(game, widths, settings, lookahead, game.layout.max_steps)
    blank = network_over(new_array(Float32, parameter_count(widths)), widths)
    count = play_games(selfplay, blank, heuristic_share, 1)
    samples = selfplay.samples
    inputs = as_numpy(samples.inputs).reshape(len(samples.rows), -1)[:count]
    return as_numpy(samples.rows)[:count], dict(zip(game.trait_names, inputs.T, strict=False))


def test_a_gift_reaches_the_samples_and_no_earlier_target():
    rows, traits = played()
    assert not (rows["present_lead"] > 0.2).any()
    assert not traits["load.0"].any() and not traits["empire.clients"].any()
    rows, traits = played(gifts=1)
    assert traits["load.0"].any() and traits["empire.clients"].any()
    assert not rows["explored"].any()


def test_a_committed_seat_leaves_its_own_choice():
    assert not played()[0]["explored"].any()
    rows, traits = played(commitment=1)
    assert rows["explored"].any()
    assert len(np.unique(traits["place.open_cities.0"])) > 1  # so some have walked


def test_a_fork_is_a_move_that_was_not_played_with_the_value_of_its_best_line():
    rows, traits = played(forks=1)
    forks = rows["seat"] == NO_SEAT
    assert forks.sum() > len(rows) / 4
    assert not traits["clock.action_points.2"][forks].any()
    assert traits["clock.action_points.0"][forks].all()
    on_path, _ = played()
    assert rows[~forks].tolist() == on_path.tolist()
    # The seat can always end its turn there, and sometimes it can still earn.
    gains = (rows["final_lead"] - rows["present_lead"])[forks]
    assert gains.min() == pytest.approx(0, abs=1e-6)
    assert gains.max() > 0.1


def test_a_target_is_the_next_positions_value_and_not_the_best_that_the_look_ahead_saw():
    """A blank network values a position at its present lead."""
    for search_targets in (False, True):
        rows, _ = played("formaggio", td_lambda=0, exploration=0.1, search_targets=search_targets)
        own = rows[rows["seat"] == 0][:25]  # all in the first game
        chosen = ~own["explored"][1:]
        follows = np.allclose(own["final_lead"][:-1][chosen], own["present_lead"][1:][chosen])
        assert follows != search_targets


def test_every_seat_learns_from_a_closed_auction_and_none_from_a_raise():
    rows, traits = played("florence", heuristic_share=1.0)
    assert not traits["auction.rival_bid"].any()
    assert len(np.unique(traits["auction.own_bid"])) == 2  # nothing, and the opening bid
    opened = np.flatnonzero(traits["auction.own_bid"])
    assert len(opened) > 100
    assert all(rows["seat"][at + 1 : at + 5].tolist() == [0, 1, 2, 3] for at in opened)


def test_a_training_strays_less_when_it_goes_on_from_a_panel():
    start = read_panel(shipped_file(ms.load_game("bombay")))
    first, further = (going_on(Settings(), each) for each in (None, start))
    assert 0 < further.exploration < first.exploration
    assert 0 < further.commitment < first.commitment
    assert going_on(Settings(exploration=0.5), start).exploration == 0.5


def test_strategies_come_from_the_words_of_labels():
    florence = strategies_of(ms.load_game("florence"))
    assert florence["jester"] == ["open jester", "bid jester"]
    formaggio = strategies_of(ms.load_game("formaggio"))
    assert {f"gather orders {plot}" for plot in "123"} <= set(formaggio["orders"])
    assert "build headquarters" in formaggio["build"]
    assert not {"1", "end", "gondola"} & set(formaggio)


def test_each_plain_number_is_perturbed_both_ways_where_the_rules_allow():
    changes = [each.rule_changes for each in perturbations(ms.load_game("bombay"))]
    assert all(len(each) == 1 for each in changes)
    for wanted in ({"palaces": 3}, {"palaces": 7}, {"palace_toll": 0}, {"action_points": 4}):
        assert wanted in changes
