"""The eight Nelson rules and a CUSUM. Each marks the point that completes its pattern; none reaches across a stop."""

from collections.abc import Callable, Iterable

import numpy as np

from steadyline.dataset import Floats, Rows
from steadyline.prepare.step import Mask

CUSUM_CHANCE = 0.0027  # the share of independent points that the CUSUM marks
_SLACK, _DECISION = 0.35, 6.3  # sigmas


def nelson(z: Floats, rules: Iterable[int], age: Rows | None = None) -> dict[int, Mask]:
    """`z` is each point's distance from the centre in sigmas; `age` counts the points before it since the last stop."""
    since = np.arange(len(z)) if age is None else age
    step = np.where(since > 0, np.sign(np.diff(z, prepend=0)), 0)

    def among(marked: Mask, wanted: int, last: int) -> Mask:
        total = np.concatenate([[0], np.cumsum(marked)])
        here = np.arange(1, len(z) + 1)
        return np.asarray(total[here] - total[here - np.minimum(last, since + 1)] >= wanted)

    def one_side(values: Floats, beyond: float, wanted: int, last: int) -> Mask:
        high, low = values > beyond, values < -beyond
        return (high & among(high, wanted, last)) | (low & among(low, wanted, last))

    patterns: dict[int, Callable[[], Mask]] = {
        1: lambda: np.abs(z) > 3,
        2: lambda: one_side(z, 0, 9, 9),
        3: lambda: one_side(step, 0, 5, 5),
        4: lambda: among(step * np.roll(step, 1) * (since > 1) < 0, 12, 12),
        5: lambda: one_side(z, 2, 2, 3),
        6: lambda: one_side(z, 1, 4, 5),
        7: lambda: among(np.abs(z) < 1, 15, 15),
        8: lambda: among(np.abs(z) > 1, 8, 8) & among(z > 1, 1, 8) & among(z < -1, 1, 8),
        9: lambda: cusum(z, since),
    }
    return {rule: patterns[rule]() for rule in rules}


def cusum(z: Floats, age: Rows) -> Mask:
    """Page's two-sided cumulative sum, tuned to a shift of 0.7 sigma. It starts again after each alarm and stop."""
    marked, above, below = np.zeros(len(z), dtype=bool), 0.0, 0.0
    for point, (value, goes_on) in enumerate(zip(z.tolist(), (age > 0).tolist(), strict=True)):
        above = (above if goes_on and above > 0 else 0.0) + value - _SLACK
        below = (below if goes_on and below > 0 else 0.0) - value - _SLACK
        if above > _DECISION or below > _DECISION:
            marked[point], above, below = True, 0.0, 0.0
    return marked


def episodes(marked: Mask, gap: int = 1) -> tuple[Rows, Rows]:
    """The first and last point of each run of marks. Marks at most `gap` points apart belong to one run."""
    at = np.flatnonzero(marked)
    return at[np.diff(at, prepend=-gap - 1) > gap], at[np.diff(at, append=len(marked) + gap) > gap]
