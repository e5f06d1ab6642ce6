import math
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import meeple_sim as ms
from experiments import load_run, worth
from experiments.questions.shared.gift_runs import Effect
from experiments.questions.worth import page
from experiments.questions.worth.measuring import Peer, standings
from experiments.questions.worth.result import Standing, Sum, Valuation, Worth
from experiments.stats.estimate import Estimate
from experiments.stats.exchange import Exchange
from experiments.stats.means import Means
from tests.support import Page

QUICK = {"agent": "heuristic", "threads": 1}
# It pays whatever its holder does.
PLANTED = {"prestige_cards.planted": {"at_least": {"works": 0}, "points": 25}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("worth") / "study"


@pytest.fixture(scope="module")
def florence(folder):
    gifts = ["nothing", "florins", "jester|park|builder", "prestige most_*s", "planted"]
    return worth("florence", gifts, 1, games=400, overrides=PLANTED, out=folder, **QUICK)


def row(report, gift):
    return report.tables["worth"].set_index("gift").loc[gift]


def test_an_empty_gift_is_worth_exactly_zero(florence):
    found = row(florence, "nothing")
    assert found["games"] == 400
    for name in ("points", "win", "money"):
        assert [found[name + end] for end in ("", "_low", "_high")] == [0, 0, 0]


def test_money_is_worth_itself(florence):
    found = row(florence, "800 florins")
    assert 800 not in set(florence.tables["exchange"]["money"])
    assert 400 < found["money_low"] < 800 < found["money_high"] < 1600


def test_a_planted_card_tops_the_ranking_and_alone_is_overpowered(florence):
    table = florence.tables["worth"]
    assert table["gift"][0] == "prestige planted"
    assert table["points_high"][0] > 25  # and rivals bid in vain for the deck that held it
    cards = table[table["kind"] == "prestige cards"]
    assert list(cards["gift"][cards["verdict"] == "overpowered"]) == ["prestige planted"]
    assert cards["peers"].max() < 8  # the others are not held to its standard
    assert florence.findings[0].startswith('"prestige planted" is overpowered in round 1.')


def test_the_figures_are_those_of_the_paired_runs(florence):
    found = row(florence, "jester")
    before, after = (florence.runs[name].results for name in ("baseline", found["run"]))
    takers = after["gifted"] == 1
    assert list(after["seat"][takers]) == [deal % 4 for deal in range(400)]
    gain = after["score"] - before["score"]
    assert found["points"] == pytest.approx(gain[takers].mean() - gain[~takers].mean())
    assert found["win"] == pytest.approx((after["win"] - before["win"])[takers].mean())
    paid = before["price_1"][before["item_1"] == "jester"]
    assert found["price"] == pytest.approx(paid.mean())


def test_peers_are_compared_after_prices_that_are_themselves_uncertain():
    # 100 coins gain 2 points. Three gifts gain 9, 5 and 3; the first two sell for 300 and 100.
    rows = np.tile([2.0, 9, 5, 3, 300, 100], (100, 1))
    rows[:, 4] += np.resize([-50, 50], 100)
    means = Means(6)
    means.add(rows, np.ones_like(rows))
    peers = [Peer(1, 4), Peer(2, 5), Peer(3, None)]
    found = standings(means, peers, Exchange(means, [100]), 0.95)
    assert [each.edge.value for each in found] == pytest.approx([1, 1, -2])  # of 3, 3 and 1
    assert [each.peers for each in found] == [4, 6, 7]
    assert [each.gross_edge.value for each in found] == pytest.approx([5, -1, -4])
    assert found[0].edge.high - 1 == pytest.approx(1.984 * (50 * 0.02) / 99**0.5, rel=1e-3)


def test_a_run_with_a_gift_replays_from_its_folder(florence, folder):
    run = load_run(folder / row(florence, "park")["run"])
    assert run.settings["gift"] == {"name": "park", "round": 1}
    replay = run.replay(6)
    seat, action = replay.moves[4]  # after the discards
    assert (seat, replay.start.game.action_name(action).split()[0]) == (2, "place")
    assert list(replay.positions())[-1].to_dict() == replay.end.to_dict()
    events = run.events(range(6, 7))
    assert list(zip(events["seat"], events["action"], strict=True)) == replay.moves
    assert events["label"][4] == "place park"


def test_the_report_charts_worth_against_price(florence, folder):
    assert "auction items against price" in florence.plots
    page = Page((folder / "report.html").read_text(encoding="utf-8")).text
    assert "So the gift causes the difference" in page
    assert "* More than 2,400 florins, the largest sum that was tried" in page


def test_games_in_which_it_cannot_be_taken_are_left_out():
    report = worth("florence", "poet", 1, games=120, **QUICK)
    found = row(report, "profession poet")
    before = report.runs["baseline"].results
    after = report.runs[found["run"]].results
    refused = after.groupby("game")["gifted"].transform("sum") == 0
    assert 0.3 < found["taken"] == 1 - refused.mean() < 0.6  # 9 of the 21 are left in the deck
    assert list(after["score"][refused]) == list(before["score"][refused])


@pytest.mark.extras
def test_a_gift_arrives_in_its_round_and_resumes(tmp_path):
    arguments = ("bombay", "client", [16, 2])
    first = worth(*arguments, games=24, out=tmp_path, **QUICK)
    assert list(first.tables["worth"]["round"]) == [2, 16]
    plain, gifted = (first.runs[name].replay(1).positions() for name in ("baseline", "gift-0"))
    for turns in zip(plain, gifted, strict=False):
        if (clients := [state.record.players[1].clients for state in turns])[0] != clients[1]:
            break
    assert (clients[1] - clients[0], turns[1].record.set, turns[1].record.turn) == (1, 0, 4)
    shutil.rmtree(tmp_path / "gift-1")
    again = worth(*arguments, games=24, out=tmp_path, resume=True, agent="heuristic", threads=2)
    pd.testing.assert_frame_equal(again.tables["worth"], first.tables["worth"])
    with pytest.raises(ms.MeepleError, match=r"gift\.name is 'blue bale', was 'client'"):
        worth("bombay", "blue bale", [16, 2], games=24, out=tmp_path, resume=True, **QUICK)


def test_the_expert_is_the_default_and_keeps_its_seats():
    report = worth("bombay", ["nothing", "client"], 1, games=8, threads=1)
    members = [list(run.results["member"]) for run in report.runs.values()]
    assert all(each == members[0] for each in members)
    assert row(report, "nothing")[["points_low", "points_high"]].tolist() == [0, 0]
    by_member = report.tables["members"].query("gift == 'client'")
    assert by_member["points"].mean() == pytest.approx(row(report, "client")["points"])


@pytest.mark.extras
def test_a_game_without_money_has_no_such_columns(meeple, tmp_path):
    command = "worth formaggio --players 1 --gift fruit --round 15 --agent heuristic --games 20"
    status, output, _ = meeple(f"{command} --threads 1")
    assert status == 0
    assert 'In round 15, "fruit" is worth' in output
    table = pd.read_csv(tmp_path / "runs/formaggio-worth/tables/worth.csv")
    assert not any(name.startswith(("money", "price")) for name in table)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("florence --gift jestr", "unknown gift 'jestr'; the nearest is 'jester'; the kinds are"),
        ("florence --round 8", "must be from 1 to 7, not 8"),
        ("florence --round 0", "must be from 1 to 7, not 0"),
        ("florence --round last", "--round takes a number"),
        ("formaggio --round 39", "round 39 is past the end of Formaggio: the longest of 200 games"),
        ("bombay --margin -1", "margin must be from 0"),
        ("connect_four", "Connect Four declares no gifts"),
    ],
)
def test_bad_input_gets_one_line_and_no_folder(meeple, tmp_path, command, message):
    status, output, errors = meeple(f"worth {command}")
    assert (status, output, list(tmp_path.iterdir())) == (2, "", [])
    assert message in errors.splitlines()[-1]
    assert errors.count("error:") == 1


