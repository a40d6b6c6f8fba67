"""The web server around the app. `streamlit run app.py` and `steadyline` both come through here."""

import os
import secrets
import tomllib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from steadyline import access
from steadyline.errors import SteadylineError
from steadyline.messages import _, msg
from steadyline.paths import ASSETS, PACKAGE
from steadyline.serve.guard import HostGuard
from steadyline.ui import signin
from steadyline.ui.shell import on_error

_SIGNED_IN_SECONDS = 12 * 3600


def shell() -> Path:
    return PACKAGE / "ui" / "shell.py"


def options(host: str | None = None) -> dict[str, Any]:
    """The arguments of `st.App`. Streamlit finds an app only where the script itself calls `st.App`.

    `host` is the address that will be listened on; by default, the one in Streamlit's settings.
    """
    host = (st.get_option("server.address") if host is None else host) or "0.0.0.0"

    @asynccontextmanager
    async def announce(_app: object) -> AsyncIterator[None]:
        url = access.url(host, st.get_option("server.port"))
        print(_("Steadyline is at {url}. Press Ctrl+C to stop.", url=url), flush=True)
        yield

    return {"on_script_error": on_error, "middleware": [*guards(host), Middleware(_uncompressed)], "lifespan": announce}


def _uncompressed(app: ASGIApp) -> ASGIApp:
    """Streamlit would gzip each download, which for a large table takes many times longer than sending it."""

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["headers"] = [header for header in scope["headers"] if header[0] != b"accept-encoding"]
        await app(scope, receive, send)

    return call


def guards(host: str) -> list[Middleware]:
    """What every request must pass. An app that asks visitors to sign in counts as shared, on any address."""
    hosts, method = access.Hosts.listening_on(host), signin.configured()
    if method is None:
        if hosts.local:
            return [Middleware(HostGuard, hosts)]
        raise SteadylineError(
            msg("Other computers could reach this app, and it has no password."),
            msg("Set the environment variable {name}, or set up OIDC, or listen on 127.0.0.1.", name=signin.PASSWORD),
        )
    os.environ[access.SHARED] = "1"
    session = Middleware(SessionMiddleware, secrets.token_urlsafe(), "steadyline", _SIGNED_IN_SECONDS)
    return [Middleware(HostGuard, hosts), session, Middleware(signin.SignIn, method)]


def serve(host: str, port: int | None, browser: bool) -> None:
    tables = tomllib.loads((ASSETS / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    config = _dotted(tables) | {"server.address": host, "server.headless": not browser}
    st.App(shell(), **options(host)).run(config=config | ({"server.port": port} if port else {}))


def _dotted(table: dict[str, object], prefix: str = "") -> dict[str, object]:
    flat: dict[str, object] = {}
    for key, value in table.items():
        flat |= _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
