"""OpenSpiel."""

import random

import numpy as np
import pytest

import meeple_sim as ms
from meeple_sim.envs import register_openspiel
from tests import wager
from tests.core.envs.support import every_copier, every_game, players_at, smallest_and_largest
from tests.support import run_python

pytestmark = pytest.mark.extras

WITH_SECRETS = ["florence", "formaggio"]


def load(name, **parameters):
    import pyspiel

    assert register_openspiel() == [f"meeple_{game}" for game in ms.list_games()]
    return pyspiel.load_game(f"meeple_{name}", parameters)


def play(state, action):
    """Any draw gets the first outcome, which is that of the deal's own chance."""
    state.apply_action(action)
    if state.is_chance_node():
        state.apply_action(1)


def dealt(game, moves=0, seed=0):
    state = game.new_initial_state()
    dice = random.Random(seed)
    state.apply_action(0)
    for _ in range(moves):
        play(state, dice.choice(state.legal_actions()))
    return state


@every_game
@smallest_and_largest
def test_its_random_simulation_test_passes(name, size):
    import pyspiel

    game = load(name, players=players_at(name, size))
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


@every_game
def test_the_type_tells_the_truth(name):
    import pyspiel

    kind = load(name).get_type()
    kinds = pyspiel.GameType
    assert kind.chance_mode == kinds.ChanceMode.EXPLICIT_STOCHASTIC
    imperfect = kind.information == kinds.Information.IMPERFECT_INFORMATION
    assert imperfect == (name in WITH_SECRETS)


@every_game
def test_it_is_the_game_played_by_hand(name):
    game = load(name, players=3, rng_seed=6)
    dice = random.Random(0)
    theirs = dealt(game)
    ours = ms.load_game(name, players=3).new_state(seed=6)
    while not ours.is_terminal:
        assert theirs.current_player() == ours.current_player
        assert theirs.legal_actions() == ours.legal_actions()
        assert theirs.returns() == [0, 0, 0]
        assert theirs.observation_tensor(1) == ours.observe(1).tolist()
        assert theirs.observation_string(1) == ours.describe(1)
        action = dice.choice(ours.legal_actions())
        assert theirs.action_to_string(action) == ours.game.action_name(action)
        play(theirs, action)
        ours.apply(action)
    assert theirs.is_terminal() and theirs.returns() == ours.win_shares().tolist()


def test_thinking_does_not_use_up_deals():
    game = load("bombay", rules="open-country")
    by_hand = ms.load_game("bombay", rules="open-country")
    for deal in range(3):
        state = dealt(game)
        assert state.copy_state().to_dict() == by_hand.new_state(0, deal).to_dict()
        state.child(state.legal_actions()[0])
        game.observation_tensor_shape()


@every_game
@every_copier
def test_games_and_states_copy_in_mid_game(name, copier):
    game = load(name, players=3)
    state = dealt(game, moves=7)
    twin = copier(state)
    for each in (twin, state):
        dice = random.Random(1)
        while not each.is_terminal():
            each.apply_action(dice.choice(each.legal_actions()))
    assert twin.history() == state.history() and twin.returns() == state.returns()
    with pytest.warns(UserWarning, match="deals the same games in every copy"):
        assert dealt(copier(game)).copy_state().to_dict() == dealt(game).copy_state().to_dict()


@every_copier
def test_the_callers_generator_deals_as_in_its_own_card_games(copier):
    from open_spiel.python import rl_environment

    def deal(game, seed):
        env = rl_environment.Environment(game)
        env.seed(seed)
        env.reset()
        return env.get_state.copy_state().to_dict()["chance"]

    game = load("bombay")
    assert len({deal(copier(game), None) for _ in range(20)}) == 20
    assert deal(game, 1) == deal(game, 1) == deal(copier(game), 1) != deal(game, 2)


def test_the_outcomes_spell_the_number_of_the_deal():
    state = load("bombay", rng_seed=4).new_initial_state()
    for digit in (0, 0, 0, 0, 2, 255):
        state.apply_action(digit + 1)
    assert state.copy_state().to_dict() == ms.load_game("bombay").new_state(4, 767).to_dict()


def test_an_illegal_action_raises_and_changes_nothing():
    state = dealt(load("bombay"))
    before = state.serialize()
    with pytest.raises(ms.IllegalActionError, match="may not play 'end'"):
        state.apply_action(ms.load_game("bombay").action_id("end"))
    assert state.serialize() == before


@pytest.mark.parametrize("name", WITH_SECRETS)
def test_an_information_state_holds_a_seats_own_moves_and_not_a_rivals_hidden_ones(name):
    start = dealt(load(name))
    ends = {}
    for seed in range(8):
        state = start.clone()
        dice = random.Random(seed)
        while state.current_player() == 0:
            play(state, dice.choice(state.legal_actions()))
        ends[tuple(state.history())] = state
    assert len(ends) > 1
    assert len({state.information_state_string(0) for state in ends.values()}) == len(ends)
    assert len({state.information_state_string(1) for state in ends.values()}) == 1


