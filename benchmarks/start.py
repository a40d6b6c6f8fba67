"""From launching the app to its first page drawn in Chromium, beside an empty Streamlit app."""

import os
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import BrowserContext

from benchmarks.harness import Bench
from steadyline.workflow.samples import open_sample
from tests.support.browser import browser, free_port, wait_for_port

ROUNDS = 3


def run(bench: Bench) -> None:
    script = bench.folder / "empty.py"
    script.write_text("import streamlit as st\nst.button('Open your own data')\n", encoding="utf-8")
    quiet = ["--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    empty = ["streamlit", "run", str(script), *quiet, "--server.fileWatcherType=none", "--server.port"]
    ours = ["steadyline", "--no-browser", "--port"]
    unused, used = bench.folder / "no-projects", open_sample("steam").path.parent
    with browser(locale="en-US") as context:
        launches = (empty, unused), (ours, unused), (ours, used)
        rounds = [[_first_page(context, command, home) for command, home in launches] for _ in range(ROUNDS)]
    baseline, first, later = map(min, zip(*rounds, strict=True))
    bench.record("empty Streamlit app, launch to page", baseline)
    for what, seconds in (("first use", first), ("with a project", later)):
        bench.record(f"start page, {what}", seconds)
        bench.record(f"start page, {what}, over the empty app", seconds / baseline, "x", "1.5 or less")


def _first_page(context: BrowserContext, command: list[str], home: Path) -> float:
    port, page = free_port(), context.new_page()
    environment = os.environ | {"STEADYLINE_HOME": str(home)}
    started = time.perf_counter()
    app = subprocess.Popen([sys.executable, "-m", *command, str(port)], env=environment, stdout=subprocess.DEVNULL)
    try:
        wait_for_port(port, app)
        page.goto(f"http://127.0.0.1:{port}", wait_until="commit")
        page.wait_for_function("document.body?.innerText.includes('Open your own data')", polling=20)
        return time.perf_counter() - started
    finally:
        page.close()
        app.kill()
        app.wait()
