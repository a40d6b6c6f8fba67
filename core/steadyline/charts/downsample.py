"""Few enough rows to draw, with every spike kept."""

import numpy as np

from steadyline.dataset import Floats, Rows


def extremes(*series: Floats, points: int = 2000) -> Rows:
    """About `points` rows a series: the ends, and the lowest and highest row of each equal stretch."""
    n = len(series[0])
    if n <= points:
        return np.arange(n)
    width = -(-2 * n // points)
    kept = [np.array([0, n - 1])]
    for values in series:
        stretches = np.pad(values, (0, -n % width), mode="edge").reshape(-1, width)
        first = np.arange(len(stretches)) * width
        gaps = np.isnan(stretches)
        kept += [
            first + np.where(gaps, np.inf, stretches).argmin(1),
            first + np.where(gaps, -np.inf, stretches).argmax(1),
        ]
    return np.unique(np.minimum(np.concatenate(kept), n - 1))
