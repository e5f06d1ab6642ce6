"""The requests that the page makes."""

import json
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from experiments.play import saves
from experiments.play.coach import Coach
from experiments.play.session import Session
from experiments.play.web import views
from experiments.play.web.guard import API, Guard, refusal, reply
from experiments.play.web.lobby import Choice
from experiments.play.web.sessions import NoSuchSessionError, Sessions
from experiments.play.web.views import Json
from meeple_sim import MeepleError
from meeple_sim.errors import quote, require
from meeple_sim.rules.schema import Section, validate

MAX_BODY = 2**20  # bytes
MAX_SAVE = 2**26  # over a million moves; a usual game takes 30 kB, and our longest 2 MB
# Windows takes these from its registry, where a script may be plain text, which no browser runs.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_STEP_DIGITS = 10
_MOVED_ON = "the game has moved on, perhaps in another tab; nothing was played"

T = TypeVar("T", bound=Section)


class StaleError(MeepleError):
    pass


class _Command(Section):
    """Exactly one of `action`, `limit` and `undo`, and the position that it was meant for."""

    revision: str
    action: str | None = None
    limit: int | None = None
    undo: bool = False
    confirmed: bool = False  # that it may spend what its caution names


class _PageFiles(StaticFiles):
    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        if media_type := _MEDIA_TYPES.get(Path(full_path).suffix):
            response.headers["Content-Type"] = f"{media_type}; charset=utf-8"
        return response


class _Api:
    """`viewer` is the seat that the page says is looking, which matters behind a curtain."""

    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions

    def lobby(self, body: bytes, viewer: str) -> Json:
        return {"games": self._sessions.lobby.options()}

    def games(self, body: bytes, viewer: str) -> Json:
        return {"games": self._sessions.listed()}

    def training(self, body: bytes, viewer: str) -> Json:
        return {"trains": self._sessions.lobby.trains(_read(Choice, body))}

    def start(self, body: bytes, viewer: str) -> Json:
        return {"id": self._sessions.add(self._sessions.lobby.start(_read(Choice, body)))}

    def load(self, body: bytes, viewer: str) -> Json:
        saved = saves.Saved.parse(body, "the file")
        return {"id": self._sessions.add(self._sessions.lobby.restore(saved))}

    def show(self, body: bytes, viewer: str, session_id: str) -> Json:
        session = self._sessions[session_id]
        if not _may_look(session, viewer):
            return views.curtain(session)
        return views.session_view(session) | {"isFirst": self._sessions.is_alone(session_id)}

    def command(self, body: bytes, viewer: str, session_id: str) -> Json:
        session = self._seen_by(viewer, session_id)
        command = _read(_Command, body)
        if command.revision != views.revision(session):
            raise StaleError(_MOVED_ON)
        if (caution := _caution(session, command)) and not command.confirmed:
            return {"caution": caution}
        _obey(session, command)
        return self.show(body, viewer, session_id) | {
            "unsaved": not self._sessions.keep(session_id)
        }

    def frame(self, body: bytes, viewer: str, session_id: str, step: str) -> Json:
        require(step.isdecimal() and len(step) < _STEP_DIGITS, f"there is no step {quote(step)}")
        return views.frame(self._seen_by(viewer, session_id), int(step))

    def hints(self, body: bytes, viewer: str, session_id: str) -> Json:
        return views.advice(self._seen_by(viewer, session_id))

    def review(self, body: bytes, viewer: str, session_id: str) -> Json:
        return views.review(self._sessions[session_id])

    def save(self, body: bytes, viewer: str, session_id: str) -> Response:
        return Response(saves.to_bytes(self._sessions[session_id]), media_type="application/json")

    def replay(self, body: bytes, viewer: str, session_id: str) -> Response:
        session = self._sessions[session_id]
        require(session.state.is_terminal, "a replay shows every secret, so it waits for the end")
        replay = replace(session.replay(), weights=Coach(session).weights())
        return Response(replay.to_html().encode(errors="backslashreplace"), media_type="text/html")

    def _seen_by(self, viewer: str, session_id: str) -> Session:
        if not _may_look(session := self._sessions[session_id], viewer):
            raise StaleError(_MOVED_ON)
        return session


def _may_look(session: Session, viewer: str) -> bool:
    return not session.has_curtain or viewer == str(session.seat)


def _read(model: type[T], body: bytes) -> T:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        raise MeepleError("the request is not valid JSON") from None
    require(isinstance(fields, dict), "the request must be a JSON object")
    return validate(model, fields, model.model_fields)


def _caution(session: Session, command: _Command) -> str:
    """What the person must confirm first, if anything. A command that cannot be obeyed raises."""
    given = (command.action is not None) + (command.limit is not None) + command.undo
    require(given == 1, "give one of action, limit and undo")
    if command.limit is not None:
        return session.bid_caution(command.limit)
    if command.action is None:
        return ""
    action = session.game.action_id(command.action)
    return session.narrator.offer(session.state, session.seat, action).caution


def _obey(session: Session, command: _Command) -> None:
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
                    found = answer(
                        body, request.query_params.get("viewer", ""), **request.path_params
                    )
            except MeepleError as error:
                status = {NoSuchSessionError: 404, StaleError: 409}.get(type(error), 400)
                return refusal(status, str(error))
            except RecursionError:  # JSON can be just shallow enough to be parsed, and no more
                return refusal(400, "that is nested too deeply")
            return found if isinstance(found, Response) else reply(found)

        async def endpoint(request: Request) -> Response:
            body = bytearray()
            try:
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > limit:
                        return refusal(413, f"that is too large; the limit is {limit:,} bytes")
            except ClientDisconnect:
                return refusal(400, "the request was cut short")
            return await run_in_threadpool(in_turn, bytes(body), request)

        return Route(API + path, endpoint, methods=[method])

    routes = [
        route("GET", "/lobby", api.lobby),
        route("POST", "/training", api.training),
        route("GET", "/sessions", api.games),
        route("POST", "/sessions", api.start),
        route("POST", "/saves", api.load, MAX_SAVE),
        route("GET", "/sessions/{session_id}", api.show),
        route("POST", "/sessions/{session_id}", api.command),
        route("GET", "/sessions/{session_id}/frames/{step}", api.frame),
        route("GET", "/sessions/{session_id}/hints", api.hints),
        route("GET", "/sessions/{session_id}/review", api.review),
        route("GET", "/sessions/{session_id}/save", api.save),
        route("GET", "/sessions/{session_id}/replay", api.replay),
        Mount("/", _PageFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard, token=token, port=port)])
