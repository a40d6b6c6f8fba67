"""Ridge regression that a slow drift cannot mislead.

Fouling, seasons and raw materials move a target slowly, and a regression then credits whichever inputs happened to
wander alike. Taking the slow part out of both sides leaves the real responses; the level is then set by recent rows.
"""

import numpy as np

from steadyline.dataset import Floats, Rows
from steadyline.models.contract import Part
from steadyline.models.graph import Graph
from steadyline.models.least_squares import Ridge
from steadyline.models.scaling import Scale, scaled_part
from steadyline.runtime.views import Lagged

DRIFT = 0.05  # what counts as slow, as a share of the training rows
_REMOVED = 0.9  # a little of the slow part stays, so that inputs that only ever step still get a weight
_RECENT = 2.5  # the level is an average over this many times what counts as slow
_BEYOND = 1.0  # SDs past its training range that a feature is followed; a failed sensor goes much further


class RidgePath:
    """Every shrinkage from one decomposition. `sources` numbers the input that each feature comes from."""

    def __init__(self, x: Floats, y: Floats, drift: float, sources: Rows) -> None:
        self.x_scale, self.y_scale = Scale.of(x), Scale.of(y)
        x, y = self.x_scale.apply(x), self.y_scale.apply(y)
        self.low, self.high = x.min(0) - _BEYOND, x.max(0) + _BEYOND
        self.x_level, self.y_level = (_recent(each, drift) if drift else each.mean(0) for each in (x, y))
        if drift:
            x, y = (each - _REMOVED * _smoothed(each, drift) for each in (x, y))
        self.emphasis = _emphasis(x, y, sources)
        self.ridge = Ridge(x * self.emphasis, y)

    def _weights(self, shrinkage: float) -> Floats:
        return self.ridge.weights(shrinkage) * self.emphasis[:, None]

    def predictions(self, x: Floats, shrinkages: Floats) -> Floats:
        """Shrinkages by rows by outputs."""
        z = self.x_scale.apply(x).clip(self.low, self.high) - self.x_level
        return self.y_scale.undo(np.array([z @ self._weights(each) for each in shrinkages]) + self.y_level)

    def part(self, view: Lagged, shrinkage: float) -> Part:
        weights = self._weights(shrinkage)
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
    return drift - _recent(drift, DRIFT)


def _emphasis(x: Floats, y: Floats, sources: Rows) -> Floats:
    """Shrink an input's features less, the more they moved the target together in a first fit."""
    weights, moved = Ridge(x, y).weights(0.1), np.empty(len(sources))
    for source in np.unique(sources):
        own = sources == source
        moved[own] = (x[:, own] @ weights[own]).std()
    return np.asarray(np.sqrt(moved / (np.sqrt((moved**2).mean()) or 1) + 0.1))


def _smoothed(values: Floats, share: float) -> Floats:
    from scipy.ndimage import uniform_filter1d

    width = max(int(len(values) * share), 3)
    return np.asarray(uniform_filter1d(uniform_filter1d(values.T, width), width)).T


def _recent(values: Floats, share: float) -> Floats:
    weights = np.exp(np.linspace(-1 / (_RECENT * share), 0, len(values)))
    level: Floats = weights @ values / weights.sum()
    return level
