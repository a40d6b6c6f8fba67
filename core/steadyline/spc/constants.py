"""The control chart constants, for a subgroup of any size."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import ndtr

from steadyline.dataset import Floats, Rows

_STEP = 0.05


@cache
def _range_moments(size: int) -> tuple[float, float]:
    """The mean and SD of the range of `size` standard normal readings.

    They are rounded to the three decimals of the printed tables, so that results agree with a hand calculation.
    """
    nodes, weights = np.polynomial.legendre.leggauss(100)
    x, width, weights = np.arange(-8, 8, _STEP)[:, None], 7 * (nodes + 1), 7 * weights
    density = np.exp(-(x**2) / 2) / math.sqrt(2 * math.pi)
    wider = 1 - size * (density * (ndtr(x + width) - ndtr(x)) ** (size - 1)).sum(axis=0) * _STEP
    mean, square = wider @ weights, 2 * width * wider @ weights
    return round(float(mean), 3), round(math.sqrt(square - mean**2), 3)


def d2(size: int) -> float:
    return _range_moments(size)[0]


def d3(size: int) -> float:
    return _range_moments(size)[1]


def c4(size: int) -> float:
    """The mean of the sample SD of `size` standard normal readings."""
    return math.sqrt(2 / (size - 1)) * math.exp(math.lgamma(size / 2) - math.lgamma((size - 1) / 2))


def c5(size: int) -> float:
    """The SD of that sample SD."""
    return math.sqrt(1 - c4(size) ** 2)


def each(constant: Callable[[int], float], sizes: Rows) -> Floats:
    """`constant` for each of `sizes`; NaN for a subgroup of one."""
    distinct, where = np.unique(sizes, return_inverse=True)
    return np.array([constant(int(size)) if size > 1 else np.nan for size in distinct])[where]