def test_a_gift_that_nobody_can_take_is_reported():
    game = ms.load_game("bombay", overrides={"players.4.city_tokens": 0})
    report = worth(game, "city tokens", 1, games=4, **QUICK)
    assert report.tables["worth"]["points"].isna().all()
    assert "could never take bombay token, hyderabad token" in report.to_html()


def near(value, margin=0.5):
    return Estimate(value, value - margin, value + margin)


def made_up(name, points, edge=None, margin=0.5, round=1, **fields):
    """Its peers are worth 6 points, so 1.5 from that is in line. `edge` is after prices."""
    gross = near(points - 6, margin)
    standing = Standing(6, gross, gross if edge is None else near(edge, margin), 0.25)
    effect = Effect(400, 1, near(points, margin), near(0.1, 0.05))
    return Worth(name, "items", round, effect, standing=standing, **fields)


def told(*gifts):
    sums = [Sum(1, 600 * size, Effect(400, 1, near(3 * size), near(0))) for size in (1, 2, 4)]
    return page.contents(Valuation("expert", 4, 400, 0.25, gifts, "florins", sums))


@pytest.mark.parametrize(
    ("points", "edge", "verdict"),
    [
        (12, 3, "overpowered"),
        (2, -3, "underpowered"),
        (6, 0.5, "in line"),
        (6, -5, "depends on price"),  # dear, which may be because it is good for its buyers
        (7.5, 3, "depends on price"),
        (12, 0, "depends on price"),  # its price evens it out
        (12, -3, "depends on price"),
        (12, 1.5, "undecided"),
        (6, -1.5, "undecided"),
        (7.5, 0, "undecided"),
    ],
)
def test_a_verdict_holds_before_and_after_prices(points, edge, verdict):
    assert told(made_up("a", points, edge)).tables["worth"]["verdict"].item() == verdict


