"""Distance covariance of every pair of columns (Székely, Rizzo and Bakirov, 2007), as one blocked Gram product."""

import numpy as np
import numpy.typing as npt

from steadyline.dataset import Floats

SCREEN_ROWS = 3000  # the work grows with the square of the rows
_BLOCK = 1 << 17  # distances held at once; they stay in the processor's cache


def distance_covariances(values: Floats, unbiased: bool = False) -> Floats:
    """The squared distance covariances: the usual V-statistics, or the unbiased U-statistics."""
    n, size = values.shape
    columns = np.ascontiguousarray(values.T)
    products = np.zeros((size, size))
    step = max(1, _BLOCK // (size * n))
    for start in range(0, n, step):
        block = columns[:, start : start + step, None] - columns[:, None, start:]
        np.abs(block, out=block)
        block[:, :, :step] *= np.sqrt(0.5)  # pairs inside the block are met twice
        flat = block.reshape(size, -1)
        products += 2 * (flat @ flat.T)
    sums = _distance_sums(columns)
    crossed, totals = sums @ sums.T, np.outer(sums.sum(1), sums.sum(1))
    if unbiased:
        return np.asarray((products - 2 * crossed / (n - 2) + totals / ((n - 1) * (n - 2))) / (n * (n - 3)))
    return np.asarray((products - 2 * crossed / n + totals / n**2) / n**2)


def screen(values: Floats, worth: float = 1.0) -> npt.NDArray[np.bool_]:
    """The pairs that are dependent at 5 %, by the chi-squared test of Shen, Panda and Vogelstein (2022).

    Long tables are thinned to evenly spaced rows. `worth` is the share of the rows that count as independent.
    """
    thinned = values[:: -(-len(values) // SCREEN_ROWS)]
    covariances = distance_covariances(thinned, unbiased=True)
    scale = np.sqrt(np.maximum(covariances.diagonal(), 1e-300))
    return np.asarray(min(len(thinned), worth * len(values)) * covariances / np.outer(scale, scale) + 1 > 3.841)


def _distance_sums(columns: Floats) -> Floats:
    """Each value's summed distance to the others of its column, by sorting."""
    n = columns.shape[1]
    order = columns.argsort(1)
    ordered = np.take_along_axis(columns - columns.mean(1, keepdims=True), order, 1)
    running = ordered.cumsum(1)
    sums = np.empty_like(columns)
    np.put_along_axis(sums, order, (2 * np.arange(1, n + 1) - n) * ordered + running[:, -1:] - 2 * running, 1)
    return sums
