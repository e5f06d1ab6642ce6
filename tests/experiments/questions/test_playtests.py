"""Sheets made from agents' games name their agent, and seldom claim a difference from it."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

from agents import make_agent
from experiments import playtests, simulate
from experiments.play.saves import save_session
from experiments.play.session import Session
from experiments.questions.playtests import likeness, measuring, page, win_shares
from experiments.questions.playtests.records import Person, Playtest, Playtests
from meeple_sim import MeepleError, load_game

FOUR = ("",) * 4
AGENTS = ("heuristic", "random")
FIGURES = ["score", "score_rupees", "score_empire", "score_prestige", "palaces", "tolls"]


@pytest.fixture(scope="module")
def bombay():
    return load_game("bombay", 4)


@pytest.fixture(scope="module")
def runs(bombay):
    return {agent: {FOUR: simulate(bombay, agent, games=2000, seed=0)} for agent in AGENTS}


@pytest.fixture(scope="module")
def pools(bombay):
    """By game, seat and figure, from other deals than `runs`."""
    results = {agent: simulate(bombay, agent, games=1000, seed=1).results for agent in AGENTS}
    return {agent: each[FIGURES].to_numpy().reshape(1000, 4, -1) for agent, each in results.items()}


def sheet_of(games, names=FIGURES):
    def people(game):
        for seat, row in enumerate(game.tolist()):
            yield Person(seat, numbers=dict(zip(names, row, strict=False)))

    return Playtests(
        [Playtest(str(n), FOUR, list(people(game))) for n, game in enumerate(games)], 1
    )


@pytest.fixture
def compared(bombay, runs):
    return lambda games, *names: measuring.compare(bombay, sheet_of(games, *names), runs, 0.1, 0)


def test_thirty_games_name_their_agent_and_seldom_claim_a_difference(pools, compared, monkeypatch):
    monkeypatch.setattr(likeness, "DRAWS", 400)
    rng = np.random.default_rng(0)
    claims = 0
    for agent, pool in pools.items():
        found = [compared(rng.choice(pool, 30, replace=False)) for _ in range(40)]
        assert sum(each.is_clear and each.agents[0].agent == agent for each in found) >= 36
        claims += sum(each.claims_difference for each in found)
    assert claims <= 4


def test_gaps_hold_together_for_rare_counts_missing_cells_and_few_simulated_games(monkeypatch):
    monkeypatch.setattr(likeness, "DRAWS", 200)
    rng = np.random.default_rng(0)
    rates = np.geomspace(0.002, 5, 12)
    claims = 0
    for _ in range(300):
        games = (rng.poisson(rates, (52, 1, 12)) + rng.poisson(rates, (52, 2, 12))).astype(float)
        games[1:12][rng.random((11, 2, 12)) < 0.2] = np.nan
        gaps = likeness.gaps({FOUR: games[:12]}, {FOUR: games[12:]}, 0.95, rng)
        claims += any(gap.side() for gap in gaps)
    assert claims <= 15


def test_a_difference_is_found_in_the_part_that_has_it(pools, compared):
    games = pools["heuristic"][:30].copy()
    games[:, :, [0, 3]] += 3
    result = compared(games)
    assert [each.measure for each in result.differences] == ["score", "score_prestige"]
    prestige = result.differences[1]
    assert prestige.people == pytest.approx(games[:, :, 3].mean())
    assert prestige.gap.low < 3 < prestige.gap.high
    headline = page.contents(result, None).findings[0]
    assert "most like the heuristic, but not just as it does" in headline
    assert f"They get more points for prestige: {games[:, :, 3].mean():.1f}, against" in headline


def test_twelve_games_are_too_few_for_seats_but_tell_of_scores(pools, compared):
    result = compared(pools["heuristic"][:12, :, :1] - 5, ["score"])
    contents = page.contents(result, None)
    assert "They score less than the heuristic" in contents.findings[0]
    assert "12 games are too few to tell whether the simulated win shares" in contents.findings[0]
    assert f"about {result.shares[0].games_needed - 10} more games" in contents.advice


def test_two_games_name_no_agent(pools, compared):
    assert "cannot tell which" in page.contents(compared(pools["random"][:2]), None).findings[0]


def test_a_seat_that_always_wins_does_not_fit(pools, compared):
    by_score = np.sort(pools["heuristic"][:30, :, :1], axis=1)
    result = compared(by_score, ["score"])
    assert "by seat do not fit: seat 4 won" in page.contents(result, None).findings[0]


def test_the_games_that_it_asks_for_show_a_fit_four_times_in_five(pools, runs, compared):
    needed = compared(pools["heuristic"][:12]).shares[0].games_needed
    shares = runs["heuristic"][FOUR].summary("seat")["win"]
    rng = np.random.default_rng(0)
    fits = 0
    for _ in range(10):
        sheet = sheet_of(rng.multinomial(1, shares, needed)[:, :, None])
        fits += win_shares.compare(sheet, runs["heuristic"], 0.1, 0.975)[0].verdict == "fits"
    assert fits >= 8


@pytest.mark.parametrize("wins", [0, 3, 12])
def test_a_share_has_the_exact_interval(wins):
    interval = stats.binomtest(wins, 12).proportion_ci(0.99)
    assert win_shares.exact_share(wins, 12, 0.99)[1:] == pytest.approx(tuple(interval))


def test_mixed_counts_and_missing_cells_are_compared_like_with_like(tmp_path):
    """The heuristic scores otherwise with two players than with five."""
    counts = [simulate("bombay", "heuristic", 15, players=n, seed=1).results for n in (2, 5)]
    counts[1]["game"] += 100
    counts[1]["palaces"] = None
    pd.concat(counts)[["game", "seat", "score", "palaces"]].to_csv(tmp_path / "a.csv", index=False)
    report = playtests("bombay", tmp_path / "a.csv", AGENTS, games=200)
    assert report.to_dict()["nearest"] == "heuristic"
    assert not report.to_dict()["claims_difference"]
    palaces = report.tables["measures"].set_index("measure").loc["palaces"]
    two = next(run for run in report.runs.values() if run.game.players == 2)
    assert (palaces.games, palaces.agent) == (15, pytest.approx(two.results.palaces.mean()))
    assert report.tables["shares"].players.tolist() == [2] * 2 + [5] * 5
    only = playtests("bombay", tmp_path / "a.csv", "random", games=20, players=5)
    assert set(only.tables["playtests"].players) == {5}


def test_the_command_goes_from_a_template_to_a_report_and_names_stay_text(meeple, tmp_path):
    assert meeple("playtests bombay ours.csv --template")[0] == 0
    assert [path.name for path in tmp_path.iterdir()] == ["ours.csv"]
    with (tmp_path / "ours.csv").open("a") as file:
        file.write("1,1,=1+1,20\n1,2,007,25\n")
    status, output, _ = meeple("playtests bombay ours.csv --agent random --games 20 --out a")
    assert (status, "1 game is too few to tell" in " ".join(output.split())) == (0, True)
    rows = json.loads((tmp_path / "a/summary.json").read_text())["tables"]["playtests"]
    assert [row["player"] for row in rows] == ["=1+1", "007"]
    names = openpyxl.load_workbook(tmp_path / "a/tables.xlsx")["playtests"]["D"][1:]
    assert [(cell.value, cell.data_type) for cell in names] == [("=1+1", "s"), ("007", "s")]
    assert "'=1+1" in (tmp_path / "a/tables/playtests.csv").read_text()


def test_a_template_is_returned_as_its_path(tmp_path):
    written = playtests("bombay", str(tmp_path / "ours.csv"), template=True)
    assert written.read_text().startswith("game,seat,")


def saved(path, game, people, seed, finished=True):
    """The people play as the heuristic does, and their rivals at random."""
    session = Session(game.new_state(seed), people, "random", seed)
    agents = {True: make_agent("heuristic", game, seed), False: make_agent("random", game, seed)}
    while finished and not (state := session.positions[-1]).is_terminal:
        seat = state.to_move[0]
        session.record(seat, agents[seat in people].act(state, seat))
    save_session(session, path)
    return session.positions[-1]


def test_saved_games_count_the_peoples_seats_against_the_same_rivals(tmp_path):
    game = load_game("bombay", 2)
    ends = [saved(tmp_path / f"{seed}.json", game, {1: "=Ann"}, seed) for seed in range(3)]
    both = saved(tmp_path / "both.json", game, {0: "Bo", 1: "Cy"}, 3)
    saved(tmp_path / "copy.json", game, {1: "=Ann"}, 0)
    saved(tmp_path / "begun.json", game, {1: ""}, 4, finished=False)
    saved(tmp_path / "rich.json", load_game("bombay", 2, None, {"start_rupees": 9}), {1: ""}, 5)
    (tmp_path / "other.json").write_text("[]")
    report = playtests("bombay", tmp_path, AGENTS, games=40)
    read = report.tables["playtests"]
    assert read.player.tolist() == ["=Ann"] * 3 + ["Bo", "Cy"]
    assert read.score.tolist() == [*(end.scores()[1] for end in ends), *both.scores()]
    assert report.tables["shares"].games.tolist() == [1, 1]
    seated = {tuple(run.results.agent[:2]) for run in report.runs.values()}
    assert seated == {("heuristic", "heuristic"), ("random", "heuristic"), ("random", "random")}
    said = " ".join(report.findings)
    for reason in ("1 second save", "1 unfinished game", "1 save of another game", "other.json"):
        assert reason in said
    with pytest.raises(MeepleError, match="has no finished game of Bombay under these rules"):
        playtests("bombay", tmp_path, AGENTS, overrides={"palaces": 2})
