"""Real InfluxDB and PostgreSQL servers on loopback, with authentication on, and a webhook receiver."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psycopg
from tenacity import Retrying, stop_after_delay, wait_fixed

from steadyline.sources.influx import Client, Connection
from tests.support.browser import free_port, missing, wait_for_port

PASSWORD = "s3cret-Pa55"
ROW_CAP = 10_000


class Influx:
    """A server that can be stopped and started again on the same port and data."""

    def __init__(self, folder):
        self.program = shutil.which("influxd") or missing("InfluxDB")
        self.port = free_port()
        self.connection = Connection(f"http://127.0.0.1:{self.port}", "", "admin", PASSWORD, "Asia/Shanghai")
        self.config = folder / "influxdb.conf"
        self.config.write_text(
            f"""
            reporting-enabled = false
            bind-address = "127.0.0.1:{free_port()}"
            [meta]
            dir = '{folder / "meta"}'
            [data]
            dir = '{folder / "data"}'
            wal-dir = '{folder / "wal"}'
            query-log-enabled = false
            [monitor]
            store-enabled = false
            [http]
            bind-address = "127.0.0.1:{self.port}"
            auth-enabled = true
            log-enabled = false
            max-row-limit = {ROW_CAP}
            """,
            encoding="utf-8",
        )
        self.start()
        statement = f"CREATE USER admin WITH PASSWORD '{PASSWORD}' WITH ALL PRIVILEGES"
        httpx.post(f"{self.connection.url}/query", params={"q": statement}, trust_env=False).raise_for_status()

    def start(self):
        self.process = subprocess.Popen([self.program, "-config", self.config], stderr=subprocess.DEVNULL)
        wait_for_port(self.port, self.process)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def new_database(self):
        client = Client(replace(self.connection, database=f"db{uuid.uuid4().hex[:8]}"))
        client.create_database()
        return client


@contextmanager
def running_influx():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        server = Influx(Path(folder))
        try:
            yield server
        finally:
            server.stop()


@contextmanager
def running_postgres():
    """Gives a URL with `{user}` to fill in: `postgres`, a superuser, or `mes`, who owns the schema's tables."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), *filter(None, [shutil.which("initdb")])]
    programs = Path(found[0] if found else missing("PostgreSQL")).parent
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # the server will not run as root
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if user:
            shutil.chown(folder, user)
        (secret := Path(folder) / "password").write_text(PASSWORD, encoding="utf-8")
        secret.chmod(0o644)
        data, port = Path(folder) / "data", free_port()
        quiet = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        options = ["-U", "postgres", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([programs / "initdb", "-D", data, f"--pwfile={secret}", *options], check=True, **quiet)
        settings = ["-h", "127.0.0.1", "-p", str(port), "-k", "", "-F", "-c", "timezone=Asia/Shanghai"]
        server = subprocess.Popen([programs / "postgres", "-D", data, *settings], **quiet)
        url = f"postgresql://{{user}}:{PASSWORD}@127.0.0.1:{port}/postgres"
        try:
            patiently = Retrying(stop=stop_after_delay(60), wait=wait_fixed(0.1), reraise=True)
            with patiently(psycopg.connect, url.format(user="postgres"), autocommit=True) as admin:
                admin.execute(f"CREATE USER mes PASSWORD '{PASSWORD}'; GRANT ALL ON SCHEMA public TO mes")
            yield url
        finally:
            server.terminate()
            server.wait()


@contextmanager
def answering(reply):
    """An HTTP server whose `reply(body)` gives each answer's status and bytes. Gives its address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, content = reply(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST

        def log_message(self, *details):
            """Keep the test's output clean."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def webhook(failures=0):
    """Gives an address and the list of what it accepted. The first `failures` calls get a 503."""
    received, refusals = [], iter(range(failures))

    def reply(body):
        if next(refusals, None) is not None:
            return 503, b""
        received.append(json.loads(body))
        return 200, b"{}"

    with answering(reply) as address:
        yield address, received


def eventually(condition, seconds=120):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "it did not happen in time"
        time.sleep(0.05)
