import base64
import dataclasses
import itertools
import json
import re
import shutil
from collections import Counter
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import meeple_sim as ms
from experiments import balance, balance_by_players, load_run, simulate
from experiments.questions.balance import highlights
from experiments.questions.balance.highlights import find_highlights
from experiments.questions.shared import factors
from experiments.stats.estimate import Estimate
from tests.support import GAMES, TWIN_BOARDS, Page
from tests.wager import WAGER


def test_a_planted_advantage_is_found():
    result = balance("bombay", "heuristic", 2000, overrides={"start_rupees": [2, 2, 12, 2]})
    assert result.verdict == "unfair"
    assert result.seats.set_index("seat").win.idxmax() == 2
    text = " ".join(result.findings)
    assert text.startswith("Seat 2 is too strong: it wins ")
    assert "start_rupees = [2, 2, 12, 2]" in text
    assert "the roads between the sites" in text


def test_seats_that_cannot_differ_are_fair():
    stuck = {"costs.move": 4, "costs.move_to_hill": 4}  # everyone consolidates, and ties
    assert balance("bombay", "random", 5000, overrides=stuck).verdict == "fair"


def test_few_games_are_undecided_and_say_how_many_would_do():
    result = balance("bombay", "random", 100)
    assert result.verdict == "undecided"
    assert re.search(r"`meeple balance bombay .* --games \d+`", " ".join(result.findings))


def test_precision_sets_the_number_of_games():
    seats = balance("bombay", "random", precision=3, players=2).seats
    assert set(seats.games) == {1068}  # (1.96 / 0.03)² / 4
    assert ((seats.win_high - seats.win_low) / 2).between(0.029, 0.03).all()


@pytest.mark.parametrize("agents", [["random", "heuristic"], ["heuristic", "random"]])
def test_the_strongest_agent_leads_whatever_the_order(agents):
    result = balance("bombay", agents, 8)
    assert list(result.runs) == ["heuristic", "random"]
    assert "played by the heuristic" in " ".join(result.findings)


def test_the_verdicts_are_corrected_for_every_seat_and_level():
    result = balance("bombay", ["random", "heuristic"], 500)
    widening = (result.seats.corrected_high - result.seats.corrected_low) / (
        result.seats.win_high - result.seats.win_low
    )
    assert widening.tolist() == pytest.approx([2.734 / 1.96] * 8, rel=0.01)  # z at 1 - 0.05 / 8


