"""The games in progress. Each is saved after every move, so a lost server loses none."""

import contextlib
import functools
import re
import secrets
from collections import OrderedDict
from pathlib import Path

import platformdirs

from experiments.play.saves import Saved, read_played, to_bytes
from experiments.play.session import Session
from experiments.play.web.lobby import Lobby
from experiments.play.web.views import Json, describe_player, known_scores, round_name
from experiments.report.narration import Narrator
from meeple_sim import MeepleError
from meeple_sim.engine.guide import PlayerNames
from meeple_sim.errors import announce
from meeple_sim.files import write_atomically

OPEN_SESSIONS = 8  # in memory; another is read from its file when it is asked for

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
        """Seat the people, and give the new session's id."""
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

    def is_alone(self, session_id: str) -> bool:
        """Whether no other game is kept, so that this one is probably its player's first."""
        return all(path.stem == session_id for path in self.folder.glob("*.json"))

    def listed(self) -> list[Json]:
        """Every game in the folder, the latest first. One that cannot be read says why."""
        found = []
        for path in self.folder.glob("*.json"):
            with contextlib.suppress(OSError):
                if _ID.fullmatch(path.stem):
                    status = path.stat()
                    summary = _summary(path, status.st_mtime_ns, status.st_size)
                    found.append({"id": path.stem, "time": status.st_mtime, **summary})
        return sorted(found, key=lambda game: game["time"], reverse=True)

    def _hold(self, session_id: str, session: Session) -> None:
        self._open[session_id] = session
        if len(self._open) > OPEN_SESSIONS:
            self._open.popitem(last=False)

    def _path(self, session_id: str) -> Path:
        return self.folder / f"{session_id}.json"


@functools.lru_cache(maxsize=10_000)
def _summary(path: Path, *version: int) -> Json:
    """Anyone may look at the start page, so its scores hold nobody's secrets."""
    try:
        played = read_played(path)
    except (MeepleError, RecursionError) as error:
        return {"fault": str(error)}
    state = played.state
    narrator = Narrator(state.game)
    seats = range(state.game.players)
    # Each seat's score as a rival knows it, since a simultaneous turn may be half played.
    scores = []
    for seat in seats:
        known = state if state.is_terminal else state.determinize((seat + 1) % len(seats))
        parts = known_scores(narrator, known, seats if state.is_terminal else [])
        scores.append(sum(by_seat[seat] or 0 for by_seat in parts.values()))
    names = PlayerNames(played.names)
    return {
        "title": state.game.title,
        "round": round_name(narrator, state, played.moves),
        "over": state.is_terminal,
        "agent": played.agent if len(played.people) < len(seats) else "",
        "players": [describe_player(names, seat) | {"score": scores[seat]} for seat in seats],
    }
