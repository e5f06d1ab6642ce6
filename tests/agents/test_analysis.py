"""What agents say of each choice. The wager's values are worked out from its rules."""

import numpy as np
import pytest

import meeple_sim as ms
from agents import make_agent
from agents.expert.agent import TEMPERATURE
from tests.agents.expert.test_expert import greedy
from tests.core.agent.test_batched import Many
from tests.support import GAMES, moves
from tests.wager import CALL, CROWN, DEFER, GAMBLE, SHARE, WAGER

THINKERS = ["expert", "expert:sims=3", "mcts:sims=3", "flat:sims=3"]


def positions(name, every):
    state = ms.load_game(name).new_state(3)
    return [state.copy() for step, _ in enumerate(moves(state)) if step % every == 7]


@pytest.mark.parametrize("kind", ["flat", "expert"])
def test_the_chances_to_win_are_those_of_the_rules(kind, tmp_path):
    game = ms.load_game(WAGER, overrides={"odds": 9})
    spec = "flat:sims=6000" if kind == "flat" else f"{greedy(game, tmp_path)},draws=1000"
    found = make_agent(spec, game).analyse(game.new_state())
    assert found.mask.tolist() == [True] * CROWN + [False] * 3
    assert found.win_chances[SHARE] == pytest.approx(1 / 3)
    assert found.win_chances[GAMBLE] == pytest.approx(9 / 12, abs=0.05)
    assert found.win_chances[CALL:CROWN] == pytest.approx([1 / 3] * 3, abs=0.05)
    assert np.isnan(found.action_values[CROWN:]).all()


def test_the_expert_values_each_choice_at_the_end_of_its_turn(tmp_path):
    """The judge is seat 0 itself, and so to defer wins, two actions on."""
    game = ms.load_game(WAGER, overrides={"odds": 0, "judge": 0})
    found = make_agent(greedy(game, tmp_path), game).analyse(game.new_state())
    assert found.win_chances[[GAMBLE, DEFER]].tolist() == [0, 1]
    assert np.nanargmax(found.action_values) == DEFER
    weights = np.exp(found.action_values[:CROWN].astype(float) / TEMPERATURE)
    assert found.policy[:CROWN] == pytest.approx(weights / weights.sum(), abs=1e-6)


def test_a_tree_gives_its_visits_and_their_means():
    game = ms.load_game(WAGER, overrides={"odds": 12})
    found = make_agent("mcts:sims=200,margin=0,ban=defer", game).analyse(game.new_state())
    assert found.action == GAMBLE == found.policy.argmax()
    assert found.action_values[[SHARE, GAMBLE]] == pytest.approx([1 / 3, 1])
    assert found.policy * 200 == pytest.approx((found.policy * 200).round(), abs=1e-4)
    assert found.mask[DEFER] and found.policy[DEFER] == 0 and np.isnan(found.action_values[DEFER])


@pytest.mark.parametrize("spec", THINKERS)
@pytest.mark.parametrize("name", GAMES)
def test_every_choice_is_valued_from_what_the_seat_knows_and_play_is_unchanged(name, spec):
    states = positions(name, 60)
    asked, unasked = (make_agent(spec, states[0].game, 5) for _ in range(2))
    for state in states:
        found = asked.analyse(state)
        seat = state.current_player
        other = asked.analyse(state.determinize(seat, 1), seat)
        np.testing.assert_equal(vars(found), vars(other))
        assert found.action == asked.act(state) == unasked.act(state)
        assert np.flatnonzero(found.mask).tolist() == state.legal_actions()
        assert found.policy[found.mask].sum() == pytest.approx(1) == found.policy.sum()
        valued = found.mask & (found.mask.sum() > 1)
        assert (np.isfinite(found.action_values) == valued).all()
        assert ((found.win_chances >= 0) & (found.win_chances <= 1) == valued).all()


def test_an_agent_that_does_not_look_ahead_gives_only_probabilities():
    game = ms.load_game(WAGER)
    state = game.new_state()
    uniform = make_agent("random", game).analyse(state)
    assert uniform.policy[:CROWN] == pytest.approx([1 / CROWN] * CROWN)
    sure = make_agent(lambda view: "defer", game).analyse(state)
    assert sure.policy.tolist() == np.eye(game.num_actions)[DEFER].tolist()
    assert np.isnan([uniform.action_values, sure.win_chances]).all()


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    "spec", ["expert", "mcts:sims=3", Many(2)], ids=["expert", "mcts", "batched"]
)
def test_a_row_of_states_is_its_states_analysis(spec, threads):
    """In a simultaneous game, for seats that are not the lowest, and with one game over."""
    singles = positions("formaggio", 40)
    seats = [state.to_move[-1] for state in singles]
    (over,) = ms.States.of(singles[:1]).rollout()
    states = ms.States.of([*singles, over], threads=threads)
    agent = make_agent(spec, over.game)
    found = agent.analyse(states, [*seats, 0])
    for row, (state, seat) in enumerate(zip(singles, seats, strict=True)):
        expected = vars(agent.analyse(state, seat))
        np.testing.assert_equal({name: getattr(found, name)[row] for name in expected}, expected)
    assert found.action[-1] == -1 and not found.mask[-1].any() and not found.policy[-1].any()
    assert np.isnan(found.action_values[-1]).all()
    assert agent.analyse(states[:0]).policy.shape == (0, over.game.num_actions)
    assert agent.act(singles[0], seats[0]) == found.action[0]


def test_a_seat_that_is_not_to_move_is_refused():
    game = ms.load_game(WAGER)
    with pytest.raises(ms.IllegalActionError, match="seat 1 is not to move"):
        make_agent("random", game).analyse(game.new_state(), 1)
    with pytest.raises(ms.IllegalActionError, match="row 1: seat 2 is not to move"):
        make_agent("random", game).analyse(game.new_states(2), [0, 2])
