import pytest

from steadyline.project import Project
from steadyline.report.document import Chart, sections
from tests.support.pages import click, open_page, wait_for_jobs


def models_page(data, mode, **state):
    project = Project.create("curved", data, roles={"y": "target"}, **state)
    app = open_page("models", project)
    app.session_state["models.next_mode"] = mode
    return project, app.run()


def finished(project, app):
    assert wait_for_jobs(project).state == "done"
    assert not app.run().exception
    result = project.runs()[0].load()
    for chart in (block for part in sections(result) for block in part.blocks if isinstance(block, Chart)):
        chart.draw().to_dict()
    return result


def test_tune_a_model_and_make_a_model_of_the_best_trial(curved):
    project, app = models_page(curved, "tune", tuning={"model": "polynomial", "method": "sweep", "budget": 300})
    tuned = finished(project, click(app, "Start tuning"))
    assert not {"Start tuning", "Resume tuning"} & {button.label for button in app.button}
    trained = finished(project, click(app, "Make a model of the best trial"))
    assert app.session_state["models.mode"] == "compare"
    assert trained.settings["settings"]["polynomial"] == tuned.facts["best"]
    assert "model.zip" in trained.files


def test_compare_the_swarms_with_one_button(curved):
    small = curved.with_table(curved.table.head(80))
    project, app = models_page(small, "swarms", swarms={"seeds": 3, "iterations": 5, "epochs": 10})
    result = finished(project, click(app, "Compare the swarms"))
    assert result.tables["scores"]["model"].value_counts(sort=True)["count"].to_list() == [3] * 6 + [1]
    assert [curve[-1][0] for curve in result.facts["curves"].values()] == pytest.approx([180] * 5)
    adopt = next(button.label for button in app.button if button.label.startswith("Make a model with"))
    trained = finished(project, click(app, adopt))
    assert trained.settings["models"] == [result.facts["swarm"] if result.good else "bp"]
