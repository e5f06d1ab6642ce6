"""Scripted sessions at the terminal."""

import json
import re

import pytest

import meeple_sim as ms
from agents import make_agent
from experiments.play.saves import load_session, save_session
from experiments.play.terminal import LONGEST_MENU
from experiments.report.narration import Narrator
from tests.experiments.play.support import sit, until
from tests.support import GAMES

PLAY = "play bombay --agent heuristic --seed 5"


def script(name, seat):
    """What a person who plays like the heuristic would type, and how that game ends."""
    game = ms.load_game(name)
    state = game.new_state(5)
    rivals = make_agent("random", game, 5)
    person = make_agent("heuristic", game)
    guide = game.definition.pictures.guide(game.config, game.rules_record)
    typed = []
    views = []
    while not state.is_terminal:
        if seat not in state.to_move:
            state.apply(rivals.act(state))
            continue
        action = person.act(state, seat)
        by_number = str(state.legal_actions(seat).index(action) + 1)
        typed.append(by_number if len(typed) % 2 else game.action_name(action).upper())
        offer = Narrator(game).offer(state, seat, action)
        if offer.caution and len(state.legal_actions(seat)) > LONGEST_MENU:
            typed.append("y")
        views.append(guide.brief(state.record, seat))
        state.apply(action, seat)
    return typed, views, state


@pytest.mark.parametrize("name", GAMES)
def test_a_whole_game_by_numbers_and_names(name, meeple):
    typed, views, end = script(name, seat=2)
    status, output, _ = meeple(f"play {name} --seat 2 --agent random --seed 5", typed)
    assert status == 0
    assert "Try again" not in output
    assert all(view in output for view in views)
    assert "\nAda ended the turn." in output
    assert f"{end.ranks()[2]}. You (a person): {end.scores()[2]} = " in output


@pytest.mark.parametrize("name", GAMES)
def test_a_decision_fits_on_a_screen(name, meeple):
    _, output, _ = meeple(f"play {name} --seat 2 --agent random --seed 5", script(name, 2)[0])
    screens = [screen.rpartition("\n\n")[::2] for screen in output.split("seat 2> ")[1:-1]]
    for told_and_shown, menu in screens:
        assert menu.count("\n") <= 20
        assert told_and_shown.partition("\n\n")[2].count("\n") <= 40


def test_bombay_shows_its_map_and_prices(meeple):
    output = meeple(PLAY, ["consolidate"])[1]
    assert re.search(r"\npost1 -+ bonus1 -+ indore -+", output)
    assert "left (1 AP, 1 rupee)" in output
    assert "move plain1 (costs 1 AP)" in output
    assert "You consolidated for 1 rupee." in output


def test_a_highest_bid_can_be_typed(meeple):
    typed = ["1", "open jester", "bid 50", "bid 3,000"]
    _, output, _ = meeple("play florence --agent heuristic --seed 5", typed)
    assert "Try again: the highest bid must be from" in output
    assert re.search(r"You won the jester for [\d,]+\.", output)


def test_a_mistyped_move_asks_again_and_the_end_of_input_leaves(meeple):
    status, output, errors = meeple(PLAY, ["move plian1", "99", "sell blue", "", "undo", "save"])
    assert (status, output.count("Try again"), output.count("Set 1 of 4")) == (0, 5, 1)
    assert "the nearest is 'move plain1'" in output
    assert output.endswith("Left the game.\n")
    assert "Traceback" not in errors


def test_undo_takes_back_the_rivals_replies_too(meeple):
    _, output, _ = meeple(PLAY, ["consolidate", "undo", "consolidate", "quit", "consolidate"])
    first, after, undone, again, _ = output.split("seat 0> ")
    assert after == again
    assert first.endswith(undone)


def test_a_saved_game_goes_on_with_its_own_seat_and_rules(meeple, tmp_path):
    _, output, _ = meeple(
        f"{PLAY} --seat 1 --players 3 --set palaces=2", ["2", "save my game.json"]
    )
    shown = output.split("seat 1> ")[1].partition("\n\n")[2].strip()
    assert "palaces 0 of 2" in shown
    assert shown in meeple("play bombay", ["load my game.json"])[1]
    (tmp_path / "my game.json").rename("game.json")
    assert shown in meeple("play bombay --load game.json")[1]


def test_saving_spares_other_files_and_loading_checks_them(meeple, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    typed = [
        "save notes.txt",
        "load notes.txt",
        "load nothing",
        "save no/such/folder",
        "save a",
        "save a",
    ]
    _, output, _ = meeple(PLAY, typed)
    assert (output.count("Try again"), output.count("Saved to a")) == (4, 2)
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert "not a save of this game" in meeple(f"{PLAY}6", ["save a"])[1]
    assert "Saved to ~b" in meeple(PLAY, ["save ~b"])[1]
    saved = json.loads((tmp_path / "a").read_text())
    (tmp_path / "a").write_text(json.dumps(saved | {"people": [{"seat": 7}]}))
    assert meeple("play bombay --load a") == (
        2,
        "",
        "error: a: seat must be from 0 to 3, not 7; the nearest is 3\n",
    )


def test_a_hint_gives_the_chance_to_win(meeple):
    assert re.search(r"move \w+ +wins \d+%", meeple(PLAY, ["hint"])[1])


def test_a_highest_bid_that_could_sell_points_is_confirmed(meeple, tmp_path):
    session = until(sit("florence", seat=0, start_florins=900, building_prices=[0]), "build")
    while not (session.bidding() and session.state.record.players[0].points):
        session.play(make_agent("heuristic", session.game).act(session.state))
        session.play_rivals()
    save_session(session, tmp_path / "game.json")
    most = session.bidding().amounts[-1]
    output = meeple("play --load game.json", [f"bid {most}", "n", "save game.json"])[1]
    assert re.search(rf"Winning at {most:,} sells \d+ points, .* Go on\?", output)
    assert len(load_session(tmp_path / "game.json").log) == len(session.log)


def test_a_move_that_looks_possible_says_why_it_is_not(meeple):
    output = meeple(
        PLAY, ["move post7", "move bonus8", "move post7", "move bonus7", "move post7", "move start"]
    )[1]
    assert "Try again: It takes 2 AP to enter." in output
