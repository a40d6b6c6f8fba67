"""Processes killed at random moments while they import, choose, train and save."""

import os
import random
import subprocess
import sys
import time

import psutil
import pytest

from benchmarks import kills
from steadyline.processes import running
from steadyline.project import Project
from steadyline.storage import DRAFT, atomic, write_bytes
from tests.support.servers import eventually

WRITER = """
import itertools, pathlib, sys
import polars as pl
from steadyline.dataset import Dataset
from steadyline.messages import Message
from steadyline.project import Project
from steadyline.result import Result

project = Project(pathlib.Path(sys.argv[1]))
for n in itertools.count(1):
    frame = pl.DataFrame({"n": [n] * 5000})
    project.set_data(Dataset.from_frame(frame))
    Project.create("another", Dataset.from_frame(frame))
    run = project.save(Result("rank", Message("a"), Message("b"), tables={"t": frame}, files={"f": bytes(n)}))
    print(run.id, flush=True)
    run.rename(str(n))
"""


def test_kills_lose_no_finished_run_damage_no_project_and_leave_no_draft(home):
    project, moments, finished = Project.create("killed"), random.Random(0), set()
    for _ in range(10):
        pair = [
            subprocess.Popen([sys.executable, "-c", WRITER, project.path], stdout=subprocess.PIPE) for _ in range(2)
        ]
        for writer in pair:
            finished.add(writer.stdout.readline().decode().strip())
            time.sleep(moments.uniform(0, 0.03))
            writer.kill()
            finished.update(writer.communicate()[0].decode().split())
    assert finished <= {run.id for run in project.runs()}
    for run in project.runs():
        assert run.load().tables["t"]["n"].to_list() == [len(run.load().files["f"])] * 5000
    assert all(len(each.data()) == 5000 for each in Project.all())
    project.sweep()
    Project.create("next")
    assert not list(home.rglob(f"{DRAFT}*"))


def test_only_drafts_that_nobody_will_finish_are_cleared(tmp_path):
    others = [tmp_path / name for name in (".draft-letter.txt", ".draft-00000000-999999999-0123abcd.csv")]
    for path in (*others, old := tmp_path / ".draft-00000000-999999999-4567abcd.csv"):
        path.touch()
    for path in (others[0], old):
        os.utime(path, (0, 0))
    with atomic(tmp_path / "slow") as draft:
        draft.touch()
        write_bytes(tmp_path / "quick", b"")
    assert set(tmp_path.iterdir()) == {*others, tmp_path / "slow", tmp_path / "quick"}


OWNER = """
import os, time
from steadyline.executor import executor
with executor(None, workers=1) as pool:
    print(next(pool.map(lambda shared, item: os.getpid(), [0]))[1], flush=True)
    next(pool.map(lambda shared, item: time.sleep(600), [0]))
"""


def test_the_workers_of_a_killed_study_end_too():
    with psutil.Popen([sys.executable, "-c", OWNER], stdout=subprocess.PIPE) as owner:
        worker, family = int(owner.stdout.readline()), owner.children(recursive=True)
        owner.kill()
    assert worker in {each.pid for each in family}
    eventually(lambda: not any(running(each.pid) for each in family))


@pytest.mark.browser
@pytest.mark.xdist_group("browser")
def test_the_real_app_and_its_worker_can_be_killed(tmp_path):
    """`python -m benchmarks kills` does this fifty times, and with imports."""
    counts = kills.ordeal(tmp_path, [("training", "saving", "both")], seed=0)
    assert {fault: counts[fault] for fault in kills.FAULTS} == dict.fromkeys(kills.FAULTS, 0)
    assert counts["finished runs"] >= 2
