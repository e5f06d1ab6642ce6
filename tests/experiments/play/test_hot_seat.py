"""Several people at one screen."""

import json
import re

import pytest

import meeple_sim as ms
from experiments.play.saves import load_session, read_played, save_session
from experiments.play.session import Session
from experiments.play.web.lobby import Lobby
from experiments.play.web.sessions import Sessions
from tests.experiments.play.support import connect, decisions, sit, until
from tests.support import GAMES, STORED

PEOPLE = {0: "Ann", 2: "Bob"}


def test_everyone_has_a_name_and_an_initial_of_their_own():
    assert sit("bombay", {1: "Ann"}).names == ["Ada", "You", "Bruno", "Cleo"]
    session = sit("bombay", {0: " Ann  Lee ", 1: "", 3: "alex"})
    assert session.names == ["Ann Lee", "Bruno", "Cleo", "alex"]
    assert [session.narrator.names.initial(seat) for seat in range(4)] == ["1", "B", "C", "4"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--seat 0 --seat 0", "each --seat must be a different one"),
        ("--seat 0 --seat 4", "seat must be from 0 to 3"),
        ("--seat 0 --seat 1 --name Ann", "one --name for each --seat"),
        ("--seat 0 --seat 1 --name Ann --name ANN", "two people are called 'Ann'"),
        (f"--name {'x' * 25}", "up to 24 letters"),
        ("--name a\x1b[2Jb", "cannot be shown"),
    ],
)
def test_a_bad_seating_is_refused(flags, message, meeple):
    status, _, errors = meeple(f"play bombay --agent random {flags}")
    assert (status, message in errors) == (2, True)


@pytest.mark.parametrize("name", GAMES)
def test_a_finished_game_is_read_with_its_people(name, tmp_path):
    session = until(sit(name, PEOPLE))
    assert {session.log[step].seat for step in session.undo_steps} == {0, 2}
    save_session(session, tmp_path / "game.json")
    played = read_played(tmp_path / "game.json")
    assert (played.state, played.people, played.agent) == (session.state, PEOPLE, "heuristic")
    assert played.names == ["Ann", "Cleo", "Bob", "Dario"]
    assert load_session(tmp_path / "game.json").told() == session.told()


def test_an_old_save_is_read_as_one_persons():
    played = read_played(STORED / "format-2/sitting.json")
    assert (played.people, played.names[1], played.state.is_terminal) == ({1: ""}, "You", False)


def test_a_highest_bid_stands_while_another_person_bids():
    session = until(sit("florence", dict.fromkeys(range(4), "")), "open jester")
    session.play("open jester")
    session.bid_up_to(600)
    for action in ("bid", "pass", "pass", "bid"):  # seats 2, 3, 0, and 2 again
        session.play(action)
        session.play_rivals()
    assert session.told()[-3:] == [
        "Bruno bid 500.",
        "Cleo bid 600.",
        "Bruno passed. Cleo won the jester for 600.",
    ]


def everything_for(client, path, seat):
    """The answers to all that a page asks while `seat` has the screen, or before it does."""
    view = client.get(f"{path}?viewer={seat}").json()
    ends = ["/hints", *(f"/frames/{step}" for step in range(len(view["log"]) + 2))]
    answers = [client.get(f"{path}{end}?viewer={seat}").text for end in ends]
    listed = client.get("/api/sessions").json()["games"][0]["players"]
    return [client.get(path).json(), view, answers, listed]


@pytest.mark.parametrize(
    ("name", "secrets"),
    [("florence", [[0], [1], [2]]), ("formaggio", [[0], [1, 0], [2, 0]])],
)
def test_what_one_person_did_in_secret_never_reaches_the_others_page(name, secrets, tmp_path):
    seen = []
    for number, choices in enumerate(secrets):
        session = Session(ms.load_game(name, 2).new_state(1), {0: "Ann", 1: "Bob"}, "random", 1)
        for choice in choices:
            session.play(session.state.legal_actions(0)[choice])
        assert session.seat == 1
        if name == "formaggio":  # so that Bob's own move follows Ann's in the log
            session.play(session.state.legal_actions(1)[1])
        sessions = Sessions(Lobby(), tmp_path / str(number))
        seen.append(everything_for(connect(sessions), f"/api/sessions/{sessions.add(session)}", 1))
    assert seen[0] == seen[1] == seen[2]


def test_only_the_person_who_is_to_move_gets_past_the_curtain(tmp_path):
    sessions = Sessions(Lobby(), tmp_path)
    client = connect(sessions)
    path = f"/api/sessions/{sessions.add(sit('florence', PEOPLE))}"
    assert client.get(path).json().keys() == {"title", "players", "curtain", "told"}
    view = client.get(f"{path}?viewer=0").json()
    move = {"revision": view["revision"], "action": next(iter(view["moves"]))}
    answer = client.post(f"{path}?viewer=0", json=move).json()
    assert (answer["curtain"], answer["told"][0]) == (2, "Ann discarded a profession.")
    assert move["action"].split()[1] not in json.dumps(answer)
    for end in ("/hints", "/frames/0"):
        assert client.get(f"{path}{end}?viewer=0").status_code == 409
    assert client.post(f"{path}?viewer=0", json=move).status_code == 409


def test_a_game_with_no_secrets_has_no_curtain():
    assert not any(session.has_curtain for session in decisions(sit("bombay", PEOPLE)))


def test_the_terminal_clears_its_screen_between_people(meeple):
    command = "play florence --players 3 --seat 0 --seat 2 --name Ann --name Bob --agent random"
    status, output, _ = meeple(f"{command} --seed 1", ["", "1", "", "1"])
    anns, bobs, _ = output.split("\x1b[2J\x1b[3J")
    assert (status, "Ann, seat 0> " in anns, "Bob, seat 2> " in bobs) == (0, True, True)
    assert "Pass the keyboard to Bob" in bobs and "Ann discarded a profession." in bobs
    cards = [word.rstrip(":") for word in anns.split() if word.endswith(":")]
    hand = set(cards) & set(ms.load_game("florence").config.professions)
    assert len(hand) == 4 and not any(card in bobs for card in hand)


def test_the_terminal_tells_a_simultaneous_turn_once_it_is_over(meeple):
    readline = pytest.importorskip("readline")
    readline.add_history("gather 1 soft")
    command = "play formaggio --players 2 --seat 0 --seat 1 --name Ann --name Bob --seed 1"
    typed = ["", "gather 1 soft", "end", "", "gather 2 hard", "end", "", "end", ""]
    screens = meeple(command, typed)[1].split("\x1b[2J\x1b[3J")
    told = [re.findall(r"(Ann|Bob) gathered", screen) for screen in screens]
    assert told == [["Ann"], ["Bob"], ["Bob"], ["Ann"]]
    assert readline.get_current_history_length() == 0
