"""Fills and filters that never reach back past `starts`, each row's first row of its unbroken stretch."""

import numpy as np
from scipy.linalg.lapack import dtbtrs

from steadyline.dataset import Floats, Rows


def held(values: Floats, starts: Rows) -> Floats:
    """Each gap takes the last reading of its stretch, where there is one."""
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    last = np.maximum.accumulate(np.where(gaps, 0, np.arange(len(values))))
    return values[np.maximum(last, starts)]


def smoothed(values: Floats, starts: Rows, time_constant: float) -> Floats:
    """A first-order response to `values`, which have no gaps. It begins each stretch at rest."""
    if time_constant <= 0:
        return values
    keep = np.where(starts == np.arange(len(starts)), 0.0, np.exp(-1 / time_constant))
    recurrence = np.ones((2, len(keep)), order="F")
    recurrence[1, :-1] = -keep[1:]
    solved, _info = dtbtrs(recurrence, (values.T * (1 - keep)).T, uplo="L", diag="U")
    return np.asarray(solved)


def fences(values: Floats) -> tuple[float, float]:
    """Bounds far outside the bulk of `values`, so that a few wild readings cannot decide a fit."""
    low, high = np.nanquantile(values, [0.05, 0.95])
    reach = 2 * (high - low) or np.inf
    return float(low - reach), float(high + reach)
