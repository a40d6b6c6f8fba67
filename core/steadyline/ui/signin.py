"""Signing in to a shared app, by password or OIDC. It stands before pages, uploads, downloads and the websocket."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from html import escape

from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import request_response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from steadyline import access, languages
from steadyline.errors import SteadylineError
from steadyline.messages import Message, _, msg

PASSWORD = "STEADYLINE_PASSWORD"
OIDC = ("STEADYLINE_OIDC_ISSUER", "STEADYLINE_OIDC_CLIENT_ID", "STEADYLINE_OIDC_CLIENT_SECRET")
PATH = "/sign-in"
_PAUSE_SECONDS = 0.5  # after a wrong password, for all visitors together
_PAGE = """<!doctype html><html lang="{language}"><meta charset="utf-8"><title>Steadyline</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<style>
body {{ font: 15px system-ui, sans-serif; color: #26323F; background: #F3F6F7; }}
form {{ display: grid; gap: 12px; width: 300px; margin: 20vh auto; padding: 28px; background: white; }}
form, input, button {{ border: 1px solid #DCE3E7; border-radius: 7px; font: inherit; }}
input, button {{ padding: 9px; }} button {{ color: white; background: #0F766E; }}
h1 {{ margin: 0; font-size: 24px; color: #0F766E; }} p {{ margin: 0; color: #C62F3B; }}
</style>
<form method="{method}" action="{path}"><h1>Steadyline</h1>{field}<p role="alert">{fault}</p>
<button>{button}</button></form></html>"""
_FIELD = '<label for="p">{}</label><input id="p" name="password" type="password" required autofocus>'

Method = Callable[[Request], Awaitable[Response]]


@dataclass(frozen=True)
class SignIn:
    app: ASGIApp
    method: Method

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp
        if scope["type"] == "lifespan" or scope["session"].get("admitted"):
            answer = RedirectResponse("/", 303) if scope.get("path") == PATH else self.app
        elif scope["type"] == "websocket":
            answer = WebSocketClose()
        elif scope["path"] == PATH:
            answer = RequestBodyLimitMiddleware(request_response(self.method), 4096)
        else:
            answer = RedirectResponse(PATH, 303) if _is_page(Request(scope)) else Response(status_code=401)
        await answer(scope, receive, send)


def configured() -> Method | None:
    """The way to sign in that the environment sets up, if any."""
    issuer, client, secret = settings = [os.environ.get(name, "") for name in OIDC]
    if all(settings):
        return _by_oidc(issuer, client, secret)
    if any(settings):
        raise SteadylineError(msg("OIDC is only partly set up."), msg("Set all of: {names}.", names=OIDC))
    password = access.secret(PASSWORD)
    return _by_password(password) if password else None


def _by_password(password: str) -> Method:
    one_guess_at_a_time = asyncio.Lock()

    async def sign_in(request: Request) -> Response:
        if request.method != "POST":
            return _page(request, password=True)
        given = (await request.form()).get("password")
        async with one_guess_at_a_time:
            if isinstance(given, str) and access.matches(given, password):
                return _admit(request)
            await asyncio.sleep(_PAUSE_SECONDS)
        return _page(request, password=True, fault=msg("That password is not right."))

    return sign_in


def _by_oidc(issuer: str, client: str, secret: str) -> Method:
    from authlib.integrations.starlette_client import OAuth

    provider = OAuth().register(
        "provider",
        client_id=client,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid", "code_challenge_method": "S256"},
    )

    async def sign_in(request: Request) -> Response:
        try:
            if "state" not in request.query_params:
                away: Response = await provider.authorize_redirect(request, str(request.url.replace(query="")))
                return away
            if "userinfo" in await provider.authorize_access_token(request):  # there only after a valid ID token
                return _admit(request)
            reason = "id_token"
        except Exception as error:  # the network, OAuth and the token's checks each fail in their own way
            reason = getattr(error, "error", None) or type(error).__name__
        return _page(request, password=False, fault=msg("Signing in failed ({reason}).", reason=reason))

    return sign_in


def _admit(request: Request) -> Response:
    request.session["admitted"] = True
    return RedirectResponse("/", 303)


def _is_page(request: Request) -> bool:
    return request.method == "GET" and "text/html" in request.headers.get("accept", "")


def _page(request: Request, password: bool, fault: Message | None = None) -> Response:
    asked = request.headers.get("accept-language", "")[:2]
    language = asked if asked in languages.LANGUAGES else "en"
    with languages.speaking(language):
        text = _PAGE.format(
            language=language,
            method="post" if password else "get",
            path=PATH,
            field=_FIELD.format(escape(_("Password"))) if password else "",
            fault=escape(str(fault or "")),
            button=escape(_("Sign in")),
        )
    return HTMLResponse(text, 401 if fault else 200)
