"""LightGBM's default regressor plus scikit-learn's permutation importance: `FILE.parquet TARGET`.

It fits on the first 70 % of the rows. To keep the benchmark short, it shuffles each column once, not the default five
times, and only on the next 20 %: both favour the peer.
"""

import json
import sys
import time

import polars as pl
from lightgbm import LGBMRegressor
from sklearn.inspection import permutation_importance

frame = pl.read_parquet(sys.argv[1])
inputs = frame.select(pl.col(pl.Float64)).drop(sys.argv[2])
x, y = inputs.to_numpy(), frame[sys.argv[2]].to_numpy()
learn, judge = slice(int(0.7 * len(y))), slice(int(0.7 * len(y)), int(0.9 * len(y)))
started = time.perf_counter()
model = LGBMRegressor(verbosity=-1).fit(x[learn], y[learn])
losses = permutation_importance(model, x[judge], y[judge], n_repeats=1, random_state=0).importances_mean
print(
    json.dumps({"seconds": time.perf_counter() - started, "ranking": [inputs.columns[i] for i in (-losses).argsort()]})
)
