"""Each kind of sentence in a balance report, against made-up results."""

import dataclasses
import re
import shlex
from dataclasses import replace

import pytest

import meeple_sim as ms
from experiments import Report, balance
from experiments.cli import main
from experiments.cli.output import print_report
from experiments.questions.balance import advice, answer, page, play_page
from experiments.questions.balance.result import Contrast, Match, Outcome, overall_verdict
from experiments.questions.shared import gaps_page
from experiments.questions.shared.analysis import Analysis
from experiments.questions.shared.components import Usage
from experiments.questions.shared.gaps import ACTION, STATISTIC
from experiments.stats.estimate import Estimate
from tests.experiments.questions.made_up import GAMES, gap, near, play, split, study
from tests.support import GAMES as SHIPPED
from tests.wager import WAGER

EVEN = split([25.3, 25, 25, 24.7], 0.9)
VAGUE = split([25, 25, 25, 25], 9)
SKEWED = split([30, 24, 23, 23], 0.5)
WEAK_SEAT = split([21, 26, 26, 27], 0.5)
EVEN_BOARDS = split(dict.fromkeys("1234", 25), 1, "board")
VAGUE_BOARDS = split(dict.fromkeys("1234", 25), 5, "board")
STRONG_BOARD = split({"1": 24, "2": 24, "3": 29, "4": 23}, 1, "board")


def contents(made):
    return page.contents(made, {each.agent: play() for each in made.self_plays})


def asking(made, by):
    return replace(made, self_plays=[replace(each, asked=by) for each in made.self_plays])


def test_the_factor_that_is_asked_about_leads_and_hides_no_other_fault(capsys):
    made = asking(study({"expert": [SKEWED, EVEN_BOARDS]}), "board")
    found = contents(made)
    assert found.findings[0].startswith("The boards are fair")
    assert "The seats are unfair, though. Seat 0 " in found.findings[0]
    assert found.verdict == "unfair" and "start_rupees" in found.advice
    print_report(Report("balance", made.game, 0, {}, None, lambda: found))
    assert capsys.readouterr().out.split()[:3] == ["Wins", "by", "board"]
    over_counts = page.by_players({"players-4": made}, None)
    assert over_counts.findings[0].startswith("With 4 players, the boards are fair")
    assert over_counts.sections[0].table[""] == ["Boards", "Seats"]


def test_an_unknown_factor_is_refused_before_any_game():
    with pytest.raises(ms.MeepleError, match="unknown factor 'bord'; the nearest is 'board'"):
        balance("formaggio", by="bord")


@pytest.mark.parametrize("name", SHIPPED)
def test_every_statistic_is_shown_in_the_games_words(name):
    made = study({"expert": [EVEN]}, name)
    columns = made.game.statistic_columns
    numbers = [Contrast(it, GAMES, 1, 2, 1, near(1), 9, True) for it in columns if not columns[it]]
    outcomes = [
        Outcome(it, level, GAMES, near(0.5), near(0.5)) for it in columns for level in columns[it]
    ]
    wins = play_page.what_wins(made, play(statistics=numbers, outcomes=outcomes))
    gaps = [gap(STATISTIC, each.name, 1, named=1) for each in numbers]
    tables = [each.table for each in wins.walk()] + [gaps_page.largest(made.game, gaps, "A", "B")]
    shown = {cell.lower() for table in tables for cell in next(iter(table.values()), [])}
    assert len(shown) > len(numbers) / 2
    assert not [cell for cell in shown if "_" in cell or cell.replace(" ", "_") in columns]


def test_a_column_with_nothing_in_it_is_left_out():
    usage = [Usage("site", "goa", "", GAMES, near(0.5), Estimate(), "")]
    table = play_page.what_gets_used("expert", usage, None).folded[0].table
    assert list(table) == ["Site", "Games with a use"]


