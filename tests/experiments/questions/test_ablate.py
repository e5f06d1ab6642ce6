import json
import re
import shlex

import pytest

import meeple_sim as ms
from experiments import ablate
from experiments.cli import main
from experiments.questions.ablate import page
from experiments.questions.ablate.result import Ablation, Ban
from experiments.stats.estimate import Estimate, Variance
from experiments.stats.tally import Tally
from experiments.stats.verdicts import Split, judge
from tests.wager import WAGER


def test_a_ban_costs_what_the_rules_say():
    """With a rival to judge, seat 0 can only share the win or call, unless it may gamble."""
    game = ms.load_game(WAGER, overrides={"judge": 1, "odds": 12})
    bans = ["gamble|call *", "defer", "share|gamble|defer|call *"]
    report = ablate(game, bans, "mcts:sims=200", 300)
    table = report.tables["bans"]
    # In seat 0 it shares a win that it would have had. In the others it wins nothing either way.
    assert table.win.tolist() == pytest.approx([1 / 9, 1 / 3, 1 / 3])
    assert (table.lifts / table.games).tolist() == pytest.approx([0, 0, 1 / 3])
    # Every deal plays out alike, so more of them would settle nothing.
    assert table.verdict[0] == "undecided" and not report.contents.advice
    chancy = ms.load_game(WAGER, overrides={"judge": 1, "odds": 11})
    assert ablate(chancy, bans[0], "mcts:sims=200", 300).tables["bans"].verdict[0] == "matters"


def made_up(name, win, margin, lead=0.0, restricted=2.0, lifts=0):
    """Shares are in percent. Four play, and the limit is 2."""
    share = Estimate(win / 100, (win - margin) / 100, (win + margin) / 100)
    gap = Estimate(lead, lead - 1, lead + 1)
    tally = Tally(1000, share, gap, share, Variance(0.25 * 0.75 / 1000, 1000), [])
    judgement = judge([tally], 0.25, 0.02, 0.95)
    verdict = {"unfair": "matters", "fair": "negligible"}.get(judgement.verdict, "undecided")
    split = Split("ban", "ban", {name: tally}, 0.25, 0.02, 0.95, judgement)
    narrowed = Estimate(*[restricted] * 3)
    lifted = Estimate(*[lifts / 1000] * 3)
    return Ban(name, 1000, share, gap, narrowed, lifted, lifts, 9000, verdict, share, split)


def told(*bans):
    return page.contents(Ablation(ms.load_game("bombay"), "expert", 0.02, bans), lambda **_: None)


@pytest.mark.parametrize(
    ("ban", "said"),
    [
        (
            made_up("buy", 10, 2, lead=-8),
            '"buy" matters: without it a player wins 10.0% (8.0 to 12.0) of games, where 25% is '
            "even. That player's lead over the others is -8.0 (-9.0 to -7.0) points.",
        ),
        (
            made_up("buy", 32, 2),
            'This agent does better without "buy": it then wins 32.0% (30.0 to 34.0) of games, '
            "where 25% is even. So it misjudges those actions, at least against itself.",
        ),
        (
            made_up("buy", 25, 1, lifts=1200),
            'The ban on "buy" is negligible: with it a player wins 25.0% (24.0 to 26.0) of games, '
            "which is within your limit of 2 games in 100 from an even 25%. The ban was not whole: "
            "in 1,200 of 9,000 decisions nothing else was legal, so it was lifted.",
        ),
        (
            made_up("buy", 22, 2),
            'Without "buy" a player wins less often: 22.0% (20.0 to 24.0) of games, where 25% is '
            "even. That may or may not pass your limit of 2 games in 100.",
        ),
        (
            made_up("buy", 24, 10),
            'These games cannot tell whether "buy" matters for winning. Without it a player wins '
            "24.0% (14.0 to 34.0) of games, where 25% is even, and your limit is 2 games in 100.",
        ),
        (
            made_up("buy", 25, 1, restricted=0),
            'The ban on "buy" was not tested: those actions never came up in these games.',
        ),
        (
            made_up("buy", 25, 1, restricted=0, lifts=3000),
            'The ban on "buy" was not tested: whenever those actions came up, nothing else was '
            "legal.",
        ),
    ],
)
def test_a_finding_says_no_more_than_its_figures(ban, said):
    assert told(ban).findings == [said]


def test_the_worst_ban_leads_and_the_advice_names_the_open_one():
    untested = made_up("end", 20, 9, restricted=0)
    contents = told(untested, made_up("sell *", 24, 3), made_up("buy", 10, 2))
    assert contents.sections[0].table["Verdict"] == ["matters", "undecided", "not tested"]
    assert contents.advice.startswith('The ban on "sell *" is undecided. More games')


def test_the_command_that_it_advises_runs(tmp_path):
    agent = "random:name=Jo's $bot"
    first = ablate("bombay", "take *|end", agent, 8, players=2, tolerance=20, threads=1)
    (line,) = re.findall("`meeple (.*?)`", first.contents.advice)
    assert main([*shlex.split(line), "--threads", "1", "--out", str(tmp_path)]) == 0
    again = json.loads((tmp_path / "summary.json").read_text(encoding="utf-8"))
    (row,) = again["tables"]["bans"]
    assert (again["players"], again["tolerance"], again["agent"]) == (2, 0.2, "Jo's $bot")
    assert row["ban"] == "take *|end" and row["games"] > 8 and again["seed"] != 0
