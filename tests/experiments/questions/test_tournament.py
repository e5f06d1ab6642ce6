import math

import pytest

from experiments import tournament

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
