"""Holt-Winters in statsforecast or Darts: `holt_winters.py LIBRARY SERIES.npy SEASON HORIZON ORIGINS`.

The one fit is outside the clock. The backtest forecasts from each of the last ORIGINS rows that have an outcome.
"""

import json
import sys
import time

import numpy as np

library, values = sys.argv[1], np.load(sys.argv[2])
season, horizon, origins = map(int, sys.argv[3:])
first = len(values) - horizon - origins + 1  # rows known at the first origin

if library == "statsforecast":
    from statsforecast.models import HoltWinters

    model = HoltWinters(season_length=season).fit(values[:first])

    def update(known):
        return model.forward(values[:known], horizon)["mean"][-1]

    def backtest():
        return [update(known) for known in range(first, first + origins)]

else:
    from darts import TimeSeries
    from darts.models import AutoETS

    series = TimeSeries.from_values(values)
    model = AutoETS(season_length=season, model="AAA", damped=False).fit(series[:first])

    def update(known):
        return model.predict(horizon, series=series[:known]).values()[-1, 0]

    def backtest():
        return model.historical_forecasts(series, start=first, forecast_horizon=horizon, retrain=False).values()[:, 0]


def timed(work):
    start = time.perf_counter()
    found = work()
    return time.perf_counter() - start, found


live = float(np.median([timed(lambda: update(len(values)))[0] for _ in range(20)]))
seconds, forecasts = timed(backtest)
rmse = float(np.sqrt(np.mean((np.array(forecasts) - values[-origins:]) ** 2)))
print(json.dumps({"backtest": seconds, "update": live, "rmse": rmse}))
