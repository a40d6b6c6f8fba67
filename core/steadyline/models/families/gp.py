"""A Gaussian process that learns how much each input matters."""

from typing import Any

import numpy as np

from steadyline.dataset import Floats
from steadyline.messages import msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.graph import Graph
from steadyline.models.kernels import Kernel, kernel_ridge, squared_distances
from steadyline.models.scaling import Scale
from steadyline.models.settings import Setting, Values
from steadyline.models.tabular import MEMORY, tabulate, thinned

_SKEWED = 1.5


def _learn(problem: Problem, settings: Values) -> Fit:
    table = tabulate(problem, settings, most_rows=20_000)
    # An input with a long upper tail, such as an age, is read on a log scale.
    low = table.x.min(0)
    skewed = ((table.x**3).mean(0) > _SKEWED).astype(float)
    knee = np.maximum(0.1 * (np.median(table.x, 0) - low), 0.01)

    def bent(z: Floats) -> Floats:
        return np.where(skewed, np.log(np.maximum(z - low, 0) + knee), z)

    scale = Scale.of(bent(table.x))
    x = scale.apply(bent(table.x))
    rows = thinned(np.arange(len(x)), settings["rows"], problem.seed)
    stretch, noise = _most_likely(x[rows], table.y[rows], settings["freedom"])
    machine = kernel_ridge(Kernel(stretch, rough=True), x, table.y, noise)

    def write(graph: Graph, z: str) -> str:
        logged = graph.op("Log", graph.op("Add", graph.op("Max", graph.op("Sub", z, low), np.array(0.0)), knee))
        mixed = graph.op("Add", graph.op("Mul", z, 1 - skewed), graph.op("Mul", logged, skewed))
        return machine.write(graph, graph.op("Mul", graph.op("Sub", mixed, scale.centre), scale.factor))

    return Fit((table.part(lambda z: machine.forward(scale.apply(bent(z))), write),), notes=table.notes)


def _most_likely(x: Floats, y: Floats, freedom: float) -> tuple[Floats, float]:
    """Each input's stretch and the noise ratio that maximise the marginal likelihood, with the amplitude profiled out.

    The log stretches have a normal prior of SD `freedom` about their mean.
    """
    from scipy.linalg import cho_factor, cho_solve
    from scipy.optimize import minimize

    n, outputs = y.shape

    def cost(logs: Floats) -> tuple[Any, Floats]:
        z, noise, apart = x * np.exp(logs[:-1]), np.exp(logs[-1]), logs[:-1] - logs[:-1].mean()
        r = np.sqrt(squared_distances(z, z))
        decay = np.exp(-r)
        factor = cho_factor((1 + r) * decay + noise * np.eye(n), check_finite=False)
        inverse = cho_solve(factor, np.eye(n), check_finite=False)
        alpha = inverse @ y
        misfit = max(float((alpha * y).sum()), 1e-12)
        pull = (inverse - n / misfit * alpha @ alpha.T) / 2
        weighted = pull * decay
        slopes = 2 * ((z * (weighted @ z)).sum(0) - weighted.sum(1) @ z**2) + apart / freedom**2
        value = n / 2 * np.log(misfit / outputs) + np.log(factor[0].diagonal()).sum() + apart @ apart / (2 * freedom**2)
        return value / n, np.append(slopes, noise * pull.trace()) / n

    start = np.log([*[1 / np.sqrt(x.shape[1])] * x.shape[1], 0.05])
    bounds = [(-7, 3)] * x.shape[1] + [(-12, 5)]
    found = np.exp(minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxfun": 20}).x)
    return found[:-1], float(found[-1])


FAMILIES = (
    Family(
        "gp",
        msg("Gaussian process"),
        msg("Smooth curves from a few hundred rows; it learns which inputs matter."),
        _learn,
        (
            Setting(
                "freedom", msg("How much inputs may differ in weight"), 1.5, 0.1, 10, sweep=(0.3, 0.7, 1.5, 3), log=True
            ),
            Setting("rows", msg("Rows that set the smoothness"), 400, 20, 2000),
            MEMORY,
        ),
        order=35,
    ),
)
