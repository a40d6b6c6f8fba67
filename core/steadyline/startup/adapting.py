"""A mean curve that moves with a batch's initial conditions."""

import numpy as np

from steadyline.dataset import Floats
from steadyline.startup.averages import recent, weighted

FEWEST_BATCHES = 8
_MOST = 3  # conditions
_BATCHES_EACH = 5
_SHRINKAGE = 0.3  # in batches
_GAIN = 0.9  # a condition must cut the leave-one-out error to this share


def adapt(curves: Floats, initial: Floats) -> tuple[Floats, Floats, Floats]:
    """The usual conditions, the curve for them, and each condition's slope at each step.

    The slopes are ridge regressions; what they leave over is recency-weighted, so that drift is still followed.
    """
    usual, spread = initial.mean(0), initial.std(0)
    spread = np.where(spread > 1e-12 * np.abs(usual), spread, np.inf)
    terms = np.column_stack([np.ones(len(initial)), (initial - usual) / spread])
    penalty = np.diag([1e-12] + [_SHRINKAGE] * initial.shape[1])
    squares = np.einsum("bs,bi,bj->sij", np.isfinite(curves), terms, terms) + penalty
    slopes = np.linalg.solve(squares, (np.nan_to_num(curves).T @ terms)[..., None])[:, 1:, 0].T
    return usual, recent(curves - terms[:, 1:] @ slopes)[-1], slopes / spread[:, None]


def select(curves: Floats, initial: Floats) -> list[int]:
    """Columns of `initial`, added one at a time while each clearly lowers the leave-one-out error."""
    deviations = np.nan_to_num(curves - weighted(curves)[-1])
    spread = initial.std(0)
    scaled = (initial - initial.mean(0)) / np.where(spread > 0, spread, 1)

    def error(columns: list[int]) -> float:
        terms = np.column_stack([np.ones(len(scaled)), scaled[:, columns]])
        inverse = np.linalg.pinv(terms)
        leverage = np.minimum(np.einsum("bi,ib->b", terms, inverse), 0.99)
        return float(np.linalg.norm((deviations - terms @ (inverse @ deviations)) / (1 - leverage)[:, None]))

    chosen: list[int] = []
    left = np.flatnonzero(spread > 1e-12 * np.abs(initial).max(0)).tolist()
    while left and len(chosen) < min(_MOST, len(curves) // _BATCHES_EACH):
        best = min(left, key=lambda column: error([*chosen, column]))
        if not error([*chosen, best]) < _GAIN * error(chosen):
            break
        chosen.append(best)
        left.remove(best)
    return chosen
