"""Every kind of sentence of `compare`, `sweep` and `tune`, on made-up results."""

import re
import shlex
from dataclasses import replace

import numpy as np
import pytest

import experiments
import meeple_sim as ms
from experiments.cli import main
from experiments.cli.output import print_report
from experiments.questions.compare import page as comparing
from experiments.questions.compare.result import (
    AtCount,
    Average,
    Change,
    Comparison,
    Contrast,
    LevelChange,
)
from experiments.questions.tune import page as tuning
from experiments.questions.tune.options import SweepOptions, TuneOptions
from experiments.questions.tune.ranges import read_ranges
from experiments.questions.tune.result import Effect, Found, Outcome, Trial
from experiments.results.report import Report
from experiments.stats.estimate import Estimate, Variance
from experiments.stats.spread import Shares
from experiments.stats.tally import Tally
from experiments.stats.verdicts import Split, judge
from meeple_sim.agent.specs import parse_spec

GAMES = 5000
# Seat 0's lead over an even share, and the margin of that, in games in 100.
FAIR = (0.2, 1)
UNDECIDED = (0.5, 3)
LEANING = (3, 2.5)
UNFAIR = (5, 1)
VERY_UNFAIR = (12, 1)
HEURISTIC = parse_spec("heuristic")
OPTIONS = SweepOptions("bombay", {"start_rupees": [2, 3, 4]})


def estimate(value, margin):
    return Estimate(value / 100, (value - margin) / 100, (value + margin) / 100)


def split(lead, margin, players=2):
    leads = [lead] + [-lead / (players - 1)] * (players - 1)
    variance = Variance(0.25 / GAMES, GAMES)
    shares = (estimate(100 / players + each, margin) for each in leads)
    tallies = [Tally(GAMES, win, win, win, variance, []) for win in shares]
    judgement = judge(tallies, 1 / players, 0.02, 0.99)
    return Split("seat", "seat", dict(enumerate(tallies)), 1 / players, 0.02, 0.99, judgement)


def contrast(before, after, players=2, agent="heuristic", margin=None):
    margin = margin or before[1] + after[1]
    splits = [split(*each, players) for each in (before, after)]

    def change(old, new):
        difference = estimate(100 * (new.value - old.value), margin)
        return Change(old, new, difference, difference)

    levels = [
        LevelChange(seat, GAMES, change(*(each.tallies[seat].win for each in splits)), [])
        for seat in range(players)
    ]
    spread = change(*(estimate(abs(lead), 0.1) for lead, _ in (before, after)))
    return Contrast(agent, players, GAMES, *splits, levels, spread)


def comparison(*contrasts, averages=(), agent=HEURISTIC):
    counts = []
    for each in contrasts:
        before = ms.load_game("bombay", each.players)
        after = ms.load_game("bombay", each.players, overrides={"palaces": 3})
        counts.append(AtCount(before, after, {"palaces": 3}, each, list(averages)))
    return comparing.contents(Comparison(agent, 0, counts))


def search(*confirmed, settings=(UNFAIR, FAIR, VERY_UNFAIR), **fields):
    """The settings give `start_rupees` from 2, its starting value, upwards."""
    trials = []
    for number, own in enumerate(settings):
        setting = {"start_rupees": 2 + number}
        shares = Shares(0.5 + np.array([[own[0], -own[0]]]) / 100, np.zeros((2, 2)), GAMES)
        outcome = Outcome(2, GAMES, shares, split(*own))
        trials.append(Trial(number, setting, setting if number else {}, [outcome]))
    start = {"start_rupees": 2}
    game = ms.load_game("bombay", 2)
    found = Found(HEURISTIC, 0, 1, game, start, trials, start, [], list(confirmed), [], {}, [], "")
    return replace(found, **fields)


def said(found):
    return " ".join(tuning.contents(found, OPTIONS).findings)


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (
            contrast(FAIR, FAIR),
            "In 5,000 deals, no seat's share changes at all. With the change or",
        ),
        (
            contrast(VERY_UNFAIR, UNFAIR),
            "The change makes the seats more even. The win share of seat 0 goes from 62% to 55%. "
            "After the change, seat 0 is too strong",
        ),
        (contrast(FAIR, UNFAIR), "The change makes the seats less even. The win share of seat 0"),
        (contrast(UNFAIR, (-5, 1)), "The change shifts wins between the seats, but whether they"),
        (
            contrast(FAIR, (0.4, 1), margin=0.5),
            "The change does little to the seats: no share moves by more than 0.7 games in 100.",
        ),
        (
            contrast(UNDECIDED, LEANING),
            "These games cannot tell what the change does to the seats. No share moves clearly, "
            "but one could move by as much as 8 games in 100.",
        ),
    ],
)
def test_what_a_change_does(found, expected):
    assert comparing.headline(found).startswith(expected)


