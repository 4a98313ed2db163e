"""Starting and stopping the web app."""

import errno
import os
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from functools import partial

import streamlit as st
import uvicorn
from starlette.middleware import Middleware

from reviewer.domain import InputError
from reviewer.settings import Settings
from reviewer.workspace import Workspace

from .guard import Guard
from .jobs import Jobs
from .options import configure_streamlit
from .pages import show_page
from .workbench import Tickets, routes

_ADDRESS = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)
_SECONDS_TO_STOP = 3


def serve(settings: Settings, *, port: int | None, open_browser: bool) -> None:
    """Serve until Ctrl-C. Without `port`, on the first usual one that is free."""
    with closing(Workspace(settings)) as workspace, _listen(port) as listener, suppress(KeyboardInterrupt):
        tickets = Tickets(workspace.store.signing_key("tickets"))
        port = listener.getsockname()[1]
        configure_streamlit(_ADDRESS, port)
        app = st.App(
            partial(show_page, workspace, tickets, Jobs(workspace)),
            routes=routes(workspace, tickets, lambda _request, _ticket: True),
            middleware=[Middleware(Guard)],
            lifespan=partial(_announce, f"http://{_ADDRESS}:{port}", open_browser),
        )
        # Not `app.run()`, which keeps watching the current folder for a configuration.
        config = uvicorn.Config(app, log_level="error", access_log=False, timeout_graceful_shutdown=_SECONDS_TO_STOP)
        uvicorn.Server(config).run(sockets=[listener])


def _listen(port: int | None) -> socket.socket:
    for candidate in [port] if port else _USUAL_PORTS:
        try:
            return socket.create_server((_ADDRESS, candidate))
        except OSError as error:
            cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0).lower()
    raise InputError(f"Cannot listen on port {candidate}: {cause}. Choose another with --port.")


@asynccontextmanager
async def _announce(url: str, open_browser: bool, _app: st.App) -> AsyncIterator[None]:
    print(f"reviewer is at {url} (Ctrl-C stops it)", flush=True)
    if open_browser:
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    yield
