"""What the batched search chooses."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

import meeple_sim as ms
from agents import BatchSearch
from agents.search.batched.noise import dirichlet
from agents.search.batched.selection import visits_due
from tests.agents.batched.penalty import KEEPER, PENALTY, SETTLE
from tests.agents.batched.support import along, arbitrary, both_selections, ignorant, same
from tests.support import GAMES, play
from tests.wager import DEFER, WAGER


def wagers(selection, sims, states=30, **rules):
    game = ms.load_game(WAGER, overrides=rules)
    search = BatchSearch(game, sims, selection=selection)
    return search.run(map(game.new_state, range(states)), ignorant(game))


def names(result):
    return Counter(map(ms.load_game(WAGER).action_name, result.action))


@both_selections
def test_it_credits_a_seat_that_moves_twice_running(selection):
    assert names(wagers(selection, 400, judge=0)) == {"defer": 30}  # and then crowns itself


@both_selections
def test_it_expects_each_rival_to_play_for_itself(selection):
    result = wagers(selection, 2000, judge=1, odds=0)
    assert result.policy[:, DEFER].max() < 0.05  # a judge who crowned at random would give a third


@both_selections
def test_it_weighs_chance_by_its_odds(selection):
    assert names(wagers(selection, 2000, judge=1, odds=9)) == {"gamble": 30}
    assert "gamble" not in names(wagers(selection, 2000, judge=1, odds=1))


@both_selections
def test_it_cannot_call_the_hidden_coin(selection):
    game = ms.load_game(WAGER)
    result = wagers(selection, 100, 400, judge=1, odds=0)
    calls = [(deal, game.action_name(action)) for deal, action in enumerate(result.action)]
    right = [
        name == f"call {game.new_state(deal).record.coin}" for deal, name in calls if "call" in name
    ]
    assert len(right) > 100
    assert stats.binomtest(sum(right), len(right), 1 / 3).pvalue > 0.001


@pytest.mark.extras
def test_no_rival_answers_a_move_that_is_hidden_from_it():
    game = ms.load_game(PENALTY)
    result = BatchSearch(game, 3000).run([game.new_state()] * 20, ignorant(game))
    assert SETTLE not in result.action
    assert result.value[:, 0].mean() == pytest.approx(2 / 3, abs=0.05)
    kicked = [play(game.new_state(), "left")] * 20
    result = BatchSearch(game, 3000).run(kicked, ignorant(game), seats=[KEEPER] * 20)
    assert result.value[:, 0].mean() == pytest.approx(1 / 3, abs=0.05)


@pytest.mark.parametrize("name", ["florence", "formaggio"])
def test_only_the_searcher_values_a_position_with_secrets(name):
    game = ms.load_game(name)

    def vain(seen, masks):
        return masks, np.eye(game.players)[[0] * len(seen)]

    states = along(game, 0, every=3)[:20]  # far from the end
    result = BatchSearch(game, 20).run(states, vain, seats=[each.to_move[-1] for each in states])
    assert (result.value == [1, 0, 0, 0]).all()


def test_values_are_clockwise_from_the_mover():
    game = ms.load_game("bombay")
    worth = np.array([0.1, 0.2, 0.3, 0.4])  # by seat

    def evaluate(seen, masks):
        # Seat 0 is the first player of the first set.
        seats = -seen[:, game.observation_slices["first_player"]].argmax(axis=1)
        return masks, worth[(seats[:, None] + np.arange(4)) % 4]

    states = [play(game.new_state(), *["consolidate"] * seat) for seat in range(4)]
    expected = [np.roll(worth, -seat) for seat in range(4)]
    assert BatchSearch(game).run(states, evaluate).value == pytest.approx(np.array(expected))


@both_selections
@pytest.mark.parametrize("name", GAMES)
def test_it_does_not_peek(name, selection):
    game = ms.load_game(name)
    states = along(game, 3, every=7)
    seats = [state.to_move[-1] for state in states]
    guesses = [state.determinize(seat, 5) for state, seat in zip(states, seats, strict=True)]
    saved = states[1].to_dict()
    true, guessed = (
        BatchSearch(game, 12, selection=selection).run(each, arbitrary(game), seats=seats)
        for each in (states, guesses)
    )
    assert same(true, guessed)
    assert states[1].to_dict() == saved
    for state, seat, action, policy in zip(states, seats, true.action, true.policy, strict=True):
        assert {action, *np.flatnonzero(policy)} <= set(state.legal_actions(seat))
        assert policy.sum() == pytest.approx(1, abs=1e-5)


# From mctx 0.0.71 on Pgx's Connect Four, with this evaluator, 50 simulations, no noise, and values
# that are not rescaled: the action, the policy and the root's value after each line of play.
MCTX = {
    "puct": {
        "33": (4, [0.14, 0.02, 0.2, 0.06, 0.32, 0.02, 0.24], 0.4886),
        "303152": (2, [0.1, 0.26, 0.3, 0.14, 0.02, 0.06, 0.12], 0.5054),
        "010262": (1, [0.14, 0.24, 0.08, 0.08, 0.06, 0.18, 0.22], 0.5049),
    },
    "gumbel": {
        "33": (4, [0.115, 0.0317, 0.0836, 0.0322, 0.4392, 0.0307, 0.2677], 0.4788),
        "303152": (2, [0.1056, 0.2277, 0.4117, 0.0891, 0.0413, 0.0478, 0.0768], 0.5106),
        "010262": (1, [0.1258, 0.3729, 0.1173, 0.0342, 0.0364, 0.2199, 0.0935], 0.501),
    },
}


@both_selections
def test_it_agrees_with_mctx(selection):
    game = ms.load_game("connect_four")

    def evaluate(seen, masks):
        priors, values = arbitrary(game)(seen, masks)
        return priors, np.stack([values[:, 0], 1 - values[:, 0]], axis=1)

    search = BatchSearch(game, 50, selection=selection, considered=5, value_scale=0.25)
    for line, (action, policy, value) in MCTX[selection].items():
        result = search.run([play(game.new_state(), *map(int, line))], evaluate)
        assert result.action == [action]
        assert result.policy[0] == pytest.approx(policy, abs=2e-4)
        assert result.value[0] == pytest.approx([value, 1 - value], abs=2e-4)


def test_sequential_halving_splits_its_budget_between_its_phases():
    # Four phases of 50 give 16 actions 3 visits, 8 another 6, 4 another 12, and 2 what is left.
    due = Counter(visits_due(16, 200, simulation) for simulation in range(200))
    assert [due[visits] for visits in range(49)] == [16] * 3 + [8] * 6 + [4] * 12 + [2] * 28


PRIORS = np.array([0.4, 0.25, 0.15, 0.1, 0.05, 0.05, 0])


def openings(count, sims, selection, **exploration):
    game = ms.load_game("connect_four")
    return BatchSearch(game, sims, selection=selection).run(
        [game.new_state()] * count,
        lambda seen, _: (np.tile(PRIORS, (len(seen), 1)), np.full((len(seen), 2), 0.5)),
        **exploration,
    )


def fits(actions, weights):
    counts = np.bincount(actions, minlength=len(weights))
    possible = weights > 0
    expected = len(actions) * weights[possible].astype(float) / weights.sum(dtype=float)
    return not counts[~possible].any() and stats.chisquare(counts[possible], expected).pvalue > 1e-3


def test_gumbel_draws_by_the_priors_where_values_are_level():
    result = openings(3000, 8, "gumbel", temperature=1)
    assert fits(result.action, PRIORS)
    assert result.policy[0] == pytest.approx(PRIORS)
    assert set(openings(50, 8, "gumbel").action) == {0}


def test_puct_draws_by_the_visits_at_a_temperature():
    result = openings(3000, 20, "puct", temperature=0.5)
    assert result.policy[0] == pytest.approx(PRIORS)  # level values leave only the priors
    assert fits(result.action, PRIORS**2)
    assert set(openings(50, 20, "puct").action) == {0}


def test_root_noise_takes_its_share_of_the_priors():
    policy = openings(1000, 60, "puct", noise=0.5).policy
    assert policy.mean(axis=0) == pytest.approx(PRIORS / 2 + 1 / 14, abs=0.015)
    assert policy[:, -1].std() > 0.05


@pytest.mark.parametrize("alpha", [0.3, 4])
def test_the_noise_is_dirichlet(alpha):
    draws = np.zeros((1500, 3))
    for key, row in enumerate(draws):
        dirichlet(row, alpha, key)
    assert stats.kstest(draws[:, 0], stats.beta(alpha, 2 * alpha).cdf).pvalue > 0.001


def test_ties_fall_at_random():
    game = ms.load_game("connect_four")
    assert fits(
        BatchSearch(game, 7).run([game.new_state()] * 700, ignorant(game)).action, np.ones(7)
    )


def test_a_finished_game_is_worth_its_win_and_its_lead():
    game = ms.load_game(WAGER, overrides={"judge": 1})
    search = BatchSearch(game, 1, score_weight=0.25)
    winner = 0.75 + 0.25 * 10 / 10
    loser = 0.25 * -5 / 10
    assert search.final_values([0, 0, 1], [0, 0, 10]) == pytest.approx([loser, loser, winner])
    crowning = np.eye(game.num_actions)[[game.action_id("crown 2")]]
    result = search.run([play(game.new_state(), "defer")], lambda *_: (crowning, [[0.25] * 3]))
    assert 2 * result.value[0] - 0.25 == pytest.approx([loser, winner, loser])  # seats 1, 2 and 0


def test_a_lone_player_plays_for_its_score():
    game = ms.load_game("formaggio", 1)
    assert BatchSearch(game).final_values([1], [game.definition.typical_score * 2]) == [2]


def test_a_forced_move_is_evaluated_once():
    game = ms.load_game("bombay", overrides={"costs.move": 4, "costs.move_to_hill": 4})
    calls = []

    def evaluate(seen, masks):
        calls.append(len(seen))
        return masks, [[0.1, 0.2, 0.3, 0.4]]

    result = BatchSearch(game).run([game.new_state()], evaluate)
    assert (calls, game.action_name(result.action[0])) == ([1], "consolidate")
    assert result.value[0] == pytest.approx([0.1, 0.2, 0.3, 0.4])