def test_of_several_counts_each_is_told_and_the_worst_verdict_leads():
    made = comparison(
        contrast(FAIR, LEANING, 2, margin=1),
        contrast(VERY_UNFAIR, UNFAIR, 3),
        contrast(FAIR, UNDECIDED, 4),
        contrast(FAIR, FAIR, 5),
    )
    assert made.verdict == "unfair"
    assert made.findings[0].startswith(
        "The change makes the seats less even with 2 players. The change makes the seats more even "
        "with 3 players. With 4 players, whether the seats become more or less even is not clear. "
        "Their spread could move by as much as 4.3 games in 100. With 5 players, no seat's share "
        "changes at all in these deals. After the change, with 3 players, seat 0 is too strong"
    )


def test_only_clear_changes_in_play_are_named_and_by_their_relative_size():
    def average(name, old, new, clear):
        means = (Estimate(each, each, each) for each in (old, new, new - old, new - old))
        return Average(name, GAMES, Change(*means), clear)

    averages = [
        average("score", 100, 110, True),
        average("tolls", 2, 4, True),
        average("decisions", 1, 9, False),
    ]
    named = comparison(contrast(FAIR, FAIR), averages=averages).findings[-1]
    assert named == (
        "After the change, an average player earns 4 rupees in tolls (2 before) and scores 110 "
        "points (100 before)."
    )
    none = comparison(contrast(FAIR, FAIR), averages=averages[2:]).findings[-1]
    assert none.startswith("Nothing else in an average player's game changes clearly.")


def test_a_panel_that_is_not_trained_for_the_change_is_said_not_to_be():
    made = comparison(contrast(FAIR, FAIR), agent=parse_spec("expert:path=shipped"))
    assert "rules that it has not learnt" in made.caveats[-1]
    assert "learnt" not in " ".join(comparison(contrast(FAIR, FAIR)).caveats)


CHANGED = "`start_rupees = 3`"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (UNFAIR, FAIR, f"Setting {CHANGED} makes the game fair by seat with 2 players."),
        (LEANING, FAIR, f"With {CHANGED} the game is fair by seat with 2 players, though the"),
        (FAIR, FAIR, f"The search chose {CHANGED}, but no change is needed"),
        (
            VERY_UNFAIR,
            UNFAIR,
            f"Setting {CHANGED} makes the game more even by seat with 2 players, but not fair.",
        ),
        (
            VERY_UNFAIR,
            LEANING,
            f"Setting {CHANGED} makes the game more even by seat with 2 players, but whether it",
        ),
        (LEANING, UNDECIDED, f"Undecided: of 3 settings the search chose {CHANGED}, but"),
        (
            UNFAIR,
            UNFAIR,
            f"Of 3 settings the search chose {CHANGED}, but on fresh deals it is unfair",
        ),
    ],
)
def test_the_answer_where_the_winner_changes_a_rule(before, after, expected):
    headline = tuning.headline(search(contrast(before, after)))
    assert headline.startswith(expected)
    was_unfair = f"The starting rules are unfair with 2 players: seat 0 wins {50 + before[0]}%"
    assert (was_unfair in headline) == (before in (UNFAIR, VERY_UNFAIR))


@pytest.mark.parametrize(
    ("searched", "fresh", "expected"),
    [
        (FAIR, FAIR, "Keep the starting rules: they are fair by seat with 2 players."),
        (UNDECIDED, UNDECIDED, "Undecided: of 2 settings the search chose the starting rules"),
        (UNFAIR, UNFAIR, "The starting rules are unfair, and no setting that was tried measured"),
        (FAIR, UNFAIR, "The starting rules passed for fair in the search, but on fresh deals"),
    ],
)
def test_the_answer_where_it_changes_none(searched, fresh, expected):
    found = search(contrast(fresh, fresh), settings=[searched, VERY_UNFAIR])
    assert tuning.headline(found).startswith(expected)


def test_only_the_counts_that_became_more_even_are_said_to():
    found = search(contrast(VERY_UNFAIR, UNFAIR), contrast(FAIR, UNFAIR, 4))
    headline = tuning.headline(found)
    assert "more even by seat with 2 players, but not fair" in headline
    assert "With 4 players under the heuristic, the winner makes the seats less even" in headline


@pytest.mark.parametrize(
    ("theirs", "expected"),
    [
        (UNFAIR, "the winner is unfair with 2 players: seat 0 wins 55%, where 50% is fair."),
        (UNDECIDED, "whether the winner is fair is undecided."),
        (FAIR, "the winner is fair."),
    ],
)
def test_the_terminal_gives_a_second_agents_verdict(theirs, expected, capsys):
    found = search(contrast(UNFAIR, FAIR), contrast(theirs, theirs, agent="random"))
    print_report(Report("sweep", found.game, 0, {}, None, lambda: tuning.contents(found, OPTIONS)))
    assert f"Under the random agent, {expected}" in " ".join(capsys.readouterr().out.split())


