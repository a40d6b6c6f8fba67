"""A disk that is really full. STEADYLINE_SMALL_DISK names an empty filesystem of 8 to 64 MB, such as a tmpfs."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import steadyline
from steadyline import jobs
from steadyline.errors import explain
from steadyline.evaluation.task import Task
from steadyline.monitor.store import Store
from steadyline.paths import ASSETS
from steadyline.project import Project
from steadyline.storage import DRAFT
from steadyline.workflow import compare, load
from tests.support.pages import wait_for_jobs

pytestmark = pytest.mark.xdist_group("small disk")
SAMPLES = ASSETS / "sample_data"
STEAM, DRYER = SAMPLES / "steam.csv", SAMPLES / "dryer.csv"
FULL = "The disk is full."


@pytest.fixture
def disk(monkeypatch):
    given = os.environ.get("STEADYLINE_SMALL_DISK")
    if not given or shutil.disk_usage(given).total > 64 * 2**20:
        pytest.skip("set STEADYLINE_SMALL_DISK to a filesystem of 8 to 64 MB")
    with tempfile.TemporaryDirectory(dir=given) as folder:
        monkeypatch.setenv("STEADYLINE_HOME", folder)
        yield Path(folder)


@contextmanager
def filled(disk, spare=0):
    filler = disk / "filler"
    with filler.open("wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(4096))
        file.truncate(max(file.tell() - spare, 0))
    try:
        yield
    finally:
        filler.unlink()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    data = steadyline.read(STEAM)
    steadyline.compare(data, data.tags[-1], models=["linear"]).save(folder := tmp_path_factory.mktemp("model"))
    return folder / "model.zip", data.tags


@pytest.mark.parametrize(
    "words",
    [
        "No space left on device (os error 28)",
        "underlying IO error: 磁盘空间不足。 (os error 112)",
        "[WinError 39] The disk is full",
        "Disk quota exceeded (os error 122)",
    ],
)
def test_each_systems_words_for_a_full_disk_are_understood(words):
    assert str(explain(RuntimeError(words)).cause) == FULL


def test_a_full_database_is_a_full_disk():
    db = sqlite3.connect(":memory:")
    with pytest.raises(sqlite3.OperationalError) as failure:
        db.executescript("PRAGMA max_page_count = 2; CREATE TABLE t (a); INSERT INTO t VALUES (zeroblob(99999))")
    db.close()
    assert str(explain(failure.value).cause) == FULL


@pytest.mark.parametrize(
    "line",
    [
        "read {steam} --out {out}/t.csv",
        "read {steam} --out {out}/t.parquet",
        "predict {model} {steam} --out {out}/p.csv",
        "compare {steam} --target {y} --models linear --out {out}",
        "network {steam} --bootstrap 0 --out {out}",
        "startup {dryer} --batch {batch} --signal {signal} --steps 20 --out {out}",
        "balance {samples}/balance.csv --stages {samples}/balance-stages.toml --out {out}",
    ],
)
def test_a_command_names_the_full_disk_and_keeps_its_earlier_output(cli, disk, model, line):
    dryer = steadyline.read(DRYER)
    names = {"steam": STEAM, "dryer": DRYER, "samples": SAMPLES, "model": model[0], "out": disk / "out"}
    names |= {"y": model[1][-1], "batch": dryer.batch, "signal": dryer.tags[-1]}
    command = [word.format(**names) for word in line.split()]
    assert cli(*command)[0] == 0
    before = contents(disk / "out")
    with filled(disk):
        code, _, told = cli(*command)
    assert (code, told.splitlines()[-2], contents(disk / "out")) == (1, FULL, before)
    assert cli(*command)[0] == 0


@pytest.mark.parametrize("spare", [0, 8192, 100_000])
def test_an_import_that_does_not_fit_leaves_the_projects_data(disk, spare):
    project = Project.create("plant", steadyline.read(STEAM))
    before = project.data().fingerprint
    (folder := load.new_folder(project)).mkdir(parents=True)
    settings = load.adding(project, [Path(shutil.copy(DRYER, folder))])
    with filled(disk, spare):
        try:
            jobs.start(project, settings)
            error = wait_for_jobs(project).error
        except OSError as failure:
            error = explain(failure)
        assert (str(error.cause), project.data().fingerprint) == (FULL, before)
    jobs.start(project, settings)
    assert (wait_for_jobs(project).state, project.data().title) == ("done", "dryer")
    assert not list(disk.rglob(f"{DRAFT}*"))


def test_a_disk_that_fills_during_training_is_named_and_a_run_can_be_deleted_to_make_room(disk):
    project = Project.create("plant", data := steadyline.read(STEAM))
    settings = compare.Settings(Task((data.tags[-1],)), ("linear",))
    first = jobs.start(project, settings, data)
    wait_for_jobs(project)
    before = contents(first.run().path)
    jobs.start(project, settings, data)
    with filled(disk):
        assert str(wait_for_jobs(project).error.cause) == FULL
        assert contents(project.path / "runs") == before
        first.run().delete()
        project.put(name="room again")
    jobs.start(project, settings, data)
    assert wait_for_jobs(project).state == "done"


@pytest.mark.parametrize("spare", [0, 60_000, 200_000, 500_000, 900_000])
def test_a_monitor_goes_on_where_the_full_disk_stopped_it(cli, disk, model, tmp_path, spare):
    with filled(disk, spare):
        code, _, told = cli("monitor", model[0], STEAM, "--out", disk)
    assert (code, told.splitlines()[-2]) == (1, FULL)
    for out in (disk, tmp_path):
        assert cli("monitor", model[0], STEAM, "--out", out)[0] == 0
    assert len(Store.all(disk)) == 1
    for name in ("predictions.csv", "alarms.csv"):
        assert (disk / name).read_bytes() == (tmp_path / name).read_bytes()
