"""The Network and Optimise pages, as a user walks them."""

import pytest

from steadyline.workflow import execute, network
from steadyline.workflow.samples import open_sample
from tests.support.pages import click, open_page, wait_for_jobs


@pytest.fixture
def project():
    return open_sample("line")


@pytest.fixture
def learnt(project):
    project.save(execute(project.data(), network.Settings(**project.get("network"), method="mmhc", bootstrap=0)))
    return project


def test_learn_the_network_and_pick_a_tag(project):
    app = click(open_page("network", project), "Learn the network")
    assert wait_for_jobs(project).state == "done"
    next(box for box in app.run().selectbox if box.label == "Influences on").select("Casing 1 moisture").run()
    assert any("stages before" in caption.value for caption in app.caption)


def test_name_a_stage_and_find_it_kept_without_learning(project):
    open_page("network", project).text_input("network.stage.0").set_value("Steaming").run()
    assert open_page("network", project).text_input("network.stage.0").value == "Steaming"


def test_optimise_without_a_model_says_where_to_get_one(project):
    assert "needs a model" in open_page("optimise", project).info[0].value


def test_find_the_settings_straight_after_a_network(learnt):
    app = click(open_page("optimise", learnt), "Find the settings")
    assert wait_for_jobs(learnt).state == "done"
    assert "meets the aim" in app.run().success[0].value


def test_move_a_slider_and_see_the_prediction_follow(learnt):
    app = open_page("optimise", learnt)
    app.main.button_group[0].set_value("whatif").run()
    water = next(slider for slider in app.slider if "Conditioner water" in slider.label)
    water.set_value(water.value - 20).run()
    now, after = (float(metric.value.replace("\\", "").split()[0]) for metric in app.metric[:2])
    assert after - now == pytest.approx(-20 * 0.014, abs=0.02)
