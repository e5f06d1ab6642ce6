"""The prompt of ``meeple play``. All that it prints comes from the person's own seat."""

import contextlib

from rich.columns import Columns
from rich.console import Console
from rich.text import Text

from agents.hints import hints
from experiments.play.session import Session, load_session
from experiments.report.narration import final_scores, tell
from meeple_sim import MeepleError
from meeple_sim.agent.specs import names_own_code
from meeple_sim.errors import suggest, tidy
from meeple_sim.files import user_path

HINT_SIMS = 2000
HINTS_SHOWN = 5
HELP = "Type a move's number or name, or: hint, undo, board, save FILE, load FILE, help, quit."
_COMMANDS = ("hint", "undo", "board", "save", "load", "help", "quit")


class Terminal:
    def __init__(self, session: Session) -> None:
        self._session = session

    def run(self) -> None:
        """Play until the game ends, the person quits, or the input does."""
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  (gives `input` its history and editing)
        print(HELP)
        try:
            while True:
                print(*self._session.play_rivals(), sep="\n")
                self._show()
                if self._session.state.is_terminal:
                    return
                self._ask()
        except EOFError:
            print("\nLeft the game.")

    def _show(self) -> None:
        state, seat = self._session.state, self._session.seat
        if state.game.definition.describe:
            print(f"\n{state.describe(seat)}\n")
        if state.is_terminal:
            names = [self._session.agent.spec] * state.game.players
            names[seat] = "you"
            print("Final scores", *final_scores(state, names), sep="\n")
            return
        legal = state.legal_actions(seat)
        told = [tell(state, seat, action) for action in legal]
        if len(labels := {state.action_label(action, seat) for action in legal}) == 1 < len(legal):
            print(f"{labels.pop()}:")  # once, and not on each of a hundred moves
            told = list(map(state.game.action_name, legal))
        moves = [Text(f"{number:>3}. {text}") for number, text in enumerate(told, 1)]
        Console().print(Columns(moves, padding=(0, 2), column_first=True))

    def _ask(self) -> None:
        """Read lines until one calls for the position to be shown again."""
        while True:
            try:
                if self._obey(input(f"seat {self._session.seat}> ").strip()):
                    return
            except MeepleError as error:
                print(f"Try again: {error}")
            except OSError as error:
                print(f"Try again: {error.strerror}")

    def _obey(self, line: str) -> bool:
        state, seat = self._session.state, self._session.seat
        legal = state.legal_actions(seat)
        moves = {str(number): action for number, action in enumerate(legal, 1)}
        names = {
            name: action
            for action in legal
            for name in (state.game.action_name(action), tell(state, seat, action))
        }
        command, _, file = line.partition(" ")
        if (action := (moves | names).get(tidy(line))) is not None:
            self._session.play(action)
            return True
        if tidy(command) in _COMMANDS or not line:
            return self._command(tidy(command) or "help", file.strip())
        if line.isdigit():
            raise MeepleError(f"the moves are numbered 1 to {len(legal)}")
        raise MeepleError(f"{line!r} is not a legal move; {suggest(line, [*names, *_COMMANDS])}")

    def _command(self, command: str, file: str) -> bool:
        if command in ("save", "load") and not file:
            raise MeepleError(f"name a file, as in '{command} game.json'")
        path = user_path(file.strip("'\""))
        if command == "quit":
            raise EOFError
        if command == "help":
            print(HELP)
        elif command == "hint":
            self._hint()
        elif command == "undo":
            self._session.undo()
        elif command == "save":
            self._session.save(path)
            print(f"Saved to {path}.")
        elif command == "load":
            rivals = self._session.agent.spec
            allowed = rivals if names_own_code(rivals) else None
            self._session = load_session(path, self._session.state.game.name, allowed)
        return command in ("undo", "load", "board")

    def _hint(self) -> None:
        state, seat = self._session.state, self._session.seat
        found = hints(state, seat, HINT_SIMS, self._session.agent.seed)
        print("Best first, each with its chance to win." if found else "The move is forced.")
        for hint in found[:HINTS_SHOWN]:
            move = tell(state, seat, hint.action)
            print(f"  {move:<32} wins {hint.win:.0%}, {hint.effort:.0%} of the search")
