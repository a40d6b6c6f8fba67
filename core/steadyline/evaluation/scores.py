"""Error measures, and how sure a gain is."""

import math
from dataclasses import dataclass

import numpy as np

from steadyline.dataset import Floats, Rows

_RESAMPLES = 1000
# Student's t at 97.5 %, by degrees of freedom: few blocks make a wide interval.
_T = {1: 12.71, 2: 4.30, 3: 3.18, 4: 2.78, 5: 2.57, 7: 2.36, 10: 2.23, 20: 2.09, 60: 2.00, 1000: 1.96}


@dataclass(frozen=True)
class Scores:
    rmse: float
    mse: float
    mae: float
    mape: float | None  # per cent
    mape_left_out: int  # rows whose actual value is zero
    r2: float | None


def score(actual: Floats, predicted: Floats) -> Scores:
    errors, usable = predicted - actual, actual != 0
    mse, variance = float((errors**2).mean()), float(actual.var())
    mape = float(100 * np.abs(errors[usable] / actual[usable]).mean()) if usable.any() else None
    r2 = 1 - mse / variance if variance > 0 else None
    return Scores(math.sqrt(mse), mse, float(np.abs(errors).mean()), mape, int((~usable).sum()), r2)


def margins(residuals: Floats, level: float) -> Floats:
    """The conformal half-width for each output: a new residual stays within it with chance `level`."""
    rank = min(math.ceil((len(residuals) + 1) * level), len(residuals))
    return np.asarray(np.sort(np.abs(residuals), axis=0)[rank - 1])


@dataclass(frozen=True)
class Gain:
    """The share of another's RMSE that is saved, with a 95 % interval."""

    value: float
    low: float
    high: float


def gain(errors: Floats, against: Floats, groups: Rows | None = None) -> Gain:
    """A block bootstrap: neighbouring errors are alike, so whole batches or long runs of rows are resampled."""
    ours, theirs = errors**2, against**2
    if groups is None or len(np.unique(groups)) < 2:
        groups = np.arange(len(ours)) // _block_length(ours - theirs)
    block = np.unique(groups, return_inverse=True)[1]
    floor = 1e-20 * (ours.sum() + theirs.sum()) + 1e-300
    sums = np.array([np.bincount(block, ours), np.bincount(block, theirs)]) + floor
    count = sums.shape[1]
    drawn = sums[:, np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))].sum(2)
    ratio = 0.5 * math.log(sums[0].sum() / sums[1].sum())
    spread = 0.5 * np.log(drawn[0] / drawn[1]).std() * math.sqrt(count / max(count - 1, 1))
    reach = float(np.interp(count - 1, list(_T), list(_T.values())) * spread) if count > 1 else 10.0
    return Gain(*(1 - math.exp(min(ratio + shift, 50)) for shift in (0, reach, -reach)))


def _block_length(series: Floats) -> int:
    """Twice the rows over which `series` stays correlated, leaving between 6 and 2,000 blocks."""
    centred = series - series.mean()
    covariance = np.fft.irfft(np.abs(np.fft.rfft(centred, 2 * len(centred))) ** 2)[: len(centred)]
    memory = int(np.argmax(covariance <= 0.1 * covariance[0]))
    return max(min(2 * memory - 1, len(series) // 6), len(series) // 2000 + 1)
