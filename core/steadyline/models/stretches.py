"""Training data for recurrent networks: stretches cut from the signals as they are needed, never all the windows.

A stretch is a window of warm-up and then `span` rows, each of which has a loss. One pass thus teaches `span`
targets, where a pass over one window teaches one.
"""

import numpy as np

from steadyline.dataset import Rows
from steadyline.models.contract import Problem
from steadyline.models.scaling import Array, Scale
from steadyline.models.tabular import thinned
from steadyline.runtime.views import Window


class Stretches:
    def __init__(self, problem: Problem, view: Window, span: int) -> None:
        self.view, self.span, self.start = view, span, problem.signals.start
        sample = thinned(problem.train, 50_000, 0)
        self.x_scale = Scale.of(problem.signals.x[sample[:, None], view.columns])
        self.y_scale = Scale.of(problem.y[sample])
        end = int(max(problem.train[-1], problem.validation.max(initial=0))) + 1
        self.z = np.empty((end, len(view.columns)), np.float32)
        for i, column in enumerate(view.columns):
            self.z[:, i] = (problem.signals.x[:end, column] - self.x_scale.centre[i]) * self.x_scale.factor[i]
        self.y = np.nan_to_num(self.y_scale.apply(problem.y[:end])).astype(np.float32)
        self.train, self.validation = problem.train, problem.validation
        self.trained, self.watched = (np.isin(np.arange(end), rows) for rows in (self.train, self.validation))

    def draw(self, count: int, random: np.random.Generator) -> tuple[Array, Array, Array]:
        """Stretches around training rows picked at random: inputs, targets, and which of the targets count."""
        anchors = random.choice(self.train, count)
        return self._cut(anchors, anchors - random.integers(self.span, size=count), self.trained)

    def watch(self, most_rows: int = 4096) -> tuple[Array, Array, Array]:
        """Stretches that tile the validation rows, or a spread of them."""
        tiles = np.column_stack([self.start[self.validation], self.validation // self.span])
        anchors = self.validation[np.unique(tiles, axis=0, return_index=True)[1]]
        anchors = thinned(anchors, max(most_rows // self.span, 1), 0)
        return self._cut(anchors, anchors // self.span * self.span, self.watched)

    def _cut(self, anchors: Rows, first: Rows, allowed: Array) -> tuple[Array, Array, Array]:
        start = self.start[anchors, None]
        wanted = first[:, None] + np.arange(-self.view.history, self.span)
        at = wanted.clip(start, len(self.z) - 1)
        scored = at[:, self.view.history :]
        counts = (scored == wanted[:, self.view.history :]) & (self.start[scored] == start) & allowed[scored]
        return self.z[at], self.y[scored], counts[:, :, None]
