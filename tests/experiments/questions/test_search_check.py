"""The check by search in a balance study."""

import json
import shutil
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import meeple_sim as ms
from experiments import balance
from experiments.questions.balance import answer, page, search_check
from experiments.questions.balance import study as balancing
from experiments.questions.balance.options import BalanceOptions
from experiments.questions.shared.analysis import Analysis
from experiments.stats.means import Means
from experiments.stats.rerun import shift_of
from tests.experiments.questions.made_up import play, split, study

BOMBAY = ms.load_game("bombay")
DEALS = 3000
LEVEL = [0, 0, 0, 0]
WEAK = [0, 0, 0, -0.3]  # in standard deviations of a score


class MadeUpRun:
    """Each seat's score is its `edges`, the luck of its deal and that of its play."""

    game = BOMBAY

    def __init__(self, scores):
        self.scores = scores
        self.games = len(scores)
        self.wins = scores == scores.max(axis=1, keepdims=True)
        labels = ["expert:sims=16"]
        self.manifest = SimpleNamespace(
            players=4, games=self.games, games_per_deal=1, labels=labels
        )

    def without_repeats(self):
        return self

    def first_deals(self, deals):
        return MadeUpRun(self.scores[:deals])

    def frames(self, _):
        seats = np.resize(range(4), self.scores.size)
        yield pd.DataFrame({"win": self.wins.ravel(), "score": self.scores.ravel(), "seat": seats})


def checked(usual, with_search, games, seed=0, deals=DEALS, tolerance=0.02):
    deal, first, second = np.random.default_rng(seed).normal(size=(3, deals, 4))
    plain = MadeUpRun(usual + 0.6 * deal + 0.8 * first)
    searched = MadeUpRun((with_search + 0.6 * deal + 0.8 * second)[:games])
    seats = split(100 * plain.wins.mean(axis=0), 110 / deals**0.5, tolerance=tolerance)
    made = replace(STUDY, self_plays=[replace(STUDY.lead, splits={"seat": seats})])
    return replace(made, check=search_check.check(made.lead, plain, searched, 1))


STUDY = study({"expert": [split([25] * 4, 1)]})


def outcomes(usual, with_search, games):
    return Counter(checked(usual, with_search, games, seed).check.outcome for seed in range(100))


def test_a_search_that_finds_the_same_agrees_and_is_seldom_said_to_disagree():
    found = outcomes(WEAK, WEAK, 200)
    assert found["agrees"] >= 85 and found["disagrees"] <= 5


def test_a_search_that_finds_no_such_fault_is_seldom_said_to_agree():
    found = outcomes(WEAK, LEVEL, 200)
    assert found["agrees"] <= 5 and found["disagrees"] >= 75


def test_no_clear_difference_is_never_agreement():
    found = outcomes(LEVEL, LEVEL, 30)
    assert found["agrees"] <= 1 and found["disagrees"] <= 8


def test_the_lead_confirms_in_fewer_games_than_the_wins():
    claims = [checked(WEAK, WEAK, 80, seed).check.claim for seed in range(60)]
    by_wins = sum(each.win.found.side() < 0 for each in claims)
    assert sum(each.confirms for each in claims) > 1.3 * by_wins


@pytest.mark.parametrize("shared", [0.0, 0.9])
def test_the_luck_of_the_deals_is_taken_out_and_the_interval_still_holds(shared):
    rng = np.random.default_rng(1)
    found = []
    for _ in range(300):
        old = rng.normal(size=1000)
        new = 1 + shared * old[:30] + np.sqrt(1 - shared**2) * rng.normal(size=30)
        few, whole = Means(4), Means(2)
        few.add(np.column_stack([new, 0 * new, old[:30], 0 * new]), np.ones((30, 4)))
        whole.add(np.column_stack([old, 0 * old]), np.ones((1000, 2)))
        found.append(shift_of(few, whole, 0.95).found)
    assert 0.92 < np.mean([each.side(1) == 0 for each in found]) < 0.98
    alone = 2 * 2.05 / 30**0.5  # the width from the new games alone
    width = np.mean([each.high - each.low for each in found])
    assert width == pytest.approx(alone * np.sqrt(1 - shared**2), rel=0.1)


@pytest.mark.parametrize(
    ("made", "said"),
    [
        (lambda: checked(WEAK, WEAK, 400), "agrees that seat 3 is behind: in 400 games of expert:"),
        (lambda: checked(WEAK, LEVEL, 400), "disagrees: in 400 games of expert:sims=16, seat 3 "),
        (lambda: checked(WEAK, [0, 0, 0.6, -0.3], 400), "It does agree that seat 3 is behind."),
        (lambda: checked(WEAK, WEAK, 30), "neither confirm nor rule out that seat 3"),
        (lambda: checked(WEAK, WEAK, 8), "no clear difference, but that does not show that it"),
        (lambda: checked(LEVEL, LEVEL, 200, tolerance=0.04), "does not show that it agrees."),
        (lambda: checked(LEVEL, LEVEL, 3000, tolerance=0.04), "the seats are fair too."),
    ],
)
def test_the_answer_tells_the_outcome(made, said):
    assert said in answer.headline(made())


