"""The five cases, as a newcomer clicks through them in Chromium. Set STEADYLINE_SHOTS to a folder for screenshots."""

import os
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect

import steadyline
from steadyline import jobs
from steadyline.dataset import Dataset
from steadyline.languages import set_language
from steadyline.messages import _
from steadyline.project import Project
from steadyline.sources.cases import CASES
from tests.support.browser import browser, running_app, settle
from tests.support.plants import small_plant

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    home = tmp_path_factory.mktemp("walks")
    with running_app(home) as address, browser(timezone_id="America/Denver") as context:
        yield home, address, context


class User:
    def __init__(self, context, address, name):
        self.page, self.name, self.shots = context.new_page(), name, 0
        self.page.goto(address)
        self.page.get_by_test_id("stSidebarNav").wait_for()
        settle(self.page)

    def press(self, label, role="button"):
        self.page.get_by_role(role, name=label).first.click()
        settle(self.page)

    def go(self, page):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=page, exact=True).click()
        settle(self.page)

    def run(self, label):
        """Press a page's main button, and look at every tab of the result."""
        self.look()
        self.press(label)
        self.result()
        expect(self.page.locator(".st-key-result").get_by_role("tab").first).to_be_in_viewport()
        for tab in self.page.locator(".st-key-result").get_by_role("tab").all()[1:]:
            tab.click()
            settle(self.page)
            self.look()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.press(option, "option")

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Tab")
        settle(self.page)

    def edit_cell(self, x, y, text):
        """Type into the page's first table, at pixels from its top left."""
        self.page.get_by_test_id("stDataFrame").first.dblclick(position={"x": x, "y": y})
        self.page.locator("#portal").locator("textarea, input").fill(text)
        self.page.keyboard.press("Enter")
        self.page.wait_for_timeout(300)
        settle(self.page)

    def result(self):
        done = self.page.get_by_role("button", name=_("Download report"))
        expect(done.or_(self.page.get_by_test_id("stAlertContentError")).first).to_be_visible()
        settle(self.page)
        self.look()

    def look(self):
        assert self.page.get_by_test_id("stAlertContentError").all_inner_texts() == []
        if folder := os.environ.get("STEADYLINE_SHOTS"):
            self.shots += 1
            self.page.wait_for_timeout(500)
            self.page.screenshot(path=Path(folder) / f"{self.name}-{self.shots:02}.png")

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).first.click()
        return download.value.path()


@pytest.fixture
def user(app, request, monkeypatch):
    home, address, context = app
    language = getattr(request, "param", "en")
    monkeypatch.setenv("STEADYLINE_HOME", str(home))
    set_language(language)
    user = User(context, f"{address}/?lang={language}", f"{request.node.originalname[5:15]}-{language}")
    yield user
    user.page.close()
    for project in Project.all():
        for job in jobs.jobs(project):
            job.cancel()


both_languages = pytest.mark.parametrize("user", ["en", "zh"], indirect=True)


@both_languages
def test_steam_from_the_sample_to_a_model_in_five_clicks_through_a_refresh(user, tmp_path):
    user.look()
    user.press(str(CASES["steam"].title))
    user.run(_("Rank the inputs"))
    user.press(_("Take the top {k} to Models", k=3))
    user.press(_("Train"))
    expect(user.page.get_by_role("button", name=_("Cancel"))).to_be_visible()
    user.page.reload()
    user.go(_("Data"))
    user.look()
    user.go(_("Models"))
    user.result()
    assert len(Project.all()[0].runs("compare")) == len(jobs.jobs(Project.all()[0], "compare")) == 1
    model = steadyline.load_model(user.download(_("Download model")))
    assert model.manifest["scores"][0]["r2"] > 0.8
    assert str(Project.all()[0].runs()[0].verdict)[:12] in user.download(_("Download report")).read_text("utf-8")
    user.press(_("Score a new file"))
    Project.all()[0].raw().to_frame().tail(300).write_csv(new := tmp_path / "new.csv")
    user.page.locator("input[type=file]").set_input_files(new)
    expect(user.page.get_by_role("button", name="Remove new.csv")).to_be_visible()
    settle(user.page)
    user.run(_("Predict"))
    assert pl.read_csv(user.download(_("Download predictions"))).height == 300


@both_languages
def test_redrying_two_outputs_and_the_library(user):
    user.press(str(CASES["redrying"].title))
    Project.all()[0].put(models=["linear", "ssa-bp"])
    user.go(_("Library"))
    user.go(_("Models"))
    user.run(_("Train"))
    user.go(_("Library"))
    user.look()
    assert len(steadyline.load_model(user.download(_("Download model"))).targets) == 2


@both_languages
def test_line_from_the_network_to_advice(user):
    user.press(str(CASES["line"].title))
    user.run(_("Learn the network"))
    user.press(_("Next: find the set-points"), "link")
    user.run(_("Find the settings"))
    assert [run.kind for run in Project.all()[0].runs()] == ["optimise", "network"]


