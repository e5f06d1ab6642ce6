"""What `compare` says of the card or the part of the score that a change is about."""

from dataclasses import replace

import pytest

import meeple_sim as ms
from bombay_sim.house_rules import sell
from experiments import compare, sweep, worth
from experiments.questions.compare import changed_page, page
from experiments.questions.compare.result import (
    AtCount,
    Average,
    Change,
    Comparison,
    ComponentChange,
)
from experiments.questions.compare.touched import Component, gift_for, touched
from experiments.questions.shared.changes import parent_of
from experiments.questions.shared.components import usage
from experiments.stats.estimate import Estimate
from meeple_sim.kit import Named, Parameter, jit, variant
from tests.core.engine.test_additions import FEES
from tests.experiments.questions.made_up import near
from tests.experiments.questions.test_change_reports import FAIR, HEURISTIC, contrast

CARD = Component("bonus card", "big_purse")
UNKNOWN = Estimate()


@pytest.mark.parametrize(
    ("name", "overrides", "expected"),
    [
        ("florence", {"bonus_cards.jesters.jester": 3}, {"bonus card jesters": "changed"}),
        ("florence", {"bonus_cards.mine": {"lake": 1}}, {"bonus card mine": "new"}),
        ("florence", {"bonus_cards.hand": False}, {"bonus card hand": "removed"}),
        ("florence", {"jester_value": 1}, {"auction item jester": "changed"}),
        ("florence", {"freedoms_per_turn": 2, "start_florins": 3000}, {}),
        ("formaggio", {"boards.2.barn.cost": 4}, {"structure barn board 2": "changed"}),
        ("formaggio", {"boards.3.parlours.2.cost": 3}, {"parlour 2 board 3": "changed"}),
        ("bombay", {"sale_bonus.blue.rupees": 3}, {"colour blue": "changed"}),
        ("bombay", {"start_rupees": 3}, {}),
    ],
)
def test_a_change_touches_only_its_own_components(name, overrides, expected):
    found = touched(ms.load_game(name), ms.load_game(name, overrides=overrides))
    assert {f"{it.kind} {it.name} {it.owner}".strip(): found[it] for it in found} == expected


def test_a_house_rule_touches_what_it_names():
    @jit
    def other(rules, state, player, colour):
        pass

    names = {"port": Named("site", "indore")}
    made = variant("bombay", "x", {sell: other}, names=names, parameters={"n": Parameter(1, 0, 2)})
    usual = ms.load_game(made)
    port = {Component("site", "indore"): "changed"}
    assert touched(ms.load_game("bombay"), usual) == port
    assert touched(usual, ms.load_game(made, overrides={"n": 2})) == port
    assert touched(usual, ms.load_game(made, overrides={"palaces": 2})) == {}


def test_a_components_gift_is_of_its_own_kind():
    game = ms.load_game("florence")
    assert gift_for(game, Component("bonus card", "prestige")).name == "bonus prestige"
    assert gift_for(game, Component("auction item", "prestige")).name == "prestige"
    assert gift_for(game, Component("building", "tower")) is None
    assert gift_for(ms.load_game("formaggio"), Component("structure", "barn", "board 2")) is None


def change(old, new, margin=0.01):
    if None in (old, new):
        return Change(
            *(UNKNOWN if it is None else near(it, 0.2) for it in (old, new)), *[UNKNOWN] * 2
        )
    return Change(near(old, 0.2), near(new, 0.2), *[near(new - old, margin)] * 2)


@pytest.mark.parametrize(
    ("status", "use", "points", "said"),
    [
        (
            "new",
            change(None, 0.41),
            change(None, 2.1),
            'After the change, the new bonus card "big purse" is used by 41% of the players who '
            "could. As a gift in round 1, its worth in points is 2.1 (1.9 to 2.3).",
        ),
        (
            "removed",
            change(0.41, None),
            change(2.1, None),
            'Before the change, the removed bonus card "big purse" was used by 41% of the players '
            "who could. After it, nobody has the chance. As a gift in round 1, its worth in points "
            "was 2.1 (1.9 to 2.3).",
        ),
        (
            "changed",
            change(0.2, 0.45),
            change(2.5, 1.5),
            'The bonus card "big purse" is used more: by 45% of the players who could, and before '
            "by 20%. As a gift in round 1, its worth falls from 2.5 to 1.5 points.",
        ),
        (
            "changed",
            change(0.2, 0.22, 0.1),
            change(1.5, 1.6, 0.5),
            'The use of the bonus card "big purse" does not change clearly: 22% of the players who '
            "could use it do, and before 20% did. Its worth as a gift in round 1 does not change "
            "clearly: in points it is 1.6 (1.4 to 1.8), and was 1.5 (1.3 to 1.7).",
        ),
        (
            "changed",
            change(None, None),
            change(None, None),
            'Nobody had the chance to use the bonus card "big purse" in the games that were '
            "reviewed. Nobody could take it as a gift in round 1, so its worth is not known.",
        ),
    ],
)
def test_each_kind_of_sentence(status, use, points, said):
    assert changed_page.on_components([ComponentChange(CARD, status, use, points, 1)]) == [said]


