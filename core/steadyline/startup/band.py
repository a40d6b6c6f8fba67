"""The band around a reference, from the errors that the same method made on batches it had not seen."""

import numpy as np
from scipy.special import stdtrit

from steadyline.dataset import Floats
from steadyline.startup.averages import bridged

LEVEL = 0.9
_HALF_LIFE = 12.0  # batches
_NARROWEST = 0.4  # as a share of the mean width, so that a step at which all batches agreed still has a band
_FEWEST = 4
_SMALL_SAMPLE = 0.1  # the level is raised by this over the count, since the same errors also set the shape


def half_width(errors: Floats, learnt_from: Floats) -> Floats:
    """For each step. `errors` are batches by steps, oldest first; `learnt_from` counts the batches behind each.

    The shape is each step's recent root-mean-square error. It is scaled until it holds `LEVEL` of the errors.
    """
    seen = np.isfinite(errors).any(1)
    if not (count := int(seen.sum())):
        return np.zeros(errors.shape[1])
    doubt = 1 + 1 / learnt_from[seen, None]  # an early reference erred more because it rested on few batches
    sizes = np.abs(errors[seen]) * np.sqrt(doubt[-1] / doubt)
    known = np.isfinite(sizes)
    weight = 0.5 ** (np.arange(count)[::-1, None] / _HALF_LIFE) * known
    with np.errstate(invalid="ignore"):
        shape = bridged(np.sqrt(_smoothed(np.nansum(sizes**2 * weight, axis=0)) / _smoothed(weight.sum(0))))
    shape = np.maximum(shape, _NARROWEST * shape.mean())
    if count < _FEWEST or not shape.any():
        return np.asarray((shape + shape.mean()) / 2 * stdtrit(2 * count + 1, (1 + LEVEL) / 2))
    level = LEVEL + _SMALL_SAMPLE / count
    return np.asarray(shape * np.quantile((sizes / shape)[known], level, weights=weight[known], method="inverted_cdf"))


def _smoothed(values: Floats) -> Floats:
    return np.convolve(np.pad(values, 1, mode="edge"), [0.25, 0.5, 0.25], mode="valid")
