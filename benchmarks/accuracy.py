"""Auto's forecasts of public data, beside the last value and a ridge on lagged values. Trained on the first 80 %."""

import numpy as np
import polars as pl
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import steadyline
from benchmarks.harness import Bench

CASES = [("sru", 5), ("ETTh1", 1), ("ETTh1", 24), ("debutanizer", 5), ("dryer", 5), ("kamyr", 5), ("gas_turbine", 5)]
LAGS = (0, 1, 2, 3, 5, 8, 13, 21)


def run(bench: Bench) -> None:
    if bench.public_data is None:
        bench.skip("forecast accuracy", "give --public-data")
        return
    for name, horizon in CASES:
        if name == "ETTh1":
            table = pl.read_csv(bench.public_data / "raw" / "ETTh1.csv").drop("date").rename({"OT": "y"})
        else:
            table = pl.read_csv(bench.public_data / "tasks" / f"{name}.csv", infer_schema_length=None)
        y, cut = table["y"].to_numpy(), int(0.8 * len(table))
        model = steadyline.compare(table[:cut], "y", horizon=horizon, budget=20).model
        forecasts = model.predict(table)["y"].to_numpy(), y, _ridge(table, cut, horizon)
        ours, last, ridge = (np.sqrt(np.mean((each[cut:-horizon] - y[cut + horizon :]) ** 2)) for each in forecasts)
        target = "0.9 or less" if name == "sru" else "1.02 or less"
        bench.record(f"{name}, {horizon} ahead: RMSE over the last value's", ours / last, "x", target)
        bench.record(f"{name}, {horizon} ahead: RMSE over the ridge's", ours / ridge, "x", "1.02 or less")


def _ridge(table: pl.DataFrame, cut: int, horizon: int) -> np.ndarray:
    lagged = table.select(pl.all().shift(lag).name.suffix(f"-{lag}") for lag in LAGS)
    x, y = lagged.fill_null(strategy="forward").fill_null(strategy="backward").to_numpy(), table["y"].to_numpy()
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 4, 15)))
    return ridge.fit(x[: cut - horizon], y[horizon:cut]).predict(x)