def test_an_information_state_recalls_what_the_position_has_forgotten():
    start = dealt(load("bombay"))
    ends = []
    for detour in ("bonus6", "plain1"):
        ends.append(start.clone())
        for action in (f"move {detour}", "move start"):
            ends[-1].apply_action(ends[-1].string_to_action(action))
    assert ends[0].observation_tensor(1) == ends[1].observation_tensor(1)
    assert ends[0].information_state_string(1) != ends[1].information_state_string(1)


@pytest.mark.parametrize("name", WITH_SECRETS)
def test_a_resampled_state_keeps_the_movers_view_and_loses_the_secrets(name):
    state = dealt(load(name))
    dice = random.Random(0)
    while state.current_player() == 0:
        play(state, state.legal_actions()[-1])
    sample = state.resample_from_infostate(1, dice.random)
    assert (sample.current_player(), sample.legal_actions()) == (1, state.legal_actions())
    assert sample.information_state_string() == state.information_state_string()
    assert sample.observation_tensor() == state.observation_tensor()
    assert sample.observation_tensor(0) != state.observation_tensor(0)


def test_a_resampled_state_holds_no_trace_of_the_deal_or_of_a_rivals_secret_choices():
    game = load("florence")
    start = dealt(game)
    ends = []
    for choice in (0, -1):
        ends.append(state := start.clone())
        while state.current_player() == 0:
            play(state, state.legal_actions()[choice])
    assert ends[0].history() != ends[1].history()
    first, second = (state.resample_from_infostate(1, lambda: 0.5) for state in ends)
    assert first.history() == second.history() == []
    assert first.copy_state() == second.copy_state()
    assert first.information_state_string(0) == second.information_state_string(0)

    spelt = game.new_initial_state()
    for _ in range(6):
        spelt.apply_action(1)
    samples = [state.resample_from_infostate(1, lambda: 0.5) for state in (spelt, start)]
    assert vars(samples[0]) == vars(samples[1])


@every_game
def test_no_move_of_a_clone_shows_a_draw_that_is_still_to_come(name):
    state = dealt(load(name, players=3))
    dice = random.Random(0)
    draws = 0
    while not state.is_terminal():
        before = state.copy_state()
        seat = state.current_player()
        action = dice.choice(state.legal_actions())
        state.apply_action(action)
        if state.is_chance_node():
            draws += 1
            assert state.copy_state() == before
            state.apply_action(dice.choice(state.legal_actions()))
            continue
        before.position.key = dice.getrandbits(63)  # so under any other chance
        before.apply(action, seat)
        assert before.key() == state.copy_state().key()
    assert 0 < draws < len(state.history()) / 3


def test_a_draw_has_the_odds_of_the_rules():
    import pyspiel

    register_openspiel("tests.wager:WAGER")
    game = pyspiel.load_game("meeple_wager")
    odds = game.game.config.odds / wager.ODDS_OUT_OF
    won = []
    for _ in range(8):
        state = dealt(game)
        assert state.child(wager.SHARE).is_terminal()
        state.apply_action(wager.GAMBLE)
        assert state.returns() == [0, 0, 0]
        with pytest.raises(ms.MeepleError, match="chance node"):
            state.resample_from_infostate(0, random.random)
        with pytest.raises(ms.IllegalActionError, match="from 1 to 256, not 0"):
            state.apply_action(0)
        outcomes = state.chance_outcomes()
        won.append(sum(share * state.child(each).returns()[0] for each, share in outcomes))
    assert 0 < min(won) < max(won) < 1
    assert np.mean(won) == pytest.approx(odds, abs=0.04)  # four standard errors


@every_game
def test_its_bots_play_a_whole_game(name):
    import pyspiel
    from open_spiel.python.algorithms import evaluate_bots, ismcts, mcts

    game = load(name, players=3)
    dice = np.random.RandomState(0)
    rollouts = mcts.RandomRolloutEvaluator(1, dice, max_length=5)
    bots = [mcts.MCTSBot(game, 2, 4, rollouts, random_state=dice)]
    bots += [pyspiel.make_uniform_random_bot(seat, seat) for seat in (1, 2)]
    if name in WITH_SECRETS:
        bots[1] = ismcts.ISMCTSBot(game, rollouts, 2, 4, random_state=dice)
        bots[1].set_resampler(lambda state, seat: state.resample_from_infostate(seat, dice.rand))
        bots[1].restart_at = lambda state: None  # OpenSpiel's own lacks it
    returns = evaluate_bots.evaluate_bots(game.new_initial_state(), bots, dice)
    assert len(returns) == 3 and sum(returns) == pytest.approx(1)


def test_its_rl_environment_plays_a_whole_game():
    from open_spiel.python import rl_environment

    env = rl_environment.Environment(load("bombay", players=2))
    step = env.reset()
    while not step.last():  # both merchants consolidate throughout, and end level
        step = env.step([0])
    assert step.rewards == [0.5, 0.5]


def test_a_state_outlives_its_games_name_and_python_exits_cleanly():
    script = """
import gc, pyspiel
from meeple_sim.envs import register_openspiel
register_openspiel()
state = pyspiel.load_game("meeple_bombay(players=2)").new_initial_state()
gc.collect()
state.apply_action(0)
print(state.clone().action_to_string(0))
"""
    assert run_python("-c", script)[0] == "consolidate\n"
