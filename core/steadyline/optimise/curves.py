"""Response curves: one setting runs through its range while the others stay put."""

import numpy as np
import polars as pl

from steadyline.dataset import Floats
from steadyline.optimise.question import RANGE
from steadyline.optimise.response import Response

_POINTS = 31


def ranges(response: Response) -> tuple[Floats, Floats]:
    """Each setting's lowest and highest value, in the data or today."""
    places = response.past.places(response.settings)
    return np.minimum(response.past.low[places], response.now), np.maximum(response.past.high[places], response.now)


def response_curves(response: Response, at: Floats) -> pl.DataFrame:
    """`setting`, `target`, `x`, `y` and its 90 % range, `low` to `high`."""
    count, size = len(at), len(response.targets)
    grids = np.linspace(*ranges(response), _POINTS).T
    rows = np.tile(at, (count, _POINTS, 1))
    rows[range(count), :, range(count)] = grids
    y = response.predict(rows.reshape(-1, count))
    return pl.DataFrame(
        {
            "setting": [name for name in response.settings for _ in range(_POINTS * size)],
            "target": response.targets * (count * _POINTS),
            "x": grids.repeat(size),
            "y": y.ravel(),
            "low": (y - RANGE * response.noise).ravel(),
            "high": (y + RANGE * response.noise).ravel(),
        }
    )