def test_what_the_winner_costs_and_what_a_short_check_leaves_open():
    checked = [
        contrast(LEANING, (6, 2.5), 3),
        contrast(VERY_UNFAIR, UNFAIR, 4),
        contrast(UNDECIDED, UNDECIDED, 5),
    ]
    costs = {"checked": checked, "broken": {6: "no seat"}, "out_of_play": list("abcdef")}
    found = search(contrast(UNFAIR, FAIR), **costs)
    assert tuning.headline(found).endswith(
        "In a short check with 3 players, the winner is unfair: seat 0 wins 39%, where 33.3% is "
        "fair. With 6 players the winner makes no game (no seat). The winner takes a, b, c, d and "
        "2 more out of play, to under 2% of the games that were watched."
    )
    assert (
        "The winner makes the game more even by seat with 4 players. The check cannot tell whether "
        "the winner makes the game more or less even by seat with 3 and 5 players. A spread could "
        "rise by as much as 8 games in 100."
    ) in said(found)
    assert "begins `with_players.2.`" in tuning.advice(found, OPTIONS)


def test_why_the_winner_won():
    simplest = search(contrast(FAIR, FAIR), settings=[(0.8, 1), FAIR, UNFAIR])
    assert (
        "showed 2 of 3 settings to be within your limit of 2, and none of those changes fewer "
        "rules than the winner. `start_rupees = 3` measured fairest."
    ) in said(simplest)
    fairest = search(contrast(LEANING, FAIR), settings=[LEANING, UNDECIDED])
    fairest.trials[0] = replace(fairest.trials[0], out_of_play=["barn"])
    assert "none of 2 settings to be within your limit of 2, so the one that" in said(fairest)
    assert "In 1 setting, something falls to under 2% of the games that were" in said(fairest)


@pytest.mark.parametrize(("change", "verb"), [(25, "raises"), (-25, "lowers")])
def test_an_effect_is_told_with_its_step_and_an_unclear_one_with_its_bound(change, verb):
    effects = [
        Effect("start_rupees", 2, 9, 2, "seat", 0, GAMES, estimate(change, 2), estimate(change, 3)),
        Effect("palaces", 5, 4, 2, "seat", 0, GAMES, estimate(30, 29), estimate(30, 31)),
    ]
    reference = {"start_rupees": 2, "palaces": 5}
    found = search(contrast(UNFAIR, FAIR), effects=effects, reference=reference)
    assert (
        f"Taking `start_rupees` from 2 to 9 {verb} the win share of seat 0 by between 22 and 28 "
        "games in 100. No step that was measured in `palaces` has a clear effect, but one could "
        "move a win share by as much as 61 games in 100. Each step is taken alone, from "
        "`start_rupees = 2; palaces = 5`."
    ) in said(found)
    assert "other rules at their starting values" in said(replace(found, start=reference))


def test_a_wider_range_is_advised_only_at_its_end():
    confirmed = contrast(VERY_UNFAIR, UNFAIR)
    at_end = search(confirmed, settings=[VERY_UNFAIR, UNFAIR])
    within = search(confirmed, settings=[VERY_UNFAIR, UNFAIR, VERY_UNFAIR])
    assert "for `start_rupees`, so a wider range may do better" in tuning.advice(at_end, OPTIONS)
    assert tuning.advice(within, OPTIONS) == "Other values or other rules may do better."


@pytest.fixture
def parsed(monkeypatch):
    """What the one command in some advice would ask for, once the command line has read it."""

    class AskedError(Exception):
        pass

    def ask(**options):
        raise AskedError(options)

    def read(advice):
        (line,) = re.findall("`(meeple [^`]*)`", advice)
        words = shlex.split(line)[1:]
        monkeypatch.setattr(experiments, words[0], ask)
        with pytest.raises(AskedError) as asked:
            main(words)
        return asked.value.args[0]

    return read


def test_the_commands_that_settle_or_study_a_result(parsed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    asked = parsed(comparison(contrast(FAIR, UNDECIDED)).advice)
    assert (asked["overrides"], asked["players"], asked["seed"]) == ({"palaces": 3}, 2, 1)
    assert asked["games"] > GAMES
    for fresh in (UNDECIDED, FAIR):
        asked = parsed(tuning.advice(search(contrast(UNFAIR, fresh)), OPTIONS))
        assert asked["overrides"] == {"start_rupees": 3}


def test_the_command_that_searches_again_keeps_a_users_text(parsed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    vary = {"start_rupees": range(2, 5), "origins.roads.what": ["it's $HOME; *", 'a,"b"', "3"]}
    options = TuneOptions("bombay", vary, trials=7, tolerance=3.5, confirm="mcts:sims=2")
    found = search(contrast(UNFAIR, UNFAIR), checked=[contrast(FAIR, UNFAIR, 3)])
    asked = parsed(tuning.advice(found, options))
    assert read_ranges(asked["vary"]) == vary
    assert (asked["players"], asked["trials"], asked["tolerance"]) == ([2, 3], 7, 3.5)
    only_two = replace(options, vary={"start_rupees": [3, [2, 2]]})
    assert tuning.advice(found, only_two).endswith("search with all of those at once.")
