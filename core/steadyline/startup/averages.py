"""Curves that are averages of earlier batches.

Each function takes batches by steps and returns one row more: row k is made from the batches before k, and the last is
for the next batch. A backtest is therefore only a subtraction.
"""

import numpy as np

from steadyline.dataset import Floats

_HALF_LIVES = np.array([np.inf, 32, 16, 8, 4, 2, 1])  # batches
_AS_GOOD = 0.2  # as a likelihood ratio
_EVIDENCE = 0.7  # a batch's steps move together, so it counts as little more than one observation
_AGES = (0, 4, 8, 16)  # a reference stays in use, so it is also judged on batches this much later than the next
_MEDIAN_OF = 40


def weighted(values: Floats, half_life: float | Floats = np.inf) -> Floats:
    """The mean of the earlier rows, whose weight halves every `half_life` rows. Gaps take no part."""
    keep = np.asarray(0.5 ** (1 / np.asarray(half_life)))[..., None]
    known = np.isfinite(values)
    total, weight = np.zeros((2, len(values) + 1, *keep.shape[:-1], values.shape[1]))
    for row, (value, counts) in enumerate(zip(np.where(known, values, 0), known, strict=True)):
        total[row + 1], weight[row + 1] = keep * total[row] + value, keep * weight[row] + counts
    return np.asarray(np.divide(total, weight, out=np.full_like(total, np.nan), where=weight > 0))


def recent(curves: Floats) -> Floats:
    """A recency-weighted mean. Each half-life counts by how well it has predicted the batches so far.

    While the plain mean is about as good as any, it is used alone.
    """
    candidates, order = weighted(curves, _HALF_LIVES), np.arange(len(curves))
    squares = np.zeros((len(curves) + 1, len(_HALF_LIVES)))
    for age in _AGES:
        made = np.maximum(order - age, np.minimum(order, 3))
        squares[1:] += np.nansum((candidates[made] - curves[:, None]) ** 2, axis=2)
    record = np.cumsum(squares, axis=0) + 1e-300
    batches = np.minimum(np.arange(len(record)), 100)[:, None]
    trust = (record.min(1, keepdims=True) / record) ** (_EVIDENCE * batches)
    trust[trust[:, 0] > _AS_GOOD, 1:] = 0
    return np.asarray(np.einsum("bh,bhs->bs", trust / trust.sum(1, keepdims=True), candidates))


def median(curves: Floats, first: int) -> Floats:
    """The median of the latest batches, which a wild one cannot move. Rows before `first` are left empty."""
    medians = np.full((len(curves) + 1, curves.shape[1]), np.nan)
    for row in range(max(first, 1), len(medians)):
        ordered = np.sort(curves[max(row - _MEDIAN_OF, 0) : row], axis=0)
        count = np.isfinite(ordered).sum(0)
        medians[row] = np.take_along_axis(ordered, np.array([(count - 1) // 2, count // 2]), axis=0).mean(0)
    return medians


def bridged(curve: Floats) -> Floats:
    """A curve with its gaps filled from the steps beside them."""
    known = np.flatnonzero(np.isfinite(curve))
    return np.interp(np.arange(len(curve)), known, curve[known]) if len(known) else curve
