"""Intervals over panels whose members' leanings are made up, so that the truth is known."""

import numpy as np
import pytest

from experiments.stats.estimate import bonferroni
from experiments.stats.means import Means, mean_of
from experiments.stats.members import seating
from experiments.stats.spread import Shares
from experiments.stats.tally import Tally
from experiments.stats.verdicts import judge

SEATS = 4
LEVEL = np.full(SEATS, 1 / SEATS)


def leanings(rng, members, spread):
    """By member: how a table of it alone would move each seat's share."""
    drawn = rng.normal(0, spread * np.sqrt(SEATS / (SEATS - 1)), (members, SEATS))
    return drawn - drawn.mean(axis=1, keepdims=True)


def play(rng, leaning, games, truth=LEVEL):
    """Wins by game and seat. A table leans as the mean of its members does."""
    member = rng.integers(len(leaning), size=(games, SEATS))
    chances = truth + sum(leaning[each] for each in member.T) / SEATS
    winner = (rng.random((games, 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
    deal = np.arange(games)[:, None]
    return np.eye(SEATS)[winner], seating(deal, 0 * member, member, [range(len(leaning))])


def judged(wins, seated):
    confidence = bonferroni(SEATS)
    tallies = []
    for mean in (mean_of(each, 1.0, seated) for each in wins.T):
        share = mean.share()
        tallies.append(Tally(len(wins), share, share, mean.share(confidence), mean.variance(), []))
    return judge(tallies, 1 / SEATS, 0.02, confidence)


@pytest.mark.parametrize("spread", [0.0, 0.03, 0.08])
def test_intervals_hold_the_share_of_all_panels_that_could_have_been_trained(spread):
    rng = np.random.default_rng(1)
    held = []
    held_by_luck_alone = []
    for _ in range(100):
        wins, seated = play(rng, leanings(rng, 6, spread), 2000)
        held += [mean_of(each, 1.0, seated).share().side(0.25) == 0 for each in wins.T]
        held_by_luck_alone += [mean_of(each).share().side(0.25) == 0 for each in wins.T]
    assert 0.89 < np.mean(held) < 0.995
    assert (np.mean(held_by_luck_alone) < 0.85) == (spread > 0)


def test_each_members_own_result_is_that_of_a_table_of_it_alone():
    rng = np.random.default_rng(2)
    leaning = leanings(rng, 6, 0.08)
    wins, seated = play(rng, leaning, 200_000)
    own = mean_of(wins[:, 0], 1.0, seated).shares_by_member()
    assert [each.value for each in own] == pytest.approx(0.25 + leaning[:, 0], abs=0.015)
    assert all(0.015 < each.high - each.low < 0.022 for each in own)  # twice 1.96 √(21 pq / n)


def test_a_leaning_that_both_sides_share_cancels_in_their_difference():
    rng = np.random.default_rng(3)
    wins, seated = play(rng, leanings(rng, 6, 0.08), 5000)
    means = Means(2 * SEATS)
    means.add(np.hstack([wins, wins]), np.ones((len(wins), 2 * SEATS)), seated)
    shares = Shares(means.values.reshape(2, -1), means.covariance(), means.deals, means)
    assert shares.difference(0) == pytest.approx((0, 0, 0), abs=2.6 / len(wins))  # t(5)
    assert shares.difference(0).value == shares.change_in_spread().value == 0
    assert [each.value for each in shares.differences_by_member(0)] == [0] * 6
    assert shares.spread(0).high > 0.02


@pytest.mark.parametrize("members", [2, 6])
def test_a_difference_that_is_only_the_members_leanings_is_rarely_clear(members):
    """The truth is 0. Of 1,200 intervals that miss 5% of the time, over 6.5% is a 1% event."""
    rng = np.random.default_rng(6)
    clear = []
    for _ in range(300):
        seed = rng.integers(2**32)  # the same members sit in the same seats on both sides
        sides = [
            play(np.random.default_rng(seed), leanings(rng, members, 0.04), 2000) for _ in range(2)
        ]
        means = Means(2 * SEATS)
        means.add(np.hstack([wins for wins, _ in sides]), np.ones((2000, 2 * SEATS)), sides[0][1])
        shares = Shares(means.values.reshape(2, -1), means.covariance(), means.deals, means)
        clear += [shares.difference(seat).side() != 0 for seat in range(SEATS)]
    assert np.mean(clear) <= 0.065


def test_members_who_disagree_call_for_more_members_and_that_many_settle_it():
    rng = np.random.default_rng(4)
    leaning = np.outer([-1.5, -1, -0.3, 0.3, 1, 1.5], [0.02, -0.02, 0, 0])
    found = judged(*play(rng, leaning, 100_000))
    assert (found.verdict, found.games_if_as_measured) == ("undecided", None)
    assert 0.025 < found.bound < 0.05  # 3.8 standard errors of 0.95 points
    larger = np.resize(leaning, (found.members_needed, SEATS))
    assert judged(*play(rng, larger, found.games_with_members)).verdict == "fair"


def test_members_who_agree_call_for_more_games_and_that_many_settle_it():
    rng = np.random.default_rng(5)
    agreeing = np.zeros((6, SEATS))
    found = judged(*play(rng, agreeing, 1500))
    assert (found.verdict, found.members_needed) == ("undecided", None)
    verdicts = [judged(*play(rng, agreeing, found.games_if_level)).verdict for _ in range(20)]
    assert verdicts.count("fair") >= 13
