"""How often a gift is called better than nothing, by made-up panels whose true views are known."""

import numpy as np
import pytest

from experiments.stats.agreement import REACH, agreement
from experiments.stats.estimate import Variance, bonferroni
from experiments.stats.means import Means, mean_of
from experiments.stats.members import seating

SEATS = 4
GAMES = 400
PANELS = 200
CONFIDENCE = bonferroni(4)


def rates(views):
    """How often the mean is clear; a verdict is given; all results share its sign; they disagree.

    `views` are the members' true results, in standard errors of one member's result.
    """
    rng = np.random.default_rng(len(views))
    error = np.sqrt(SEATS * len(views) / GAMES)
    deal = np.arange(GAMES)[:, None]
    found = []
    for _ in range(PANELS):
        member = rng.integers(len(views), size=(GAMES, SEATS))
        points = error * np.take(views, member[:, 0]) + rng.normal(size=GAMES)
        mean = mean_of(points, 1.0, seating(deal, 0 * member, member, [range(len(views))]))
        clear = mean.estimate(CONFIDENCE).side() > 0
        consensus = mean.agreement([1], mean.values.item(), CONFIDENCE).consensus
        alike = all(each.value > 0 for each in mean.by_member())
        found.append([clear, clear and consensus == "agree", alike, consensus == "disagree"])
    return np.mean(found, axis=0)


@pytest.mark.parametrize("members", [6, 16])
def test_members_who_agree_give_a_verdict(members):
    _, verdict, alike, disagree = rates([REACH] * members)
    assert verdict > 0.85 and disagree < 0.03
    if members == 16:
        assert alike < verdict - 0.15  # luck turns some member's own result round


def test_members_who_differ_in_size_alone_give_a_verdict():
    _, verdict, _, disagree = rates(np.linspace(2, 6, 16))
    assert verdict > 0.85 and disagree < 0.03


@pytest.mark.parametrize(
    ("views", "most_verdicts", "fewest_disputes"),
    [
        (np.linspace(-1, 5, 16), 0.02, 0.5),  # three see the opposite
        ([-4] + [4] * 15, 0.06, 0.5),
        ([-2] + [2] * 15, 0.2, 0),
        ([-1] + [2] * 15, 0.45, 0),  # luck often hides a lone member so near to zero
        ([-0.5] * 4 + [1] * 12, 0.05, 0),  # too few games to tell
    ],
)
def test_members_who_disagree_in_sign_seldom_give_one_though_their_mean_is_clear(
    views, most_verdicts, fewest_disputes
):
    clear, verdict, _, disagree = rates(views)
    assert clear > 0.5
    assert verdict <= most_verdicts and disagree >= fewest_disputes


def test_a_member_whose_own_interval_is_on_the_other_side_is_never_outvoted():
    variance = Variance(0.001, GAMES, members=64, member_luck=1.0)
    found = [agreement(1.5, [last] + [1.55] * 63, variance).consensus for last in (-1.9, -2.0)]
    assert found == ["agree", "unclear"]


def test_members_who_see_nothing_are_not_said_to_disagree():
    _, verdict, _, disagree = rates([0] * 6)
    assert verdict == 0 and disagree < 0.03


def test_without_a_panel_there_is_nobody_to_agree():
    means = Means()
    means.add([1, 2, 3], [1, 1, 1])
    assert means.agreement([1], 2) is None
