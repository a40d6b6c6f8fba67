"""Readings to the points of a control chart: one a reading, or one a subgroup."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from steadyline.dataset import Floats, Rows
from steadyline.spc.constants import c4, c5, d2, d3, each
from steadyline.spc.options import ChartKind


@dataclass(frozen=True)
class Points:
    last: Rows  # each point's last reading
    size: Rows
    mean: Floats
    spread: Floats  # the moving range, range or SD; NaN where there is none
    spread_mean: Floats  # the spread's expected value and SD, for a sigma of one
    spread_sd: Floats
    age: Rows  # points since the last stop
    moving: bool  # the spreads are moving ranges

    def __len__(self) -> int:
        return len(self.mean)

    @property
    def sigmas(self) -> Floats:
        """Each point's own estimate of the short-term sigma."""
        return self.spread / self.spread_mean

    @property
    def freedom(self) -> float:
        """The degrees of freedom of the mean of `sigmas`."""
        known = np.isfinite(self.spread)
        if self.moving:
            return 0.62 * int(known.sum())
        variation = self.spread_sd[known] / self.spread_mean[known]
        return float(known.sum() ** 2 / (2 * variation @ variation))


def points(readings: pl.DataFrame, chart: ChartKind) -> Points:
    """`readings` has `value` and `segment`, and `subgroup` for the charts of subgroups."""
    if chart in ("i-mr", "ewma"):
        values, age = readings["value"].to_numpy(), _ages(readings["segment"])
        moving = np.where(age > 0, np.abs(np.diff(values, prepend=0)), np.nan)
        ones = np.ones(len(values))
        return Points(np.arange(len(values)), ones.astype(int), values, moving, d2(2) * ones, d3(2) * ones, age, True)
    value = pl.col("value")
    groups = (
        readings.with_row_index("last")
        .group_by("subgroup", maintain_order=True)
        .agg(
            pl.col("last", "segment").last(),
            size=pl.len(),
            mean=value.mean(),
            spread=value.std() if chart == "xbar-s" else value.max() - value.min(),
        )
    )
    size = groups["size"].cast(pl.Int64).to_numpy()
    expected, deviation = (c4, c5) if chart == "xbar-s" else (d2, d3)
    return Points(
        groups["last"].cast(pl.Int64).to_numpy(),
        size,
        groups["mean"].to_numpy(),
        np.where(size > 1, groups["spread"].to_numpy(), np.nan),
        each(expected, size),
        each(deviation, size),
        _ages(groups["segment"]),
        False,
    )


def _ages(segment: pl.Series) -> Rows:
    """Where nearly every point stands alone, as with one sample a batch, the points form one series."""
    place = np.arange(len(segment))
    starts = segment.ne_missing(segment.shift()).to_numpy()
    return place if starts.mean() > 0.75 else place - np.maximum.accumulate(np.where(starts, place, 0))
