"""Linear, polynomial and partial-least-squares regression: the models that have an equation."""

from itertools import combinations_with_replacement
from math import comb
from typing import Any

import numpy as np

from steadyline.dataset import Floats
from steadyline.messages import Message, msg
from steadyline.models.contract import Equation, Family, Fit, Problem
from steadyline.models.graph import Graph
from steadyline.models.least_squares import Ridge, exact
from steadyline.models.scaling import Scale
from steadyline.models.settings import Setting, Values
from steadyline.models.tabular import MEMORY, Table, tabulate

_PRODUCTS = 300
_SHRINKAGE = Setting(
    "shrinkage",
    msg("Shrinkage"),
    0.0,
    0,
    100,
    sweep=(1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0),
    log=True,
    help=msg("0 is plain least squares, shrunk only where there are too many terms for the rows."),
)


def _linear(problem: Problem, settings: Values) -> Fit:
    table = tabulate(problem, settings)
    weights, chosen = _solve(problem, table, table.x, table.watch_x, settings["shrinkage"])
    return _fit(table, [], weights, np.zeros(table.y.shape[1]), chosen)


def _polynomial(problem: Problem, settings: Values) -> Fit:
    table = tabulate(problem, settings, most_rows=60_000)
    degree, varied = settings["degree"], [i for i, column in enumerate(table.x.T) if len(np.unique(column[:2000])) > 2]
    room = max(k for k in range(len(varied) + 1) if comb(k + degree, degree) - k - 1 <= _PRODUCTS)
    strongest = np.argsort(-np.abs(Ridge(table.x, table.y).weights(0.01)).sum(1), kind="stable")
    bent = sorted([int(i) for i in strongest if i in varied][:room])
    products = [each for power in range(2, degree + 1) for each in combinations_with_replacement(bent, power)]
    x = _expanded(table.x, products)
    scale = Scale.of(x)
    watch_x = scale.apply(_expanded(table.watch_x, products))
    weights, chosen = _solve(problem, table, scale.apply(x), watch_x, settings["shrinkage"])
    weights *= scale.factor[:, None]
    note = msg("Only the {n} strongest inputs are multiplied together.", n=room)
    return _fit(table, products, weights, -scale.centre @ weights, chosen, *([note] if room < len(varied) else []))


def _pls(problem: Problem, settings: Values) -> Fit:
    from sklearn.cross_decomposition import PLSRegression

    table = tabulate(problem, settings, most_rows=50_000)
    asked = settings["components"] or problem.chosen.get("components")
    most = max(min(asked or 15, int(np.linalg.matrix_rank(table.x[:5000]))), 1)
    pls = PLSRegression(most, scale=False).fit(table.x, table.y)
    nested = [pls.x_rotations_[:, :k] @ pls.y_loadings_[:, :k].T for k in range(1, most + 1)]
    errors = [((table.watch_x @ weights - table.watch_y) ** 2).sum() for weights in nested]
    count = most if asked or not len(table.watch_x) else int(np.argmin(errors)) + 1
    note = msg("It uses {n} components.", n=count)
    return _fit(table, [], nested[count - 1], np.zeros(table.y.shape[1]), {"components": count}, note)


def _solve(problem: Problem, table: Table, x: Floats, watch_x: Floats, asked: float) -> tuple[Floats, dict[str, Any]]:
    shrinkage = asked or problem.chosen.get("shrinkage")
    few_terms = x.shape[1] <= min(max(10, len(x) // 10), len(x) - 2) and not table.view.history
    if shrinkage == 0 or (shrinkage is None and few_terms):
        return exact(x, table.y), {"shrinkage": 0}
    ridge = Ridge(x, table.y)
    shrinkage = shrinkage or ridge.best(watch_x, table.watch_y)
    return ridge.weights(shrinkage), {"shrinkage": shrinkage}


def _expanded(z: Floats, products: list[tuple[int, ...]]) -> Floats:
    return np.array([*z.T, *(z[:, each].prod(1) for each in products)]).T if products else z


def _fit(
    table: Table,
    products: list[tuple[int, ...]],
    weights: Floats,
    constant: Floats,
    chosen: dict[str, Any],
    *notes: Message,
) -> Fit:
    def write(graph: Graph, z: str) -> str:
        groups = [np.array([each for each in products if len(each) == n]) for n in sorted(set(map(len, products)))]
        more = [graph.op("ReduceProd", graph.op("Gather", z, group, axis=1), axes=[2], keepdims=0) for group in groups]
        return graph.op("Add", graph.op("MatMul", graph.op("Concat", z, *more, axis=1), weights), constant)

    spread = table.y_scale.spread
    coefficients = np.vstack([constant * spread + table.y_scale.centre, weights * spread])
    every = [(), *((i,) for i in range(table.x.shape[1])), *products]
    equation = Equation(table.view, table.x_scale.centre, table.x_scale.factor, every, coefficients)
    part = table.part(lambda z: _expanded(z, products) @ weights + constant, write)
    return Fit((part,), chosen, (*table.notes, *notes), equation=equation)


FAMILIES = (
    Family(
        "linear",
        msg("Linear"),
        msg("A straight-line equation that you can read and copy into Excel."),
        _linear,
        (_SHRINKAGE, MEMORY),
        order=10,
    ),
    Family(
        "polynomial",
        msg("Polynomial"),
        msg("An equation with squares and products, for gentle curves."),
        _polynomial,
        (Setting("degree", msg("Degree"), 2, 1, 5, sweep=(1, 2, 3)), _SHRINKAGE, MEMORY),
        order=14,
    ),
    Family(
        "pls",
        msg("PLS"),
        msg("A linear model for many inputs that move together."),
        _pls,
        (
            Setting(
                "components", msg("Components"), 0, 0, 50, sweep=(1, 2, 3, 5, 8, 13), help=msg("0 chooses for you.")
            ),
            MEMORY,
        ),
        order=12,
    ),
)
