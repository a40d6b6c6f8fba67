import polars as pl

from sample_data.balance import simulate
from steadyline.dataset import Dataset
from steadyline.project import Project
from steadyline.report.document import Chart, sections
from steadyline.workflow.samples import open_sample
from tests.support.pages import click, open_page, wait_for_jobs


def test_the_command_writes_batches_and_reuses_its_models(cli, tmp_path, stages_file):
    truth = simulate(60, loss_rate=0.03)
    truth.frame.write_csv(tmp_path / "line.csv")
    arguments = "balance", tmp_path / "line.csv", "--stages", stages_file, "--out", tmp_path
    code, output, _errors = cli(*arguments)
    table = pl.read_csv(tmp_path / "batches.csv")
    assert (code, table.height) == (0, 300)
    assert table.columns[:6] == ["batch", "stage", "expected", "actual", "unexplained", "alarm"]
    assert truth.losses <= set(table.filter("alarm").select("batch", "stage").rows())
    assert "lost more than they should" in output
    assert cli(*arguments, "--models", tmp_path / "models.json")[0] == 0
    assert pl.read_csv(tmp_path / "batches.csv")["expected"].equals(table["expected"])


def test_a_user_checks_the_sample_in_one_click_and_plans_ahead():
    project = open_sample("balance")
    app = click(open_page("balance", project), "Check the balance")
    assert wait_for_jobs(project).state == "done"
    run = project.runs("balance")[0]
    assert "lost more than they should" in app.run().warning[0].value
    for section in sections(run.load()):
        assert all(block.draw().to_dict() for block in section.blocks if isinstance(block, Chart))
    app.session_state[f"tabs.{run.id}"] = "Plan ahead"
    assert [metric.label for metric in app.run().metric][:2] == ["Feed", "Final output"]
    next(field for field in app.number_input if field.label == "Feed (kg)").set_value(0.25)
    app.session_state[f"tabs.{run.id}"] = "Plan ahead"
    feed, output, span = (metric.value.replace("\\", "").split() for metric in app.run().metric)
    assert float(feed[0]) == 0.25
    assert float(span[0]) < float(output[0]) < float(span[2])


def test_a_user_with_other_columns_is_asked_to_define_stages():
    app = open_page("balance", Project.create("p", Dataset.from_frame(pl.DataFrame({"x": [1.0], "y": [2.0]}))))
    assert next(button for button in app.button if button.label == "Check the balance").disabled
