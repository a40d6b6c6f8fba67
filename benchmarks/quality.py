"""Control charts, capability and the all-tags watch: false alarms, detection, and time at each size."""

from functools import partial

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Click
from sample_data.signals import wander
from sample_data.simulator import plant
from steadyline.dataset import Dataset
from steadyline.project import Project
from steadyline.report.formats import render
from steadyline.sources.files import read_files
from steadyline.spc.options import Limit
from steadyline.spc.study import study
from steadyline.spc.watch import watch
from steadyline.workflow import multivariate, quality
from tests.support.pages import open_page

_SERIES, _MEMORY = 300, 0.9


def run(bench: Bench) -> None:
    _alarm_rates(bench)
    _pump_rig(bench)
    for rows in bench.sizes:
        _times(bench, rows)


def _alarm_rates(bench: Bench) -> None:
    rng = np.random.default_rng(bench.seed)
    for length in (500, 2000):
        start = 3 * length // 4
        since = np.maximum(np.arange(length) - start + 1, 0)
        shifts = {"steps": 3.0 * (since > 0), "shifts that build through the dynamics": 3 * (1 - _MEMORY**since)}
        series, what = (
            [wander(rng, length, _MEMORY) for _ in range(_SERIES)],
            f"AR(0.9), {_SERIES} series of {length:,}",
        )
        false = np.mean([_alarmed(values) for values in series])
        bench.record(f"{what}: points in alarm while in control", 100 * false, "%", "at most 0.5")
        for name, shift in shifts.items():
            caught = np.mean([_alarmed(values + shift)[start : start + 30].any() for values in series])
            bench.record(f"{what}: 3-sigma {name}, caught within 30 points", 100 * caught, "%", "at least 90")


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
    data, size, out = plant(rows, 50, bench.seed).dataset(), f"{rows:,} x 50", ("--out", bench.folder / "quality")
    command = "quality", "FILE", "--column", "y", "--lsl", -100, "--usl", 100, *out
    settings = quality.Settings("y", (Limit(-100, 100),))
    result = bench.feature(f"quality, {size}", data, settings, command, Click("quality", "Check quality"))
    data.to_frame().write_parquet(path := bench.folder / "quality.parquet", compression="snappy")
    bench.spent(f"capability, {size}, command", bench.command("capability", path, "--column", "y", "--usl", 100))
    page = Click("quality", "Check all tags", session={"quality.view": "multivariate"})
    bench.feature(f"multivariate, {size}", data, multivariate.Settings(), ("multivariate", "FILE", *out), page)
    for format in ("html", "docx", "xlsx"):
        bench.spent(f"{format} report of one tag, {size}", bench.here(partial(render, [result], format)))
    project = Project.create("quality", data)
    project.save(result)
    bench.spent(f"Library page with that run, {size}", bench.here(open_page("library", project).run))
