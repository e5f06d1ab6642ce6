import itertools
import math

import pytest

from experiments import tournament
from experiments.questions.tournament import page
from experiments.questions.tournament.result import Pair, Standing, Tournament
from experiments.stats.estimate import Estimate

BANS = ["buy", "sell *", "build *", "consolidate", "end", "move hill", "take *"]


@pytest.mark.parametrize(("agents", "players"), [(2, 2), (2, 5), (3, 4), (4, 4), (7, 3), (5, 2)])
def test_every_agent_has_every_seat_equally_often_on_every_deal(agents, players):
    field = [f"random:ban={ban}" for ban in BANS[:agents]]
    results = tournament("bombay", field, 200, players=players).runs["games"].results
    seated = results.groupby(["deal", "seat", "agent"], observed=False).size()
    assert set(seated) == {math.ceil(players / agents)}
    assert results.game.nunique() >= 200
    line_ups = results.groupby("game").agent.agg(frozenset)
    assert len(
        {frozenset((a, b)) for each in line_ups for a in each for b in each if a != b}
    ) == math.comb(agents, 2)


def test_two_agents_ratings_are_the_odds_of_finishing_ahead():
    result = tournament("bombay", ["random", "random:ban=buy"], 4000, players=2)
    standings = result.tables["standings"]
    results = result.runs["games"].results
    share = results[results.agent == standings.agent[0]].win.mean()
    assert 0.55 < share == pytest.approx(standings.win[0])
    gap = standings.rating[0] - standings.rating[1]
    assert gap == pytest.approx(400 * math.log10(share / (1 - share)), abs=0.5)
    assert standings.rating.sum() == pytest.approx(0, abs=1e-6)


def test_an_unbeaten_agent_has_a_finite_rating_and_a_wide_interval():
    result = tournament("florence", ["random", "heuristic"], 40)
    best = result.tables["standings"].iloc[0]
    assert best.agent == "heuristic"
    assert 0 < best.rating_low < best.rating - 100 < 2000
    assert "The heuristic is clearly stronger than the random agent" in result.findings[1]


def told(**agents):
    """Each has a rating and a win share. A gap of over 50 is clear."""
    standings = [
        Standing(name, 400, Estimate(win, win - 0.04, win + 0.04), Estimate(9), Estimate(rating))
        for name, (rating, win) in agents.items()
    ]
    pairs = []
    for one, other in itertools.combinations(standings, 2):
        gap = one.rating.value - other.rating.value
        pairs.append(
            Pair(one.agent, other.agent, 9, 5, Estimate(gap, gap - 50, gap + 50), gap > 50)
        )
    return page.contents(Tournament(4, standings, pairs)).findings


WINS = "It wins 30.0% (26.0 to 34.0) of its games, where 25% is even."


@pytest.mark.parametrize(
    ("others", "headline"),
    [
        ({"b": (0, 0.2)}, f"a is the stronger of the two. {WINS}"),
        ({"b": (0, 0.3), "c": (0, 0.2)}, f"a is the strongest of the 3 agents. {WINS}"),
        (
            {"b": (0, 0.4), "c": (0, 0.1)},
            f"a is clearly rated highest, since a rating counts every place. {WINS} b won more of "
            "these: 40.0% (36.0 to 44.0).",
        ),
        (
            {"b": (90, 0.2), "c": (80, 0.2), "d": (0, 0.2)},
            "a is rated highest, but these games do not show that it is stronger than b or c. "
            + WINS,
        ),
        (
            dict.fromkeys("bcde", (90, 0.2)),
            f"a is rated highest, but any of 4 others may in truth be stronger. {WINS}",
        ),
    ],
)
def test_the_headline_says_no_more_than_its_figures(others, headline):
    assert told(a=(100, 0.3), **others)[0] == headline


def test_a_gap_that_is_not_clear_leaves_the_order_open():
    assert told(a=(100, 0.3), b=(80, 0.3), c=(0, 0.2))[1:] == [
        "a is rated 20 (-30 to 70) higher than b, which leaves it open who is stronger.",
        "b is clearly stronger than c; it is rated 80 (30 to 130) higher.",
    ]
