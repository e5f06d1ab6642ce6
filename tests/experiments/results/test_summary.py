import pytest
from scipy import stats

import meeple_sim as ms
from experiments import simulate
from experiments.runner import batch


def test_a_summary_takes_the_deal_as_its_unit_however_the_run_is_cut(monkeypatch):
    monkeypatch.setattr(batch, "MAX_CHUNK_GAMES", 3)  # splits most deals
    run = simulate("bombay", ["heuristic", "heuristic", "random", "random"], 200)
    for by in ("agent", "seat"):
        for group, rows in run.results.groupby(by):
            deals = rows.groupby("deal").score.mean()
            row = run.summary(by).loc[group]
            interval = stats.ttest_1samp(deals, 0).confidence_interval()
            assert (row.games, row.win, row.score) == pytest.approx(
                (200, rows.win.mean(), rows.score.mean())
            )
            assert (row.score_low, row.score_high) == pytest.approx(interval)


def test_a_summary_by_a_games_own_statistic():
    run = simulate("bombay", "heuristic", 300)
    for by in ("first_palace", "palaces"):
        expected = run.results.groupby(by, observed=True).win.mean()
        assert run.summary(by).win.to_dict() == pytest.approx(expected.to_dict())


def test_a_summary_by_several_columns_has_a_row_for_each_combination():
    run = simulate("bombay", ["random", "heuristic"], 40)
    for by in (["agent", "seat"], ["seat", "first_palace", "agent"], ["palaces"]):
        expected = run.results.groupby(by, observed=True)[["win", "score"]].mean()
        summary = run.summary(by)
        assert (summary.index.names, list(summary.index)) == (by, list(expected.index))
        assert summary[["win", "score"]].to_numpy() == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ([], "by must be a column's name or a list"),
        ([["seat"]], "by must be a column's name or a list"),
        ({"seat"}, "by must be a column's name or a list"),
        (["seat", "seat"], "'seat' appears twice"),
        (["seat", "agnet"], "unknown column 'agnet'; the nearest is 'agent'"),
    ],
)
def test_a_summary_by_what_is_no_column_is_refused(by, message):
    with pytest.raises(ms.MeepleError, match=message):
        simulate("bombay", games=1).summary(by)
