import math

import numpy as np
import pyarrow as pa
import pytest

import meeple_sim as ms
from experiments import tournament
from experiments.results.run import Run
from experiments.runner.plan import ring_plan
from experiments.stats.ratings import rate

BANS = ["buy", "sell *", "build *", "consolidate", "end", "move hill", "take *"]


@pytest.mark.parametrize(("agents", "players"), [(2, 2), (2, 5), (3, 4), (4, 4), (7, 3), (5, 2)])
def test_every_agent_has_every_seat_equally_often_on_every_deal(agents, players):
    field = [f"random:ban={ban}" for ban in BANS[:agents]]
    results = tournament("bombay", field, 200, players=players).runs["games"].results
    seated = results.groupby(["deal", "seat", "agent"], observed=False).size()
    assert set(seated) == {math.ceil(players / agents)}
    assert results.game.nunique() >= 200
    tables = results.groupby("game").agent.agg(lambda table: frozenset(table))
    assert len(
        {frozenset((a, b)) for table in tables for a in table for b in table if a != b}
    ) == math.comb(agents, 2)


def test_two_agents_ratings_are_the_odds_of_finishing_ahead():
    result = tournament("bombay", ["random", "random:ban=buy"], 4000, players=2)
    standings, results = result.tables["standings"], result.runs["games"].results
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
    assert "heuristic is clearly stronger than random" in result.findings[1]


def test_intervals_cover_known_ratings_when_a_deals_games_hang_together():
    """Gumbel noise makes Bradley-Terry exact. Most of it lasts for a whole deal."""
    truth, deals, dice = np.array([-150, -50, 0, 50, 150]), 150, np.random.default_rng(0)
    labels = [f"random:ban={ban}" for ban in BANS[:5]]
    manifest = ring_plan(ms.load_game("bombay"), labels, 5 * deals, 0).manifest
    turns, covered = (np.arange(5)[:, None] + np.arange(4)) % 5, []
    for _ in range(120):
        who = dice.permuted(np.tile(np.arange(5), (deals, 1)), axis=1)[:, turns]
        lasting = dice.gumbel(size=(deals, 5))[np.arange(deals)[:, None, None], who]
        luck = np.where(dice.random(who.shape) < 0.8, lasting, dice.gumbel(size=who.shape))
        rank = (-truth[who] * math.log(10) / 400 - luck).argsort().argsort() + 1
        agent = pa.DictionaryArray.from_arrays(who.ravel(), labels)
        rows = pa.table(
            {"deal": np.repeat(np.arange(deals), 20), "agent": agent, "rank": rank.ravel()}
        )
        ratings = rate(Run(manifest, [rows]))
        for weights, true in zip(np.eye(5), truth, strict=True):
            _, low, high = ratings.interval(weights)
            covered.append(low <= true <= high)
    assert 0.92 < np.mean(covered) < 0.98
