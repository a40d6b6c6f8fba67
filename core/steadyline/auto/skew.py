"""A square root that straightens a lopsided target.

An impurity or an emission sits near a floor and moves further the higher it is. Its root answers the inputs more
evenly, and a model of the root never predicts far below the floor. A purity near its ceiling is mirrored first.
"""

from dataclasses import dataclass, replace

import numpy as np

from steadyline.dataset import Floats
from steadyline.models.contract import Part
from steadyline.models.graph import Graph
from steadyline.models.scaling import Scale

_MARGIN = 0.05  # SDs between the lowest value seen and the floor
_LOPSIDED = 0.25


def lopsided(y: Floats) -> bool:
    return bool(np.abs(_skewness(y)).max() > _LOPSIDED)


def _skewness(y: Floats) -> Floats:
    return np.asarray((Scale.of(y).apply(y) ** 3).mean(0))


@dataclass(frozen=True)
class Root:
    side: Floats  # for each output: 1 where its long tail is the upper one, else -1
    floor: Floats

    @classmethod
    def of(cls, y: Floats) -> "Root":
        side = np.where(_skewness(y) < 0, -1.0, 1.0)
        return cls(side, (side * y).min(0) - _MARGIN * y.std(0))

    def apply(self, y: Floats) -> Floats:
        return np.sqrt(np.maximum(self.side * y - self.floor, 0))

    def undo(self, roots: Floats) -> Floats:
        return np.asarray(self.side * (np.maximum(roots, 0) ** 2 + self.floor))

    def around(self, part: Part) -> Part:
        """A part that predicts roots, turned into one that predicts the target."""

        def write(graph: Graph, x: str) -> str:
            roots = graph.op("Max", part.write(graph, x), np.array(0.0))
            return graph.op("Mul", graph.op("Add", graph.op("Mul", roots, roots), self.floor), self.side)

        return replace(part, forward=lambda x: self.undo(part.forward(x)), write=write)
