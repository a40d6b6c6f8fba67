"""The pieces that every simulated plant is made of."""

from datetime import datetime

import numpy as np
import numpy.typing as npt
import polars as pl
from scipy.signal import lfilter

Floats = npt.NDArray[np.float64]
START = datetime(2026, 3, 2, 8)


def wander(rng: np.random.Generator, rows: int, memory: float) -> Floats:
    """A stationary AR(1) series of unit variance. `memory` is its correlation from one row to the next."""
    shocks = rng.standard_normal(rows)
    shocks[1:] *= np.sqrt(1 - memory**2)
    return np.asarray(lfilter([1.0], [1.0, -memory], shocks))


def respond(signal: Floats, delay: int, time_constant: float = 0.0) -> Floats:
    """A first-order response with unit gain that first moves `delay` rows after `signal`. Both are in rows."""
    late = np.concatenate([np.full(delay, signal[0]), signal])[: len(signal)]
    if time_constant <= 0:
        return late
    keep = np.exp(-1 / time_constant)
    return np.asarray(lfilter([1 - keep], [1.0, -keep], late - late[0]) + late[0])


def clock(steps: npt.ArrayLike, step_seconds: int) -> pl.Series:
    """The time column for rows that lie `steps` steps after the start."""
    offsets = (np.asarray(steps) * step_seconds).astype("timedelta64[s]")
    return pl.Series("time", np.datetime64(START, "us") + offsets)
