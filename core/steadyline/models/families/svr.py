"""Support-vector regression with a Gaussian kernel, in its classic and its least-squares form."""

import numpy as np

from steadyline.dataset import Floats
from steadyline.messages import msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.graph import Graph
from steadyline.models.settings import Setting, Values
from steadyline.models.tabular import MEMORY, Table, tabulate, thinned

_CLASSIC_ROWS = 4000
_SQUARED_ROWS = 30_000
_CENTRES = 800
_BLOCK = 2048


def _learn(problem: Problem, settings: Values) -> Fit:
    classic = settings["loss"] == "margin"
    table = tabulate(problem, settings, _CLASSIC_ROWS if classic else _SQUARED_ROWS)
    gamma = 1 / (max(int((table.x_scale.spread > 0).sum()), 1) * settings["width"] ** 2)
    centres, weights, constant = (_classic if classic else _squared)(table, gamma, settings)

    def forward(z: Floats) -> Floats:
        blocks = [_kernel(z[first : first + _BLOCK], centres, gamma) @ weights for first in range(0, len(z), _BLOCK)]
        return np.concatenate(blocks) + constant

    def write(graph: Graph, z: str) -> str:
        cross = graph.op("Add", graph.op("MatMul", z, 2 * gamma * centres.T), -gamma * (centres**2).sum(1))
        own = graph.op("MatMul", graph.op("Mul", z, z), np.full((centres.shape[1], 1), gamma))
        return graph.op("Add", graph.op("MatMul", graph.op("Exp", graph.op("Sub", cross, own)), weights), constant)

    return Fit((table.part(forward, write),), notes=table.notes)


def _kernel(a: Floats, b: Floats, gamma: float) -> Floats:
    exponent = a @ (2 * gamma * b.T)
    exponent -= gamma * (b**2).sum(1)
    exponent -= gamma * (a**2).sum(1, keepdims=True)
    return np.exp(exponent, out=exponent)


def _classic(table: Table, gamma: float, settings: Values) -> tuple[Floats, Floats, Floats]:
    from sklearn.svm import SVR

    weights, constant = np.zeros_like(table.y), np.zeros(table.y.shape[1])
    for output, y in enumerate(table.y.T):
        machine = SVR(C=settings["cost"], epsilon=settings["margin"], gamma=gamma).fit(table.x, y)
        weights[machine.support_, output], constant[output] = machine.dual_coef_[0], machine.intercept_[0]
    used = weights.any(1) | (np.arange(len(weights)) == 0)
    return table.x[used], weights[used], constant


def _squared(table: Table, gamma: float, settings: Values) -> tuple[Floats, Floats, Floats]:
    """Kernel ridge regression: exact on few rows, and on a spread of centres (Nyström) on many."""
    from scipy.linalg import cho_factor, cho_solve

    x, y, ridge = table.x, table.y, 1 / settings["cost"]
    if len(x) <= 2 * _CENTRES:
        centres, system = x, _kernel(x, x, gamma) + ridge * np.eye(len(x))
    else:
        centres = x[thinned(np.arange(len(x)), _CENTRES, 0)]
        system, y = ridge * _kernel(centres, centres, gamma), np.zeros((_CENTRES, y.shape[1]))
        for first in range(0, len(x), _BLOCK):
            block = _kernel(x[first : first + _BLOCK], centres, gamma)
            system += block.T @ block
            y += block.T @ table.y[first : first + _BLOCK]
        system += 1e-11 * np.trace(system) / _CENTRES * np.eye(_CENTRES)
    return centres, cho_solve(cho_factor(system, check_finite=False), y), np.zeros(y.shape[1])


FAMILIES = (
    Family(
        "svr",
        msg("SVR"),
        msg("Support vectors: smooth curves from few rows."),
        _learn,
        (
            Setting("cost", msg("Cost of errors (C)"), 3.0, 1e-3, 1e5, sweep=(0.1, 0.3, 1, 3, 10, 30), log=True),
            Setting("width", msg("Smoothness"), 1.5, 0.05, 100, sweep=(0.5, 1, 1.5, 3, 6), log=True),
            Setting("margin", msg("Error tolerated (SD)"), 0.1, 0, 2, sweep=(0.02, 0.05, 0.1, 0.2)),
            Setting("loss", msg("Form"), "margin", options={"margin": msg("Classic"), "squared": msg("Least squares")}),
            MEMORY,
        ),
        order=30,
    ),
)
