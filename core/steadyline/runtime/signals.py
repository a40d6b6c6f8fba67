"""From a table to the numbers that models read: categories spread out, gaps filled from the past."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import polars as pl

from steadyline.dataset import Dataset, Floats, Rows, as_numbers
from steadyline.prepare.fill import held

HOLD_ROWS = 64  # a gap takes the last reading for this long, and the usual value after that


@dataclass(frozen=True)
class Input:
    """A column that a model reads, and what training showed of it."""

    name: str
    unit: str = ""
    role: str = "measured"
    usual: float = 0.0  # the median
    low: float = 0.0
    high: float = 0.0
    gappy: bool = False
    levels: tuple[str, ...] = ()  # a category's values; each becomes a signal of zeros and ones


@dataclass(frozen=True)
class Signals:
    x: Floats  # rows by signals, in engineering units, without gaps
    start: Rows  # the first row of each row's unbroken stretch
    outside: npt.NDArray[np.bool_] | None = None  # rows unlike any in training
    filled: int = 0

    @classmethod
    def settled(cls, x: Floats) -> "Signals":
        """Each row on its own, as if it had held for ever."""
        return cls(x, np.arange(len(x)))


def signal_names(inputs: Sequence[Input]) -> list[str]:
    """For each signal, the input that it comes from."""
    return [each.name for each in inputs for _ in each.levels or (None,)]


def encode(data: Dataset, inputs: Sequence[Input], start: Rows) -> Signals:
    x = np.empty((len(data), len(signal_names(inputs))), order="F")
    outside = np.zeros(len(data), dtype=bool)
    low, high = np.zeros(x.shape[1]), np.ones(x.shape[1])
    column = filled = 0
    for each in inputs:
        series = data[each.name]
        values = _codes(series, each.levels) if each.levels else as_numbers(series, each.name)
        if gaps := series.null_count():
            filled += gaps
            values = hold(values, start)
            outside |= np.isnan(values) & (not each.gappy)
        if each.levels:
            x[:, column : column + len(each.levels)] = values[:, None] == np.arange(len(each.levels))
            outside |= values < 0
        else:
            x[:, column] = np.where(np.isnan(values), each.usual, values) if gaps else values
            low[column], high[column] = each.low, each.high
        column += len(each.levels) or 1
    return Signals(x, start, outside | ((x < low) | (x > high)).any(axis=1), filled)


def hold(values: Floats, start: Rows, limit: int = HOLD_ROWS) -> Floats:
    """Each gap takes the last reading of its stretch, if that is at most `limit` rows old."""
    return held(pl.Series(values, nan_to_null=True), start, limit)[0].to_numpy()


def _codes(series: pl.Series, levels: Sequence[str]) -> Floats:
    text = series.cast(pl.String)
    codes = text.replace_strict(list(levels), list(range(len(levels))), default=-1, return_dtype=pl.Float64)
    return np.where(text.is_null().to_numpy(), np.nan, codes.to_numpy())
