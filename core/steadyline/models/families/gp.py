"""A Gaussian process that learns how much each input matters."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from steadyline.dataset import Floats
from steadyline.messages import msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.graph import Graph
from steadyline.models.kernels import Kernel, TwoScales, kernel_ridge, squared_distances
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
    kernel, noise = _most_likely(problem, x[rows], table.y[rows], settings)
    machine = kernel_ridge(kernel, x, table.y, noise)

    def write(graph: Graph, z: str) -> str:
        logged = graph.op("Log", graph.op("Add", graph.op("Max", graph.op("Sub", z, low), np.array(0.0)), knee))
        mixed = graph.op("Add", graph.op("Mul", z, 1 - skewed), graph.op("Mul", logged, skewed))
        return machine.write(graph, graph.op("Mul", graph.op("Sub", mixed, scale.centre), scale.factor))

    return Fit((table.part(lambda z: machine.forward(scale.apply(bent(z))), write),), notes=table.notes)


def _most_likely(problem: Problem, x: Floats, y: Floats, settings: Values) -> tuple[Kernel | TwoScales, float]:
    """The kernel and the noise ratio that maximise the marginal likelihood, with the amplitude profiled out.

    The search is over logs: each scale's stretches, which have a normal prior of SD `freedom` about their mean, then
    the variances of the fine scale, if there is one, and of the noise.
    """
    from scipy.linalg import cho_factor, lapack
    from scipy.optimize import minimize

    (n, inputs), outputs = x.shape, y.shape[1]
    freedom, scales = settings["freedom"], settings["scales"]

    def read(logs: Floats) -> tuple[Floats, Floats]:
        return logs[:-scales].reshape(scales, inputs), np.exp(np.append(0, logs[-scales:]))

    def cost(logs: Floats) -> tuple[Any, Floats]:
        stretches, variances = read(logs)
        apart, stretched = stretches - stretches.mean(1, keepdims=True), x * np.exp(stretches)[:, None]
        distances = [np.sqrt(squared_distances(z, z)) for z in stretched]
        decays = [variance * np.exp(-r) for variance, r in zip(variances, distances, strict=False)]
        parts = [(1 + r) * decay for r, decay in zip(distances, decays, strict=True)]
        factor = cho_factor(sum(parts, variances[-1] * np.eye(n)), check_finite=False)[0]
        upper = np.triu(lapack.dpotri(factor)[0])
        inverse = upper + upper.T - np.diag(upper.diagonal())
        alpha = inverse @ y
        misfit = max(float((alpha * y).sum()), 1e-12)
        pull = (inverse - n / misfit * alpha @ alpha.T) / 2
        slopes = apart / freedom**2
        for slope, z, decay in zip(slopes, stretched, decays, strict=True):
            weighted = pull * decay
            slope += 2 * ((z * (weighted @ z)).sum(0) - weighted.sum(1) @ z**2)
        value = n / 2 * np.log(misfit / outputs) + np.log(factor.diagonal()).sum() + (apart**2).sum() / (2 * freedom**2)
        return value / n, np.append(slopes, [*(np.vdot(pull, p) for p in parts[1:]), variances[-1] * pull.trace()]) / n

    def on_time(logs: Floats) -> None:
        if problem.late:
            raise StopIteration

    start = np.log([*np.repeat([0.8, 3][:scales], inputs) / np.sqrt(inputs), *[0.1, 0.05][-scales:]])
    bounds = [(-7, 3)] * (scales * inputs) + [(-12, 5)] * scales
    limit = {"maxfun": 10 + 10 * scales}
    with threadpool_limits(1):  # on matrices this small, threads gain little and stall on a busy computer
        found = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, callback=on_time, options=limit)
    stretches, variances = read(found.x)
    broad, *fine = (Kernel(np.exp(each), rough=True) for each in stretches)
    return TwoScales(broad, fine[0], variances[1]) if fine else broad, float(variances[-1])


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
            Setting("scales", msg("Scales of detail"), 2, 1, 2, help=msg("2 adds local detail to the broad trends.")),
            Setting("rows", msg("Rows that set the smoothness"), 400, 20, 2000),
            MEMORY,
        ),
        order=35,
    ),
)
