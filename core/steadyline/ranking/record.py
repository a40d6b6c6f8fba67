"""The rows that a search for dead times looks at."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from scipy.linalg import solve_toeplitz

from steadyline.dataset import Dataset, Floats, Rows
from steadyline.runtime.signals import hold

_READINGS = 16_000  # of the target; more would cost time and move no dead time
_CELLS = 6_000_000
_BLOCKS = 8
_NOISE_ORDER = 6
_NOISE_FLOOR = 1e-3  # keeps a very smooth target from being whitened down to its rounding


@dataclass(frozen=True)
class Record:
    x: Floats  # tags by rows, without gaps or wild readings
    starts: Rows  # each row's first row of its stretch
    rows: Rows  # where the target was read with `longest` rows of its stretch behind it
    y: Floats  # the target at `rows`
    longest: int  # the longest lag that can be tried

    @classmethod
    def take(cls, data: Dataset, target: str, inputs: Sequence[str], rows: Rows, longest: int) -> Self:
        """Up to a few long blocks of `rows`. `longest` is cut down to what the stretches are long enough for."""
        target_values = data.numbers(target)
        rows = _with_unread(rows, np.isnan(target_values))
        rows = _blocks(rows, int(np.isfinite(target_values[rows]).sum()), len(inputs))
        position = np.arange(len(rows))
        begins = (np.diff(rows, prepend=-2) != 1) | (data.segment_starts()[rows] == rows)
        starts = np.maximum.accumulate(np.where(begins, position, 0))
        age, read = position - starts, np.isfinite(target_values[rows])
        longest = min(longest, len(rows) // 5, int(np.quantile(age[read], 0.65))) if read.any() else 0
        usable = np.flatnonzero(read & (age >= longest))
        x = np.array([_filled(data.numbers(name)[rows], starts) for name in inputs]).reshape(len(inputs), len(rows))
        y = target_values[rows[usable]]
        return cls(x, starts, usable, fenced(y), longest)

    def lagged(self, values: Floats, first: int, last: int) -> Floats:
        """`values` as they were `first` to `last` rows before each reading of the target: one column a lag."""
        return sliding_window_view(values, last - first + 1)[:, ::-1][self.rows - last]

    @cached_property
    def moving(self) -> np.ndarray:
        """Which tags move between a stretch's readings. One value a batch is a single piece of evidence, not many."""
        inside = np.diff(self.starts[self.rows]) == 0
        if inside.mean() < 0.5:
            return np.ones(len(self.x), dtype=bool)
        return np.asarray((np.diff(self.x[:, self.rows]) != 0)[:, inside].any(axis=1))

    def whitener(self, residual: Floats) -> sparse.csr_array:
        """The filter that removes `residual`'s own memory. Without it, any two slow signals seem related."""
        n = len(residual)
        order = int(np.clip(n // 100, 1, _NOISE_ORDER))
        centred = residual - residual.mean()
        memory = np.array([centred[k:] @ centred[: n - k] for k in range(order + 1)])
        memory[0] = memory[0] * (1 + _NOISE_FLOOR) + np.finfo(float).tiny
        weights = np.append(-solve_toeplitz(memory[:-1], memory[1:])[::-1], 1.0)
        stretch = self.starts[self.rows]
        first = np.flatnonzero(stretch[order:] == stretch[:-order])
        if len(first) < n / 2:  # about one reading a stretch: the readings form a series of their own
            first = np.arange(n - order)
        columns = (first[:, None] + np.arange(order + 1)).ravel()
        ends = np.arange(len(first) + 1) * (order + 1)
        return sparse.csr_array((np.tile(weights, len(first)), columns, ends), shape=(len(first), n))


def whitened(whitener: sparse.csr_array, values: Floats) -> Floats:
    white: Floats = whitener @ values
    white -= white.mean(axis=0)
    return white


def fenced(values: Floats) -> Floats:
    """`values`, with those far outside their bulk pulled in, so that a few wild readings cannot decide a fit."""
    if not len(values):
        return values
    low, high = np.quantile(values, [0.05, 0.95])
    reach = 2 * (high - low) or np.inf
    return np.asarray(np.clip(values, low - reach, high + reach))


def _with_unread(rows: Rows, unread: np.ndarray) -> Rows:
    """`rows`, and the rows without a target that lead up to each of them: a lag reads their inputs."""
    wanted = np.zeros(len(unread) + 1, dtype=bool)
    wanted[rows] = True
    next_read = np.minimum.accumulate(np.where(unread, len(unread), np.arange(len(unread)))[::-1])[::-1]
    return np.flatnonzero(wanted[:-1] | wanted[next_read])


def _blocks(rows: Rows, readings: int, tags: int) -> Rows:
    wanted = int(min(_READINGS * len(rows) / max(readings, 1), _CELLS / max(tags, 1)))
    if len(rows) <= wanted:
        return rows
    length = wanted // _BLOCKS
    first = np.linspace(0, len(rows) - length, _BLOCKS).astype(np.int64)
    return np.concatenate([rows[start : start + length] for start in first])


def _filled(values: Floats, starts: Rows) -> Floats:
    if np.isnan(values).all():
        return np.zeros(len(values))
    gaps = np.isnan(values)
    return fenced(np.nan_to_num(hold(values, starts), nan=np.median(values[~gaps])) if gaps.any() else values)
