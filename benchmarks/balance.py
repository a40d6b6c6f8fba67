"""Material balance: its speed at the usual size and beyond, and how many planted losses it finds."""

from functools import partial

from benchmarks.harness import Bench
from sample_data.balance import simulate
from steadyline.balance.stages import Line
from steadyline.dataset import Dataset
from steadyline.paths import ASSETS
from steadyline.project import Project
from steadyline.workflow import balance
from tests.support.pages import click, open_page, wait_for_jobs

STAGES = ASSETS / "sample_data" / "balance-stages.toml"
LINES = 10


def run(bench: Bench) -> None:
    settings = balance.Settings(Line.from_toml(STAGES.read_bytes()).stages)
    _accuracy(bench, settings)
    for batches in (188, 1880, 18_800):
        frame, size = simulate(batches, bench.seed).frame, f"{batches:,} batches x 5 stages"
        data = Dataset.from_frame(frame, time="Time", batch="Batch")
        bench.record(f"balance, {size}, API", bench.timed(partial(balance.run, data, settings)))
        frame.write_csv(bench.folder / "line.csv")
        cost = bench.command(
            "balance", bench.folder / "line.csv", "--stages", STAGES, "--out", bench.folder / "balance"
        )
        bench.record(f"balance, {size}, command", cost.seconds)
        bench.record(f"balance, {size}, command, peak memory", cost.megabytes, "MB")
        bench.record(f"balance, {size}, page, from click to chart", _on_page(bench, data))


def _on_page(bench: Bench, data: Dataset) -> float:
    project = Project.create("balance", data)
    app = open_page("balance", project)
    return bench.timed(lambda: (click(app, "Check the balance"), wait_for_jobs(project), app.run()))


def _accuracy(bench: Bench, settings: balance.Settings) -> None:
    found = planted = 0
    false_shares = []
    for line in range(LINES):
        truth = simulate(seed=bench.seed + line, loss_rate=0.03)
        table = balance.run(Dataset.from_frame(truth.frame, batch="Batch"), settings).tables["batches"]
        alarms = set(table.filter("alarm").select("batch", "stage").rows())
        found, planted = found + len(alarms & truth.losses), planted + len(truth.losses)
        false_shares.append(100 * len(alarms - truth.losses) / (table.height - len(truth.losses)))
    bench.record(f"planted 1 % losses found at their stage, {LINES} lines of 188", found, f"of {planted}", "all")
    bench.record("false alarms, mean", sum(false_shares) / LINES, "%", "1 or less")
    bench.record("false alarms, worst line", max(false_shares), "%", "1 or less")
