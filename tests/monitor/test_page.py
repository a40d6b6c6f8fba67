import pytest

from steadyline import jobs
from steadyline.monitor.store import Store
from steadyline.project import Project
from tests.monitor.plant import changed, plant, result
from tests.support.pages import click, open_page
from tests.support.servers import eventually


@pytest.fixture
def project():
    project = Project.create("line", changed(plant(1500), "moisture", range(1220, 1230), 30.0))
    yield project
    for job in jobs.jobs(project):
        job.cancel()


def test_without_a_model_the_page_says_where_to_get_one(project):
    assert "needs a model" in open_page("monitor", project).info[0].value


def test_replay_in_one_click_acknowledge_and_stop(project):
    for horizon in (0, 5):
        project.save(result(horizon))
    app = click(open_page("monitor", project), "Start monitoring")
    eventually(lambda: any(store.alarms() for store in Store.all(project.path)) or jobs.jobs(project)[0].status().error)
    app = open_page("monitor", project)
    assert not app.error or "moisture" in app.error[0].value
    assert [metric.label for metric in app.metric][1:] == ["Soft sensor", "Forecast\\, 50 s ahead"]
    click(app, "Stop")
    app.button(key="monitor.seen").click().run()
    assert all(alarm.acknowledged for alarm in Store.all(project.path)[0].alarms())
    assert "开始监控" in [button.label for button in open_page("monitor", project, "zh").button]