def test_the_worst_finding_leads_whatever_it_is_about():
    venues = split({"banca": 25, "regioni": 32.4}, 1, "venue")
    cards = split({"a": 25}, 4, "card")
    assert answer.headline(study({"expert": [EVEN, STRONG_BOARD, venues, cards]})) == (
        "Venue regioni is too strong: it wins 32% of games, where 25% is fair. Board 3 is too "
        "strong, at 29%. The seats are fair. The cards are undecided: one could be as much as 4 "
        "games in 100 from even."
    )


@pytest.mark.parametrize(
    ("boards", "verdict"),
    [(EVEN_BOARDS, "fair"), (VAGUE_BOARDS, "undecided"), (STRONG_BOARD, "unfair")],
)
def test_the_verdict_covers_the_dealt_factors_and_every_count(boards, verdict):
    made = study({"expert": [EVEN, boards]})
    assert contents(made).summary["verdict"] == verdict
    assert overall_verdict([study({"expert": [EVEN]}), made]) == verdict


@pytest.mark.parametrize("lead", [EVEN, VAGUE, WEAK_SEAT])
def test_the_terminal_says_that_another_agent_finds_it_unfair(lead, capsys):
    made = study({"expert": [lead], "heuristic": [SKEWED]})
    print_report(Report("balance", made.game, 0, {}, None, lambda: contents(made)))
    said = "the heuristic finds the seats unfair: in its games seat 0 wins 30%."
    assert said in " ".join(capsys.readouterr().out.split())


def test_the_answer_over_several_counts_tells_each_verdict_and_other_agents():
    studies = {
        "a": study({"expert": [EVEN], "heuristic": [SKEWED]}, players=2),
        "b": study({"expert": [EVEN, VAGUE_BOARDS]}, players=3),
        "c": study({"expert": [WEAK_SEAT]}, players=4),
    }
    assert page.by_players(studies, None).findings[0] == (
        "With 4 players, seat 0 is too weak: it wins 21% of games, where 25% is fair. The game is "
        "unfair with 4 players. The game is undecided with 3 players. The game is fair with 2 "
        "players. As a second opinion, the heuristic finds the game unfair with 2 players."
    )


@pytest.mark.parametrize(
    ("lead", "other", "said"),
    [
        (SKEWED, EVEN, "The heuristic disagrees: in its games the seats are fair."),
        (
            EVEN,
            SKEWED,
            "The heuristic differs on the seats: in its games seat 0 wins 30%, against 25.3% in "
            "those of the expert.",
        ),
        (
            VAGUE,
            SKEWED,
            "In the games of the heuristic, seat 0 is too strong, at 30%. Those of the expert "
            "neither confirm that nor rule it out.",
        ),
        (WEAK_SEAT, SKEWED, "seat 0 wins 30%, against 21% in those of the expert."),
    ],
)
def test_a_second_opinion_says_how_it_differs(lead, other, said):
    (told,) = answer.second_opinions(study({"expert": [lead], "heuristic": [other]}), "seat")
    assert said in told


def test_an_agent_that_agrees_or_cannot_tell_is_not_said_to_differ_nor_to_confirm():
    for other in (SKEWED, VAGUE):
        made = study({"expert": [SKEWED], "heuristic": [other]})
        assert not answer.second_opinions(made, "seat")
    assert contents(made).sections[-1].text == [
        "As a check, the heuristic played 10,000 games under the same rules. The seats are "
        "undecided."
    ]


@pytest.mark.parametrize(
    ("boards", "title"), [(EVEN_BOARDS, "What else was checked"), (STRONG_BOARD, "Wins by board")]
)
def test_a_second_opinion_stands_under_its_own_factor(boards, title):
    other = STRONG_BOARD if boards is EVEN_BOARDS else EVEN_BOARDS
    made = study({"expert": [SKEWED, boards], "heuristic": [SKEWED, other]})
    shown = contents(made).shown_sections()
    assert shown[0].title == "Wins by seat"
    assert [each.title for each in shown if "may depend" in " ".join(each.text)] == [title]


