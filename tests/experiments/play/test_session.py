"""A person's game: its words, highest bids, saves and review."""

import itertools
import json
import re

import pytest

import meeple_sim as ms
from agents.chances import Chances
from experiments.play.saves import load_session, save_session
from experiments.play.session import Session, default_agent
from tests.experiments.play.support import decisions, sit, until
from tests.support import GAMES, STORED, editions, play


def offer(session, action):
    return session.narrator.offer(session.state, session.seat, session.game.action_id(action))


def test_the_expert_is_the_default_where_there_is_one():
    assert [default_agent(ms.load_game(name)) for name in ("bombay", "connect_four")] == [
        "expert",
        "mcts",
    ]


def test_an_auction_is_told_with_its_amounts():
    session = Session(ms.load_game("florence", 3).new_state(1), 0, "random", 1)
    for seat in range(3):
        session.record(seat, session.state.legal_actions()[0])
    for seat, action in [(0, "open jester"), (1, "bid"), (2, "pass"), (0, "bid"), (1, "pass")]:
        session.record(seat, action)
    assert session.told()[2:] == [
        "Bruno discarded a profession.",
        "You opened at 200 for the jester.",
        "Ada bid 300.",
        "Bruno passed.",
        "You bid 400.",
        "Ada passed. You won the jester for 400.",
    ]


def test_only_the_persons_own_cards_are_named():
    kept = [line for line in until(sit("florence")).told() if " kept " in line]
    named = {line[:3] for line in kept if not re.fullmatch(r"\w+ kept a \w+ card\.", line)}
    assert named == {"You"} < {line[:3] for line in kept}


def test_rivals_are_heard_only_after_a_simultaneous_turn():
    session = sit("formaggio", seat=3)
    assert session.told() == []
    session.play("end")
    session.play_rivals()
    assert [seat for seat, _ in itertools.groupby(e.seat for e in session.log)] == [3, 0, 1, 2]


def test_offers_give_the_terms_in_the_rules():
    rest = offer(sit("bombay", consolidate_rupees=2), "consolidate")
    assert (rest.cost, rest.gain) == ("the whole turn", "2 rupees")
    florence = until(sit("florence", seat=0, hire_price=400), "hire")
    assert offer(florence, "hire").cost == "an action and 400 florins"
    assert offer(sit("formaggio"), "gather 2 hard").cost == "the hard worker for 2 turns"


def test_a_price_that_takes_points_says_so():
    session = until(sit("florence", seat=0), "hire")
    player = session.state.record.players[0]
    player.florins = 100
    player.points = 5
    player.earned.works = 5
    assert offer(session, "hire").caution == "This sells 2 points, since you have 100 florins."


@pytest.mark.parametrize("limit", [400, 3000])
def test_a_highest_bid_is_never_passed_and_is_undone_as_one(limit):
    session = until(sit("florence", seat=0), "open jester")
    session.play("open jester")
    session.play_rivals()
    before = session.told()
    lot = session.bidding().lot
    limit = max(limit, session.bidding().amounts[0])
    session.bid_up_to(limit)
    since = " ".join(session.told()[len(before) :]).replace(",", "")
    assert max(map(int, re.findall(r"You bid (\d+)", since))) <= limit
    assert ("You won the jester" in since) == (limit == 3000) != ("You passed" in since)
    session.undo()
    assert (session.told(), session.bidding().lot) == (before, lot)


@pytest.mark.parametrize(("name", "edition"), [(n, e) for n in GAMES for e in editions(n)])
def test_a_save_keeps_the_edition_the_log_undo_and_the_rivals_luck(name, edition, tmp_path):
    session = sit(name, agent="random", edition=edition)
    list(itertools.islice(decisions(session), 8))
    save_session(session, tmp_path / "game.json")
    loaded = load_session(tmp_path / "game.json")
    assert (loaded.game.edition, loaded.told()) == (edition, session.told())
    for each in (session, loaded):
        each.undo()
        list(itertools.islice(decisions(each), 8))
    assert loaded.told() == session.told()
    assert loaded.state.to_dict() == session.state.to_dict()


def test_a_game_saved_in_format_1_still_opens():
    session = load_session(STORED / "format-1/bombay/sitting.json", "bombay")
    assert (session.seat, session.agent.spec, session.state.to_move) == (1, "heuristic", (1,))
    assert "seat 1 at post4" in session.state.describe(1)


def test_a_game_saved_in_format_2_still_opens():
    session = load_session(STORED / "format-2/sitting.json")
    assert (session.seat, session.state.to_move, len(session.undo_steps)) == (1, (1,), 2)
    assert session.told().count("You consolidated for 1 rupee.") == 2


@pytest.mark.parametrize("name", ["florence", "formaggio"])
def test_a_position_from_before_editions_plays_on_in_edition_1(name, tmp_path):
    state = json.loads((STORED / "format-1" / name / "state.json").read_text())
    saved = {"format": 1, "seat": 0, "agent": "heuristic", "seed": 1, "state": state}
    (tmp_path / "game.json").write_text(json.dumps(saved))
    session = load_session(tmp_path / "game.json", name)
    session.play_rivals()
    assert (session.game.edition, until(session).state.is_terminal) == (1, True)


def test_a_game_that_a_person_played_can_be_replayed(meeple, tmp_path):
    session = until(sit("bombay"))
    save_session(session, tmp_path / "game.json")
    status, output, _ = meeple("replay game.json")
    assert status == 0
    assert all(line in output for line in session.told())
    assert f"You (a person): {session.state.scores()[1]} = " in output
    assert "Ada (heuristic)" in output


def test_chances_add_up_and_follow_a_large_lead():
    state = ms.load_game("bombay").new_state(1)
    chances = Chances(state.game)
    assert chances(state).sum() == pytest.approx(1)
    even = chances(state)[2]
    state.record.players[2].rupees += 12
    assert chances(state).argmax() == 2 and chances(state)[2] > even + 0.1


def test_without_a_panel_chances_come_from_rollouts():
    # Three in a row with both ends open, and its owner to move.
    state = play(ms.load_game("connect_four").new_state(), 2, 2, 3, 3, 4, 4)
    assert Chances(state.game)(state)[0] > 0.6
    assert Chances(state.game)(play(state, 5)).tolist() == [1, 0]
