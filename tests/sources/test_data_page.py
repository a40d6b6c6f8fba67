import errno
from pathlib import Path

import polars as pl
import pytest

from steadyline.prepare.replay import replay
from steadyline.project import Project
from steadyline.workflow import load
from tests.support.exports import INPUTS
from tests.support.pages import click, open_page, wait_for_jobs


def upload(app, *contents, name="export.csv"):
    app.file_uploader[0].set_value([(name, content, "text/csv") for content in contents]).run()
    assert not app.exception, app.exception
    return app


def only_project():
    (project,) = Project.all()
    return project


@pytest.fixture
def opened():
    return upload(open_page("data"), (INPUTS / "title-and-units.csv").read_bytes(), name="烘丝.csv")


def test_upload_a_file_and_see_what_was_understood(opened):
    project = only_project()
    assert (project.name, project.data().time, project.data().with_role("target")) == ("烘丝", "时间", ["出口水分"])
    assert opened.dataframe[0].value.iloc[1].tolist()[:5] == [
        "出口水分 (%)",
        "Target",
        "Number",
        "1 (16.7%)",
        "12.85 … 13.2",
    ]
    assert any("gives the units" in text.value for text in opened.markdown)


def test_choose_roles_and_the_time(opened):
    opened.multiselect("data.role.target").set_value(["TIC101.PV"]).run()
    opened.multiselect("data.role.adjustable").set_value(["出口水分"]).run()
    opened.selectbox("data.time").set_value("").run()
    data = only_project().data()
    assert (data.with_role("target"), data.with_role("adjustable"), data.time) == (["TIC101.PV"], ["出口水分"], None)


def test_answer_whether_the_day_comes_first():
    app = upload(open_page("data"), (INPUTS / "ask-day-or-month.csv").read_bytes())
    assert only_project().data() is None
    app = open_page("data")  # the question outlives a refresh
    next(button for button in app.button if button.label.startswith("Month first")).click().run()
    assert only_project().data()["time"][0].month == 4


def test_confirm_a_code_for_no_reading_and_keep_the_preparation():
    app = upload(open_page("data"), b"x,y\n1,5\n-9999,6\n3,7\n")
    project = only_project()
    project.set_data(project.raw(), replay(project.raw(), [{"kind": "formula", "name": "z", "formula": "[x] * 2"}]))
    click(app, "Yes, make them gaps")
    assert project.data()["z"].to_list() == [2, None, 6]


def test_a_long_code_for_no_reading_outlasts_reading_again():
    app = upload(open_page("data"), b"x,y\n1,5\n9999999,6\n3,7\n")
    next(field for field in app.text_input if "no reading" in field.label).set_value("9999999")
    click(click(app, "Read again"), "Read again")
    assert only_project().data()["x"].to_list() == [1, None, 3]


def test_override_a_guess():
    app = upload(open_page("data"), b"101,102\n3,4\n5,6\n")
    app.number_input[0].set_value(1)
    click(app, "Read again")
    assert only_project().data().names == ["101", "102"]


def test_append_a_later_export(opened):
    opened.toggle[0].set_value(True).run()
    upload(opened, "时间,出口水分,TIC101.PV\n2019-04-16 08:06:00,13,180\n".encode())
    assert len(only_project().data()) == 7


@pytest.mark.parametrize("append", [False, True])
def test_upload_an_empty_file_and_lose_nothing(opened, append):
    opened.toggle[0].set_value(append).run()
    upload(opened, b"\n")
    assert "no rows of data" in opened.error[0].value
    project = only_project()
    assert (len(project.data()), len(list(project.path.glob("originals/*")))) == (6, 1)


@pytest.mark.parametrize("append", [False, True])
@pytest.mark.parametrize("filled_by", ["the upload", "its table"])
def test_an_upload_onto_a_full_disk_leaves_nothing_behind(opened, monkeypatch, append, filled_by):
    def half_written(path, content):
        if path.name == "export.csv":
            write(path, content[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    def refused(*_arguments, **_options):
        raise pl.exceptions.ComputeError("No space left on device (os error 28)")

    write = Path.write_bytes
    opened.toggle[0].set_value(append).run()
    if filled_by == "the upload":
        monkeypatch.setattr(Path, "write_bytes", half_written)
    else:
        monkeypatch.setattr(pl.DataFrame, "write_parquet", refused)
    upload(opened, "时间,出口水分,TIC101.PV\n2019-04-16 08:06:00,13,180\n".encode())
    assert "The disk is full" in opened.error[0].value
    project = only_project()
    assert (len(project.data()), len(list(project.path.glob("originals/*"))), project.get("pending")) == (6, 1, None)


def test_a_reading_that_was_killed_inside_the_app_says_so_and_can_be_finished():
    project = Project.create("plant")
    (folder := load.new_folder(project)).mkdir(parents=True)
    (folder / "plant.csv").write_text("x,y\n1,5\n2,6\n")
    project.put(pending={"settings": load.adding(project, [folder / "plant.csv"])})
    app = open_page("data", project)
    assert "stopped before it finished" in app.warning[0].value
    assert not click(app, "Try again").warning
    assert project.data()["y"].to_list() == [5, 6]


def test_a_change_that_arrives_after_its_widget_was_forgotten_is_passed_over(opened):
    opened.multiselect("data.role.target").set_value(["TIC101.PV"])
    opened.selectbox("data.time").set_value("")
    sent = opened._tree.get_widget_states()  # what the browser still holds
    for key in ("data.role.target", "data.time"):
        del opened.session_state[key]  # as `open_project` does
    assert not opened._run(sent).error
    assert not opened.exception
    assert (only_project().data().with_role("target"), only_project().data().time) == (["出口水分"], "时间")


def test_a_large_upload_is_a_job(monkeypatch):
    monkeypatch.setattr(load, "_QUICK_BYTES", 0)
    app = upload(open_page("data"), (INPUTS / "clean.csv").read_bytes())
    assert wait_for_jobs(only_project()).state == "done"
    assert len(app.run().dataframe[0].value) == 3


def test_a_file_name_cannot_leave_the_project():
    upload(open_page("data"), b"a\n1\n", name="..\\../CON.csv")
    assert [path.name for path in only_project().path.glob("originals/*/0/*")] == ["_.._CON.csv"]


def test_change_the_batch_of_a_sample():
    app = open_page("data", language="zh")
    app.session_state["data.source"] = "示例"
    app.run()
    app.session_state["data.source"] = "示例"
    app.button("data.sample.dryer").click().run()
    app.selectbox("data.batch").set_value("").run()
    data = only_project().data()
    assert data.time is not None
    assert data.batch is None
