import pytest

import meeple_sim as ms
from experiments import ladder
from experiments.questions.ladder.study import sources_of_variance
from experiments.results.simulate import execute
from experiments.runner.execution import Execution
from experiments.runner.plan import make_plan
from tests.wager import WAGER


@pytest.mark.parametrize(
    ("agent", "odds", "expected"),
    [
        ("random:ban=share|defer|call *", 12, [1, 0, 0]),  # seat 0 always wins
        # Seat 0 or 2 wins. Of the variance of 2/3, the seats' shares explain 1/6.
        ("random:ban=share|defer|call *", 6, [1 / 4, 3 / 4, 0]),  # by the deal's gamble
        ("random:ban=share|gamble|call *|crown 1", 6, [1 / 4, 0, 3 / 4]),  # by the judge's whim
    ],
)
def test_variance_is_split_between_seat_deal_and_play(agent, odds, expected):
    plan = make_plan(ms.load_game(WAGER, overrides={"odds": odds}), [agent], 20_000, 0, repeats=4)
    found = sources_of_variance(execute(plan, "", None, Execution(1)), "win")
    for (value, low, high), true in zip(found.values(), expected, strict=True):
        assert low - 0.002 <= true <= high + 0.002
        assert value == pytest.approx(true, abs=0.02)


def test_each_rung_meets_the_one_below_and_deals_are_replayed_with_fresh_luck():
    result = ladder("bombay", "mcts:sims=3,rollout=random", 40, rungs=2)
    assert result.tables["rungs"].sims.tolist() == [6, 12]
    line_up = [agent["options"]["sims"] for agent in result.runs["rung-2"].settings["agents"]]
    assert line_up == [12, 6, 6, 6]
    replays = result.runs["replays"]
    assert replays.replay(4).start.to_dict() == replays.replay(7).start.to_dict()
    assert replays.replay(4).moves != replays.replay(7).moves
    assert replays.results.deal.nunique() == 10
