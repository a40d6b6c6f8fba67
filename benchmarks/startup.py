"""The start-up guide: its speed, and its error and band beside the plain mean curve on later batches."""

from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Bench
from sample_data import dryer
from sample_data.startups import startups
from steadyline.dataset import Dataset
from steadyline.project import Project
from steadyline.report.startup import guides
from steadyline.startup.batches import cut
from steadyline.startup.contest import LEARNERS, Contest
from steadyline.workflow import startup
from tests.support.pages import click, open_page, wait_for_jobs

PUBLIC_STEPS = 60


def run(bench: Bench) -> None:
    import_module("steadyline.startup.learners")  # so that the first timing holds no import
    import_module("statsmodels.tsa.holtwinters")
    for batches in (44, 440, 2500):
        _speed(bench, dryer.sample(batches, bench.seed), f"{batches:,} batches")
    _adapted(bench, "start-up simulator", startups(200, bench.seed), startup.Settings(("Temperature",), 15))
    settings = startup.Settings(("Gas temperature",), 15, brand=("Brand", "A"), start_tag="Flow")
    _adapted(bench, "dryer simulator", dryer.sample(300, bench.seed), settings)
    for name in ("batch_dryer.csv", "film_coating.csv"):
        if bench.public_data:
            _public(bench, bench.public_data / "raw" / name)
        else:
            bench.skip(name, "give --public-data")


def _speed(bench: Bench, frame: pl.DataFrame, size: str) -> None:
    size, path = f"{size}, {frame.height:,} rows", bench.folder / "dryer.parquet"
    data, settings = Dataset.from_frame(frame, time="Time", batch="Batch"), startup.Settings(("Gas temperature",), 15)
    bench.record(f"start-up, {size}, API", bench.timed(partial(startup.run, data, settings)))
    lstm = guides(startup.run(data, settings))[0].score("lstm")
    assert lstm
    bench.record(f"start-up, {size}, the LSTM's fit", lstm.fit_seconds, target="under 3.5")
    frame.write_parquet(path)
    arguments = "startup", path, "--batch", "Batch", "--signal", "Gas temperature", "--steps", 15, "--out", bench.folder
    cost = bench.command(*arguments)
    bench.record(f"start-up, {size}, command", cost.seconds)
    bench.record(f"start-up, {size}, command, peak memory", cost.megabytes, "MB")
    bench.record(f"start-up, {size}, command with --quick", bench.command(*arguments, "--quick").seconds)
    project = Project.create("startup", data)
    app = open_page("startup", project)
    on_page = bench.timed(lambda: (click(app, "Draw the reference"), wait_for_jobs(project), app.run()))
    bench.record(f"start-up, {size}, page, from click to chart", on_page)


def _adapted(bench: Bench, name: str, frame: pl.DataFrame, settings: startup.Settings) -> None:
    (guide,) = guides(startup.run(Dataset.from_frame(frame, time="Time", batch="Batch"), settings))
    own, plain = guide.score(guide.best.method), guide.score("mean")
    assert own and plain
    bench.record(f"{name}: test RMSE over the mean curve's", own.rmse / plain.rmse, "x", "0.5 or less")
    bench.record(f"{name}: test points in the band", 100 * own.held, "%", "85 to 95")


def _public(bench: Bench, path: Path) -> None:
    """Every tag in turn: one reference from the first 70 % of the batches, against all the later ones."""
    frame = pl.read_csv(path, infer_schema_length=None)
    data = Dataset.from_frame(frame, batch=frame.columns[0])
    batches, ratios, shares = cut(data, frame.columns[0]), [], []
    for tag in (tag for tag in data.tags if "Time" not in tag):
        early, later = np.split(batches.curves(tag, PUBLIC_STEPS), [int(0.7 * len(batches.names))])
        curve = Contest(early, bench.seed).guide(data.column(tag), {}, LEARNERS).general
        ratios.append(np.linalg.norm(later - curve.value) / np.linalg.norm(later - early.mean(0)))
        shares.append(100 * np.mean(np.abs(later - curve.value) <= curve.half_width))
    what = f"{path.name}, {len(ratios)} tags, {PUBLIC_STEPS} steps"
    bench.record(f"{what}: RMSE over the mean curve's, mean", float(np.mean(ratios)), "x", "1 or less")
    bench.record(f"{what}: the same, worst tag", max(ratios), "x")
    bench.record(f"{what}: later points in the band, mean", float(np.mean(shares)), "%", "85 to 95")
    bench.record(f"{what}: tags between 85 and 95 %", sum(85 <= share <= 95 for share in shares), f"of {len(shares)}")
