import random

import numpy as np
import pytest

from experiments import compare
from tests.support import GAMES


@pytest.mark.parametrize(
    ("name", "by"), [*((name, "seat") for name in GAMES), ("formaggio", "board")]
)
def test_a_rule_set_does_not_differ_from_itself(name, by):
    result = compare(name, "heuristic", 300, by=by)
    for table in result.tables.values():
        assert (table["change"] == 0).all()
    # No deal differs, so only the imaginary one that Agresti and Min add leaves a margin.
    assert result.tables["shares"].change_high.tolist() == pytest.approx([1.968 / 300] * 4, 1e-3)
    assert "changes at all" in result.findings[0]


def test_differences_are_paired_by_deal():
    result = compare("bombay", "heuristic", 3000, overrides={"start_rupees": [2, 2, 2, 3]})
    before, after = (result.runs[side].results.query("seat == 3") for side in ("before", "after"))
    gains = after.win - before.win
    row = result.tables["shares"].iloc[3]
    assert row.change == pytest.approx(gains.mean())
    assert row.change_high - row.change == pytest.approx(
        1.9608 * np.hypot(gains.sem(), 1 / 3000), rel=1e-3
    )
    assert row.clear
    assert gains.sem() < 0.7 * np.hypot(before.win.sem(), after.win.sem())
    scores = [result.runs[side].results.score.mean() for side in ("before", "after")]
    assert result.tables["averages"].change[0] == pytest.approx(scores[1] - scores[0])


def test_a_change_is_laid_over_the_base():
    result = compare("bombay", "random", 4, base_rules="open-country", overrides={"palaces": 3})
    assert result.to_dict()["changes"] == {"palaces": 3}
    assert result.runs["after"].settings["rules"]["palace_sites"] == "open_country"


def test_two_games_make_no_change_clear():
    result = compare("bombay", "heuristic", 2, overrides={"start_rupees": [90, 0, 0, 0]})
    assert not any(result.tables[name]["clear"].any() for name in ("shares", "averages"))
    assert "nan" not in " ".join(
        compare("bombay", "heuristic", 1, overrides={"palaces": 1}).findings
    )


class Unseeded:
    luck = random.Random(0)

    def act(self, view):
        return self.luck.choice(view.legal_actions)


def test_an_agents_own_luck_is_not_taken_for_an_effect_of_the_rules():
    shares = compare("bombay", Unseeded, 24, threads=1).tables["shares"]
    assert shares.change.any()
    assert (shares.change_high - shares.change_low).min() > 0.2
    assert not shares.clear.any()


def test_several_counts_are_compared_with_verdicts_that_hold_together():
    job = {
        "agent": "heuristic",
        "games": 300,
        "overrides": {"with_players.2.start_rupees": [30, 2]},
    }
    alone, together = (compare("bombay", players=each, **job) for each in (2, [3, 2]))
    assert together.findings[0].startswith("The change makes the seats less even with 2 players.")
    assert "The change with 2 players: start_rupees = [30, 2]. From" in together.contents.context
    assert together.tables["spread"].set_index("players").change[3] == 0
    one, both = (each.tables["shares"].query("players == 2") for each in (alone, together))
    assert one.change_low.tolist() == both.change_low.tolist()
    assert (both.corrected_low < one.corrected_low).all()


def test_all_counts_are_those_that_both_sides_seat():
    result = compare("florence", "random", 2, players="all", overrides={"edition": 1})
    assert result.tables["spread"].players.tolist() == [3, 4, 5]