def test_levels_that_disagree_are_pointed_out():
    result = balance(
        "bombay",
        ["random", "heuristic"],
        20_000,
        tolerance=3,
        overrides={"start_rupees": [2, 2, 2, 2], "players.4.sets": 1, "action_points": 9},
    )
    assert {level["verdict"] for level in result.to_dict()["levels"]} == {"fair", "unfair"}
    assert "random agent disagrees: in its games the seats are fair" in " ".join(result.findings)


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.extras
def test_the_default_study_writes_its_runs_summary_and_report(name, tmp_path):
    result = balance(name, games=4, out=tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary == result.to_dict()
    assert (len(summary["levels"]), len(summary["matches"])) == (2, 1)
    for level in summary["levels"]:
        wins = load_run(tmp_path / level["run"]).results.groupby("seat").win.mean()
        assert [seat["win"] for seat in level["seats"]] == pytest.approx(wins.tolist())
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert all(finding.replace("`", "") in page.text for finding in result.findings[:-1])
    assert all(stand_in in page.text for stand_in in ms.load_game(name).stand_ins.values())
    pictures = [source for source in page.sources if source.startswith("data:")]
    boards = 2 if name == "bombay" else 1  # with its traffic
    assert len(pictures) == len(result.plots) + boards >= 11
    replays = [source for source in page.sources if source not in pictures]
    assert [(tmp_path / link).exists() for link in replays] == [True, True]
    for source in pictures:
        svg = base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"), validate=True)
        assert ElementTree.fromstring(svg).tag.endswith("svg")


def test_the_games_to_watch_are_the_closest_and_the_biggest_comeback():
    run = simulate("bombay", "heuristic", 30, players=2)
    closest, comeback = find_highlights(run)
    margins = run.results.groupby("game").score.agg(lambda scores: scores.max() - scores.min())
    assert closest.replay.game == margins.idxmin()

    def deficit(game):
        replay = run.replay(game)
        winner = replay.end.win_shares().argmax()
        state = replay.start
        worst = 0
        for played, (_, action) in enumerate(replay.moves, 1):
            state.apply(action)
            if played >= len(replay.moves) // 2:
                worst = max(worst, state.scores()[1 - winner] - state.scores()[winner])
        return worst

    assert deficit(comeback.replay.game) == max(map(deficit, range(30))) > 0


def test_a_users_text_stays_text_in_the_report():
    text = "<script>alert(1)</script> & {{ 7 * 7 }}"
    page = Page(balance("bombay", "random", 1, overrides={"origins.roads.what": text}).to_html())
    assert text in page.text
    assert "script" not in page.tags


def test_one_player_gets_scores_and_no_claim_about_seats(tmp_path):
    result = balance("formaggio", ["heuristic", "random"], 200, players=1, out=tmp_path)
    assert (result.verdict, list(result.runs)) == (None, ["heuristic", "random"])
    text = Page((tmp_path / "report.html").read_text(encoding="utf-8")).text
    assert f"scores {result.runs['heuristic'].results.score.mean():.2f}" in text
    assert not re.search("advantage|Win share|is (un)?fair", text)


@pytest.mark.extras
def test_symmetric_seats_are_covered_and_not_called_unfair():
    studies = [balance("formaggio", "random", 200, seed, tolerance=0.01) for seed in range(200)]
    seats = pd.concat(study.seats for study in studies)
    assert 0.93 < ((seats.win_low < 0.25) & (seats.win_high > 0.25)).mean() < 0.975
    # Its boards do differ, so the verdict that covers them too is another matter.
    verdicts = [study._studies[0].lead.seats.verdict for study in studies]
    assert verdicts.count("unfair") <= 16  # 5% is 10, give or take 3


@pytest.fixture(scope="module")
def dealt():
    return balance("formaggio", "heuristic", 3000, seed=5)


def test_dealt_factors_get_their_own_verdicts(dealt):
    results = dealt.runs["heuristic"].results
    for factor in ("board", "start_venue"):
        expected = results.groupby(factor, observed=True).win.mean()
        found = dealt.factors.query("factor == @factor").set_index("level").win
        assert found.to_dict() == pytest.approx(expected.to_dict())
    assert dealt.findings[0].startswith("Board 3 is too strong: it wins ")
    assert next(iter(dealt.plots)) == "win by board, heuristic"
    assert dealt.to_dict()["levels"][0]["verdict"] == "undecided"  # on the seats
    assert dealt.verdict == dealt.to_dict()["verdict"] == "unfair"


def test_a_factor_is_even_at_one_share_a_player_however_many_levels_it_has():
    twins = balance("formaggio", "random", 20_000, players=2, rules=TWIN_BOARDS, tolerance=3)
    assert twins.to_dict()["levels"][0]["factors"]["board"]["verdict"] == "fair"
    assert twins.factors.query("factor == 'board'").win.between(0.47, 0.53).all()


def test_winners_are_set_against_the_rest(dealt):
    results = dealt.runs["heuristic"].results
    tables = dealt.tables
    for table, name, column in (
        ("score_parts", "banca", "score_banca"),
        ("statistics", "orders", "orders"),
    ):
        row = tables[table].set_index("name").loc[name]
        assert row.winners == pytest.approx(np.average(results[column], weights=results.win))
        assert row.rest == pytest.approx(np.average(results[column], weights=1 - results.win))
        gaps = (
            results.assign(lead=results[column] * (4 * results.win - 1) / 3)
            .groupby("game")
            .lead.sum()
        )
        assert row.gap_high - row.gap == pytest.approx(1.96 * gaps.sem(), rel=0.001)
    assert "correlation" in " ".join(dealt.findings)


@pytest.mark.parametrize("agent", ["heuristic", "mcts:sims=2"])  # played again, and recorded
def test_actions_and_rounds_match_a_replay_in_python(agent):
    result = balance("florence", agent, 12, players=3)
    uses = Counter()
    changes = 0
    behind = np.zeros(7)
    margins = []
    for replay in map(result.runs[agent].replay, range(12)):
        state = replay.start
        leaders = []
        for seat, action in replay.moves:
            uses[state.action_label(action, seat)] += 1
            before = state.record.round
            state.apply(action, seat)
            if state.record.round != before:
                leaders.append(set(np.flatnonzero(state.ranks() == 1)))
        sole = [each for each in leaders if len(each) == 1]
        changes += sum(one != other for one, other in itertools.pairwise(sole))
        behind += [not each & leaders[-1] for each in leaders]
        margins.append(np.diff(np.sort(state.scores()))[-1])
    tables = result.tables
    assert (tables["actions"].set_index("name")["mean"] * 36).round().to_dict() == uses
    means = tables["tension"].set_index("name")["mean"]
    assert (means.rounds, means.lead_changes * 12) == pytest.approx((7, changes))
    assert (means.margin, means.comeback * 12) == pytest.approx((np.mean(margins), behind[3]))
    assert (tables["rounds"].comeback * 12).tolist() == pytest.approx(behind.tolist())


def test_a_games_own_statistics_are_broken_down():
    result = balance("florence", "heuristic", 200)
    results = result.runs["heuristic"].results
    prices = result.tables["breakdowns"]
    row = prices.query("name == 'price' and at == '2' and level == 'jester'").iloc[0]
    assert row["mean"] == pytest.approx(results.query("item_2 == 'jester'").price_2.mean())
    assert "Price by auction item and round" in Page(result.to_html()).text
    results = simulate("bombay", "heuristic", 200).results
    assert (results.filter(regex="^palace_").sum(axis=1) == results.palaces).all()


def test_a_game_without_rounds_or_statistics_gets_a_report():
    result = balance(ms.load_game(WAGER), "random", 300)
    assert result.tables["tension"].set_index("name")["mean"].rounds == 1
    assert "What wins?" in Page(result.to_html()).text


@pytest.mark.extras
def test_several_player_counts_share_one_correction(tmp_path, monkeypatch):
    monkeypatch.setattr(highlights, "SAMPLE_GAMES", 1)
    result = balance_by_players("bombay", "random", 300, players=[2, 4], out=tmp_path)
    seats = result.tables["seats"].query("players == 4")
    assert seats.win.tolist() == balance("bombay", "random", 300).seats.win.tolist()
    widening = (seats.corrected_high - seats.corrected_low) / (seats.win_high - seats.win_low)
    assert widening.tolist() == pytest.approx([2.576 / 1.96] * 4, rel=0.01)  # z at 1 - 0.05 / 5
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    links = [source for source in page.sources if not source.startswith("data:")]
    assert [(tmp_path / link).exists() for link in links] == [True] * 2


def test_several_player_counts_have_a_verdict_and_shares():
    rich = {"with_players.3.start_rupees": [2, 2, 12]}
    result = balance("bombay", "heuristic", 60, players=[2, 3], overrides=rich)
    by_count = result.tables["verdicts"].set_index("players").verdict
    assert (by_count[2], by_count[3], result.verdict) == ("undecided", "unfair", "unfair")
    assert result.seats.players.tolist() == [2, 2, 3, 3, 3]
    assert result.factors.empty


def test_one_player_among_the_counts_gets_scores_and_no_verdict():
    result = balance_by_players("formaggio", "random", 20, players=[1, 2])
    boards = result.factors.query("factor == 'board' and players == 1")
    assert set(boards.level) == set("1234")
    assert result.verdict == "undecided"
    assert result.findings[0].endswith("The game is undecided with 2 players.")
    assert any(each.endswith("there are no seats to compare.") for each in result.findings)


def test_a_game_in_which_the_winner_never_trails_has_no_comeback_to_watch():
    stuck = {"costs.move": 4, "costs.move_to_hill": 4}  # everyone consolidates, and ties
    run = simulate("bombay", "random", 1, players=2, overrides=stuck | {"start_rupees": [9, 0]})
    assert [each.file_name for each in find_highlights(run)] == ["closest.html"]


def test_an_unfair_factor_has_no_bound_while_a_level_is_unseen():
    run = simulate("formaggio", "random", 1, players=2)
    sure = dataclasses.replace(run.tally("seat")[0], corrected=Estimate(0.9, 0.8, 1.0))
    one_board = SimpleNamespace(tally=lambda *_: {"1": sure})
    found = factors.split(run.game, one_board, "board", 0.02, 0.95)
    assert (found.verdict, found.judgement.bound) == ("unfair", None)


def test_one_game_still_gives_valid_json(tmp_path):
    balance("bombay", "random", 1, out=tmp_path)
    assert (
        json.loads((tmp_path / "summary.json").read_text())["levels"][0]["seats"][0]["score_low"]
        is None
    )


@pytest.mark.parametrize("name", ["report.html", "summary.json", "closest.html", "run.json"])
def test_resuming_spares_files_that_no_study_wrote(name, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ms.MeepleError, match=f"already holds {name}"):
        balance("bombay", "random", 5, out=tmp_path, resume=True)
    assert (tmp_path / name).read_text() == "mine"


def test_a_studys_folder_is_no_place_for_a_run(tmp_path):
    balance("bombay", "random", np.int64(2), np.int64(3), out=tmp_path)
    with pytest.raises(ms.MeepleError, match="already holds level-0"):
        simulate("bombay", out=tmp_path)
    with pytest.raises(ms.MeepleError, match=r"the nearest is .*level-0"):
        load_run(tmp_path)


def test_very_long_games_get_no_pages(tmp_path):
    balance(
        "bombay",
        "random",
        2,
        overrides={"players.4.rounds": 30, "players.4.sets": 10},
        out=tmp_path,
    )
    assert [path.name for path in tmp_path.glob("*.html")] == ["report.html"]


@pytest.mark.extras
def test_a_study_is_not_overwritten_and_resumes_to_the_same_summary(tmp_path):
    study = {"game": "bombay", "agents": ["random", "heuristic"], "games": 50, "out": tmp_path}
    expected = balance(**study).to_dict()
    with pytest.raises(ms.MeepleError, match="already holds"):
        balance(**study)
    with pytest.raises(ms.MeepleError, match="seed is 1, was 0"):
        balance(**study, seed=1, resume=True)
    shutil.rmtree(tmp_path / "match-1")
    next((tmp_path / "level-1" / "results").iterdir()).unlink()
    assert balance(**study, resume=True).to_dict() == expected


def test_levels_are_ranked_in_whatever_order_they_are_given():
    seats = balance("bombay", ["heuristic", "expert", "random"], 60).seats
    assert list(seats.agent.unique()) == ["expert", "heuristic", "random"]
