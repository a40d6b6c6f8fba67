import errno
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError, explain
from steadyline.messages import msg
from steadyline.project import Project
from steadyline.result import Result
from steadyline.storage import read_json, write_json

FRAME = pl.read_csv(Path(__file__).parents[1] / "inputs" / "awkward-names.csv")
RESULT = Result("rank", msg("Data"), msg("Notes"), tables={"t": FRAME}, facts={"n": 1}, files={"a.bin": b"\0"})


def test_data_choices_and_runs_reopen():
    made = Project.create("line 1 / 烘丝", Dataset.from_frame(FRAME, {"y": "%"}), roles={"y": "target"})
    made.save(RESULT).rename("first")
    (project,) = Project.all()
    (run,) = project.runs()
    assert (project.name, run.name, project.data().with_role("target")) == ("line 1 / 烘丝", "first", ["y"])
    assert project.data().to_frame().equals(FRAME)
    assert run.load().tables["t"].equals(FRAME)
    assert replace(run.load(), tables={}) == replace(RESULT, tables={})
    run.delete()
    assert project.runs() == []


def test_one_edited_cell_in_a_long_table_is_new_data():
    frame = pl.DataFrame({"a": range(200_000)})
    edited = frame.with_columns(frame["a"].scatter(123_456, None))
    assert Dataset.from_frame(frame).fingerprint != Dataset.from_frame(edited).fingerprint


def test_tabs_that_store_at_once_lose_nothing():
    project = Project.create("shared")
    with ThreadPoolExecutor(5) as tabs:
        list(tabs.map(lambda i: Project(project.path).put(**{f"key{i}": i}), range(25)))
    assert [project.get(f"key{i}") for i in range(25)] == list(range(25))


def test_a_full_disk_is_named_and_changes_nothing(monkeypatch):
    project = Project.create("full", Dataset.from_frame(FRAME), choice=1)
    project.save(RESULT)
    before = sorted(project.path.rglob("*"))

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    other = Dataset.from_frame(FRAME[:5])
    for change in (lambda: project.put(choice=2), lambda: project.save(RESULT), lambda: project.set_data(other)):
        with pytest.raises(OSError) as failure:
            change()
        assert "disk is full" in str(explain(failure.value))
    assert (sorted(project.path.rglob("*")), project.get("choice"), len(project.data())) == (before, 1, len(FRAME))


def test_a_project_from_a_newer_version_is_refused_untouched():
    project = Project.create("future")
    write_json(project.path / "project.json", {"format": 99})
    with pytest.raises(SteadylineError, match="newer Steadyline"):
        project.put(a=1)
    assert read_json(project.path / "project.json") == {"format": 99}
