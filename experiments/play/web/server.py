"""Listens on this machine, and opens the page."""

import contextlib
import os
import secrets
import socket
import threading
import webbrowser

import uvicorn

from experiments.play.session import Session
from experiments.play.web.guard import LOOPBACK
from experiments.play.web.lobby import Lobby
from experiments.play.web.routes import new_app
from experiments.play.web.sessions import Sessions, default_folder
from meeple_sim import MeepleError
from meeple_sim.errors import checked_int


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
    if browse:  # a browser in the terminal would block
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    config = uvicorn.Config(new_app(sessions, token, port), log_level="warning", lifespan="off")
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
