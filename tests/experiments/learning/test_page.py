import math

import pandas as pd

from experiments.learning import page
from experiments.stats.estimate import Estimate

SCORE = Estimate(7, 6, 8)


def told(words, wins, players=2, total=1000, score=SCORE):
    curve = pd.DataFrame(
        {"steps": steps, "against": rival}
        | Estimate(win, win - 0.1, win + 0.1).columns("win")
        | score.columns("score")
        for steps, results in {500: dict.fromkeys(wins, 0.1), 1000: wins}.items()
        for rival, win in results.items()
    )
    return page.contents(words, curve, players, total, {"evaluation_games": 2})


def test_the_last_checkpoint_counts_and_the_hardest_rival_leads():
    assert told(page.POLICY, {"random": 0.8, "heuristic": 0.3}, total=4000).findings == [
        "After 1,000 steps, the policy wins 30.0% (20.0 to 40.0) of its games against the "
        "heuristic, where 50% is even. It wins 80.0% (70.0 to 90.0) against the random agent. The "
        "training is not finished; it has 4,000 steps."
    ]


def test_a_player_alone_has_only_a_score():
    assert told(page.expert(2, [1, 3], 500), {"nobody": 0.9}, players=1).findings == [
        "After 1,000 games a member, the expert scores 7.0 (6.0 to 8.0) points.",
        "Its 2 members learnt with 1 and 3 players, onwards from a panel that had played 500 games "
        "a member. Half of the games had 1 player, and so does the curve.",
    ]


def test_a_checkpoint_of_one_deal_has_a_score_and_no_range():
    contents = told(page.POLICY, {"random": 0.5}, score=Estimate(7, math.nan, math.nan))
    assert contents.sections[0].table["Mean score"] == ["7.0"]


def test_it_says_which_learner_to_choose():
    advice = told(page.POLICY, {"random": 0.5}).advice
    assert "`--agent expert`" in advice and "`policy` is far weaker" in advice
    assert not told(page.expert(6, [2], None), {"random": 0.5}).advice