def test_a_short_match_does_not_call_two_agents_equal():
    def said(share, margin):
        return answer.on_match(Match("heuristic", "expert", split([share], margin).tallies[0]), 4)

    assert said(30, 9).startswith("The heuristic may be stronger or weaker than the expert: ")
    assert said(30, 4).startswith("The heuristic is stronger than the expert: ")
    assert said(20, 4) == (
        "The heuristic is weaker than the expert: one against 3, it wins 20.0% (16.0 to 24.0) of "
        "10,000 games, where 25% is even."
    )


def test_the_members_are_counted_on_each_side():
    found = split([30, 24, 23, 23], 1, between=1e-6)
    members = [near(0.24, 0.021), near(0.31), near(0.35)]
    variance = found.tallies[0].variance._replace(member_luck=0.03**2)
    tally = replace(found.tallies[0], members=members, variance=variance)
    found = replace(found, tallies=found.tallies | {0: tally})
    assert answer.on_members(found) == [
        "Taken one by one, 2 of the expert's 3 members put seat 0 ahead. They give it 24% to 35% "
        "of the wins, each give or take up to 3. They differ by more than luck explains."
    ]


def test_no_seat_is_said_to_start(capsys):
    assert main(["play", "--help"]) == 0
    assert "starts" not in capsys.readouterr().out
    made = contents(study({"expert": [EVEN]}, "formaggio"))
    assert "start" not in " ".join([*made.findings, made.method, made.context, *made.caveats])


def test_gaps_are_not_passed_off_as_the_cause():
    gaps = {("seat", 0): [gap(ACTION, "buy", 2, named=1)]}
    made = study({"expert": [VAGUE], "random": [SKEWED]})
    (section,) = play_page.why(made, {"random": play(gaps=gaps)})
    assert section.text[0] == (
        'Why does seat 0, with the random agent, win more? It plays "buy" 3.0 times a game, '
        "against 1.0 for the others."
    )
    assert "none is shown to decide the games" in section.text[1]
    assert advice.next_step(made, SKEWED).startswith("These games do not show which rule is the ")


@pytest.mark.parametrize(("lead", "told"), [(SKEWED, 1), (WEAK_SEAT, 2)])
def test_a_weaker_agents_unfair_seat_is_explained_unless_it_has_been(lead, told):
    made = study({"expert": [lead], "random": [SKEWED]})
    (section,) = play_page.why(made, {"expert": play(), "random": play()})
    assert sum(text.startswith("Why does seat 0") for text in section.text) == told


def contrast(name, size, clear=True):
    return Contrast(name, GAMES, 1, 1 + size, 1, near(size), size, clear)


@pytest.mark.parametrize(
    ("parts", "actions", "said"),
    [
        (
            [contrast("empire", 1), contrast("rupees", 2)],
            [contrast("buy", 1), contrast("a", 2), contrast("b", 3, False), contrast("c", -1)],
            "Winners' largest lead is in rupees, where they score 2.0 points more than the rest. "
            'Winners choose "a" and "buy" more often than the rest. Winners choose "c" less often '
            "than the rest. That is correlation: a habit of winners may follow from leading.",
        ),
        (
            [contrast("empire", 1), contrast("rupees", 2, False)],
            [],
            "Winners' largest lead, of 2.0 points in rupees, is not clear and may be luck. That "
            "is correlation: a habit of winners may follow from leading.",
        ),
        (
            [contrast("points", 5)],
            [contrast("buy", 3, False)],
            "No action clearly sets winners apart; more games may show one that does.",
        ),
    ],
)
def test_what_wins_names_only_what_is_clear(parts, actions, said):
    found = play(score_parts=parts, actions=actions)
    assert play_page.what_wins(study({"expert": [EVEN]}), found).text == [said]


