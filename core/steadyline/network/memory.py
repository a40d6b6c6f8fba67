"""Taking time out of the rows. Slow drift and a change of standard make unrelated tags move together."""

import numpy as np

from steadyline.dataset import Floats, Rows

_STRETCH = 100  # rows that share one mean, where tags drift
_LAGS = 2
_JUMP, _CLEAR = 3.5, 50.0  # robust standard deviations: of one tag's step, and the sum of their squares
_MOST_CHANGES = 10


def autocorrelation(values: Floats, lag: int = 1) -> Floats:
    """Of each column, with itself `lag` rows later."""
    centred = values - values.mean(0)
    spread = np.maximum(np.einsum("ij,ij->j", centred, centred), 1e-300)
    return np.asarray(np.einsum("ij,ij->j", centred[lag:], centred[:-lag]) / spread)


def group_means(values: Floats, groups: Rows) -> Floats:
    """One row for each group, numbered from 0. Gaps are passed over."""
    means = np.empty((groups.max() + 1, values.shape[1]))
    with np.errstate(invalid="ignore"):
        for mean, column in zip(means.T, values.T, strict=True):
            known = ~np.isnan(column)
            mean[:] = np.bincount(groups, np.where(known, column, 0)) / np.bincount(groups, known)
    return means


def centred(values: Floats, groups: Rows) -> Floats:
    """Each row less the mean of its group. A column that is then only rounding error becomes zero."""
    means = group_means(values, groups) if groups.any() else values.mean(0, keepdims=True)
    within = values - (means[groups] if groups.any() else means)
    within[:, np.einsum("ij,ij->j", within, within) <= len(values) * (1e-11 * np.abs(means).max(0)) ** 2] = 0
    return within


def level_changes(values: Floats) -> list[int]:
    """The rows at which two or more tags step to a new level and stay there, clearest first."""
    n = len(values)
    width = max(n // 24, 8)
    if n < 6 * width or values.shape[1] < 2:
        return []
    sums = np.concatenate([np.zeros((1, values.shape[1])), (values - values.mean(0)).cumsum(0)])
    starts = np.arange(0, n - 2 * width + 1, max(width // 50, 1))
    jumps = (sums[starts + 2 * width] - 2 * sums[starts + width] + sums[starts]) / width
    typical = np.maximum(1.48 * np.median(np.abs(jumps), axis=0), 0.05 * values.std(0) + 1e-300)
    z = np.abs(jumps) / typical
    score = np.where(z > _JUMP, z * z, 0).sum(1) * ((z > _JUMP).sum(1) >= 2)
    found: list[int] = []
    while score.max() > _CLEAR and len(found) < _MOST_CHANGES:
        at = int(score.argmax())
        score[np.abs(starts - starts[at]) <= width] = 0
        weights = np.where(z[at] > _JUMP, jumps[at] / typical**2, 0)
        if (row := _step(values[starts[at] : starts[at] + 2 * width] @ weights)) is not None:
            found.append(int(starts[at]) + row)
    return found


def _step(series: Floats) -> int | None:
    """Where a rising series is best cut in two, if a step fits it better than a ramp and is more than a spike."""
    n, series = len(series), series - series.mean()
    before = np.arange(1, n)
    explained = series.cumsum()[:-1] ** 2 * n / (before * (n - before))
    row, ramp = int(explained.argmax()) + 1, np.arange(n) - (n - 1) / 2
    lasts = np.median(series[row:]) - np.median(series[:row]) > 0.5 * (series[row:].mean() - series[:row].mean())
    sharp = series @ series - explained.max() < 0.8 * (series @ series - (series @ ramp) ** 2 / (ramp @ ramp))
    return row if lasts and sharp and n / 4 < row < 3 * n / 4 else None


def drifting(values: Floats) -> Rows:
    """The columns that remember their last row, most strongly first."""
    memory = np.abs(autocorrelation(values))
    return np.argsort(-memory, kind="stable")[: np.count_nonzero(memory > 3.3 / np.sqrt(len(values)))]


def surprises(values: Floats, groups: Rows) -> tuple[Floats, float]:
    """What is new in each row, and how many independent rows that is worth.

    Every column is regressed on the same things, its stretch's mean and the rows before, so a linear relation
    between tags holds among the residuals too. Bartlett's formula discounts the memory that is left.
    """
    values = centred(values, groups)
    n, spent = len(values), int(groups.max())
    slow = drifting(values)[: n // (5 * _LAGS)]
    if not len(slow):
        return values, n - spent
    stretches = np.unique(groups * n + np.arange(n) // _STRETCH, return_inverse=True)[1]
    past = np.hstack([values[_LAGS - lag : -lag, slow] for lag in range(1, _LAGS + 1)])
    stretches = np.unique(stretches[_LAGS:], return_inverse=True)[1]
    past, present = centred(past, stretches), centred(values[_LAGS:], stretches)
    new = present - past @ np.linalg.lstsq(past.T @ past, past.T @ present, rcond=1e-10)[0]
    left = np.array([autocorrelation(new, lag) for lag in range(1, min(10, n // 10) + 1)])
    inflation = 1 + 2 * np.quantile(left.T @ left, 0.9)
    return new, (len(new) - past.shape[1] - int(stretches.max())) / max(float(inflation), 1.0)
