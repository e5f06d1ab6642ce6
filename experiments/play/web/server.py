"""Listens on this machine, and opens the page."""

import contextlib
import html
import os
import secrets
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from pathlib import Path

import uvicorn

from experiments.play.session import Session
from experiments.play.web.guard import LOOPBACK
from experiments.play.web.lobby import Lobby
from experiments.play.web.routes import new_app
from experiments.play.web.sessions import Sessions, default_folder
from meeple_sim import MeepleError
from meeple_sim.errors import announce, checked_int
from meeple_sim.files import user_path

_FORWARDING = '<!doctype html><meta http-equiv="refresh" content="0; url={}">'
_FORWARDING_SECONDS = 60


def listen(port: int | None) -> socket.socket:
    """On any free port, unless one is named."""
    try:
        listener = socket.create_server((LOOPBACK, checked_int("port", port or 0, 0, 65535)))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise MeepleError(
            f"cannot listen on port {port} ({reason}); name another, or leave --port out"
        ) from None
    # Connections inherit this. Without it, a reply can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def serve(listener: socket.socket, lobby: Lobby, session: Session | None, browse: bool) -> None:
    """Until Ctrl-C. The page opens on `session`, or else on the choice of games."""
    sessions = Sessions(lobby, default_folder())
    token = secrets.token_urlsafe()
    port = listener.getsockname()[1]
    address = f"http://{LOOPBACK}:{port}/#token={token}"
    if session:
        address += f"&session={sessions.add(session)}"
    print(f"Play at {address}")
    print(f"Ctrl-C closes it. Every game is kept in {sessions.folder}", flush=True)
    config = uvicorn.Config(new_app(sessions, token, port), log_level="warning", lifespan="off")
    with (
        opening_in_browser(address) if browse else contextlib.nullcontext(),
        contextlib.suppress(KeyboardInterrupt),
    ):
        uvicorn.Server(config).run([listener])


@contextlib.contextmanager
def opening_in_browser(address: str) -> Iterator[None]:
    """By way of a file that only this user can read, since all can read a command line.

    It lies in the home folder for a minute: a browser from a snap sees no hidden or temporary one.
    """
    try:
        with tempfile.NamedTemporaryFile(
            suffix=".html", prefix="meeple-", dir=user_path("~"), delete=False
        ) as file:
            file.write(_FORWARDING.format(html.escape(address)).encode())
    except OSError as error:
        announce(f"Open that address yourself; the home folder takes no file: {error.strerror}.")
        yield
        return
    path = Path(file.name)
    removal = threading.Timer(_FORWARDING_SECONDS, path.unlink, kwargs={"missing_ok": True})
    try:
        removal.start()
        # A browser in the terminal would block.
        threading.Thread(target=webbrowser.open, args=(path.as_uri(),), daemon=True).start()
        yield
    finally:
        removal.cancel()
        path.unlink(missing_ok=True)