def test_components_are_told_by_their_flags():
    def used(*rows):
        usage = [Usage("card", *row[:2], 500, near(0.5), near(0.5), row[2]) for row in rows]
        return play_page.what_gets_used("expert", usage, None)

    assert used(("a", "board 1", "never"), ("a", "board 2", ""), ("b", "", "always")).text == [
        'The expert almost never uses the card "a" (board 1).',
        'Given the chance, the expert nearly always uses the card "b" at some point.',
    ]
    # Each is rare, but some card may be used in every game.
    assert used(*((str(name), "", "never") for name in range(200))).text == [
        "Of the 200 cards, there are 200 that the expert almost never uses."
    ]
    assert used(("a", "", "")).note.startswith("These games show none to be almost never ")


def test_a_game_of_one_round_is_not_said_to_have_no_comebacks():
    assert play_page.tension(play(rounds=2)).text == [
        "On average, a game is won by 3.2 points. From round to round, the lead changes hands 0.04 "
        "times a game. In 30% of games, the winner was behind at half time."
    ]
    section = play_page.tension(play(rounds=1))
    assert section.text[0].endswith("so its changes are not known.")
    assert "half time" not in str([section.text, section.folded[0].table])


def test_more_games_are_not_advised_where_they_would_repeat():
    made = study({"heuristic": [VAGUE]})
    made = replace(made, self_plays=[replace(made.lead, repeats=True)])
    assert advice.next_step(made, VAGUE).startswith("More games of the heuristic would only repeat")


def commands(text):
    return [shlex.split(code)[1:] for code in re.findall("`(meeple.*?)`", text)]


@pytest.fixture
def run_briefly(tmp_path, monkeypatch):
    """Runs a command, and gives the game that it loaded. Of two ``--games``, the last holds."""

    def run(words):
        reports = []
        monkeypatch.setattr("experiments.cli.questions.print_report", reports.append)
        monkeypatch.setattr(Analysis, "file", lambda _, report, *__: report)  # pages are slow
        out = tmp_path / words[0]
        assert main([*words, "--games", "4", "--threads", "1", "--out", str(out)]) == 0
        return reports[0].game

    return run


def test_the_commands_that_it_advises_run_on_the_same_game(run_briefly, tmp_path):
    (rules := tmp_path / "Ann's rules.toml").write_text("elephant_capacity = 3")
    edge = split([22, 25, 25], 2)
    options = {"players": 3, "rules": rules, "overrides": {"action_points": 4}, "tolerance": 1.5}
    made = study({"heuristic:name=Ann's bot": [edge]}, **options)
    note = play_page.what_wins(made, play(actions=[contrast("buy", 1)])).note
    again, sweep, ablate = commands(advice.next_step(made, edge) + note)
    assert (sweep[0], sweep[-1]) == ("sweep", "start_rupees.0=1,2,3")
    assert (ablate[0], ablate[-1]) == ("ablate", "buy")
    assert again[again.index("--seed") + 1] != "0"
    for words in (again, sweep, ablate):
        assert {"heuristic:name=Ann's bot", "1.5"} <= set(words)
        game = run_briefly(words)
        assert (game.players, game.config.elephant_capacity, game.config.action_points) == (3, 3, 4)


def test_the_command_names_a_game_of_ones_own(run_briefly):
    (again,) = commands(advice.next_step(study({"random": [VAGUE]}, WAGER), VAGUE))
    assert run_briefly(again) == ms.load_game(WAGER)


def test_a_sweep_tries_only_values_that_the_rules_allow():
    made = study({"expert": [WEAK_SEAT]}, overrides={"start_rupees": 0})
    assert commands(advice.next_step(made, WEAK_SEAT))[0][-1] == "start_rupees.0=0,1"


@pytest.mark.parametrize(
    ("game", "found", "said"),
    [
        ("formaggio", STRONG_BOARD, "sweep a value under `boards.3`, and judge by the factor"),
        (WAGER, SKEWED, "sweep a rule that bears on seat 0."),
        (dataclasses.replace(WAGER), VAGUE, "games, with a new seed."),  # as from a notebook
    ],
)
def test_where_no_command_would_run_the_advice_is_in_words(game, found, said):
    told = advice.next_step(study({"expert": [found]}, game), found)
    assert said in told
    assert not commands(told)
