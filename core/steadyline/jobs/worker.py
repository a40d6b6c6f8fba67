"""The process behind a job: `python -m steadyline.jobs.worker PROJECT JOB`, with its order on standard input."""

import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from steadyline import workflow
from steadyline.errors import SteadylineError, explain
from steadyline.jobs import Job
from steadyline.messages import Message, from_json
from steadyline.progress import Progress
from steadyline.project import Project
from steadyline.storage import parse, write_json

_EVERY_SECONDS = 0.3
_CURVES = 6


class _FileWatcher:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.fraction = 0.0
        self.doing: Message | None = None
        self.curves: dict[Message, list[tuple[float, float]]] = {}
        self.written = 0.0

    def advance(self, fraction: float, doing: Message | None) -> None:
        news = doing is not None and doing != self.doing
        self.fraction, self.doing = fraction, doing or self.doing
        if time.monotonic() - self.written > (0.05 if news else _EVERY_SECONDS):
            if not self.path.parent.exists():
                raise SystemExit  # the project's folder was deleted or moved
            curves = list(self.curves.items())[-_CURVES:]
            with suppress(OSError):  # a missed update is no reason to lose the work
                write_json(self.path, {"fraction": self.fraction, "doing": self.doing, "curves": curves})
            self.written = time.monotonic()

    def plot(self, curve: Message, x: float, y: float) -> None:
        points = self.curves.setdefault(curve, [])
        if points and x <= points[-1][0]:
            points.clear()
        points.append((x, y))
        self.advance(self.fraction, None)


def work(job: Job, order: bytes) -> None:
    try:
        asked = from_json(order)
    except ValueError:  # the app ended while it was handing the order over
        return
    try:
        module = workflow.module_for(asked["kind"])
        settings = parse(module.Settings, asked["settings"])
        progress = Progress(_FileWatcher(job.path / "progress.json"))
        if asked["data"] is None:
            module.perform(job.project, settings, progress)
        else:
            job.project.save(workflow.execute(job.project.dataset(asked["data"]), settings, progress), job.id)
    except Exception as error:
        if not isinstance(error, SteadylineError):
            with suppress(OSError):  # the log is on the project's disk, which may be full
                traceback.print_tb(error.__traceback__)
        told = explain(error)
        job.end("failed", cause=told.cause, remedy=told.remedy)
    else:
        job.end("done")


if __name__ == "__main__":
    work(Job(Project(Path(sys.argv[1])), sys.argv[2]), sys.stdin.buffer.read())
