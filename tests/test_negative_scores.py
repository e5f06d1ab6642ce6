"""A game of penalties, in which every score is negative: all that plays it must seek the least."""

import dataclasses

import numpy as np
import pytest

import meeple_sim as ms
from agents import make_agent
from experiments import balance, load_run, simulate, train
from meeple_sim.envs import vector_env
from meeple_sim.kit import NO_VALUE, Int32, Record, Statistic, jit
from tests import wager

FINE = 30


@jit
def fined(rules, state, seat, score):
    score.points = state.points[seat] - FINE


def penalties(typical_score=-25, **changes):
    """Seat 0 is also the judge, so it wins by deferring and crowning itself: -20 against -30."""
    changes |= {"score_parts": fined, "typical_score": typical_score}
    return ms.load_game(dataclasses.replace(wager.WAGER, **changes))


@pytest.mark.parametrize("typical_score", [-25, 0])
@pytest.mark.parametrize("spec", ["mcts:sims=200,margin=1", "flat:sims=200,margin=1"])
def test_search_plays_to_win(spec, typical_score):
    game = penalties(typical_score)
    state = game.new_state()
    state.apply("defer")
    assert game.action_name(make_agent(spec, game).act(state)) == "crown 0"


def test_a_forfeit_pays_no_more_than_playing():
    def with_lowest(config, players, rules):
        return dataclasses.replace(wager.prepare(config, players, rules), lowest_score=-FINE)

    for game, paid in ((penalties(), -100), (penalties(prepare=with_lowest), -FINE)):
        env = vector_env(game, 2, reward="score", seat=0)
        env.reset(seed=0)
        rewards = env.step(np.array([game.action_id(name) for name in ("share", "crown 0")]))[1]
        assert rewards.tolist() == [-FINE, paid]
        assert ms.check_game(game).warnings == ()
    (warning,) = ms.check_game(penalties(typical_score=5)).warnings
    assert "scored -30, so a learner would gain by forfeiting" in warning


@pytest.mark.extras
@pytest.mark.parametrize(
    ("agent", "steps", "typical_score"),
    [("expert", 2000, -25), ("expert", 2000, 0), ("policy", 20_000, -25)],
)
def test_learners_play_to_win(agent, steps, typical_score, tmp_path):
    game = penalties(typical_score)
    size = {"members": 1} if agent == "expert" else {}
    config = {"checkpoints": 1, "evaluation_games": 3}
    trained = train(game, tmp_path, steps, agent=agent, config=config, threads=1, **size)
    # The expert trusts one sample of the secrets, in which some call or gamble is a sure win.
    spec = trained.agent + ",ban=call *|gamble" * (agent == "expert")
    run = simulate(game, [spec, "random", "random"], 200, rotate=False)
    assert run.summary("seat").win[0] > 0.8  # at random it wins a third or so


@pytest.mark.extras
def test_a_report_takes_the_least_negative_score_for_the_best(tmp_path):
    study = balance(penalties(), "mcts:sims=50", 200, out=tmp_path, threads=1)
    assert study.seats.score.between(-FINE, wager.PRIZE - FINE).all()
    assert study.seats.score.idxmax() == study.seats.win.idxmax() == 0
    assert "eat 0" in study.findings[0]


class Accounts(Record):
    debt: Int32
    loan: Int32
    lender: Int32


@jit
def keep_accounts(rules, state, seat, found):
    found.debt = -seat
    found.loan = -7 if seat == 0 else NO_VALUE
    found.lender = seat - 1


@jit
def note_debt(rules, before, after, seat, action, found):
    found.debt = -1


def with_accounts(config, players, rules):
    columns = [Statistic("debt"), Statistic("loan"), Statistic("lender", levels=["bank", "friend"])]
    layout = wager.prepare(config, players, rules)
    return dataclasses.replace(layout, statistics=columns, figures=columns)


def test_a_negative_statistic_is_a_number_and_a_missing_one_is_null(tmp_path):
    accounts = {"statistics": Accounts, "measure": keep_accounts}
    events = {"figures": Accounts, "annotate": note_debt}
    game = penalties(prepare=with_accounts, **accounts, **events)
    expected = [
        {"debt": 0, "loan": -7, "lender": None},
        {"debt": -1, "loan": None, "lender": "bank"},
        {"debt": -2, "loan": None, "lender": "friend"},
    ]
    assert [game.new_state().statistics(seat) for seat in range(3)] == expected
    run = simulate(game, games=1, out=tmp_path, record=True)
    stored = load_run(tmp_path).results[["debt", "loan", "lender"]].astype(object)
    assert stored.where(stored.notna(), None).to_dict("records") == expected
    events = run.events()
    assert events.debt.tolist() == [-1] * len(events)
    assert events.loan.isna().all()
