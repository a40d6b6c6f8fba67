import os
import subprocess
import sys
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import httpx
import pytest
from joserfc import jwk, jwt
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.testclient import TestClient
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from steadyline import access
from steadyline.access import Hosts
from steadyline.errors import SteadylineError
from steadyline.messages import to_json
from steadyline.ui import signin
from steadyline.ui.server import guards
from tests.support.browser import free_port, running_app

PASSWORD = "long enough 密码"


@pytest.fixture(autouse=True)
def unshared(monkeypatch):
    monkeypatch.setenv(access.SHARED, "")


@pytest.mark.parametrize(
    ("address", "host", "origin", "allowed"),
    [
        ("127.0.0.1", "localhost:8501", "http://localhost:8501", True),
        ("::1", "[::1]:8501", None, True),
        ("127.0.0.1", "other.test:8501", None, False),
        ("127.0.0.1", "127.0.0.1.other.test", None, False),
        ("127.0.0.1", "localhost:8501", "http://other.test", False),
        ("127.0.0.1", "localhost:8501", "null", False),
        ("127.0.0.1", "[", None, False),
        ("0.0.0.0", "192.0.2.7:8501", None, True),
        ("0.0.0.0", "other.test", None, False),
    ],
)
def test_only_our_own_names_are_answered(address, host, origin, allowed):
    assert Hosts.listening_on(address).allow(host, origin, "127.0.0.1") is allowed


def test_a_local_app_that_another_server_exposes_still_refuses_the_network():
    assert not Hosts.listening_on("127.0.0.1").allow("localhost", None, "192.0.2.7")


def test_a_proxys_name_shares_the_app_and_so_needs_a_password(monkeypatch):
    monkeypatch.setenv(access.HOSTS, "Steadyline.plant.test")
    assert Hosts.listening_on("127.0.0.1").allow("steadyline.plant.test", None, "127.0.0.1")
    with pytest.raises(SteadylineError, match="no password"):
        guards("127.0.0.1")
    monkeypatch.setenv(signin.PASSWORD, "short")
    with pytest.raises(SteadylineError, match="too short"):
        guards("127.0.0.1")
    assert not access.shared()
    monkeypatch.setenv(signin.PASSWORD, PASSWORD)
    guards("127.0.0.1")
    assert access.shared()


def test_the_command_refuses_another_address_without_a_password(cli):
    code, _out, error = cli("--host", "0.0.0.0", "--no-browser")
    assert code == 1
    assert signin.PASSWORD in error


def test_streamlit_run_refuses_too():
    app = Path(__file__).parents[2] / "app.py"
    options = ["--server.headless=true", "--server.address=127.0.0.1", f"--server.port={free_port()}"]
    command = [sys.executable, "-m", "streamlit", "run", str(app), *options]
    environment = os.environ | {access.HOSTS: "steadyline.plant.test"}
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=90, check=False)
    assert ended.returncode
    assert signin.PASSWORD in ended.stderr
    assert "Traceback" not in ended.stderr


def test_a_password_guards_pages_uploads_media_and_the_websocket(home):
    with running_app(home, STEADYLINE_PASSWORD=PASSWORD) as url, httpx.Client(base_url=url, timeout=60) as visitor:
        stream = f"{url.replace('http', 'ws')}/_stcore/stream"
        assert visitor.get("/explore", headers={"accept": "text/html"}).headers["location"] == signin.PATH
        assert visitor.get("/media/any.csv").status_code == 401
        assert visitor.put("/_stcore/upload_file/a/b", content=b"x").status_code == 401
        with pytest.raises(InvalidStatus):
            connect(stream, proxy=None)
        wrong = visitor.post(signin.PATH, data={"password": "a guess"}, headers={"accept-language": "zh-CN"})
        assert (wrong.status_code, "密码不正确" in wrong.text) == (401, True)
        assert visitor.post(signin.PATH, data={"password": PASSWORD}).status_code == 303
        assert visitor.get("/").status_code == 200
        assert visitor.get("/", headers={"host": "other.test"}).status_code == 403
        cookie = {"cookie": f"steadyline={visitor.cookies['steadyline']}"}
        with connect(stream, additional_headers=cookie, proxy=None):
            pass
        with pytest.raises(InvalidStatus):
            connect(stream, additional_headers=cookie, origin="http://other.test", proxy=None)


@contextmanager
def identity_provider(claims):
    """A stand-in OIDC provider on loopback, whose ID tokens hold `claims`."""
    key = jwk.RSAKey.generate_key(auto_kid=True)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            now = int(time.time())
            token = {"iss": issuer, "sub": "li", "iat": now, "exp": now + 60} | claims
            ends = {"authorization_endpoint": "login", "token_endpoint": "token", "jwks_uri": "keys"}
            answer = {
                "/keys": {"keys": [key.as_dict(private=False)]},
                "/token": {"access_token": "a", "id_token": jwt.encode({"alg": "RS256", "kid": key.kid}, token, key)},
            }.get(self.path, {"issuer": issuer} | {name: f"{issuer}/{end}" for name, end in ends.items()})
            self.rfile.read(int(self.headers.get("content-length", 0)))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(to_json(answer).encode())

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        issuer = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield issuer
        server.shutdown()


@pytest.mark.parametrize(("audience", "status"), [("steadyline", 200), ("another app", 401)])
def test_oidc_admits_only_a_valid_id_token(monkeypatch, audience, status):
    claims = {"aud": audience}
    with identity_provider(claims) as issuer:
        for name, value in zip(signin.OIDC, (issuer, "steadyline", "secret"), strict=True):
            monkeypatch.setenv(name, value)
        app = Starlette(routes=[Route("/", lambda _request: PlainTextResponse("in"))], middleware=guards("127.0.0.1"))
        visitor = TestClient(app, "http://127.0.0.1", follow_redirects=False)
        assert visitor.get("/").status_code == 401
        asked = httpx.URL(visitor.get(signin.PATH).headers["location"]).params
        claims["nonce"] = asked["nonce"]
        visitor.get(signin.PATH, params={"code": "c", "state": asked["state"]})
        assert visitor.get("/").status_code == status
