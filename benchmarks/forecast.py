"""Forecasts: Holt-Winters beside statsforecast and Darts, each family by size, and Seq2Seq's response to a step."""

from functools import partial

import numpy as np
import polars as pl
from scipy.signal import lfilter

from benchmarks.harness import Bench, Click
from steadyline.dataset import Dataset, Floats
from steadyline.evaluation.task import Task, pose
from steadyline.evaluation.trial import Trial, run_trial
from steadyline.export.modelfile import load_model
from steadyline.export.packing import pack
from steadyline.models.registry import family
from steadyline.runtime.signals import Signals
from steadyline.workflow import compare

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
    data = Dataset.from_frame(pl.DataFrame({"y": _cycle(rows, bench.seed)})).with_roles({"y": "target"})
    models, question = ("holt-winters", "arima"), ("--target", "y", "--horizon", HORIZON)
    command = "compare", "FILE", *question, "--models", ",".join(models), "--out", bench.folder / "forecast"
    settings = compare.Settings(Task(("y",), horizon=HORIZON), models)
    page = Click("models", "Train", {"horizon": HORIZON, "models": list(models)})
    bench.feature(f"compare Holt-Winters and ARIMA, {rows:,} rows", data, settings, command, page)
    data.to_frame().write_parquet(path := bench.folder / "series.parquet")
    bench.spent(f"forecast, {rows:,} rows, command", bench.command("forecast", path, *question))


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
