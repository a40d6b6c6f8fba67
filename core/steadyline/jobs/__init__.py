"""Long work in a process of its own. All that a page knows of a job is on disk, so it outlives clicks and restarts."""

import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from threading import Thread
from typing import Any, Literal

import psutil
from filelock import FileLock

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError, disk_full, is_disk_full
from steadyline.messages import Message, msg, to_json
from steadyline.processes import kill, running
from steadyline.project import Project, Run, new_id
from steadyline.storage import read_json, remove, write_json
from steadyline.workflow import kind_of

State = Literal["running", "done", "failed", "cancelled"]
_KEPT = 20
_NO_ROOM = "disk-full"  # an empty file, which fits where an ending does not


@dataclass(frozen=True)
class Status:
    state: State
    fraction: float = 0.0
    doing: Message | None = None
    curves: tuple[tuple[Message, list[tuple[float, float]]], ...] = ()
    error: SteadylineError | None = None


@dataclass(frozen=True)
class Job:
    project: Project
    id: str

    @property
    def path(self) -> Path:
        return self.project.path / "jobs" / self.id

    @property
    def kind(self) -> str:
        return str(self._read("job")["kind"])

    def run(self) -> Run | None:
        try:
            return Run.open(self.project.path / "runs" / self.id)
        except FileNotFoundError:
            return None

    def status(self) -> Status:
        alive = self._process() is not None  # asked first: a worker records its ending before it exits
        ending = self._read("ending")
        if self.run() is not None or ending.get("state") == "done":
            return Status("done", 1.0)
        if ending.get("state") == "failed":
            return Status("failed", error=SteadylineError(ending["cause"], ending["remedy"]))
        if ending:
            return Status("cancelled")
        if alive:
            return Status("running", **self._read("progress"))
        if (self.path / _NO_ROOM).exists():
            return Status("failed", error=disk_full())
        cause = msg("The job stopped before it finished: the computer was shut down, or ran out of memory or disk.")
        return Status("failed", error=SteadylineError(cause, msg("Start it again. Finished runs are safe.")))

    def cancel(self) -> None:
        """End the worker and its children at once. That is safe, since it only ever writes atomically."""
        if worker := self._process():
            kill(worker)
            self.end("cancelled")

    def end(self, state: State, **told: Message) -> None:
        """Record how it ended, and free what it left half written."""
        if not self.path.exists():  # the project's folder was deleted or moved
            return
        try:
            write_json(self.path / "ending.json", {"state": state, **told})
        except OSError as error:
            if not is_disk_full(error):
                raise
            (self.path / _NO_ROOM).touch()
        with suppress(OSError, SteadylineError):
            self.project.sweep()

    def _process(self) -> Any:
        with suppress(psutil.Error, KeyError):
            if (process := running(self._read("job")["pid"])) and self.id in process.cmdline():
                return process
        return None

    def _read(self, name: str) -> dict[str, Any]:
        try:
            return dict(read_json(self.path / f"{name}.json"))
        except FileNotFoundError:
            return {}


def jobs(project: Project, kind: str | None = None) -> list[Job]:
    """The project's recent jobs, newest first."""
    found = [Job(project, path.parent.name) for path in sorted(project.path.glob("jobs/*/job.json"), reverse=True)]
    return [job for job in found if kind is None or job.kind == kind]


def start(project: Project, settings: object, data: Dataset | None = None) -> Job:
    """Start the work that `settings` belongs to: an analysis of `data`, or with no data a change to the project.

    Asking twice for the same thing gives the job that is already running. Settings reach the worker through a pipe.
    """
    kind = kind_of(settings)
    order = to_json({"kind": kind, "settings": settings, "data": None if data is None else project.store(data)})
    key = kind if data is None else sha256(order.encode()).hexdigest()
    with FileLock(project.path / "jobs.lock"):
        for age, earlier in enumerate(jobs(project)):
            busy = earlier.status().state == "running"
            if busy and earlier._read("job")["key"] == key:
                return earlier
            if not busy and age >= _KEPT:
                remove(earlier.path)
        for folder in project.path.glob("jobs/*"):
            if not (folder / "job.json").exists():  # its start was cut short
                remove(folder)
        job = Job(project, new_id())
        job.path.mkdir(parents=True)
        with (job.path / "log.txt").open("wb") as log:
            worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "steadyline.jobs.worker", str(project.path), job.id],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=os.environ | {"PYTHONUTF8": "1"},
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        assert worker.stdin is not None
        Thread(target=worker.wait, daemon=True).start()
        with worker.stdin:  # if the job cannot be recorded, the worker reads no order and exits
            write_json(job.path / "job.json", {"kind": kind, "key": key, "pid": worker.pid})
            worker.stdin.write(order.encode())
    return job
