import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import meeple_sim as ms
from experiments import balance, compare, load_run, simulate, sweep
from experiments.questions.shared import factors
from experiments.results.review import review
from tests.support import STORED, Page

RICH_SEAT = {"start_rupees": [2, 2, 12, 2]}


def why(result):
    return [each for each in result.findings if each.startswith("Why does")]


@pytest.mark.parametrize(("edition", "players", "seat"), [(2, 4, 2), (1, 5, 1)])
def test_the_report_finds_the_florence_seat_that_gets_an_extra_hire(edition, players, seat):
    # The deck keeps 21 - 3 * players cards. When all hire at once, one is left for the start
    # player of the round after: round 3 with four players, and round 2 with five.
    rounds, left = divmod(21 - 3 * players, players)
    assert (left, rounds % players) == (1, seat)
    result = balance("florence", "heuristic", 300, players=players, overrides={"edition": edition})
    told = re.match(
        rf'Why does seat {seat} win more\? It plays "hire" (.*?) times a game, against (.*?) for',
        why(result)[0],
    )
    assert [round(float(figure)) for figure in told.groups()] == [rounds + 1, rounds]
    gaps = result.tables["gaps"].query("by == 'seat' and level == @seat").set_index("name")
    assert gaps.gap["hire"] == pytest.approx(1, abs=0.1)
    # The count of works has three names, each with a clear gap.
    same = gaps[gaps.kind != "score part"].loc[["works", "work *", "convert *"]]
    assert same.clear.all()
    assert (same.named > 0).sum() <= 1


@pytest.fixture(scope="module")
def planted():
    return balance("bombay", "heuristic", 400, overrides=RICH_SEAT)


def test_a_gap_is_the_level_less_the_others_with_the_game_as_the_unit(planted):
    results = planted.runs["heuristic"].results
    gaps = planted.tables["gaps"]
    for kind, name, column in (
        ("score part", "rupees", "score_rupees"),
        ("statistic", "tolls", "tolls"),
        ("action", "sell *", "bales_sold"),
    ):
        row = gaps.set_index(["level", "kind", "name"]).loc[2, kind, name]
        by_seat = results.pivot(index="game", columns="seat", values=column)
        differences = by_seat[2] - by_seat[[0, 1, 3]].mean(axis=1)
        assert (row["mean"], row.gap) == pytest.approx((by_seat[2].mean(), differences.mean()))
        assert row.gap_high - row.gap == pytest.approx(1.966 * differences.sem(), rel=0.001)
    widening = (row.corrected_high - row.gap) / (row.gap_high - row.gap)
    assert 300 < len(gaps) < 500
    assert 3.76 / 1.966 < widening < 3.94 / 1.966  # t at 1 - 0.05 / 300, and at 1 - 0.05 / 500
    assert re.search(r"seat 2 win more.* points more.* \+[\d.]+ from rupees", why(planted)[0])


@pytest.mark.extras
def test_the_page_has_the_reasons_and_the_traffic(planted):
    page = Page(planted.to_html())
    assert why(planted)[0] in page.text
    assert "The traffic on the board" in page.text


def test_the_traffic_is_that_of_the_games():
    run = simulate("bombay", "heuristic", 10)
    walks = Counter()
    for replay in run.replays(range(10)):
        sites = ["start"] * 4
        for seat, action in replay.moves:
            verb, _, site = run.game.action_name(action).partition(" ")
            if verb == "move":
                walks[frozenset((sites[seat], site))] += 1
                sites[seat] = site
    words = [each.text for each in review(run).traffic().elements if each.text]
    roads = run.game.parameters["roads"]
    assert words[: len(roads)] == [f"{walks[frozenset(road)] / 10:.1f}" for road in roads]
    site = run.results.first_palace.mode()[0]
    assert words[words.index(site) + 3] == f"palace {run.results[f'palace_{site}'].sum() / 10:.0%}"


def test_where_no_level_has_an_edge_nothing_is_explained():
    stuck = {"costs.move": 4, "costs.move_to_hill": 4}  # everyone consolidates, and ties
    result = balance("bombay", "random", 50, overrides=stuck)
    assert (why(result), len(result.tables["gaps"])) == ([], 0)


def dealt_cards(run, cards_of):
    """A row for each card of each seat, read from the opening positions."""
    rows = [
        (row.win, card)
        for row in run.results.itertuples()
        for card in cards_of(run.game.new_state(run.manifest.seed, row.deal), row.seat)
    ]
    return pd.DataFrame(rows, columns=["win", "card"])


def test_a_hand_is_the_cards_as_dealt_and_not_those_kept():
    run = simulate("florence", ["heuristic", "random", "random"], 60, seed=3)
    names = list(run.game.parameters["professions"])

    def professions(state, seat):
        held = state.record.players[seat].cards[0]
        return [name for number, name in enumerate(names) if held >> number & 1]

    cards = dealt_cards(run, professions)
    assert len(cards) == 60 * 3 * 4
    expected = cards.groupby("card").win.mean().to_dict()
    assert run.summary("hand").win.to_dict() == pytest.approx(expected)
    shares = factors.joint_shares(run.game, [run], "hand").values[0]
    assert dict(zip(names, shares, strict=True)) == pytest.approx(expected)
    assert factors.split(run.game, run, "hand", 0.02, 0.95).even == 1 / 3
    assert factors.cost_of(run.game, "hand") == 21 / 12


def test_a_starting_order_is_set_against_the_other_orders():
    run = simulate("formaggio", "heuristic", 100)
    cards = dealt_cards(
        run, lambda state, seat: np.arange(9).repeat(state.record.players[seat].orders)
    )
    split = factors.split(run.game, run, "start_order", 0.02, 0.95)
    found = [tally.win.value for tally in split.tallies.values()]
    assert found == pytest.approx(cards.groupby("card").win.mean().tolist())
    assert split.even == pytest.approx(cards.win.mean())
    assert split.even != pytest.approx(0.25)


def test_a_hand_that_is_not_dealt_is_no_factor():
    nothing = {"professions_dealt": 0, "professions_discarded": 0}
    assert factors.factors(ms.load_game("florence", overrides=nothing)) == []
    nothing = {"start_resources": {"left": 0, "opposite": 0}}
    assert "start_order" not in factors.factors(ms.load_game("formaggio", overrides=nothing))


def test_a_released_run_has_its_hands():
    run = load_run(STORED / "format-1" / "florence" / "run")
    assert run.summary("hand").games.sum() == len(run.results) * 4


@pytest.mark.extras
def test_compare_and_sweep_take_a_hand():
    options = {"agent": "heuristic", "games": 40, "by": "hand"}
    shares = compare("florence", overrides={"hire_price": 900}, **options).tables["shares"]
    assert list(shares.level) == list(ms.load_game("florence").parameters["professions"])
    assert len(sweep("florence", {"hire_price": [300, 900]}, **options).findings) > 0
