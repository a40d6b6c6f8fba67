"""The Library, as a user meets it."""

import io

import numpy as np
import polars as pl
import pytest

from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task
from steadyline.export.modelfile import load_model
from steadyline.project import Project
from steadyline.report.side_by_side import differences, scores
from steadyline.workflow import compare, execute
from steadyline.workflow.score import scored
from tests.support.pages import click, open_page, wait_for_jobs


def plant(seed, rows=300):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    return pl.DataFrame({"x": x, "y": 2 * x + 0.1 * rng.normal(size=rows)})


def trained(data, model="linear", **task):
    return execute(Dataset.from_frame(data), compare.Settings(Task(("y",), **task), (model,)))


@pytest.fixture(scope="module")
def results():
    return [trained(plant(0)), trained(plant(0), "polynomial")]


@pytest.fixture
def project(results):
    project = Project.create("Line 2", Dataset.from_frame(plant(0)))
    for result in results:
        project.save(result)
    return project


def at_tab(app, title):
    app.session_state["library.tab"] = title
    return app


def test_a_run_is_reopened_renamed_and_deleted_only_when_confirmed(project):
    newer, older = project.runs()
    app = open_page("library", project)
    app.button(f"open.{older.id}").click().run()
    assert app.button(f"open.{older.id}").disabled and not app.button(f"open.{newer.id}").disabled
    app.button(f"rename.{older.id}").click().run()
    app.text_input(f"library.name.{older.id}").set_value("*March*")
    click(app, "Save")
    click(app.button(f"delete.{newer.id}").click().run(), "Keep it")
    assert len(project.runs()) == 2
    click(app.button(f"delete.{newer.id}").click().run(), "Delete for good")
    assert [run.name for run in project.runs()] == ["*March*"]


def test_runs_are_compared_with_a_warning_where_their_test_rows_differ(project, results):
    app = at_tab(open_page("library", project), "Compare").run()
    assert not app.exception and not app.warning and len(app.dataframe[0].value) == 4
    assert differences({"a": results[0], "b": results[1]})[0].frame.rows() == [("models", "linear", "polynomial")]
    assert scores({"a": results[0], "b": trained(plant(1))})[0].tone == "warning"


def test_a_project_is_renamed_and_deleted(project):
    app = at_tab(open_page("library", project), "Whole project").run()
    app.text_input[0].set_value("Line 3")
    click(at_tab(app, "Whole project"), "Rename")
    assert project.name == "Line 3"
    click(click(at_tab(app, "Whole project"), "Delete this project"), "Delete for good")
    assert Project.all() == []


def test_an_uploaded_model_scores_a_new_file_on_a_pc_with_no_project(results):
    new, tab = plant(2).drop("y"), "Score a new file"
    app = at_tab(open_page("library"), tab).run()
    app.file_uploader("library.model_file").set_value(("model.zip", results[0].files["model.zip"], "application/zip"))
    app.file_uploader("library.files").set_value([("new.csv", new.write_csv().encode(), "text/csv")])
    click(at_tab(app, tab), "Predict")
    (project,) = Project.all()
    assert wait_for_jobs(project).state == "done"
    assert "300 rows were scored" in at_tab(app, tab).run().success[0].value
    predictions = pl.read_csv(io.BytesIO(project.runs()[0].load().files["predictions.csv"]))
    assert predictions["y"].to_numpy() == pytest.approx(2 * new["x"].to_numpy(), abs=0.1)
    assert not list(project.path.glob("data/*"))


def test_a_forecast_is_checked_against_the_row_that_it_predicts():
    wave = pl.DataFrame({"y": np.sin(np.arange(600) / 5) + 0.01 * np.random.default_rng(0).normal(size=600)})
    model = load_model(trained(wave, horizon=4).files["model.zip"])
    check = scored(model, Dataset.from_frame(wave)).facts["checks"]["y"]
    assert check["rows"] == 596 and check["rmse"] < 0.2
