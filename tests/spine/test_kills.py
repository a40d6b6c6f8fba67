"""Processes killed at random moments while they import, choose and save."""

import random
import subprocess
import sys
import time

from steadyline.project import Project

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


def test_fifty_kills_lose_no_finished_run_and_damage_no_project():
    project, moments, finished = Project.create("killed"), random.Random(0), set()
    for _ in range(25):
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
