"""The requests that the page makes."""

import json
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from experiments.play import saves
from experiments.play.session import Session
from experiments.play.web import views
from experiments.play.web.guard import API, Guard, refusal, reply
from experiments.play.web.lobby import Choice
from experiments.play.web.sessions import NoSuchSessionError, Sessions
from experiments.play.web.views import Json
from meeple_sim import MeepleError
from meeple_sim.errors import require
from meeple_sim.rules.schema import Section, validate

MAX_BODY = 2**20  # bytes
MAX_SAVE = 2**26  # over a million moves; a usual game takes 30 kB, and our longest 2 MB
# Windows takes these from its registry, where a script may be plain text, which no browser runs.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}

T = TypeVar("T", bound=Section)


class StaleError(MeepleError):
    pass


class _Command(Section):
    """Exactly one of the last three, and the position that it was meant for."""

    revision: str
    action: str | None = None
    limit: int | None = None
    undo: bool = False


class _PageFiles(StaticFiles):
    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        if media_type := _MEDIA_TYPES.get(Path(full_path).suffix):
            response.headers["Content-Type"] = f"{media_type}; charset=utf-8"
        return response


class _Api:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions

    def lobby(self, body: bytes) -> Json:
        return {"games": self._sessions.lobby.options(), "recent": self._sessions.recent()}

    def start(self, body: bytes) -> Json:
        return {"id": self._sessions.add(self._sessions.lobby.start(_read(Choice, body)))}

    def load(self, body: bytes) -> Json:
        saved = saves.Saved.parse(body, "the file")
        return {"id": self._sessions.add(self._sessions.lobby.restore(saved))}

    def show(self, body: bytes, session_id: str) -> Json:
        return views.session_view(self._sessions[session_id])

    def command(self, body: bytes, session_id: str) -> Json:
        session = self._sessions[session_id]
        command = _read(_Command, body)
        if command.revision != views.revision(session):
            raise StaleError("the game has moved on, perhaps in another tab; nothing was played")
        _obey(session, command)
        return views.session_view(session) | {"unsaved": not self._sessions.keep(session_id)}

    def frame(self, body: bytes, session_id: str, step: int) -> Json:
        return views.frame(self._sessions[session_id], step)

    def hints(self, body: bytes, session_id: str) -> Json:
        return views.advice(self._sessions[session_id])

    def review(self, body: bytes, session_id: str) -> Json:
        return views.review(self._sessions[session_id])

    def save(self, body: bytes, session_id: str) -> Response:
        return Response(saves.to_bytes(self._sessions[session_id]), media_type="application/json")

    def replay(self, body: bytes, session_id: str) -> Response:
        session = self._sessions[session_id]
        require(session.state.is_terminal, "a replay shows every secret, so it waits for the end")
        return Response(session.replay().to_html(), media_type="text/html")


def _read(model: type[T], body: bytes) -> T:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        raise MeepleError("the request is not valid JSON") from None
    require(isinstance(fields, dict), "the request must be a JSON object")
    return validate(model, fields, model.model_fields)


def _obey(session: Session, command: _Command) -> None:
    given = (command.action is not None) + (command.limit is not None) + command.undo
    require(given == 1, "give one of action, limit and undo")
    if command.undo:
        session.undo()
        return
    commands = len(session.undo_steps)
    try:
        if command.limit is not None:
            session.bid_up_to(command.limit)
        elif command.action is not None:
            session.play(command.action)
        session.play_rivals()
    except Exception:
        if len(session.undo_steps) > commands:  # a rival failed, so the move is taken back
            session.undo()
        raise


def new_app(sessions: Sessions, token: str, port: int) -> Starlette:
    api = _Api(sessions)
    lock = threading.Lock()

    def route(
        method: str, path: str, answer: Callable[..., Json | Response], limit: int = MAX_BODY
    ) -> Route:
        def in_turn(body: bytes, request: Request) -> Response:
            try:
                with lock:
                    found = answer(body, **request.path_params)
            except MeepleError as error:
                status = {NoSuchSessionError: 404, StaleError: 409}.get(type(error), 400)
                return refusal(status, str(error))
            return found if isinstance(found, Response) else reply(found)

        async def endpoint(request: Request) -> Response:
            body = bytearray()
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    return refusal(413, f"that is too large; the limit is {limit:,} bytes")
            return await run_in_threadpool(in_turn, bytes(body), request)

        return Route(API + path, endpoint, methods=[method])

    routes = [
        route("GET", "/lobby", api.lobby),
        route("POST", "/sessions", api.start),
        route("POST", "/saves", api.load, MAX_SAVE),
        route("GET", "/sessions/{session_id}", api.show),
        route("POST", "/sessions/{session_id}", api.command),
        route("GET", "/sessions/{session_id}/frames/{step:int}", api.frame),
        route("GET", "/sessions/{session_id}/hints", api.hints),
        route("GET", "/sessions/{session_id}/review", api.review),
        route("GET", "/sessions/{session_id}/save", api.save),
        route("GET", "/sessions/{session_id}/replay", api.replay),
        Mount("/", _PageFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard, token=token, port=port)])
