"""The Quality page and its commands, as a user meets them."""

import polars as pl
import pytest

from steadyline.paths import ASSETS
from steadyline.report.document import Chart, sections
from steadyline.ui import quality_limits
from steadyline.workflow.samples import open_sample
from tests.support.pages import click, open_page, wait_for_jobs


def test_the_sample_is_checked_in_one_click_and_then_all_its_tags():
    project = open_sample("dryer")
    app = click(open_page("quality", project), "Check quality")
    assert wait_for_jobs(project).state == "done"
    assert "Ppk" in app.run().warning[0].value
    assert [tab.label for tab in app.tabs][:4] == ["Control chart", "Capability", "By batch", "Before and after"]
    app.session_state["quality.view"] = "multivariate"
    click(app.run(), "Check all tags")
    assert wait_for_jobs(project).state == "done"
    assert not app.run().exception
    for run in project.runs():
        for chart in (b for section in sections(run.load()) for b in section.blocks if isinstance(b, Chart)):
            chart.draw().to_dict()


def test_limits_are_kept_for_each_tag_until_tomorrow():
    project = open_sample("dryer")
    app = open_page("quality", project)
    app.selectbox("quality.column").select("Flow").run()
    app.number_input("quality.upper.Flow").set_value(4500).run()
    tomorrow = open_page("quality", project, "zh")
    assert tomorrow.number_input("quality.upper.Flow").value == 4500
    assert [limit.brand for limit in quality_limits.stored(project, "Outlet moisture")] == [None, "B"]


@pytest.mark.parametrize(
    "command",
    [
        ("quality", "--column", "Outlet moisture", "--usl", 13.4, "--chart", "xbar-s", "--rule", 1, "--rule", 5),
        ("multivariate",),
    ],
)
def test_a_command_writes_its_alarms_and_report(cli, tmp_path, command):
    code, out, _ = cli(*command, ASSETS / "sample_data" / "dryer.csv", "--brand", "Brand", "--out", tmp_path / "out")
    assert code == 0 and out.strip() in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert pl.read_csv(tmp_path / "out" / "alarms.csv").columns[:2] == ["row", "time"]


def test_capability_without_a_limit_says_what_to_give(cli):
    code, _, err = cli("capability", ASSETS / "sample_data" / "dryer.csv", "--column", "Flow")
    assert code == 1 and "--lsl" in err
