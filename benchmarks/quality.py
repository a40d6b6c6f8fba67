"""Control charts, capability and the all-tags watch: false alarms, detection, and time at each size."""

from functools import partial

import numpy as np
import polars as pl

from benchmarks.harness import Bench
from sample_data.signals import wander
from sample_data.simulator import plant
from steadyline.dataset import Dataset
from steadyline.project import Project
from steadyline.report.formats import render
from steadyline.sources.files import read_files
from steadyline.spc.options import Limit
from steadyline.spc.study import study
from steadyline.spc.watch import watch
from steadyline.workflow import execute, multivariate, quality
from tests.support.pages import click, open_page, wait_for_jobs

_SERIES = 300


def run(bench: Bench) -> None:
    _alarm_rates(bench)
    _pump_rig(bench)
    for rows in bench.sizes:
        _times(bench, rows)


def _alarm_rates(bench: Bench) -> None:
    rng = np.random.default_rng(bench.seed)
    for length in (500, 2000):
        start, false, caught = 3 * length // 4, [], []
        for _ in range(_SERIES):
            values = wander(rng, length, 0.9)
            false.append(_alarmed(values).mean())
            caught.append(_alarmed(values + 3 * (np.arange(length) >= start))[start : start + 30].any())
        what = f"simulated AR(0.9), {_SERIES} series of {length:,}"
        bench.record(f"{what}: points in alarm while in control", 100 * np.mean(false), "%", "at most 0.5 %")
        bench.record(f"{what}: 3-sigma steps caught within 30 points", 100 * np.mean(caught), "%", "at least 90 %")


def _alarmed(values: np.ndarray) -> np.ndarray:
    return study(Dataset.from_frame(pl.DataFrame({"x": values})), quality.Settings("x")).stages[0].control.alarmed


def _pump_rig(bench: Bench) -> None:
    if bench.public_data is None:
        bench.skip("pump rig", "give --public-data")
        return
    data, usual = read_files([bench.public_data / "raw" / "valve1_0.csv"]), multivariate.Settings()
    points = watch(data, data.tags, None, usual.baseline, usual.explained, usual.steady).points
    fault = data.numbers("anomaly") > 0
    begun, alarm = np.maximum.accumulate(fault), points["alarm"].to_numpy()
    before = ~begun & ~points["baseline"].to_numpy()
    for name, rows in (("before", before), ("during", fault), ("after", begun & ~fault)):
        bench.record(f"pump rig: rows in alarm {name} the labelled fault", 100 * alarm[rows].mean(), "%")


def _times(bench: Bench, rows: int) -> None:
    simulated = plant(rows, 50, bench.seed)
    data, path, out = simulated.dataset(), bench.folder / "quality.parquet", bench.folder / "quality"
    simulated.frame.write_parquet(path)
    size, one = f"{rows:,} x 50", ("--column", simulated.target, "--lsl", -100, "--usl", 100)
    for name, options in (
        ("capability", (*one, "--json")),
        ("quality", (*one, "--out", out)),
        ("multivariate", ("--out", out)),
    ):
        cost = bench.command(name, path, *options)
        bench.record(f"`{name}`, {size}", cost.seconds, target="grows linearly")
        bench.record(f"`{name}`, {size}: peak memory", cost.megabytes, "MB")
    settings = quality.Settings(simulated.target, (Limit(-100, 100),))
    bench.record(f"one tag in process, {size}", bench.timed(partial(execute, data, settings), 2))
    bench.record(f"all tags in process, {size}", bench.timed(partial(execute, data, multivariate.Settings()), 2))
    result = execute(data, settings)
    for format in ("html", "docx", "xlsx"):
        bench.record(f"{format} report of one tag, {size}", bench.timed(partial(render, [result], format)))

    project = Project.create("Quality", data)
    app = open_page("quality", project)

    def check() -> None:
        click(app, "Check quality")
        assert wait_for_jobs(project).state == "done"
        app.run()

    bench.record(f"Quality page, from click to chart, {size}", bench.timed(check))
    bench.record(f"Library page with that run open, {size}", bench.timed(open_page("library", project).run))
