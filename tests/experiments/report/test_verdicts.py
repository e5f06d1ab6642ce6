import re
import shlex
from dataclasses import replace

import pytest

import meeple_sim as ms
from experiments.cli import main
from experiments.questions.balance.page import advice, findings
from experiments.questions.balance.page.study import Level, Study
from experiments.questions.shared import verdicts
from experiments.stats.estimate import Estimate, Variance
from experiments.stats.tally import Tally
from experiments.stats.verdicts import Split, judge

GAMES = 10_000


def split(shares, margin, by="seat", between=0.0, **described):
    """Shares in percent, by level or in order of seat. With `between`, six members played."""
    tallies = {}
    for level, share in shares.items() if isinstance(shares, dict) else enumerate(shares):
        win = Estimate(share / 100, (share - margin) / 100, (share + margin) / 100)
        members = [win] * 6 * bool(between)
        variance = Variance(0.25 * 0.75 / GAMES, GAMES, between, len(members), bool(between))
        tallies[level] = Tally(GAMES, win, Estimate(9, 8, 10), win, variance, members)
    judgement = judge(list(tallies.values()), 0.25, 0.02, 0.99)
    return Split(by, by.replace("_", " "), tallies, 0.25, 0.02, 0.99, judgement, **described)


def study(**agents):
    levels = [
        Level(name, GAMES, None, {it.by: it for it in splits}) for name, splits in agents.items()
    ]
    return Study(ms.load_game("bombay"), levels, [])


LEVEL = split([25.3, 25, 25, 24.7], 0.9)
VENUES = {"banca": 25, "regioni": 32.4, "wine_line": 18.6, "gondolas": 24}


@pytest.mark.parametrize(
    ("found", "said"),
    [
        (
            split(VENUES, 1, "start_venue", called="starting at {}"),
            "Starting at Regioni is too strong: it wins 32% of games, where 25% is fair. "
            "Starting at Wine line is too weak, at 19%.",
        ),
        (
            split([24, 24.5, 27.5, 24], 1.5),
            "Seat 2 has an edge, of between 1 and 4 games in 100. That may or may not pass your "
            "limit of 2. No seat is more than 4 games in 100 from even.",
        ),
        (
            split([25.5, 25, 25, 24.5], 2.41),
            "These games cannot tell whether the seats are fair. None has a clear edge, but one "
            "could be as much as 3 games in 100 from even, against your limit of 2.",
        ),
        (
            LEVEL,
            "The seats are fair: none is more than 1.2 games in 100 from even, which is within "
            "your limit of 2.",
        ),
    ],
)
def test_a_verdict_reads_as_sentences(found, said):
    assert verdicts.judged(found) == said


def test_an_unfair_verdict_names_a_level_that_is_surely_beyond_the_limit():
    found = split({"a": 30, "b": 35}, 1, "card")
    rare = replace(found.tallies["b"], corrected=Estimate(0.35, 0.2, 0.5))
    assert verdicts.worst(replace(found, tallies=found.tallies | {"b": rare})) == "a"


def test_the_worst_finding_leads_whatever_it_is_about():
    boards = split({"1": 29, "2": 24, "3": 24, "4": 23}, 1, "board")
    headline = findings.headline(study(expert=[LEVEL, boards, split(VENUES, 1, "venue")]))
    assert headline.startswith("Venue regioni is too strong")
    assert headline.endswith("Board 1 is too strong, at 29%. The seats are fair.")


def test_a_weaker_agent_is_mentioned_only_where_it_disagrees():
    skewed = split([30, 24, 23, 23], 0.5)
    vague = split([25, 25, 25, 25], 9)
    (said,) = findings.second_opinions(study(expert=[LEVEL], heuristic=[skewed]))
    assert said.startswith("The heuristic disagrees: in its games seat 0 is too strong, at 30%.")
    for lead in (skewed, vague):
        assert not findings.second_opinions(study(expert=[lead], heuristic=[skewed]))


def test_an_open_verdict_asks_for_games_or_for_members():
    shares = [29, 24, 24, 23]
    agreeing, quarrelling = (split(shares, 3, between=each**2) for each in (0.0005, 0.007))
    assert verdicts.what_would_settle(agreeing).startswith("More games should settle it")
    assert "More members should" in verdicts.what_would_settle(quarrelling)
    assert "may leave it open" in verdicts.what_would_settle(split([27, 24, 24, 25], 1))


def test_gaps_that_may_be_luck_do_not_make_a_short_run_look_enough():
    lucky = split([45, 25, 20, 10], 22)
    lucky = replace(lucky, tallies={at: replace(it, games=20) for at, it in lucky.tallies.items()})
    games = int(re.search(r"play (\S+)", verdicts.what_would_settle(lucky))[1].replace(",", ""))
    assert games > 0.25 * 0.75 * (2.576 / 0.02) ** 2  # for an interval as narrow as the limit


def test_the_command_that_it_advises_runs(tmp_path):
    said = advice.next_step(ms.load_game("bombay"), split([21, 26, 26, 27], 0.5))
    program, *words = shlex.split(re.findall("`(.*?)`", said)[-1])
    assert (program, words[-1]) == ("meeple", "start_rupees.0=1,2,3")
    assert main([*words, "--agent", "random", "--games", "4", "--out", str(tmp_path)]) == 0


def test_the_advice_on_a_board_names_its_rules():
    boards = split({"1": 24, "2": 24, "3": 29, "4": 23}, 1, "board")
    assert "--by board --vary boards.3.KEY" in advice.next_step(ms.load_game("formaggio"), boards)
