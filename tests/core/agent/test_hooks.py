"""What a Python agent is told of a game's start and of its moves."""

from typing import ClassVar

import numpy as np
import pytest

import meeple_sim as ms
from agents import make_agent
from experiments import simulate
from experiments.play.session import Session
from meeple_sim.envs import vector_env
from tests.support import moves


class Scribe:
    games: ClassVar = []  # for each seat's game: its first view, then each (move, view)

    def begin_game(self, view):
        self.notes = [view]
        self.games.append(self.notes)

    def observe_move(self, move, view):
        self.notes.append((move, view))

    def act(self, view):
        return view.rng.choice(view.legal_actions)


@pytest.fixture(autouse=True)
def blank_notes():
    Scribe.games.clear()


def heard(notes):
    return [(move.seat, move.action) for move, _ in notes[1:]]


@pytest.mark.parametrize("agent", [Scribe, Scribe()])
def test_a_run_tells_each_seat_the_start_and_every_move(agent):
    run = simulate("bombay", [agent, "random"], 4, threads=1)
    assert len(Scribe.games) == 4
    for notes, replay in zip(Scribe.games, run.replays(range(4)), strict=True):
        start, *told = notes
        positions = list(replay.positions())
        assert replay.agents[start.seat] != "random" and heard(notes) == replay.moves
        for view, state in zip([start, *(view for _, view in told)], positions, strict=True):
            assert (view.observation == state.observe(start.seat)).all()


def test_a_rivals_secret_choice_is_not_named():
    replay = simulate("florence", Scribe, 1, players=3).replay(0)
    name = replay.start.game.action_name
    positions = list(replay.positions())
    hidden = 0
    for start, *told in Scribe.games:
        for (move, view), (seat, action), before, after in zip(
            told, replay.moves, positions, positions[1:], strict=False
        ):
            verb = name(action).split()[0]
            if verb in ("keep", "discard") and seat != start.seat:
                assert move == ms.SeenMove(seat, None, f"{verb} a card", f"{verb} a card")
                hidden += 1
            else:
                assert move == ms.SeenMove(seat, action, name(action), before.action_label(action))
            assert view.information_key == after.key(start.seat)
        assert len(told) == len(replay.moves) and start._sample.key() != replay.start.key()
    assert hidden > 0


def test_a_simultaneous_turn_is_told_only_when_it_ends():
    game = ms.load_game("formaggio", 3)
    state = game.new_state(1)
    agent = make_agent(Scribe, game)
    played = []
    for seat, action in moves(state, 1):
        agent.observe_move(state, action, seat)
        after = state.copy()
        after.apply(action, seat)
        played.append((state.record.turn, seat, action))
        for notes in Scribe.games:
            viewer = notes[0].seat
            now = after.record.turn
            for mover in range(game.players):
                due = [a for t, s, a in played if s == mover and (t < now or s == viewer)]
                assert [a for s, a in heard(notes) if s == mover] == due
    assert [len(notes) - 1 for notes in Scribe.games] == [len(played)] * game.players


def test_each_game_of_an_environment_is_told_apart_and_the_learners_moves_too():
    env = vector_env("bombay", 3, players=2, opponents=Scribe, seat=0)
    _, info = env.reset(seed=[4, 5, 6])
    for _ in range(10):
        info = env.step(info["action_mask"].cumsum(axis=1).argmax(axis=1))[-1]
    assert len(Scribe.games) == 3
    for index, notes in enumerate(Scribe.games):
        state = env.game.new_state(4 + index)
        for seat, action in heard(notes):
            state.apply(action, seat)
        assert state == env.copy_state(index) and notes[0].seat == 1


def test_rivals_hear_a_person_and_forget_what_is_taken_back():
    session = Session(ms.load_game("bombay", 2).new_state(), 0, f"{__name__}:Scribe", 0)
    for _ in range(5):
        session.play(session.state.legal_actions()[-1])
        session.play_rivals()
    for games in (1, 2):
        assert len(Scribe.games) == games
        assert heard(Scribe.games[-1]) == [(entry.seat, entry.action) for entry in session.log]
        session.undo()


def test_listening_changes_no_game_and_repeats_on_any_threads():
    class Deaf:
        act = Scribe.act

    one, other = (
        simulate("bombay", a, 2, players=2, threads=n) for a, n in ((Scribe, 2), (Deaf, 1))
    )
    assert one.results.actions.map(list).equals(other.results.actions.map(list))


def test_a_fault_in_a_hook_reaches_the_caller():
    class Faulty(Scribe):
        def observe_move(self, move, view):
            raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine"):
        simulate("bombay", Faulty, 1)


def test_an_illegal_move_is_not_told():
    game = ms.load_game("bombay")
    state = game.new_state()
    illegal = np.setdiff1d(range(game.num_actions), state.legal_actions())[0]
    with pytest.raises(ms.IllegalActionError, match="may not play"):
        make_agent(Scribe, game).observe_move(state, illegal)
    assert Scribe.games == []
