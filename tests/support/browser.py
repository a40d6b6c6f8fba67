"""The real app in Chromium. Any request that leaves loopback fails the test."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect, sync_playwright

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def missing(what):
    """Skip for want of a program, except in CI, which must have it."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for_port(port, process, seconds=90):
    end = time.monotonic() + seconds
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert process.poll() is None and time.monotonic() < end, "the server did not start"
        time.sleep(0.02)


@contextmanager
def running_app(home, *options, **environment):
    """Start the app on projects in `home`, and give its address."""
    port = free_port()
    command = [sys.executable, "-m", "steadyline", "--no-browser", "--port", str(port), *options]
    app = subprocess.Popen(command, env=os.environ | {"STEADYLINE_HOME": str(home)} | environment)
    try:
        wait_for_port(port, app)
        yield f"http://127.0.0.1:{port}"
    finally:
        app.kill()
        app.wait()


@contextmanager
def browser(**options):
    """A Playwright context at 1366 x 768; `options` are those of `new_context`."""
    program = os.environ.get("STEADYLINE_CHROMIUM") or shutil.which("chromium") or missing("Chromium")
    outside = []

    def check(request):
        address = urlparse(request.url)
        if address.scheme in ("http", "https") and address.hostname not in ("127.0.0.1", "localhost"):
            outside.append(request.url)

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=_QUIET)
        context = chromium.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        context.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        context.on("request", check)
        yield context
        chromium.close()
    assert not outside


def settle(page):
    """Wait until the page has finished drawing."""
    page.wait_for_timeout(300)
    page.locator("[data-testid=stApp][data-test-script-state=notRunning]").wait_for()
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
