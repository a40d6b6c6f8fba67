"""Cp and Cpk from the short-term sigma, Pp and Ppk from the overall SD, each with its 95 % interval."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, ndtr

from steadyline.dataset import Floats
from steadyline.spc.memory import Memory
from steadyline.spc.options import Limit
from steadyline.spc.points import Points

_Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Capability:
    count: int
    mean: float
    within: float
    overall: float
    indices: dict[str, Estimate]  # cp and pp need both limits; cpk and ppk need one
    outside: float | None  # the share of readings beyond the limits
    expected: float | None  # the same for a normal distribution with this mean and overall SD
    skewed: bool  # so far from normal that `expected` and the indices may mislead


def capability(values: Floats, points: Points, limit: Limit, known: Memory) -> Capability:
    """The intervals count autocorrelated readings as the fewer independent ones that they are worth."""
    n, mean, overall = len(values), float(values.mean()), float(values.std(ddof=1))
    within = float(np.nanmean(points.sigmas))
    lower = -math.inf if limit.lower is None else limit.lower
    upper = math.inf if limit.upper is None else limit.upper
    room = min(upper - mean, mean - lower)
    indices = {}
    for name, sigma, freedom in (("cp", within, points.freedom), ("pp", overall, (n - 1) / known.for_variance)):
        if math.isfinite(upper - lower):
            value = (upper - lower) / (6 * sigma)
            low, high = (value * math.sqrt(chdtri(freedom, tail) / freedom) for tail in (0.975, 0.025))
            indices[name] = Estimate(value, low, high)
        if math.isfinite(room):  # Bissell's approximation
            value = room / (3 * sigma)
            margin = _Z * math.sqrt(known.for_mean * (overall / sigma) ** 2 / (9 * n) + value**2 / (2 * freedom))
            indices[f"{name}k"] = Estimate(value, value - margin, value + margin)
    outside = float(((values < lower) | (values > upper)).mean())
    expected = float(ndtr((lower - mean) / overall) + ndtr((mean - upper) / overall))
    z = (values - mean) / overall
    noise = math.sqrt(6 * known.for_variance / n)
    skewed = abs(np.mean(z * z * z)) > max(1, 3 * noise) or np.mean((z * z) ** 2) - 3 > max(3, 6 * noise)
    if not indices:
        return Capability(n, mean, within, overall, indices, None, None, bool(skewed))
    return Capability(n, mean, within, overall, indices, outside, expected, bool(skewed))