@both_languages
def test_balance_finds_losses(user):
    user.press(str(CASES["balance"].title))
    user.run(_("Check the balance"))
    assert pl.read_csv(user.download(_("Batches (CSV)")))["alarm"].any()


@both_languages
def test_dryer_reference_and_quality(user):
    user.press(str(CASES["dryer"].title))
    user.run(_("Draw the reference"))
    reference = pl.read_csv(user.download(_("Reference curve (CSV)")))
    assert reference["value"].is_between(reference["low"], reference["high"]).all()
    user.go(_("Quality"))
    user.run(_("Check quality"))


def test_choices_outlast_a_change_of_language_and_stay_in_their_project(user):
    first = Project.create("First", Dataset.from_frame(small_plant()), horizon=4, models=["linear"])
    second = Project.create("Second", first.data())
    user.page.goto(f"{user.page.url.split('?')[0]}models?lang=zh&project={second.id}")
    user.press("English", "radio")
    user.choose("When", "Rows with no order")
    user.press("简体中文", "radio")
    expect(user.page.get_by_role("combobox", name="预测方式")).to_have_value("各行无先后顺序")
    user.choose("项目", "First")
    expect(user.page.get_by_role("combobox", name="预测方式")).to_have_value("未来值（预报）")
    user.press("GBDT")
    user.press("English", "radio")
    expect(user.page.get_by_role("button", name="Train")).to_be_visible()
    assert (first.get("horizon"), first.get("models")) == (4, ["linear", "gbdt"])
    assert second.get("unordered") and not first.get("unordered")


def test_what_is_typed_but_not_yet_run_outlasts_a_change_of_language(user):
    user.press(str(CASES["balance"].title))
    project = Project.all()[0]
    user.edit_cell(80, 50, "Moistening")
    user.press("简体中文", "radio")
    assert project.get("balance.line")["stage"][0]["name"] == "Moistening"
    user.go("预处理")
    user.fill("最小允许值", "1.5")
    user.page.get_by_text("剔除这些").click()
    settle(user.page)
    user.press("English", "radio")
    expect(user.page.get_by_label("Lowest allowed")).to_have_value("1.5")
    expect(user.page.get_by_role("radio", name="Leave these out")).to_be_checked()
    user.go("Start")
    user.press("Open your own data")
    user.press("SQL", "tab")
    user.fill("Database address", "sqlite:///half")
    user.press("简体中文", "radio")
    expect(user.page.get_by_placeholder("postgresql://")).to_have_value("sqlite:///half")


def test_choices_do_not_follow_a_sample_button_or_a_deletion_into_the_next_project(user):
    address, data = user.page.url.split("?")[0], Dataset.from_frame(small_plant())
    kept, doomed = Project.create("Kept", data, horizon=4), Project.create("Doomed", data)
    user.page.goto(f"{address}balance?lang=en&project={kept.id}")
    user.choose("Brand column", "batch")
    user.press("Try it on a simulated sample")
    expect(user.page.get_by_role("combobox", name="Batch column")).to_have_value("Batch")
    expect(user.page.get_by_role("combobox", name="Brand column")).to_have_value("None")
    Project.all()[0].delete()
    user.page.goto(f"{address}models?lang=en&project={doomed.id}")
    user.choose("When", "Rows with no order")
    doomed.delete()  # as another tab would
    user.press("GBDT")
    expect(user.page.get_by_role("combobox", name="When")).to_have_value("Ahead: a forecast")
    user.press("Linear")
    assert (kept.get("horizon"), kept.get("unordered"), kept.get("models")) == (4, None, ["auto", "linear"])


def test_nothing_is_compressed_on_its_way_to_the_browser(app):
    _home, address, context = app
    reply = context.request.get(f"{address}/models", headers={"Accept-Encoding": "gzip"})
    assert len(reply.body()) > 1000 and "content-encoding" not in reply.headers


def test_five_tabs_upload_and_train_at_once_in_plant_time(app, user, tmp_path):
    _home, address, context = app
    tabs = [User(context, f"{address}/data", f"tab{i}") for i in range(5)]
    for i, tab in enumerate(tabs):
        times = pl.datetime_range(pl.datetime(2026, 3, 1, 8), pl.datetime(2026, 3, 1, 17, 59), "1m").alias("time")
        small_plant(seed=i).drop("batch").with_columns(times).write_csv(path := tmp_path / f"plant{i}.csv")
        tab.page.locator("input[type=file]").set_input_files(path)
        expect(tab.page.get_by_role("button", name="Next: build a model")).to_be_visible()
        Project.all()[0].put(models=["linear"])
    for tab in tabs:
        tab.press("Next: build a model")
        tab.page.get_by_role("button", name="Train").click()
    for tab in tabs:
        tab.result()
    assert [len(project.runs()) for project in Project.all()[:5]] == [1] * 5
    expect(tabs[-1].page.get_by_test_id("stVegaLiteChart").first).to_contain_text("03-01 17:30")
    for tab in tabs:
        tab.page.close()
