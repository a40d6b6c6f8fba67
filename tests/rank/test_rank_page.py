"""The Rank page."""

from sample_data.simulator import plant
from steadyline import workflow
from steadyline.dataset import Dataset
from steadyline.project import Project
from steadyline.workflow import rank, study
from steadyline.workflow.samples import open_sample
from tests.support.pages import click, open_page, wait_for_jobs


def ranked_project():
    data = plant(600, 4, seed=1, drivers=2, nonlinear=False).dataset()
    project = Project.create("plant", data)
    project.save(workflow.execute(data, rank.Settings("y")))
    return project, data


def test_rank_the_sample_and_take_the_top_to_models():
    project = open_sample("steam")
    app = click(open_page("rank", project), "Rank the inputs")
    assert wait_for_jobs(project).state == "done"
    assert "after 12 s" in app.run().success[0].value
    click(app, "Take the top 3 to Models")
    assert project.get("inputs") == ["Steam pressure", "Valve opening", "Grain bed temperature"]
    assert project.data().with_role("target") == ["Steam state"]


def test_take_the_studys_set_to_models():
    project, data = ranked_project()
    result = workflow.execute(data, study.Settings(rank.Settings("y"), "linear", 3))
    project.save(result)
    app = open_page("rank", project)
    app.session_state[f"tabs.{project.runs('rank')[0].id}"] = "How many inputs\\?"
    app.run()
    app.session_state[f"tabs.{project.runs('rank')[0].id}"] = "How many inputs\\?"
    click(app, "Take this set to Models")
    assert project.get("inputs") == result.facts["chosen"]


def test_open_it_before_choosing_a_target():
    app = open_page("rank", Project.create("plant", Dataset.from_frame(plant(50, 3).frame)))
    assert next(button for button in app.button if button.label == "Rank the inputs").disabled


def test_come_back_after_changing_the_data():
    project, _data = ranked_project()
    project.set_data(plant(100, 2, seed=9).dataset())
    app = open_page("rank", project)
    assert "has changed" in app.info[0].value
    assert not any(button.label.startswith("Take the top") for button in app.button)
