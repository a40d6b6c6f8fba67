"""Ridge regression that a slow drift cannot mislead.

Fouling, seasons and raw materials move a target slowly, and a regression then credits whichever inputs happened to
wander alike. Taking the slow part out of both sides leaves the real responses; the level is then set by recent rows.
"""

import numpy as np

from steadyline.dataset import Floats
from steadyline.models.contract import Part
from steadyline.models.graph import Graph
from steadyline.models.least_squares import Ridge
from steadyline.models.scaling import Scale, scaled_part
from steadyline.runtime.views import Lagged

DRIFT = 0.05  # what counts as slow, as a share of the training rows
_REMOVED = 0.9  # a little of the slow part stays, so that inputs that only ever step still get a weight
_RECENT = 0.12
_BEYOND = 1.0  # SDs past its training range that a feature is followed; a failed sensor goes much further


class RidgePath:
    """Every shrinkage from one decomposition. With `drift` 0 it is plain ridge regression."""

    def __init__(self, x: Floats, y: Floats, drift: float) -> None:
        self.x_scale, self.y_scale = Scale.of(x), Scale.of(y)
        x, y = self.x_scale.apply(x), self.y_scale.apply(y)
        self.low, self.high = x.min(0) - _BEYOND, x.max(0) + _BEYOND
        self.x_level, self.y_level = (_recent(each) if drift else each.mean(0) for each in (x, y))
        if drift:
            x, y = (each - _REMOVED * _smoothed(each, drift) for each in (x, y))
        self.ridge = Ridge(x, y)

    def predictions(self, x: Floats, shrinkages: Floats) -> list[Floats]:
        z = self.x_scale.apply(x).clip(self.low, self.high) - self.x_level
        return [self.y_scale.undo(z @ self.ridge.weights(each) + self.y_level) for each in shrinkages]

    def part(self, view: Lagged, shrinkage: float) -> Part:
        weights = self.ridge.weights(shrinkage)
        constant = self.y_level - self.x_level @ weights

        def write(graph: Graph, z: str) -> str:
            held = graph.op("Min", graph.op("Max", z, self.low), self.high)
            return graph.op("Add", graph.op("MatMul", held, weights), constant)

        def forward(z: Floats) -> Floats:
            return np.asarray(z.clip(self.low, self.high) @ weights + constant)

        return scaled_part(view, self.x_scale, self.y_scale, forward, write)


def slow_part(residuals: Floats) -> Floats:
    """How far the drift stood from its recent level at each row."""
    drift = _smoothed(residuals, DRIFT)
    return drift - _recent(drift)


def _smoothed(values: Floats, share: float) -> Floats:
    from scipy.ndimage import uniform_filter1d

    width = max(int(len(values) * share), 3)
    return np.asarray(uniform_filter1d(uniform_filter1d(values.T, width), width)).T


def _recent(values: Floats) -> Floats:
    weights = np.exp(np.linspace(-1 / _RECENT, 0, len(values)))
    level: Floats = weights @ values / weights.sum()
    return level
