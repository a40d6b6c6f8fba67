"""Darts' median time to estimate `y` for one new row of tags. Arguments: table.csv, linear or forest, calls."""

import json
import statistics
import sys
import timeit

import pandas as pd
from darts import TimeSeries
from darts.models import LinearRegressionModel, RandomForestModel

table = pd.read_csv(sys.argv[1]).drop(columns="time")
target, tags = TimeSeries.from_series(table["y"][:-1]), table.drop(columns="y")
model = {"linear": LinearRegressionModel, "forest": RandomForestModel}[sys.argv[2]](lags_future_covariates=[0])
model.fit(target, future_covariates=TimeSeries.from_dataframe(tags))
before, row = target[-1:], tags.tail(1)


def predict():
    """As for us, the row starts as a frame."""
    return model.predict(1, series=before, future_covariates=TimeSeries.from_dataframe(row))


print(json.dumps({"seconds": statistics.median(timeit.repeat(predict, number=1, repeat=int(sys.argv[3])))}))