def test_a_thing_is_not_underpowered_because_players_bid_it_up():
    # 100 coins gain 2 points. Three things gain 6 each, and one of them sells for more.
    rows = np.tile([2.0, 6, 6, 6, 400, 100, 100], (100, 1))
    means = Means(7)
    means.add(rows, np.ones_like(rows))
    found, *_ = standings(means, [Peer(1, 4), Peer(2, 5), Peer(3, 6)], Exchange(means, [100]), 0.95)
    builder = replace(made_up("builder", 6, price=near(400)), standing=replace(found, margin=0.25))
    contents = told(builder)
    assert contents.verdict is None
    assert contents.findings[1] == (
        'Whether "builder" is out of line in round 1 depends on price. As a gift in round 1 it is '
        "worth 6.0 (5.5 to 6.5) points, where other items are worth 6.0. Players pay 400 florins "
        "for it, and after prices its edge over the others is -6.0 points. That is no verdict, "
        "since those who pay for a thing may make more of it than any seat would."
    )


@pytest.mark.parametrize(
    ("gifts", "headline", "advice"),
    [
        (
            [made_up("a", 6.2), made_up("b", 6)],
            'In round 1, "a" measures highest, at 6.2 (5.7 to 6.7) points. Every gift that was '
            "compared is in line: within 25% of the worth of its kind.",
            "",
        ),
        (
            [made_up("a", 6), made_up("b", 9, margin=4)],
            'In round 1, "b" measures highest, at 9.0 (5.0 to 13.0) points. No gift is shown to be '
            "over- or underpowered, but 1 of the 2 comparisons could not rule it out.",
            "For a closer look, run again with more games and a new seed.",
        ),
        (
            [made_up("a", 6), made_up("b", 2, -3)],
            '"b" is underpowered in round 1. As a gift in round 1 it is worth 2.0 (1.5 to 2.5) '
            "points, where other items are worth 6.0. It never sold, and at the lowest of their "
            'prices its edge over the others is -3.0 (-3.5 to -2.5) points. In round 1, "a" '
            "measures highest, at 6.0 (5.5 to 6.5) points.",
            "Try a change of the rules, and measure again.",
        ),
        (
            [
                made_up("a", 15),
                made_up("b", 2),
                made_up("b", 3, round=2),
                made_up("b", 9, round=7),
            ],
            '"a" is overpowered in round 1. As a gift in round 1 it is worth 15.0 (14.5 to 15.5) '
            'points, where other items are worth 6.0. Also out of line: "b" is underpowered in '
            'rounds 1 and 2; "b" is overpowered in round 7.',
            "Try a change of the rules, and measure again.",
        ),
    ],
)
def test_the_headline_says_no_more_than_its_figures(gifts, headline, advice):
    contents = told(*gifts)
    assert (contents.findings[0], contents.advice) == (headline, advice)


