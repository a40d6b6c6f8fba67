from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task
from steadyline.project import Project
from steadyline.workflow import compare, execute
from steadyline.workflow.samples import open_sample
from tests.support.pages import click, open_page, wait_for_jobs
from tests.support.plants import small_plant


def test_without_data_it_offers_a_sample():
    assert [button.label for button in open_page("models").button] == ["Try it on a simulated sample"]


def test_train_two_models_on_the_ranked_inputs_and_read_the_verdict_in_chinese():
    choices = {"roles": {"y": "target"}, "inputs": ["a", "b"], "models": ["linear", "tree"]}
    project = Project.create("plant", Dataset.from_frame(small_plant()), **choices)
    app = open_page("models", project)
    app.number_input(key="tree.depth").set_value(3).run()
    click(app, "Train")
    assert wait_for_jobs(project).state == "done"
    result = project.runs()[0].load()
    assert (result.facts["inputs"], result.settings["settings"]["tree"]) == (["a", "b"], {"depth": 3})
    assert "典型误差" in open_page("models", project, "zh").success[0].value


def test_the_target_and_the_horizon_are_remembered():
    project = Project.create("plant", Dataset.from_frame(small_plant()), roles={"y": "target"})
    app = open_page("models", project)
    app.multiselect(key="models.targets").set_value(["a"]).run()
    app.selectbox(key="models.kind").set_value("ahead").run()
    again = open_page("models", project)
    assert (again.multiselect(key="models.targets").value, again.number_input(key="models.horizon").value) == (["a"], 6)


def test_a_result_for_earlier_data_says_so():
    project = Project.create("p", data := Dataset.from_frame(small_plant()))
    project.save(execute(data, compare.Settings(Task((data.tags[-1],)), ("linear",))))
    assert not open_page("models", project).info
    project.set_data(Dataset.from_frame(small_plant(seed=7)))
    assert "has changed" in open_page("models", project).info[0].value


def test_an_idle_tab_does_not_undo_a_choice_made_in_another():
    project = open_sample("steam")
    idle, other = open_page("models", project), open_page("models", project)
    other.selectbox("models.kind").set_value("ahead").run()
    idle.run()
    assert project.get("horizon") == 6
