"""The prompt of ``meeple play``. All that it prints comes from the person's own seat."""

import contextlib
import itertools
import textwrap

from agents.hints import hints
from experiments.play.saves import SECRETS, load_session, save_session
from experiments.play.session import Session
from experiments.report.narration import final_scores, terms
from meeple_sim import MeepleError
from meeple_sim.agent.specs import names_own_code
from meeple_sim.errors import suggest, tidy
from meeple_sim.files import user_path

HINT_SIMS = 2000
HINTS_SHOWN = 5
LONGEST_MENU = 16  # moves that get a line each
HELP = (
    "Type a move's number or name, or: hint, undo, board, rules, save FILE, load FILE, help, quit."
)
_TEXT_WIDTH = 100
_COMMANDS = ("hint", "undo", "board", "rules", "save", "load", "help", "quit")


class Terminal:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._told = len(session.log)

    def run(self) -> None:
        """Play until the game ends, the person quits, or the input does."""
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  (gives `input` its history and editing)
        print(HELP)
        try:
            while True:
                self._session.play_rivals()
                for entry in self._session.log[self._told :]:
                    print(entry.text)
                self._told = len(self._session.log)
                if self._session.state.is_terminal:
                    break
                self._show()
                self._ask()
        except EOFError:
            print("\nLeft the game.")
            return
        self._board()
        print("Final scores", *final_scores(self._session.state, self._session.names), sep="\n")

    def _board(self) -> None:
        print(f"\n{self._session.state.describe(self._session.seat)}\n")

    def _show(self) -> None:
        session = self._session
        state = session.state
        seat = session.seat
        guide = session.narrator.guide
        known = state.determinize(seat)
        if brief := guide.brief(known.record, seat):
            print(f"\n{brief}\n")
        else:
            self._board()
        if prompt := guide.prompt(known.record, seat):
            print(prompt)
        self._menu()
        if bidding := session.bidding():
            print(f"Or give a highest bid, such as '{bidding.bid} {bidding.amounts[:4][-1]}'.")

    def _menu(self) -> None:
        """A short menu gives each move's terms. In a long one, like moves share a line."""
        session = self._session
        legal = session.state.legal_actions(session.seat)
        names = [session.game.action_name(action) for action in legal]
        if len(legal) > LONGEST_MENU:
            for stem, group in itertools.groupby(names, lambda name: name.rpartition(" ")[0]):
                endings = " ".join(name.removeprefix(stem).strip() for name in group)
                print(f"  {stem}: {endings}" if stem else f"  {endings}")
            return
        for number, (action, name) in enumerate(zip(legal, names, strict=True), 1):
            offer = session.narrator.offer(session.state, session.seat, action)
            more = terms(offer) or (offer.title if tidy(offer.title) != name else "")
            print(f"{number:>3}. {name}" + f" ({more})" * bool(more))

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
        session = self._session
        legal = session.state.legal_actions(session.seat)
        numbers = {str(number): action for number, action in enumerate(legal, 1)}
        names = {session.game.action_name(action): action for action in legal}
        command, _, rest = line.partition(" ")
        if (action := (numbers | names).get(tidy(line))) is not None:
            session.play(action)
            return True
        amount = rest.strip().replace(",", "")
        if (bidding := session.bidding()) and tidy(command) == bidding.bid and amount.isdecimal():
            session.bid_up_to(int(amount[:12]))
            return True
        if tidy(command) in _COMMANDS or not line:
            return self._command(tidy(command) or "help", rest.strip())
        if line.isdigit():
            raise MeepleError(f"the moves are numbered 1 to {len(legal)}")
        raise MeepleError(f"{line!r} is not a legal move; {suggest(line, [*names, *_COMMANDS])}")

    def _command(self, command: str, file: str) -> bool:
        if command in ("save", "load") and not file:
            raise MeepleError(f"name a file, as in '{command} game.json'")
        session = self._session
        path = user_path(file.strip("'\""))
        if command == "quit":
            raise EOFError
        if command == "help":
            print(HELP)
        elif command == "board":
            self._board()
        elif command == "rules":
            summary = session.narrator.guide.summary() or ["This game has no summary of its rules."]
            print(*(textwrap.fill(paragraph, _TEXT_WIDTH) for paragraph in summary), sep="\n\n")
        elif command == "hint":
            self._hint()
        elif command == "undo":
            session.undo()
        elif command == "save":
            save_session(session, path)
            print(f"Saved to {path}. {SECRETS}")
        elif command == "load":
            allowed = session.agent.spec if names_own_code(session.agent.spec) else None
            self._session = load_session(path, session.game.source, allowed)
        self._told = len(self._session.log)
        return command in ("undo", "load")

    def _hint(self) -> None:
        state = self._session.state
        seat = self._session.seat
        found = hints(state, seat, HINT_SIMS, self._session.agent.seed)
        print("Best first, each with its chance to win." if found else "The move is forced.")
        for hint in found[:HINTS_SHOWN]:
            move = state.game.action_name(hint.action)
            print(f"  {move:<32} wins {hint.win:.0%}, {hint.effort:.0%} of the search")
