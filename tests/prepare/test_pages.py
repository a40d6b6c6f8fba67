from pathlib import Path

import polars as pl
import pytest

from sample_data.simulator import plant
from steadyline import jobs
from steadyline.dataset import Dataset
from steadyline.messages import to_json
from steadyline.prepare.fill import Fill
from steadyline.prepare.formula import Formula
from steadyline.project import Project
from steadyline.sources.files import read_files
from steadyline.ui.prepare_forms import forms
from steadyline.workflow.prepare import Settings, effect, perform
from steadyline.workflow.samples import open_sample
from tests.support.pages import click, open_page, wait_for_jobs
from tests.support.tables import timed

INPUTS = Path(__file__).parents[1] / "inputs"
VIEWS = ["Trends", "Batches", "Histogram", "Scatter", "Correlations", "Delays", "Data health"]


def kinds(project):
    return [step["kind"] for step in project.data().steps]


def choose(app, kind):
    app.selectbox("prepare.kind").set_value(kind).run()
    assert not app.exception
    return app


def test_user_takes_a_suggestion_labels_phases_undoes_and_redoes():
    project = open_sample("dryer")
    app = click(click(open_page("prepare", project), "Leave out the stops"), "Apply step")
    assert kinds(project) == ["stops", "phases"]
    assert any("touched" in caption.value for caption in app.caption)
    click(click(app, "Undo"), "Undo")
    assert project.data().fingerprint == project.raw().fingerprint
    click(click(app, "Redo"), "Redo")
    assert kinds(project) == ["stops", "phases"]
    click(app, "Keep only the steady rows")
    assert project.data()["Phase"].unique().to_list() == ["steady"]


def test_user_opens_every_form_on_awkward_names():
    app = open_page("prepare", Project.create("awkward", read_files([INPUTS / "awkward-names.csv"])))
    for kind in forms():
        assert not any("fault of its own" in error.value for error in choose(app, kind).error)


def test_user_mistypes_a_formula_and_loses_nothing():
    project = Project.create("p", timed(x=[1, 2, 3]))
    app = choose(open_page("prepare", project), "formula")
    app.text_input("prepare.formula").set_value("[xx] * 2")
    assert "Did you mean" in click(app, "Apply step").error[0].value
    assert kinds(project) == []


def test_user_joins_lab_results_from_a_file():
    project = Project.create("p", timed(x=[1, 2, 3]))
    app = choose(open_page("prepare", project), "join_lab")
    content = b"sampled,assay\n2026-03-02 08:00:10,4.5\n2026-03-02 08:00:20,5.5\n"
    app.file_uploader[0].set_value(("lab.csv", content, "text/csv")).run()
    click(app, "Apply step")
    assert project.data()["assay"].to_list() == [None, 4.5, 5.5]


def test_user_makes_a_filled_tag_the_target_and_is_helped_to_unfill_it():
    project = Project.create("p", timed(x=[1, None, 3]))
    perform(project, Settings(new=[Fill(columns=["x"]).to_dict()]))
    project.put(roles={"x": "target"})
    click(open_page("prepare", project), "Redo the steps without filling it")
    assert project.data()["x"].to_list() == [1, None, 3]


def test_user_finds_the_delays_of_a_simulated_plant():
    made = plant(3000, 6, drivers=2, inertia=False, copies=0, consequences=0)
    project = Project.create("p", made.dataset())
    app = open_page("explore", project)
    app.session_state["explore.view"] = "Delays"
    app.run().session_state["explore.view"] = "Delays"
    click(app, "Find the delays")
    assert wait_for_jobs(project).state == "done"
    acting = project.runs("delays")[0].load().tables["delays"].filter(relation="acts")
    assert dict(acting["column", "peak"].rows()) == {driver.name: driver.delay for driver in made.drivers}
    app.session_state["explore.view"] = "Delays"
    assert "2 of 6" in app.run().success[0].value


def test_a_job_applies_a_step_and_records_its_effect():
    project = Project.create("p", timed(x=[1, None, 3]))
    jobs.start(project, Settings(new=[Fill(columns=["x"]).to_dict()]))
    assert wait_for_jobs(project).state == "done"
    done = effect(project, project.raw(), project.data().steps)
    assert (done.touched, done.traces["y"]) == (1, [1, 3, 1, 1, 3])


def test_saved_steps_replay_from_the_command_line(cli, tmp_path):
    (tmp_path / "in.csv").write_text("a,b\n1,2\n3,4\n", encoding="utf-8")
    steps, out = tmp_path / "steps.json", tmp_path / "out.parquet"
    steps.write_text(to_json([Formula(name="c", formula="a + b").to_dict()]), encoding="utf-8")
    assert cli("prepare", tmp_path / "in.csv", "--steps", steps, "--out", out)[0] == 0
    assert pl.read_parquet(out)["c"].to_list() == [3, 7]
    assert "does not hold" in cli("prepare", tmp_path / "in.csv", "--steps", tmp_path / "in.csv", "--out", out)[2]


@pytest.mark.parametrize(
    "data",
    [
        lambda: open_sample("dryer").data(),
        lambda: read_files([INPUTS / "awkward-names.csv"]),
        lambda: Dataset.from_frame(pl.DataFrame({"x": [1.0], "empty": pl.Series([None], dtype=pl.Float64)})),
    ],
    ids=["dryer", "awkward names", "one row"],
)
def test_user_looks_at_every_view(data):
    app = open_page("explore", Project.create("p", data()))
    for view in VIEWS:
        app.session_state["explore.view"] = view
        app.run()
        assert not app.exception
        assert not app.error, view
