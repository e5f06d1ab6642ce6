import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import meeple_sim as ms
from experiments import load_run, worth
from experiments.questions.worth.page.findings import headline
from experiments.questions.worth.peers import Peer, standings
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
    assert florence.findings[0].startswith('"prestige planted" is overpowered in round 1:')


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
    assert [each.others for each in found] == [4, 6, 7]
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


def test_the_headline_says_when_a_gift_is_weak_and_when_it_is_strong():
    rows = [
        ("jester", 1, 9, "overpowered"),
        ("card", 1, -3, "underpowered"),
        ("card", 2, -2, "underpowered"),
        ("card", 7, 1, "overpowered"),
    ]
    things = pd.DataFrame(rows, columns=["gift", "round", "edge", "verdict"])
    things = things.assign(kind="items", peers=4, points=4 + things["edge"])
    assert headline(SimpleNamespace(largest_sum=0), things).endswith(
        'line: "card" (underpowered in rounds 1 and 2) and "card" (overpowered in round 7).'
    )