def test_the_headline_counts_the_verdicts_that_it_leaves_to_the_sections():
    findings = told(*(made_up(name, 20 - at) for at, name in enumerate("abcdef"))).findings
    assert findings[0].endswith('"d" is overpowered in round 1. The page names 2 more.')
    assert findings[-3].startswith('"f" is overpowered')
    assert findings[-2:] == [
        'Of the items in round 1, "a" measures highest, at 20.0 (19.5 to 20.5) points, and "f" '
        "lowest, at 15.0 (14.5 to 15.5) points.",
        "In round 1, gifts of 600, 1,200 and 2,400 florins gain 3.0 (2.5 to 3.5), 6.0 (5.5 to 6.5) "
        "and 12.0 (11.5 to 12.5) points.",
    ]


@pytest.mark.parametrize(
    ("money", "said"),
    [
        (near(1200, 100), " That is about as much as 1,200 florins would gain."),
        (near(3000, 100), " That is more than 2,400 florins would gain."),
        (near(3000, 1000), ""),  # which may be less than that
        (Estimate(math.inf, 900, math.inf), ""),
    ],
)
def test_a_worth_passes_the_largest_sum_only_if_its_whole_interval_does(money, said):
    alone = replace(made_up("a", 6, money=money), standing=Standing())
    assert told(alone).findings[0] == f'In round 1, "a" is worth 6.0 (5.5 to 6.5) points.{said}'


def test_worth_less_price_counts_the_errors_of_both():
    # 100 coins gain 2 points, so the gift's 6 are worth 300, and it sells for 200.
    rows = np.tile([2.0, 8, 6, 200], (100, 1))
    rows[:, 2] += np.resize([-0.6, 0.6], 100)  # which is 30 coins
    rows[:, 3] += np.resize([-40, -40, 40, 40], 100)
    means = Means(4)
    means.add(rows, np.ones_like(rows))
    margin = 1.984 * math.hypot(30, 40) / 99**0.5
    found = Exchange(means, [100, 400]).less_price(2, 3)
    assert found == pytest.approx((100, 100 - margin, 100 + margin), abs=0.01)


def test_each_auction_item_has_its_worth_less_its_price(florence):
    found = row(florence, "park")
    assert found["surplus"] == pytest.approx(found["money"] - found["price"])
    assert found["surplus_low"] < found["surplus"] < found["surplus_high"]
    assert math.isnan(row(florence, "prestige planted")["surplus"])  # which is not for sale


def test_a_worth_far_from_its_price_is_explained():
    surpluses = {"a": near(900, 100), "b": near(-400, 100), "c": near(300, 100)}
    gifts = [made_up(name, 6, price=near(1000), surplus=it) for name, it in surpluses.items()]
    (said,) = (each for each in told(*gifts).findings if "worth less price" in each)
    assert said.startswith(
        'In round 1, worth less price in florins is +900 (+800 to +1,000) for "a"; -400 (-500 to '
        '-300) for "b"; +300 (+200 to +400) for "c". Worth is far above price for "a". '
    )
    assert 'Worth is far below price for "b". ' in said
