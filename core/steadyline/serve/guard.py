"""Checks in front of every request and websocket."""

from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from steadyline.access import HOSTS, Hosts, matches
from steadyline.messages import _


@dataclass(frozen=True)
class HostGuard:
    app: ASGIApp
    hosts: Hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope["type"] != "lifespan":
            headers, ours = Headers(scope=scope), (scope.get("server") or [""])[0]
            if not self.hosts.allow(headers.get("host", ""), headers.get("origin"), ours):
                text = _(
                    "The Host or Origin of this request is not this server. Further names go in {name}.", name=HOSTS
                )
                answer = WebSocketClose() if scope["type"] == "websocket" else PlainTextResponse(text, 403)
        await answer(scope, receive, send)


@dataclass(frozen=True)
class TokenGuard:
    """Asks for a bearer token before any of the body is read."""

    app: ASGIApp
    token: str
    open_path: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope["type"] == "http" and scope["path"] != self.open_path:
            scheme, _space, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not matches(given, self.token):
                text = _("Send the header “Authorization: Bearer” with the server's token.")
                answer = JSONResponse({"detail": text}, 401, {"WWW-Authenticate": "Bearer"})
        await answer(scope, receive, send)
