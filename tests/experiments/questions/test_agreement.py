"""What reports say where a panel's members do not agree, or an agent misplays a gift."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import meeple_sim as ms
from experiments.questions.balance import advice
from experiments.questions.compare import changed_page
from experiments.questions.compare.component_changes import Sums, with_worth
from experiments.questions.compare.result import Change, ComponentChange
from experiments.questions.compare.touched import Component
from experiments.questions.shared import factors, verdicts
from experiments.questions.shared.gift_runs import Trial, gift_blocks
from experiments.questions.worth import page
from experiments.questions.worth.measuring import measure
from experiments.questions.worth.result import Valuation
from experiments.stats.estimate import Estimate
from experiments.stats.members import seating
from meeple_sim.engine.gifts import MONEY, Gift
from tests.experiments.questions.made_up import panel_split, study

AGREEING = [31, 33] * 8
SPLIT = [35] * 14 + [18, 19]
LEVEL = [25] * 16
MEMBERS = 16
GAMES = 2000


def test_a_board_is_too_strong_where_the_members_agree():
    found = panel_split({"1": AGREEING, "2": LEVEL}, luck=1)
    assert verdicts.judged(found) == (
        "Board 1 is too strong: it wins 32% of games, where 25% is fair."
    )


@pytest.mark.parametrize(("by", "level"), [("board", "1"), ("seat", 1)])
def test_nothing_is_too_strong_where_the_members_disagree(by, level):
    found = panel_split({level: SPLIT}, luck=1, by=by)
    assert found.verdict == "undecided"
    assert verdicts.judged(found) == (
        f"The {by}s are undecided. On average over the expert's members, {by} 1 wins 33% of games, "
        f"where 25% is fair. The expert's members disagree on whether {by} 1 is ahead: taken one "
        "by one, they give it 18% to 35% of the wins, each give or take 2. So it is not called "
        "too strong."
    )
    step = advice.next_step(study({"expert": [found]}), found)
    assert step.startswith("More games would not settle it") and "sweep" not in step


def test_a_board_waits_for_enough_games_to_hear_the_members_and_a_seat_does_not():
    found = panel_split({"1": AGREEING}, luck=14)
    assert "cannot tell whether all the expert's members put board 1 ahead" in verdicts.judged(
        found
    )
    # For a gap of 7 to be twice a member's error, that must fall from 14 to 3.5.
    assert found.judgement.games_if_as_measured == pytest.approx(16 * 10_000, rel=0.07)
    assert panel_split({"1": AGREEING}, luck=3.5).verdict == "unfair"
    assert panel_split({1: AGREEING}, luck=14, by="seat").verdict == "unfair"


def test_a_disputed_board_is_not_named_beside_one_that_is_agreed():
    found = panel_split({"1": SPLIT, "2": [20] * 16}, luck=1)
    assert (found.verdict, verdicts.beyond(found)) == ("unfair", ["2"])
    said = verdicts.judged(found)
    assert said.startswith("Board 2 is too weak") and "disagree on whether board 1" in said


def test_every_study_of_a_run_hears_the_members():
    tallies = panel_split(dict.fromkeys("1234", LEVEL) | {"1": SPLIT}, luck=1).tallies
    run = SimpleNamespace(tally=lambda *_: tallies)
    assert factors.split(ms.load_game("formaggio"), run, "board", 0.02, 0.99).verdict == "undecided"


class MadeUpRun:
    """Seat 0 has a gift, and gains about as many `points` as its member makes of it."""

    games = GAMES
    manifest = SimpleNamespace(players=4)
    member = np.random.default_rng(0).integers(MEMBERS, size=(GAMES, 4))

    def __init__(self, points=None, seed=0):
        scores = np.zeros((GAMES, 4))
        if points is not None:
            scores[:, 0] = np.resize(points, MEMBERS)[self.member[:, 0]]
            scores[:, 0] += np.random.default_rng(seed).normal(0, 2, GAMES)
        taker = np.resize([1, 0, 0, 0], scores.size)
        self.rows = pd.DataFrame({"score": scores.ravel(), "win": 0.0, "gifted": taker})

    def frames(self, _):
        yield self.rows

    def seated_frames(self, _):
        deal = np.arange(GAMES)[:, None]
        yield self.rows, seating(deal, 0 * self.member, self.member, [range(MEMBERS)])


def valued(ignorable=True, sums=(), **points):
    runs = {name: MadeUpRun(own, seed) for seed, (name, own) in enumerate(points.items())}
    gifts = {name: Trial(Gift(name, "cards", 0, ignorable=ignorable), 1) for name in points}
    money = {}
    for amount, own in enumerate(sums, 1):
        runs[f"{amount}"] = MadeUpRun(own, 100 + amount)
        money[f"{amount}"] = Trial(Gift(f"{amount}", MONEY, 0, amount, ignorable=True), 1)
    found, curve = measure(MadeUpRun(), runs, gifts, money, ["cards"], 0.25)
    currency = "coins" if sums else ""
    contents = page.contents(Valuation("expert", 4, GAMES, 0.25, found, currency, curve))
    return contents.tables["worth"].set_index("gift"), contents


def test_a_card_is_overpowered_only_where_the_members_agree():
    table, contents = valued(a=3, b=3, c=3, d=3, agreed=[7, 9], split=[11] * 15 + [0])
    assert table.edge_low["split"] > 0.25 * table.peers["split"]  # as their mean would have it
    assert list(table.verdict[["agreed", "split"]]) == ["overpowered", "members disagree"]
    assert contents.findings[0].endswith('The expert\'s members disagree about "split".')
    (said,) = (each for each in contents.findings if "better or worse" in each)
    assert "they put its edge over the others at -" in said
    assert said.endswith("So it is not called overpowered, as it would be on their average.")


def test_a_misplayed_card_is_no_weak_card_and_makes_no_other_look_strong():
    table, contents = valued(a=3, b=3, c=3, trap=-6)
    assert table.verdict.to_dict() == dict.fromkeys("abc", "in line") | {"trap": "misplayed"}
    assert table.peers.dropna().tolist() == pytest.approx([3] * 3, abs=0.15)
    assert 'The expert misplays "trap": its holder could ignore it' in contents.findings[0]
    assert [each for each in contents.findings if "trap" in each] == contents.findings[:1]
    assert contents.verdict is None


def test_a_gift_that_cannot_be_ignored_may_truly_hurt():
    table, _ = valued(ignorable=False, a=3, b=3, c=3, trap=-6)
    assert table.verdict["trap"] == "underpowered"


def test_a_card_that_only_some_members_misplay_is_still_the_experts_error():
    table, _ = valued(trap=[-16, 1, 1, 1])
    assert table.points_high["trap"] > 0  # for other panels
    assert table.verdict["trap"] == "misplayed"


def test_a_loss_that_may_be_luck_is_no_error_and_counts_as_nothing():
    cards = {f"card {number}": 0 for number in range(40)}
    table, _ = valued(**cards)
    assert (table.points < 0).sum() > 10
    assert "misplayed" not in set(table.verdict)
    assert table.peers.min() > 0


def test_a_misplayed_sum_is_told_and_sets_no_rate():
    table, contents = valued(sums=[2, -3, 6], a=4)
    assert 'misplays "2 coins"' in contents.findings[0]
    assert table.money["a"] == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(
    ("before", "after", "moves", "said"),
    [
        (2, 5, True, "its worth rises from 2 to 5 points."),
        (2, [9] * 14 + [-2] * 2, False, "They disagree on which way it moves: taken one by one"),
        (2, -3, False, "less than nothing after the change. That is the player's error"),
    ],
)
def test_a_changed_card_moves_only_for_all_members_and_by_no_error(before, after, moves, said):
    runs = [MadeUpRun(before, 1), MadeUpRun(after, 2)]
    blocks = [next(gift_blocks(MadeUpRun(), [run])) for run in runs]
    points = [[Sums(it.points[:, 0], it.taken[:, 0], it.seating)] for it in blocks]
    trial = Trial(Gift("a", "cards", 0, ignorable=True), 1)
    card = ComponentChange(Component("card", "a"), "changed", Change(*[Estimate()] * 4))
    found = with_worth(card, [trial, trial], points, 0.975)
    assert found.worth.clear and found.row()["points_clear"] == moves
    assert said in changed_page.on_components([found])[0]