def test_the_page_and_the_summary_hold_it_at_one_count_and_at_several():
    made = checked(WEAK, LEVEL, 400)
    contents = page.contents(made, {"expert": play()})
    assert contents.verdict == "unfair"  # which is still the expert's
    found = {"agent": "expert:sims=16", "games": 400, "outcome": "disagrees"}
    assert contents.summary["search"] == found
    (section,) = (each for each in contents.sections if each.title == "A check by search")
    assert section.table["Differs"][3] == "clearly"
    several = page.by_players(
        {"a": made, "b": study({"expert": [split([25], 1)]}, players=2)}, None
    )
    assert "A check by search disagrees for 4 players." in several.findings[0]
    assert several.summary["search"] == [{"players": 4, **found}]
    assert list(several.tables["search"].players) == [4] * 4


def test_the_same_player_finds_the_same_shares_of_every_dealt_factor():
    report = balance("formaggio", "heuristic", 300, threads=1)
    lead, run = report._studies[0].lead, report.runs["heuristic"]
    found = search_check.check(lead, run, run.first_deals(100), 1)
    measured = [each for each in found.levels if each.is_measured]
    assert {each.split.by for each in measured} == set(lead.splits) > {"board", "start_order"}
    for each in measured:
        assert each.share.value == pytest.approx(each.split.tallies[each.level].win.value)
        assert each.lead.change.value == pytest.approx(0) and not each.differs
    results = run.results
    ahead = (4 * results.score - results.groupby("game").score.transform("sum")) / 3
    board = next(each for each in found.levels if (each.split.by, each.level) == ("board", "3"))
    assert board.lead.usual.value == pytest.approx(ahead[results.board == "3"].mean())


def planned(**options):
    asked = BalanceOptions("bombay", **options)
    search = balancing._search(Analysis("balance", asked, 0, ()), asked)
    return search and (search.spec.label, search.games)


def test_its_size_follows_the_games_own_and_the_size_of_the_study():
    declared = BOMBAY.definition.analysts
    agent = f"expert:sims={declared.check_sims}"
    assert planned() == (agent, declared.check_games)
    assert planned(games=2 * declared.study_games) == (agent, 2 * declared.check_games)
    assert planned(games=200) is None
    assert planned(check_games=0) is None
    assert planned(games=200, check_sims=2) == ("expert:sims=2", 30)
    assert planned(games=200, check_games=5) == (agent, 5)


@pytest.mark.parametrize(
    ("agents", "agent"),
    [
        ("heuristic", None),
        ("mcts", None),
        (["expert", "expert:sims=4"], None),
        (["heuristic", "expert:member=1,name=Ann"], "expert:member=1,sims="),
    ],
)
def test_only_an_expert_that_does_not_search_is_checked(agents, agent):
    found = planned(agents=agents)
    assert found[0].startswith(agent) if agent else found is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agents": "heuristic", "check_games": 5}, "needs the expert as an agent"),
        ({"games": 10, "check_games": 11}, "check_games must be from 0 to 10"),
        ({"check_sims": 0}, "check_sims must be from 1"),
        ({"check_sims": 10**8}, "sims"),
    ],
)
def test_bad_input_is_refused_before_a_folder_is_made(options, message, tmp_path):
    with pytest.raises(ms.MeepleError, match=message):
        balance("bombay", **options, out=tmp_path / "study")
    assert not (tmp_path / "study").exists()


@pytest.fixture
def small(tmp_path, monkeypatch):
    monkeypatch.setattr(Analysis, "file", lambda _, report, *__: report)  # pages are slow
    return {"game": "bombay", "agents": "expert", "games": 24, "out": tmp_path, "threads": 1}


def test_it_plays_the_same_deals_and_members_and_resumes_as_it_began(small, tmp_path):
    first = balance(**small, players=2, check_games=20, check_sims=1)
    plain, searched = (run.results for run in first.runs.values())
    assert list(first.runs) == ["expert", "expert:sims=1"]
    pd.testing.assert_frame_equal(searched[["deal", "member"]], plain[["deal", "member"]][:40])
    assert "A check by search" in first.findings[0]
    shutil.rmtree(tmp_path / "search")
    resumed = balance(**small, players=2, resume=True)
    assert resumed.to_dict()["tables"] == first.to_dict()["tables"]
    with pytest.raises(ms.MeepleError, match="check_games is '9', was '20'"):
        balance(**small, players=2, check_games=9, resume=True)


@pytest.mark.parametrize("players", [2, [2]])
@pytest.mark.parametrize("has_recipe", [True, False])
def test_a_study_that_was_begun_without_one_gains_none(
    players, has_recipe, small, tmp_path, monkeypatch
):
    small["games"] = 4
    first = balance(**small, players=players)
    for path in tmp_path.rglob("analysis.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
        if not has_recipe:
            path.unlink()
    monkeypatch.setattr(Analysis, "usual_games", lambda *_: 4)
    monkeypatch.setattr(search_check, "FEWEST_GAMES", 1)
    assert planned(games=4)  # as a new study would
    assert list(balance(**small, players=players, resume=True).runs) == list(first.runs)
