"""The games in progress. Each is saved after every move, so a lost server loses none."""

import contextlib
import re
import secrets
from collections import OrderedDict
from pathlib import Path
from typing import Any

import platformdirs

from experiments.play.saves import Saved, to_bytes
from experiments.play.session import Session
from experiments.play.web.lobby import Lobby
from meeple_sim import MeepleError
from meeple_sim.errors import announce
from meeple_sim.files import write_atomically

OPEN_SESSIONS = 8  # in memory; another is read from its file when it is asked for
LISTED_SESSIONS = 8

_ID_BYTES = 8
_ID = re.compile(f"[0-9a-f]{{{2 * _ID_BYTES}}}")


class NoSuchSessionError(MeepleError):
    pass


def default_folder() -> Path:
    return platformdirs.user_state_path("meeple-sim") / "tables"  # users have games stored there


class Sessions:
    def __init__(self, lobby: Lobby, folder: Path) -> None:
        self.lobby = lobby
        self.folder = folder
        self._open: OrderedDict[str, Session] = OrderedDict()

    def add(self, session: Session) -> str:
        """Seat the person, and give the new session's id."""
        session.play_rivals()
        session_id = secrets.token_hex(_ID_BYTES)
        self._hold(session_id, session)
        self.keep(session_id)
        return session_id

    def __getitem__(self, session_id: str) -> Session:
        if session_id not in self._open:
            if not _ID.fullmatch(session_id) or not self._path(session_id).exists():
                raise NoSuchSessionError("there is no such game; start or load a game")
            self._hold(session_id, self.lobby.restore(Saved.read(self._path(session_id))))
        self._open.move_to_end(session_id)
        return self._open[session_id]

    def keep(self, session_id: str) -> bool:
        """Whether it could be saved. If not, play goes on, and the page says so."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._path(session_id), to_bytes(self._open[session_id]))
        except OSError as error:
            announce(f"Games cannot be kept in {self.folder}: {error.strerror}.")
            return False
        return True

    def recent(self) -> list[dict[str, Any]]:
        """Those in which the person has moved, the latest first."""
        found: list[dict[str, Any]] = []
        for path in self._files():
            with contextlib.suppress(MeepleError, OSError):
                saved = Saved.read(path)
                when = path.stat().st_mtime
                if saved.undo_steps:
                    game = str(saved.state.get("game"))
                    moves = len(saved.moves)
                    found.append({"id": path.stem, "game": game, "moves": moves, "time": when})
            if len(found) == LISTED_SESSIONS:
                break
        return found

    def _hold(self, session_id: str, session: Session) -> None:
        self._open[session_id] = session
        if len(self._open) > OPEN_SESSIONS:
            self._open.popitem(last=False)

    def _path(self, session_id: str) -> Path:
        return self.folder / f"{session_id}.json"

    def _files(self) -> list[Path]:
        ours = (path for path in self.folder.glob("*.json") if _ID.fullmatch(path.stem))
        return sorted(ours, key=lambda path: path.stat().st_mtime, reverse=True)
