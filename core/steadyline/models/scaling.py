"""Standardising, in the library's function and inside the ONNX alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from steadyline.dataset import Floats
from steadyline.models.contract import Part
from steadyline.models.graph import DOUBLE, FLOAT, Graph
from steadyline.runtime.views import View

Array = npt.NDArray[Any]


@dataclass(frozen=True)
class Scale:
    centre: Floats
    spread: Floats  # zero for a constant column, which then scales to zero whatever it later holds

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        centre = values.mean(0)
        blocks = (values[first : first + 4096] - centre for first in range(0, len(values), 4096))
        spread = np.sqrt(np.sum([np.einsum("ij,ij->j", block, block) for block in blocks], axis=0) / len(values))
        return cls(centre, np.where(spread > 1e-13 * np.abs(centre), spread, 0.0))

    @property
    def factor(self) -> Floats:
        return np.divide(1.0, self.spread, out=np.zeros_like(self.spread), where=self.spread > 0)

    def apply(self, values: Floats) -> Floats:
        scaled = values - self.centre
        scaled *= self.factor
        return scaled

    def undo(self, values: Array) -> Floats:
        return values.astype(np.float64) * self.spread + self.centre


def scaled_part(
    view: View,
    x_scale: Scale,
    y_scale: Scale,
    forward: Callable[[Array], Array],
    write: Callable[[Graph, str], str],
    single: bool = False,
) -> Part:
    """Wrap a function of standardised values. With `single` it works in float32.

    Scaling is always float64 and comes first, so that a large totaliser keeps its last digits.
    """

    def whole(x: Floats) -> Floats:
        z = x_scale.apply(x)
        return y_scale.undo(forward(z.astype(np.float32) if single else z).reshape(len(x), len(y_scale.centre)))

    def write_whole(graph: Graph, x: str) -> str:
        z = graph.op("Mul", graph.op("Sub", x, x_scale.centre), x_scale.factor)
        y = graph.op("Cast", write(graph, graph.op("Cast", z, to=FLOAT)), to=DOUBLE) if single else write(graph, z)
        return graph.op("Add", graph.op("Mul", y, y_scale.spread), y_scale.centre)

    return Part(view, whole, write_whole)