def contents(components=(), averages=(), counts=(2,)):
    found = []
    for players in counts:
        game = ms.load_game("bombay", players)
        found.append(AtCount(game, game, {}, contrast(FAIR, FAIR, players), averages, components))
    return page.contents(Comparison(HEURISTIC, 0, found))


def test_the_changed_thing_leads_and_a_table_has_no_empty_column():
    new = ComponentChange(CARD, "new", change(None, 0.41))
    made = contents([new])
    assert made.findings[0].startswith('After the change, the new bonus card "big purse"')
    assert list(made.sections[0].table) == ["What changed", "Used after"]
    assert "big purse" in contents([new], counts=(2, 3)).findings[0]


def test_of_many_components_those_that_moved_are_told():
    same = [ComponentChange(Component("site", it), "changed", change(0.2, 0.2)) for it in "abcd"]
    moved = ComponentChange(CARD, "changed", change(0.2, 0.1), left_out=True)
    said = changed_page.on_components([*same, moved])
    assert said[0].startswith('The bonus card "big purse" is used less')
    assert said[3:] == ["The change touches 2 more, which the table lists."]
    assert "the worth of 1 more was not" in changed_page.components_section([*same, moved]).note


def test_the_parts_of_the_score_that_moved_are_told_by_their_size_in_points():
    moves = {"rupees": (20, 18), "empire": (1, 4), "prestige": (2, 9)}
    averages = [Average(f"score_{it}", 99, change(*moves[it]), it != "prestige") for it in moves]
    said = "An average player's points change most in empire (1 to 4) and rupees (20 to 18)."
    assert contents(averages=averages).findings[0].endswith(said)
    unclear = contents(averages=[replace(each, clear=False) for each in averages])
    assert "points change" not in unclear.findings[0]
    assert any(each.startswith("No part of the score moves") for each in unclear.findings)


def test_use_and_worth_are_what_the_runs_and_worth_say():
    better = {"bonus_cards.lakes.lake": 9}
    report = compare("florence", "heuristic", 240, overrides=better, threads=1)
    (row,) = report.tables["components"].itertuples()
    gifted = [run.games for name, run in report.runs.items() if name.startswith("gift")]
    assert gifted == [60, 60]
    for side, overrides in (("before", None), ("after", better)):
        alone = worth("florence", "bonus lakes", 1, "heuristic", 60, overrides=overrides, threads=1)
        assert getattr(row, f"points_{side}") == pytest.approx(alone.tables["worth"].points[0])
        used = usage(report.runs[side]).query("kind == 'bonus card' and component == 'lakes'")
        assert getattr(row, f"taken_{side}") == used.taken.item()
    assert row.points_change == pytest.approx(row.points_after - row.points_before)
    assert row.taken_change == pytest.approx(row.taken_after - row.taken_before)
    assert row.taken_clear and row.taken_change > 0


def test_a_house_rules_own_parameter_is_swept_and_set_against_the_parent():
    report = compare(FEES, "random", 30, base_overrides={"fee": 7, "odds": 5}, threads=1)
    before, after = (report.runs[side].game.parameters for side in ("before", "after"))
    assert before == {"judge": 0, "odds": 5}
    assert (after["judge"], after["odds"], after["fee"]) == (1, 5, 7)
    assert parent_of(report.runs["after"].game).parameters == before
    swept = sweep(FEES, {"fee": [0, 9]}, agent="random", games=30, threads=1)
    assert {run.game.parameters["fee"] for run in swept.runs.values()} >= {0, 9}
