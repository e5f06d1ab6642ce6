"""The prompt of ``meeple play``. All that it prints comes from the seat of whoever is to move."""

import contextlib
import itertools
import sys
import textwrap

from experiments.play.coach import Coach
from experiments.play.saves import SECRETS, load_session, save_session
from experiments.play.session import Session
from experiments.report.narration import final_scores, terms
from meeple_sim import MeepleError
from meeple_sim.agent.specs import names_own_code
from meeple_sim.errors import suggest, tidy
from meeple_sim.files import user_path

LONGEST_MENU = 16  # moves that get a line each
HELP = (
    "Type a move's number or name, or: hint, undo, board, rules, save FILE, load FILE, help, quit."
)
_CLEAR_SCREEN = b"\x1b[2J\x1b[3J\x1b[H"  # with what has scrolled off it
_TEXT_WIDTH = 100
_COMMANDS = ("hint", "undo", "board", "rules", "save", "load", "help", "quit")


class Terminal:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._told: dict[int, set[int]] = {}  # by viewer, the places in the log
        self._skip_the_log()
        self._viewer: int | None = None

    def run(self) -> None:
        """Play until the game ends, the person quits, or the input does."""
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  (gives `input` its history and editing)
        print(HELP)
        try:
            while True:
                self._session.play_rivals()
                self._curtain()
                self._tell()
                if self._session.state.is_terminal:
                    break
                self._show()
                self._ask()
        except EOFError:
            print("\nLeft the game.")
            return
        self._board()
        replay = self._session.replay()
        print("Final scores", *final_scores(replay.end, replay.agents, replay.names), sep="\n")

    def _curtain(self) -> None:
        """Between two people's turns, where there are secrets."""
        session = self._session
        if session.has_curtain and session.seat != self._viewer:
            if self._viewer is not None:
                sys.stdout.flush()
                sys.stdout.buffer.write(_CLEAR_SCREEN)  # as text, it would be spelt out
                if readline := sys.modules.get("readline"):
                    readline.clear_history()  # which holds the moves that were typed
            input(f"Pass the keyboard to {session.names[session.seat]}, and press Enter. ")
        self._viewer = session.seat

    def _tell(self) -> None:
        """What has happened since this person, or with no curtain anyone, last looked."""
        session = self._session
        steps = session.seen_steps()
        for step in steps:
            if step not in self._told[session.seat]:
                print(session.log[step].text(session.seat))
        for viewer in [session.seat] if session.has_curtain else session.people:
            self._told[viewer].update(steps)

    def _skip_the_log(self) -> None:
        steps = self._session.seen_steps()
        self._told = {seat: set(steps) for seat in self._session.people}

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
        if warning := guide.warning(known.record, seat):
            print(warning)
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
            says_more = tidy(offer.title).replace(" the ", " ") != name
            more = terms(offer) or offer.title * says_more
            print(f"{number:>3}. {name}" + f" ({more})" * bool(more) + f" {offer.caution}".rstrip())

    def _confirmed(self, caution: str) -> bool:
        return not caution or tidy(input(f"{caution} Go on? [y/N] ")) in ("y", "yes")

    def _ask(self) -> None:
        """Read lines until one calls for the position to be shown again."""
        session = self._session
        who = f"seat {session.seat}"
        if len(session.people) > 1:
            who = f"{session.names[session.seat]}, {who}"
        while True:
            try:
                if self._obey(input(f"{who}> ").strip()):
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
            caution = session.narrator.offer(session.state, session.seat, action).caution
            if len(legal) <= LONGEST_MENU or self._confirmed(caution):  # a short menu has said it
                session.play(action)
            return True
        amount = rest.strip().replace(",", "")
        if (bidding := session.bidding()) and tidy(command) == bidding.bid and amount.isdecimal():
            limit = int(amount[:12])
            if self._confirmed(session.bid_caution(limit)):
                session.bid_up_to(limit)
            return True
        if tidy(command) in _COMMANDS or not line:
            return self._command(tidy(command) or "help", rest.strip())
        if line.isdigit():
            raise MeepleError(f"the moves are numbered 1 to {len(legal)}")
        known = session.state.determinize(session.seat).record
        if reason := session.narrator.guide.obstacles(known, session.seat).get(tidy(line)):
            raise MeepleError(reason)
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
        if moved := command in ("undo", "load"):
            self._skip_the_log()
        return moved

    def _hint(self) -> None:
        state = self._session.state
        seat = self._session.seat
        found = Coach(self._session).hints(state, seat)
        print("Best first, each with its chance to win." if found else "The move is forced.")
        for hint in found:
            move = state.game.action_name(hint.action)
            print(f"  {move:<32} wins {hint.win:.0%}")
