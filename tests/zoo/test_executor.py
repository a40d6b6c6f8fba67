"""Both executors with real workers; the cluster is a Dask scheduler and two worker processes on loopback."""

import os
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from steadyline import executor as module
from steadyline.errors import SteadylineError
from steadyline.evaluation.task import Task
from steadyline.executor import executor
from steadyline.workflow import execute
from steadyline.workflow.tune import Settings
from tests.support.browser import free_port, wait_for_port


def dask(*arguments):
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    return subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], stderr=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    port = free_port()
    address, processes = f"tcp://127.0.0.1:{port}", [dask("scheduler", "--port", str(port))]
    try:
        wait_for_port(port, processes[0])
        processes += [dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_trials_as_this_computer(cluster, curved):
    settings = Settings(Task(("y",)), "polynomial", "sweep", None)
    here, there = (execute(curved, each).facts for each in (settings, replace(settings, scheduler=cluster)))
    assert here == there


@pytest.mark.parametrize("where", ["local", "cluster"])
def test_data_is_sent_once_and_no_task_is_lost_when_a_worker_is_killed(where, request, tmp_path):
    class Shared:
        def __getstate__(self):
            return True

        def __setstate__(self, _state):
            with (tmp_path / f"arrivals-{os.getpid()}").open("a", encoding="utf-8") as file:
                file.write("x")

    def square(_shared, n):
        import threadpoolctl

        if n == 5 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            psutil.Process().kill()
        return n * n, os.getpid(), {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}

    with executor(Shared(), request.getfixturevalue("cluster") if where == "cluster" else "") as running:
        done = dict(running.map(square, range(20)))
    assert (tmp_path / "killed").exists()
    assert {n: result[0] for n, result in done.items()} == {n: n * n for n in range(20)}
    for _square, worker, threads in done.values():
        assert (tmp_path / f"arrivals-{worker}").read_text(encoding="utf-8") == "x"
        assert threads <= {1}


def test_a_task_that_always_kills_its_worker_ends_the_study():
    with executor(None, workers=1) as running, pytest.raises(SteadylineError, match="keep stopping"):
        list(running.map(lambda _shared, _item: psutil.Process().kill(), [1]))


def test_there_are_never_more_workers_than_cores():
    with executor(None, workers=999) as running:
        assert running.workers <= os.cpu_count()


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "nonsense://127.0.0.1:{port}", "127.0.0.1:port"])
def test_an_unreachable_scheduler_is_explained(address, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(module, "CONNECT_SECONDS", 0.3)
    with pytest.raises(SteadylineError, match="No Dask scheduler answers"):
        executor(None, address.format(port=free_port()))
