import shutil
import time

import psutil

from steadyline import jobs
from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task
from steadyline.processes import running
from steadyline.project import Project
from steadyline.storage import read_json
from steadyline.workflow.compare import Settings
from tests.support.pages import wait_for_jobs
from tests.support.plants import small_plant
from tests.support.servers import eventually

DATA = Dataset.from_frame(small_plant())
QUICK = Settings(Task(("y",)), ("linear",))
SLOW = Settings(Task(("y",)), ("gru",), {"gru": {"epochs": 5000, "units": 256}})


def test_asking_twice_is_one_job_and_two_questions_run_side_by_side():
    project = Project.create("jobs", DATA)
    first, again = jobs.start(project, QUICK, DATA), jobs.start(project, QUICK, DATA)
    other = jobs.start(project, Settings(Task(("a",)), ("linear",)), DATA)
    wait_for_jobs(project)
    assert first == again != other
    assert {run.id for run in project.runs()} == {first.id, other.id}
    assert "model.zip" in first.run().load().files


def test_a_job_shows_its_loss_curve_and_can_be_cancelled():
    project = Project.create("jobs", DATA)
    job = jobs.start(project, SLOW, DATA)
    while (status := job.status()).state == "running" and not status.curves:
        time.sleep(0.05)
    assert "GRU" in str(status.doing)
    job.cancel()
    assert (job.status().state, project.runs()) == ("cancelled", [])


def test_a_job_ends_when_its_project_is_moved_away(tmp_path):
    project = Project.create("jobs", DATA)
    worker = read_json(jobs.start(project, QUICK, DATA).path / "job.json")["pid"]
    shutil.move(project.path, tmp_path / "elsewhere")
    eventually(lambda: running(worker) is None)
    assert not project.path.exists()


def test_a_killed_worker_and_a_users_mistake_each_get_a_message():
    project = Project.create("jobs", DATA)
    killed = jobs.start(project, SLOW, DATA)
    psutil.Process(read_json(killed.path / "job.json")["pid"]).kill()
    assert "stopped before it finished" in str(wait_for_jobs(project).error)
    jobs.start(project, Settings(Task(("still",))), DATA)
    assert "never changes" in str(wait_for_jobs(project).error)
