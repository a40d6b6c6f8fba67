"""The monitor: its speed on a simulated plant, and its correction on the gas turbine."""

import time

import polars as pl

from benchmarks.harness import Bench
from sample_data.simulator import plant
from steadyline import jobs
from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task
from steadyline.monitor import feeds
from steadyline.monitor.engine import Engine
from steadyline.monitor.plan import Plan
from steadyline.monitor.store import Store
from steadyline.project import Project
from steadyline.workflow import compare, execute, monitor
from tests.support.pages import click, open_page
from tests.support.servers import eventually

_TRAINING_ROWS = 5000
_ROUNDS = 100


class _RowByRow(feeds.Replay):
    def newest(self, after: int) -> int:
        return after + 1


def run(bench: Bench) -> None:
    folder = bench.folder / "monitor"
    folder.mkdir(exist_ok=True)
    for rows in bench.sizes:
        _speed(bench, rows)
    if bench.public_data is None:
        bench.skip("monitor: gas turbine", "give --public-data")
        return
    frame = pl.read_csv(bench.public_data / "tasks" / "gas_turbine.csv")
    for family in ("linear", "auto"):
        _correction(bench, frame, family)


def _speed(bench: Bench, rows: int) -> None:
    folder, made = bench.folder / "monitor" / str(rows), plant(rows, 50, bench.seed)
    data = made.dataset()
    first = data.with_table(data.table.head(_TRAINING_ROWS))
    result = execute(first, compare.Settings(Task((made.target,)), ("gbdt",)))
    store = Store.create(folder / "rounds", {"origin": rows - _ROUNDS, "models": [{}]}, [result.files["model.zip"]])
    engine = Engine(store, _RowByRow(data), Plan(), monitor.retrain)
    seconds = bench.timed(lambda: [engine.round() for _ in range(_ROUNDS)])
    bench.record(f"monitor: one new row of 50 tags, scored and stored, after {rows:,}", seconds / _ROUNDS * 1000, "ms")
    data.to_frame().write_parquet(folder / "rows.parquet")
    cost = bench.command("monitor", store.model_file(1), folder / "rows.parquet", "--out", folder)
    bench.record(f"`monitor`: replay {rows:,} x 50", cost.seconds)
    bench.record(f"`monitor`: replay {rows:,} x 50, peak memory", cost.megabytes, "MB")
    project = Project.create("plant", data)
    project.save(result)
    app, start = open_page("monitor", project), time.perf_counter()
    try:
        click(app, "Start monitoring")
        eventually(lambda: any(each.get("state") for each in Store.all(project.path)))
        bench.record(f"Monitor page: click to first points, {rows:,} rows", time.perf_counter() - start)
        bench.record(f"Monitor page: a refresh, {rows:,} rows", bench.timed(app.run, repeat=4))
    finally:
        jobs.jobs(project)[0].cancel()


def _correction(bench: Bench, frame: pl.DataFrame, family: str) -> None:
    """Train on the first 80 %, and replay the rest with every 24th target revealed."""
    folder, split = bench.folder / "monitor", int(len(frame) * 0.8)
    result = execute(Dataset.from_frame(frame[:split]), compare.Settings(Task(("y",)), (family,), budget=20))
    (folder / "model.zip").write_bytes(result.files["model.zip"])
    frame[split:].write_csv(folder / "turbine.csv")
    bench.command("monitor", folder / "model.zip", folder / "turbine.csv", "--reveal-every", 24, "--out", folder)
    found, truth = pl.read_csv(folder / "predictions.csv"), frame["y"][split:]
    after, before = (((found[name] - truth) ** 2).mean() ** 0.5 for name in ("value", "uncorrected"))
    what = f"monitor: gas turbine, {family}"
    bench.record(
        f"{what}, fall in RMSE from {before:.3g} to {after:.3g}", 100 * (1 - after / before), "%", "20 or more"
    )
    bench.record(f"{what}, coverage", 100 * truth.is_between(found["low"], found["high"]).mean(), "%", "85 to 95")
