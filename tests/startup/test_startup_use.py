import polars as pl

from sample_data.startups import startups
from steadyline.report.document import Chart, sections
from steadyline.workflow.samples import open_sample
from tests.support.pages import click, open_page, wait_for_jobs


def test_the_command_writes_a_reference_that_follows_a_given_condition(cli, tmp_path):
    startups(30).write_csv(tmp_path / "plant.csv")
    arguments = "startup", tmp_path / "plant.csv", "--batch", "Batch", "--signal", "Temperature", "--steps", 15
    ends = []
    for given in ([], ["--given", "Inlet moisture=21"]):
        assert cli(*arguments, "--out", tmp_path, "--quick", *given)[0] == 0
        reference = pl.read_csv(tmp_path / "reference.csv")
        assert reference.columns[:4] == ["step", "value", "low", "high"]
        assert reference["step"].to_list() == list(range(15))
        ends.append(reference.row(-1, named=True))
    general, wet = ends
    assert wet["value"] > general["value"] + 2
    assert wet["high"] - wet["low"] < 0.6 * (general["high"] - general["low"])


def test_a_user_draws_the_reference_in_one_click_and_checks_a_batch():
    project = open_sample("dryer")
    app = click(open_page("startup", project), "Draw the reference")
    assert wait_for_jobs(project).state == "done"
    run = project.runs("startup")[0]
    assert run.load().settings["start_tag"] == "Flow"
    assert "Gas temperature" in app.run().success[0].value
    for section in sections(run.load()):
        assert all(block.draw().to_dict() for block in section.blocks if isinstance(block, Chart))
    for tab, widget in (("Check a batch", "Batch"), ("Next batch", "Inlet moisture")):
        app.session_state[f"tabs.{run.id}"] = tab
        assert not app.run().exception
        assert any(each.label.startswith(widget) for each in [*app.selectbox, *app.number_input])


def test_a_user_with_one_row_a_batch_is_told_what_is_missing():
    assert "several batches" in open_page("startup", open_sample("balance")).info[0].value
