"""What every benchmark shares: options, clocks and the table of figures."""

import json
import math
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

import steadyline
from steadyline.dataset import Dataset
from steadyline.jobs import jobs
from steadyline.project import Project
from steadyline.result import Result
from tests.support.pages import click, open_page, wait_for_jobs

WAYS = ("command", "page")  # beside the API


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # peak resident memory of the process and its children
    output: str = ""


@dataclass(frozen=True)
class Click:
    """How a page starts a piece of work."""

    page: str
    button: str
    stored: dict[str, Any] = field(default_factory=dict)  # the project's choices
    session: dict[str, Any] = field(default_factory=dict)  # the view that the button is in
    after: Result | None = None  # a run that the project must hold


@dataclass
class Bench:
    folder: Path  # scratch space, shared by all areas
    sizes: list[int]
    seed: int
    public_data: Path | None = None
    peers: dict[str, str] = field(default_factory=dict)  # a peer's name -> the Python or Rscript that has it
    ways: Sequence[str] = WAYS
    cap: float = math.inf  # megabytes; a whole process that holds more is killed

    def record(self, what: str, value: float, unit: str = "s", target: str = "") -> None:
        print(f"| {what} | {_figure(value)} {unit} | {target} |", flush=True)

    def spent(self, what: str, cost: Cost, target: str = "") -> None:
        self.record(what, cost.seconds, f"s, {cost.megabytes:,.0f} MB", target)

    def skip(self, what: str, why: str) -> None:
        print(f"| {what} | not run: {why} | |", flush=True)

    def timed(self, work: Callable[[], object], repeat: int = 1) -> float:
        """The shortest of `repeat` calls, in seconds."""
        times = []
        for _ in range(repeat):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return min(times)

    def process(self, *command: object) -> Cost:
        """Run a whole process."""
        log = self.folder / "output.txt"
        with log.open("wb") as output, (self.folder / "errors.txt").open("wb+") as errors:
            child = psutil.Popen([str(part) for part in command], stdout=output, stderr=errors)
            cost = _watched(child, child.wait, self.cap)
            if child.returncode:
                errors.seek(0)
                raise RuntimeError(
                    f"{command} failed at {cost.megabytes:,.0f} MB: {errors.read()[-2000:].decode(errors='replace')}"
                )
        return Cost(cost.seconds, cost.megabytes, log.read_text(encoding="utf-8"))

    def here(self, work: Callable[[], object]) -> Cost:
        """Run in this process. The memory is the most that it and its workers add to what was held before."""
        held = sum(map(_resident, _family(psutil.Process()))) / 1e6
        cost = _watched(psutil.Process(), work)
        return Cost(cost.seconds, max(cost.megabytes - held, 0))

    def command(self, *arguments: object) -> Cost:
        """Run `steadyline ...` as a whole process."""
        return self.process(sys.executable, "-m", "steadyline", *arguments)

    def feature(self, what: str, data: Dataset, settings: object, command: Sequence[object], page: Click) -> Result:
        """Time one analysis through the API, the command line and its page. `FILE` in `command` stands for the data."""
        results = []
        self.spent(f"{what}, API", self.here(lambda: results.append(steadyline.run(data, settings).result)))
        if command and "command" in self.ways:
            data.to_frame().write_parquet(table := self.folder / "feature.parquet", compression="snappy")
            self.spent(f"{what}, command", self.command(*(table if part == "FILE" else part for part in command)))
        self.page(what, data, page)
        return results[0]

    def page(self, what: str, data: Dataset, page: Click) -> None:
        """From the click until the page has drawn the result."""
        if "page" not in self.ways:
            return
        project = Project.create("benchmark", data, **page.stored)
        if page.after:
            project.save(page.after)
        app = open_page(page.page, project)

        def in_view() -> Any:
            for key, value in page.session.items():
                app.session_state[key.format(run=page.after and project.runs()[-1].id)] = value
            return app

        in_view().run()
        self.spent(f"{what}, page", self.clicked(in_view(), page.button, lambda: project, in_view))
        shutil.rmtree(project.path, ignore_errors=True)

    def clicked(
        self, app: Any, button: str, project: Callable[[], Project], then: Callable[[], Any] | None = None
    ) -> Cost:
        """Press `button`, wait for the job that it may start, and draw the page again. A failure is not timed."""

        def work() -> None:
            click(app, button)
            if jobs(project()):
                assert (status := wait_for_jobs(project(), 1200)).state == "done", status
            assert not (then() if then else app).run().exception

        return self.here(work)

    def peer(self, name: str, script: str, *arguments: object) -> Any:
        """Run `benchmarks/peers/<script>` where `name` is installed. Returns the JSON on its last line, or None."""
        program = self.peers.get(name) or self.peers.get("default")
        if program is None or not os.access(program, os.X_OK):
            self.skip(name, f"give --peer {name}=PROGRAM")
            return None
        cost = self.process(program, Path(__file__).parent / "peers" / script, *arguments)
        return json.loads(cost.output.splitlines()[-1])


def _watched(process: psutil.Process, work: Callable[[], object], cap: float = math.inf) -> Cost:
    """The time that `work` takes, and meanwhile the peak memory of `process` with its children."""
    peak, done, first = 0, threading.Event(), _family(process)

    def watch() -> None:
        nonlocal peak
        family, listed = first, time.perf_counter()
        while True:
            if time.perf_counter() - listed > 0.5:  # listing children is dear enough to slow what is timed
                family, listed = _family(process), time.perf_counter()
            peak = max(peak, sum(map(_resident, family)))
            if peak > cap * 1e6:
                process.kill()
                return
            if done.wait(0.02):
                return

    watcher, start = threading.Thread(target=watch), time.perf_counter()
    watcher.start()
    try:
        work()
        seconds = time.perf_counter() - start
    finally:
        done.set()
        watcher.join()
    return Cost(seconds, peak / 1e6)


def _family(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
