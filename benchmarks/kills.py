"""The real app and its workers, killed at random moments while a user in Chromium imports, trains and saves."""

import itertools
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.sync_api import BrowserContext, Page, expect

from benchmarks.harness import Bench
from sample_data.simulator import plant
from steadyline import jobs, paths
from steadyline.export.modelfile import load_model
from steadyline.processes import running
from steadyline.project import Project
from steadyline.storage import DRAFT, read_json
from steadyline.workflow import load
from tests.support.browser import browser, free_port, settle, wait_for_port
from tests.support.pages import wait_for_jobs

KILLS = 50
Kill = tuple[str, str, str]  # the work, the moment, and the victim
CASES: list[Kill] = [
    *itertools.product(("training", "import"), ("any time", "saving"), ("app", "worker", "both")),
    *itertools.product(["small import"], ("any time", "saving"), ["app"]),  # which the app does itself
]
FAULTS = ("lost runs", "damaged projects", "unexplained endings", "orphans", "drafts left")
_ROWS = {"import": 60_000, "small import": 30_000}
_STOPPED = "The job stopped before it finished"
_PATIENCE_SECONDS = 120


def run(bench: Bench) -> None:
    cases = list(itertools.islice(itertools.cycle(CASES), KILLS))
    random.Random(bench.seed).shuffle(cases)
    counts = ordeal(bench.folder, cases, bench.seed)
    for what in ("kills", "kills that cut work short", "kills that left a draft", "finished runs", *FAULTS):
        bench.record(f"kills: {what}", counts[what], "", "0" * (what in FAULTS))


def ordeal(folder: Path, cases: Iterable[Kill], seed: int) -> Counter[str]:
    """What happened, counted. The projects are made in STEADYLINE_HOME."""
    with browser() as context:
        user = _User(context, folder, seed)
        try:
            user.work("training")
            for case in cases:
                user.suffer(*case)
            user.work("training")
        finally:
            user.stop()
    return user.counts + Counter({"finished runs": len(user.finished), "drafts left": len(user.drafts())})


class _User:
    def __init__(self, context: BrowserContext, folder: Path, seed: int) -> None:
        self.context, self.folder, self.seed, self.random = context, folder, seed, random.Random(seed)
        self.earlier = set(Project.all())
        data = plant(5000, 10, seed).dataset()
        self.project = Project.create("kills", data, roles={"y": "target"}, models=["linear", "gbdt"])
        self.counts, self.finished, self.seconds = Counter[str](), set[str](), dict[str, float]()
        self.app: psutil.Popen | None = None
        self.page: Page = context.new_page()

    def visit(self, name: str, project: Project) -> None:
        if self.app is None:
            self.port = free_port()
            self.app = psutil.Popen([sys.executable, "-m", "steadyline", "--no-browser", "--port", str(self.port)])
            wait_for_port(self.port, self.app)
        self.page.goto(f"http://127.0.0.1:{self.port}/{name}?project={project.id}&lang=en")
        self.page.get_by_test_id("stMain").get_by_role("button").first.wait_for()
        settle(self.page)

    def stop(self) -> None:
        if self.app is not None:
            self.app.kill()
            self.app.wait()
            self.app = None

    def begin(self, work: str) -> tuple[Project, jobs.Job | None]:
        """Click, and return as soon as the work has begun."""
        projects, known = set(Project.all()), set(jobs.jobs(self.project))
        if work == "training":
            self.visit("models", project := self.project)
            self.page.get_by_role("button", name="Train", exact=False).last.click()
        else:
            if not (export := self.folder / f"{work}.csv").exists():
                plant(_ROWS[work], 50, self.seed).frame.write_csv(export, float_precision=3)
            self.visit("data", self.project)
            self.page.locator("input[type=file]").set_input_files(export)
            _until(lambda: set(Project.all()) - projects)
            [project] = set(Project.all()) - projects
        if work == "small import":
            return project, None
        _until(lambda: set(jobs.jobs(project)) - known)
        return project, jobs.jobs(project)[0]

    def work(self, work: str) -> None:
        """Undisturbed, which also shows how long it takes."""
        project, job = self.begin(work)
        start = time.monotonic()
        _until(lambda: _is_over(project, job), pause=0.02)
        assert job is None or job.status().state == "done", job.status()
        self.seconds[work] = time.monotonic() - start
        self.inspect()

    def suffer(self, work: str, moment: str, victim: str) -> None:
        if work not in self.seconds:
            self.work(work)
        project, job = self.begin(work)
        worker = job and running(read_json(job.path / "job.json")["pid"])
        if moment == "saving":
            saving = f"{'runs' if work == 'training' else 'data'}/{DRAFT}*"
            old = set(project.path.glob(saving))
            _until(lambda: set(project.path.glob(saving)) - old or _is_over(project, job))
        time.sleep(self.random.uniform(0, 0.01 if moment == "saving" else 0.9 * self.seconds[work]))
        assert self.app is not None
        family, drafts = self.app.children(recursive=True), self.drafts()
        self.counts["kills that cut work short"] += not _is_over(project, job)
        self.finished |= {run.id for run in self.project.runs()}
        if victim != "app" and worker:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        if victim != "worker":
            self.stop()
        self.counts["kills"] += 1
        with suppress(TimeoutError):
            _until(lambda: not any(running(each.pid) for each in family), pause=0.02)
        self.counts["orphans"] += sum(running(each.pid) is not None for each in family)
        self.counts["kills that left a draft"] += bool(drafts & self.drafts())
        self.inspect()
        self.visit("models" if work == "training" else "data", project)
        if job and (status := wait_for_jobs(project)).state != "done":
            self.counts["unexplained endings"] += _STOPPED not in str(status.error)
            expect(self.page.get_by_text(_STOPPED)).to_be_visible()
        else:
            self.counts["unexplained endings"] += self.page.get_by_test_id("stAlertContentError").count()
        if work != "training" and project.raw() is None:
            self.give_up(project)

    def give_up(self, project: Project) -> None:
        if project.get("pending"):
            self.page.get_by_role("button", name="Go back").click()
            _until(lambda: not project.path.exists())

    def inspect(self) -> None:
        runs = {run.id: run for run in self.project.runs()}
        self.counts["lost runs"] += len(self.finished - runs.keys())
        for new in runs.keys() - self.finished:
            load_model(runs[new].load().files["model.zip"])
        self.finished = set(runs)
        for project in set(Project.all()) - self.earlier - {self.project}:
            data, files = project.raw(), load.source(project).files
            whole = data is None or (files and len(data) == _ROWS[project.name] and (project.path / files[0]).exists())
            self.counts["damaged projects"] += not whole

    def drafts(self) -> set[Path]:
        with suppress(FileNotFoundError):  # a draft folder was renamed during the search
            return set(paths.home().rglob(f"{DRAFT}*"))
        return self.drafts()


def _is_over(project: Project, job: jobs.Job | None) -> bool:
    return job.status().state != "running" if job else project.get("source") is not None


def _until(condition: Callable[[], object], pause: float = 0.002) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(pause)
