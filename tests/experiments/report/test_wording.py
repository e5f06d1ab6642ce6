import re

import pandas as pd
import pytest

import meeple_sim as ms
from experiments.report import wording
from experiments.report.figures import draw
from experiments.report.plots import Dots
from experiments.stats.estimate import Estimate

SIGNED_ZERO = re.compile(r"[-+\N{MINUS SIGN}]0(\.0+)?(?![.,\de])")


def test_what_rounds_to_zero_has_no_sign():
    tiny = Estimate(-1e-7, -2e-6, -0.0)
    for write in (wording.number, wording.change, wording.per_100, wording.share):
        assert not SIGNED_ZERO.search(write(tiny)), write
    assert wording.number(Estimate(-0.004, -0.2, 0.004), "+.2f") == "0.00 (-0.20 to 0.00)"
    assert [wording.fixed(-0.001, form) for form in (".0%", "+,.1f", ".3f")] == [
        "0%",
        "0.0",
        "-0.001",
    ]


def test_a_rare_share_does_not_read_as_none_nor_a_usual_one_as_all():
    shares = [0, 0.0003, 0.004, 0.254, 0.997, 1]
    expected = ["0%", "0.03%", "0.4%", "25%", "99.7%", "100%"]
    assert [wording.percent(each) for each in shares] == expected


def test_a_chart_draws_the_corrected_interval_and_each_member():
    columns = Estimate(0.0, -0.01, 0.01).columns("x") | Estimate(0.0, -0.03, 0.03).columns(
        "x_corrected"
    )
    table = pd.DataFrame([{"name": "a", "x_members": [-0.02, 0.015]} | columns])
    figure = draw(Dots("", table, "x", "Change", per_100=True, line=0, corrected=True))
    (axes,) = figure.axes
    assert axes.collections[0].get_segments()[0][:, 0].tolist() == [-0.03, 0.03]
    assert list(axes.lines[-1].get_xdata()) == [-0.02, 0.015]
    ticks = [each.get_text() for each in axes.get_xticklabels()]
    assert {"\N{MINUS SIGN}2", "0", "+2"} <= set(ticks)


def test_a_changed_map_is_summarised():
    roads = ms.load_game("bombay").parameters["roads"]
    mine = [*roads[1:], ["post1", "hill"], ["post2", "hill"]]
    game = ms.load_game("bombay", overrides={"roads": mine, "palaces": 4})
    assert wording.rule_changes(game) == [
        "Rules changed from the shipped ones: palaces = 4; roads, with 2 added and 1 removed."
    ]


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({f"cards.{name}.cost": 1 for name in "abcdef"}, "6 changes to cards"),
        ({f"cards.{name}": {"cost": 1} for name in "abcde"}, "5 changes to cards (5 new)"),
        ({"cards.a.cost": 1, "rounds": [2, 3]}, "cards.a.cost = 1; rounds = [2, 3]"),
        ({"deck": list(range(40))}, "deck = a list of 40"),
    ],
)
def test_a_changed_deck_is_summarised(changes, told):
    assert wording.settings(changes) == told
