"""Keeps out other sites, and anyone on this machine who lacks the printed address."""

import json
import secrets

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

LOOPBACK = "127.0.0.1"
API = "/api"

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def reply(content: object, status: int = 200) -> Response:
    """As ASCII, which can carry any text that a file held."""
    return Response(json.dumps(content), status, media_type="application/json")


def refusal(status: int, reason: str) -> Response:
    return reply({"error": reason}, status)


class Guard(BaseHTTPMiddleware):
    """The page's own files need no token: it follows the #, which a browser does not send."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        super().__init__(app)
        self._credentials = f"Bearer {token}".encode()
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {f"{LOOPBACK}{suffix}", f"localhost{suffix}"}

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = self._refusal(request) or await call_next(request)
        response.headers.update(_HEADERS)
        return response

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host")
        given = request.headers.get("authorization", "")
        if host not in self._hosts:
            return refusal(403, "this server answers only at the address that it printed")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return refusal(403, "another site may not use this server")
        is_trusted = secrets.compare_digest(given.encode(), self._credentials)
        if request.scope["path"].startswith(f"{API}/") and not is_trusted:
            return refusal(401, "open the whole address that 'meeple play --web' printed last")
        return None
