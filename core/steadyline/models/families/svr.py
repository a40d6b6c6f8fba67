"""Support-vector regression with a Gaussian kernel, in its classic and its least-squares form."""

import numpy as np

from steadyline.messages import msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.kernels import Kernel, Machine, kernel_ridge
from steadyline.models.settings import Setting, Values
from steadyline.models.tabular import MEMORY, Table, tabulate

_CLASSIC_ROWS = 4000
_SQUARED_ROWS = 30_000


def _learn(problem: Problem, settings: Values) -> Fit:
    classic = settings["loss"] == "margin"
    table = tabulate(problem, settings, _CLASSIC_ROWS if classic else _SQUARED_ROWS)
    varying = max(int((table.x_scale.spread > 0).sum()), 1)
    kernel = Kernel(np.full(table.x.shape[1], 1 / (np.sqrt(varying) * settings["width"])))
    machine = (
        _classic(kernel, table, settings) if classic else kernel_ridge(kernel, table.x, table.y, 1 / settings["cost"])
    )
    return Fit((table.part(machine.forward, machine.write),), notes=table.notes)


def _classic(kernel: Kernel, table: Table, settings: Values) -> Machine:
    from sklearn.svm import SVR

    weights, constant = np.zeros_like(table.y), np.zeros(table.y.shape[1])
    for output, y in enumerate(table.y.T):
        fitted = SVR(C=settings["cost"], epsilon=settings["margin"], gamma=1.0).fit(table.x * kernel.stretch, y)
        weights[fitted.support_, output], constant[output] = fitted.dual_coef_[0], fitted.intercept_[0]
    used = weights.any(1) | (np.arange(len(weights)) == 0)
    return Machine(kernel, table.x[used], weights[used], constant)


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
