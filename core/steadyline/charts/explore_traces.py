"""A tag against time, thinned for drawing."""

import numpy as np
import polars as pl

from steadyline.charts.downsample import extremes
from steadyline.dataset import Dataset, Floats
from steadyline.explore.memo import remembered
from steadyline.explore.views import batch_rows, clock

Window = tuple[float, float]
MAX_BATCHES = 40


def thinned(x: Floats, y: Floats, points: int) -> pl.DataFrame:
    """Columns `x`, `y` and `part`. The line is lifted between parts, where there is a visible stretch without data."""
    read = ~np.isnan(y)
    if not read.all():
        x, y = x[read], y[read]
    kept = extremes(y, points=points)
    part = np.zeros(len(kept), dtype=np.int64)
    if len(kept) > 1:
        gaps = np.diff(x)
        lifts = np.flatnonzero(gaps > max(np.ptp(x) / 500, 5 * float(np.median(gaps[:10_000]))))
        kept = np.union1d(kept, np.r_[lifts, lifts + 1])
        part = np.searchsorted(lifts, kept)
    return pl.DataFrame({"x": x[kept], "y": y[kept], "part": part})


@remembered
def trace(data: Dataset, name: str, window: Window | None = None, points: int = 1200) -> pl.DataFrame:
    x, y = clock(data), data.numbers(name)
    if window is not None:
        inside = (x >= window[0]) & (x <= window[1])
        x, y = x[inside], y[inside]
    return thinned(x, y, points)


@remembered
def batch_traces(data: Dataset, name: str, chosen: tuple[str, ...]) -> pl.DataFrame:
    """The `chosen` batches, and others spread evenly over the table, each from its own start."""
    rows, since = batch_rows(data)
    names, values = list(rows), data.numbers(name)
    shown = dict.fromkeys([*names[:: -(-len(names) // MAX_BATCHES)], *chosen])
    points = 4000 // len(shown)
    return pl.concat(thinned(since[rows[b]], values[rows[b]], points).with_columns(batch=pl.lit(b)) for b in shown)
