"""Forecasts: Holt-Winters beside statsforecast and Darts, each family by size, and Seq2Seq's response to a step."""

from functools import partial

import numpy as np
import polars as pl
from scipy.signal import lfilter

from benchmarks.harness import Bench
from steadyline.dataset import Dataset, Floats
from steadyline.evaluation.task import Task, pose
from steadyline.evaluation.trial import Trial, run_trial
from steadyline.export.modelfile import load_model
from steadyline.export.packing import pack
from steadyline.models.registry import family
from steadyline.project import Project
from steadyline.runtime.signals import Signals
from tests.support.pages import click, open_page, wait_for_jobs

SEASON, HORIZON, ORIGINS = 24, 12, 1000


def run(bench: Bench) -> None:
    _beside_peers(bench)
    for rows in bench.sizes:
        _by_size(bench, rows)
    _step_response(bench)


def _cycle(rows: int, seed: int) -> Floats:
    """Simulated: a daily cycle on a wandering level, with noise."""
    noise, drift = np.random.default_rng(seed).normal(size=(2, rows))
    return 50 + 5 * np.sin(2 * np.pi * np.arange(rows) / SEASON) + lfilter([0.1], [1, -0.999], drift) + noise


def _trial(model: str, horizon: int, settings: dict[str, object], **columns: Floats) -> Trial:
    data = Dataset.from_frame(pl.DataFrame(columns))
    return run_trial(pose(data, Task(("y",), horizon=horizon)), family(model), settings)


def _beside_peers(bench: Bench) -> None:
    values = _cycle(2000, bench.seed)
    np.save(path := bench.folder / "series.npy", values)
    origins = np.arange(-ORIGINS, 0) + len(values) - HORIZON
    settings = {"season": SEASON, "seasonal": "additive", "trend": "additive"}
    trial = _trial("holt-winters", HORIZON, settings, y=values[: origins[0] + 1])
    problem = trial.posed.problem
    model = load_model(pack(trial.posed.data, problem, trial.fit, np.ones(6), {"family": "holt-winters"}))
    signals = Signals(values[:, None], np.zeros(len(values), int))
    updates = [bench.timed(partial(model.evaluate, signals, row)) for row in origins[-200:, None]]
    ours = {
        "backtest": bench.timed(lambda: model.evaluate(signals, origins), 5),
        "update": float(np.median(updates)),
    }
    rmse = np.sqrt(np.mean((model.evaluate(signals, origins)[:, -1] - values[-ORIGINS:]) ** 2))
    bench.record(f"Holt-Winters, backtest of {ORIGINS:,} origins", 1e3 * ours["backtest"], "ms")
    bench.record("its RMSE", rmse, "")
    bench.record("one live update of the stored model", 1e3 * ours["update"], "ms")
    for library in ("statsforecast", "darts"):
        if peer := bench.peer(library, "holt_winters.py", library, path, SEASON, HORIZON, ORIGINS):
            bench.record(f"{library}, RMSE", peer["rmse"], "")
            for what, seconds in ours.items():
                bench.record(f"{library}, {what}", 1e3 * peer[what], "ms")
                bench.record("its time over ours", peer[what] / seconds, "x", "2 or more")


def _by_size(bench: Bench, rows: int) -> None:
    values = _cycle(rows, bench.seed)
    for model in ("holt-winters", "arima"):
        trial = _trial(model, HORIZON, {}, y=values)
        bench.record(f"{model}, {rows:,} rows, fit", trial.seconds)
        bench.record("forecast from every row", bench.timed(partial(trial.predict, np.arange(rows))))
    pl.DataFrame({"y": values}).write_parquet(path := bench.folder / "series.parquet")
    options = f"--target y --horizon {HORIZON} --models holt-winters,arima".split()
    cost = bench.command("compare", path, *options, "--out", bench.folder / "forecast")
    bench.record(f"compare both, {rows:,} rows, command", cost.seconds)
    bench.record("its peak memory", cost.megabytes, "MB")
    project = Project.create("forecast", trial.posed.data, horizon=HORIZON, models=["holt-winters", "arima"])
    app = open_page("models", project)
    on_page = bench.timed(lambda: (click(app, "Train"), wait_for_jobs(project), app.run()))
    bench.record(f"compare both, {rows:,} rows, page", on_page)


def _step_response(bench: Bench) -> None:
    """Simulated: `y` follows one of eight tags, each reset every 40 rows; dead time 3 rows, time constant 8."""
    random = np.random.default_rng(bench.seed)
    tags = np.array([np.roll(random.normal(size=100).repeat(40), 5 * i) for i in range(8)])
    follow = partial(lfilter, [0, 0, 0, 1 / 8], [1, -7 / 8])
    y = 12 + follow(tags[0]) + random.normal(0, 0.05, 4000)
    trial = _trial("seq2seq", 10, {}, y=y, **{f"x{i}": tag for i, tag in enumerate(tags)})
    x = np.zeros((200, 9))
    x[:, 0] = np.repeat([0.5, 1.5], 100)
    x[:, 8] = 12 + follow(x[:, 0])
    forecast = trial.fit.predict(Signals(x, np.zeros(200, int)), np.array([100]))[0, -1]
    bench.record("Seq2Seq, 4,000 x 9, fit", trial.seconds)
    bench.record("its share of a step's response", 100 * forecast / (x[110, 8] - x[100, 8]), "%", "70 or more")
