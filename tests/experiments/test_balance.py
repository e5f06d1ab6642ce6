import base64
import json
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import meeple_sim as ms
from experiments import balance, load_run, simulate
from experiments.highlights import find_highlights
from tests.support import GAMES


def test_a_planted_advantage_is_found():
    result = balance("bombay", "heuristic", 2000, overrides={"start_rupees": [2, 2, 12, 2]})
    assert result.verdict == "unfair"
    assert result.seats.set_index("seat").win.idxmax() == 2
    text = " ".join(result.findings)
    assert "an advantage for seat 2 at" in text
    assert "start_rupees = [2, 2, 12, 2]" in text
    assert "the roads between the sites" in text


def test_seats_that_cannot_differ_are_fair():
    stuck = {"costs.move": 4, "costs.move_to_hill": 4}  # everyone consolidates, and ties
    assert balance("bombay", "random", 5000, overrides=stuck).verdict == "fair"


def test_few_games_are_undecided_and_say_how_many_would_do():
    result = balance("bombay", "random", 100)
    assert result.verdict == "undecided"
    assert re.search(r"about [\d,]+ (games )?would", " ".join(result.findings))


def test_precision_sets_the_number_of_games():
    seats = balance("bombay", "random", precision=3, players=2).seats
    assert set(seats.games) == {1068}  # (1.96 / 0.03)² / 4
    assert ((seats.win_high - seats.win_low) / 2).between(0.029, 0.03).all()


@pytest.mark.parametrize("agents", [["random", "heuristic"], ["heuristic", "random"]])
def test_the_strongest_agent_leads_whatever_the_order(agents):
    result = balance("bombay", agents, 8)
    assert list(result.runs) == ["heuristic", "random"]
    assert "with heuristic, the strongest" in result.findings[0]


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
    assert "unfair with heuristic but fair with random" in " ".join(result.findings)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("name", GAMES)
def test_the_default_study_writes_its_runs_summary_and_report(name, tmp_path):
    result = balance(name, games=4, out=tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary == result.to_dict()
    assert (len(summary["levels"]), len(summary["matches"])) == (3, 2)
    for level in summary["levels"]:
        wins = load_run(tmp_path / level["run"]).results.groupby("seat").win.mean()
        assert [seat["win"] for seat in level["seats"]] == pytest.approx(wins.tolist())
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert all(finding in page.text for finding in result.findings)
    assert all(stand_in in page.text for stand_in in ms.load_game(name).stand_ins.values())
    assert len(page.sources) == 8
    assert all((tmp_path / link).exists() for link in page.sources[6:])
    for source in page.sources[:6]:
        svg = base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"), validate=True)
        assert ElementTree.fromstring(svg).tag.endswith("svg")


def test_the_games_to_watch_are_the_closest_and_the_biggest_comeback():
    run = simulate("bombay", "heuristic", 30, players=2)
    closest, comeback = find_highlights(run)
    margins = run.results.groupby("game").score.agg(lambda scores: scores.max() - scores.min())
    assert closest.replay.game == margins.idxmin()

    def deficit(game):
        replay = run.replay(game)
        winner, state, worst = replay.end.win_shares().argmax(), replay.start, 0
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


def test_symmetric_seats_are_covered_and_not_called_unfair():
    studies = [balance("formaggio", "random", 200, seed, tolerance=0.01) for seed in range(200)]
    seats = pd.concat(study.seats for study in studies)
    assert 0.93 < ((seats.win_low < 0.25) & (seats.win_high > 0.25)).mean() < 0.975
    assert sum(study.verdict == "unfair" for study in studies) <= 16  # 5% is 10, give or take 3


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
