"""The sentences that questions share, against made-up figures."""

import re
from dataclasses import replace

import pytest

import meeple_sim as ms
from experiments.questions.shared import gaps_page, verdicts
from experiments.questions.shared.gaps import ACTION, PART, SCORE, STATISTIC
from experiments.stats.estimate import Estimate
from experiments.stats.verdicts import Judgement
from tests.experiments.questions.made_up import gap, split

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
            split([27.4, 24.2, 24.2, 24.2], 0.2),  # and 27% would be within the limit
            "Seat 0 is too strong: it wins 27.4% of games, where 25% is fair.",
        ),
        (
            split({"a": 40, "b": 31, "c": 30, "d": 15, "e": 16, "f": 17, "g": 18}, 1, "card"),
            "Card a is too strong: it wins 40% of games, where 25% is fair. Card b and card c are "
            "too strong, at 31% and 30%. Another 4 cards are too weak; the worst of them is "
            "card d, at 15%.",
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
            split([25.3, 25, 25, 24.7], 0.9),
            "The seats are fair: none is more than 1.2 games in 100 from even, which is within "
            "your limit of 2.",
        ),
        (
            split([25, 25, 25, 25], 1.24, tolerance=0.0125),  # and 1.3 would be beyond the limit
            "The seats are fair: none is further from even than your limit of 1.25 games in 100.",
        ),
        (
            split([40, 20, 20, 20], 1, tolerance=0.2),  # no small edge
            "The seats are fair: none is more than 16 games in 100 from even, which is within "
            "your limit of 20. Seat 0 still has an edge, and wins 40% of games.",
        ),
        (
            replace(split({"1": 25}, 1, "board"), judgement=Judgement("undecided")),
            "There were too few games to judge the boards: some were never dealt.",
        ),
    ],
)
def test_a_verdict_reads_as_sentences(found, said):
    assert verdicts.judged(found) == said


def test_a_handicap_within_the_limit_does_not_vouch_for_the_other_levels():
    found = split({"a": 23.8, "b": 25}, 0.5, "card")
    vague = replace(found.tallies["b"], corrected=Estimate(0.25, 0.2, 0.3))
    found = replace(found, tallies=found.tallies | {"b": vague})
    assert verdicts.judged(replace(found, judgement=Judgement("undecided", bound=0.05))) == (
        "Card a is a handicap, of between 0.7 and 1.7 games in 100. That is within your limit of "
        "2, but another card may not be. No card is more than 5 games in 100 from even."
    )


def test_an_unfair_verdict_names_a_level_that_is_surely_beyond_the_limit():
    found = split({"a": 30, "b": 35}, 1, "card")
    rare = replace(found.tallies["b"], corrected=Estimate(0.35, 0.2, 0.5))
    assert verdicts.worst(replace(found, tallies=found.tallies | {"b": rare})) == "a"


def test_an_open_verdict_asks_for_games_or_for_members():
    agreeing = split([29, 24, 24, 23], 3, between=0.0005**2)
    quarrelling = split([29, 24, 24, 23], 3, between=0.007**2)
    assert verdicts.what_would_settle(agreeing).startswith("More games should settle it, if ")
    assert "More members should" in verdicts.what_would_settle(quarrelling)
    said = verdicts.what_would_settle(quarrelling, lambda **flags: " ".join(flags))
    assert said.endswith("`games expert_members`.")
    assert "may leave it open" in verdicts.what_would_settle(split([27, 24, 24, 25], 1))
    assert "may stay open" in verdicts.what_would_settle(split([27, 24, 24, 25], 1, between=1e-6))


def test_gaps_that_may_be_luck_do_not_make_a_short_run_look_enough():
    lucky = split([45, 25, 20, 10], 22)
    lucky = replace(lucky, tallies={at: replace(it, games=20) for at, it in lucky.tallies.items()})
    games = re.search(r"play ([\d,]+) games", verdicts.what_would_settle(lucky))[1]
    # For an interval as narrow as the limit.
    assert int(games.replace(",", "")) > 0.25 * 0.75 * (2.576 / 0.02) ** 2


def account(*gaps):
    return gaps_page.account(ms.load_game("bombay"), gaps, "It", "the others", 3)


@pytest.mark.parametrize(
    ("total", "parts", "said"),
    [
        (
            2,
            [("rupees", 6, False), ("empire", 2, True)],
            "It scores 2.0 points more. The largest gap in the score, +6.0 from rupees, is not "
            "clear and may be luck. The largest clear gap in the score is +2.0 from empire.",
        ),
        (  # the longest bar goes against the total
            1,
            [("empire", 3, False), ("rupees", -5, True), ("clients", 3, False)],
            "It scores 1.0 points more. The largest clear gap in the score is -5.0 from rupees.",
        ),
        (  # and here it is less than half of it
            -9,
            [("empire", -2, True), ("rupees", -2.5, True), ("clients", -0.1, True)],
            "It scores 9.0 points fewer. The largest clear gaps in the score are -2.5 from rupees "
            "and -2.0 from empire.",
        ),
        (3, [("rupees", 3, True)], "It scores 3.0 points more."),
    ],
)
def test_the_account_of_a_score_tells_the_longest_bar_of_its_chart(total, parts, said):
    gaps = [gap(SCORE, SCORE, total), *(gap(PART, *part) for part in parts)]
    assert account(*gaps) == said
    for plot in gaps_page.parts_plot("parts", gaps, "Points"):
        assert plot.corrected  # so a bar that leaves out zero is one that is called clear
        assert plot.table.name[plot.table.gap.abs().idxmax()].lower() in said


def test_facts_are_told_in_their_order_with_figures_that_differ():
    site = ms.load_game("bombay").statistic_columns["first_palace"][0]
    built = gap(STATISTIC, f"first_palace: {site}", 0.004, named=2, others=0.001)
    said = account(built, gap(ACTION, "buy", -0.05, named=1), gap(ACTION, "sell *", 1))
    assert said.startswith('It plays "buy" 0.95 times a game, against 1.00 for the others; ')
    assert said.endswith(" in 0.5% of games, against 0.1%.")
    assert "sell" not in said


def test_it_says_that_nothing_differs_only_if_no_gap_is_clear():
    assert account(gap(ACTION, "buy", 0.01)).startswith("Some gaps are clear")
    assert account(gap(ACTION, "buy", 3, clear=False)).startswith("No score part, action or ")
