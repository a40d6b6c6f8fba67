"""Kernel machines: a weighted sum of similarities to stored rows."""

from dataclasses import dataclass

import numpy as np

from steadyline.dataset import Floats
from steadyline.models.graph import Graph
from steadyline.models.tabular import thinned

_CENTRES = 800
_BLOCK = 1024


@dataclass(frozen=True)
class Kernel:
    """With r the distance after stretching: exp(-r²), or if `rough` the Matérn kernel (1 + r) exp(-r)."""

    stretch: Floats  # for each feature
    rough: bool = False

    def __call__(self, a: Floats, b: Floats) -> Floats:
        squared = squared_distances(a * self.stretch, b * self.stretch)
        if not self.rough:
            return np.exp(np.negative(squared, out=squared), out=squared)
        r = np.sqrt(squared, out=squared)
        return np.asarray((1 + r) * np.exp(-r))

    def write(self, graph: Graph, z: str, centres: Floats) -> str:
        a, b = graph.op("Mul", z, self.stretch), centres * self.stretch
        own = graph.op("MatMul", graph.op("Mul", a, a), np.ones((b.shape[1], 1)))
        squared = graph.op("Add", graph.op("Add", graph.op("MatMul", a, -2 * b.T), (b**2).sum(1)), own)
        if not self.rough:
            return graph.op("Exp", graph.op("Neg", squared))
        r = graph.op("Sqrt", graph.op("Abs", squared))
        return graph.op("Mul", graph.op("Add", r, np.array(1.0)), graph.op("Exp", graph.op("Neg", r)))


@dataclass(frozen=True)
class TwoScales:
    """Broad trends, and beside them local detail that may hang on other features."""

    broad: Kernel
    fine: Kernel
    detail: float  # the variance of the fine part, over the broad one's

    def __call__(self, a: Floats, b: Floats) -> Floats:
        return self.broad(a, b) + self.detail * self.fine(a, b)

    def write(self, graph: Graph, z: str, centres: Floats) -> str:
        fine = graph.op("Mul", self.fine.write(graph, z, centres), np.array(self.detail))
        return graph.op("Add", self.broad.write(graph, z, centres), fine)


@dataclass(frozen=True)
class Machine:
    kernel: Kernel | TwoScales
    centres: Floats
    weights: Floats  # centres by outputs
    constant: Floats

    def forward(self, z: Floats) -> Floats:
        blocks = (self.kernel(z[first : first + _BLOCK], self.centres) for first in range(0, len(z), _BLOCK))
        return np.concatenate([block @ self.weights for block in blocks]) + self.constant

    def write(self, graph: Graph, z: str) -> str:
        return graph.op(
            "Add", graph.op("MatMul", self.kernel.write(graph, z, self.centres), self.weights), self.constant
        )


def squared_distances(a: Floats, b: Floats) -> Floats:
    squared = a @ (-2 * b.T)
    squared += (b**2).sum(1)
    squared += (a**2).sum(1, keepdims=True)
    return np.abs(squared, out=squared)


def kernel_ridge(kernel: Kernel | TwoScales, x: Floats, y: Floats, ridge: float) -> Machine:
    """Exact on few rows, and on a spread of centres (Nyström) on many."""
    from scipy.linalg import cho_factor, cho_solve

    if len(x) <= 2 * _CENTRES:
        centres, system, right = x, kernel(x, x) + ridge * np.eye(len(x)), y
    else:
        centres = x[thinned(np.arange(len(x)), _CENTRES, 0)]
        system, right = ridge * kernel(centres, centres), np.zeros((_CENTRES, y.shape[1]))
        for first in range(0, len(x), _BLOCK):
            block = kernel(x[first : first + _BLOCK], centres)
            system += block.T @ block
            right += block.T @ y[first : first + _BLOCK]
        system += 1e-11 * np.trace(system) / _CENTRES * np.eye(_CENTRES)
    return Machine(kernel, centres, cho_solve(cho_factor(system, check_finite=False), right), np.zeros(y.shape[1]))
