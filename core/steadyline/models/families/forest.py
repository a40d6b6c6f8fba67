"""A decision tree, and a forest of them."""

from typing import Any

import numpy as np

from steadyline.messages import msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.scaling import Array
from steadyline.models.settings import Setting, Values
from steadyline.models.tabular import MEMORY, Table, tabulate
from steadyline.models.trees import Tree, write_sum

_ROWS_A_TREE = 6000


def _tree(problem: Problem, settings: Values) -> Fit:
    from sklearn.tree import DecisionTreeRegressor

    table = tabulate(problem, settings, most_rows=60_000)
    tree = DecisionTreeRegressor(max_depth=settings["depth"], min_samples_leaf=settings["leaf"], random_state=0)
    return _fit(table, [tree.fit(table.x, table.y)])


def _forest(problem: Problem, settings: Values) -> Fit:
    from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

    table = tabulate(problem, settings, most_rows=100_000)
    many = len(table.x) > _ROWS_A_TREE
    forest = (RandomForestRegressor if settings["splits"] == "best" else ExtraTreesRegressor)(
        min_samples_leaf=settings["leaf"],
        max_features=settings["inputs"],
        bootstrap=many or settings["splits"] == "best",
        max_samples=_ROWS_A_TREE if many else None,
        random_state=problem.seed,
        n_jobs=problem.threads,
        warm_start=True,
    )
    x, y = table.x.astype(np.float32), table.y if table.y.shape[1] > 1 else table.y.ravel()
    wanted, grown = problem.chosen.get("trees", settings["trees"]), 0
    while grown < wanted and not (grown and problem.late):
        grown = min(grown + 25, wanted)
        forest.set_params(n_estimators=grown).fit(x, y)
        problem.progress(grown / wanted)
    return _fit(table, forest.estimators_)


def _fit(table: Table, grown: list[Any]) -> Fit:
    outputs = tuple(range(table.y.shape[1]))
    trees = [
        Tree(t.feature, t.threshold, t.children_left, t.children_right, t.value[:, :, 0] / len(grown), outputs)
        for t in (each.tree_ for each in grown)
    ]

    def forward(z: Array) -> Array:
        z = np.ascontiguousarray(z)
        return np.asarray(sum(each.predict(z, check_input=False) for each in grown) / len(grown))

    part = table.part(forward, lambda graph, z: write_sum(graph, z, trees, len(outputs)), single=True)
    return Fit((part,), {"trees": len(grown)}, table.notes)


FAMILIES = (
    Family(
        "tree",
        msg("Decision tree"),
        msg("A set of if-then rules."),
        _tree,
        (
            Setting("depth", msg("Depth"), 8, 1, 30, sweep=(3, 5, 8, 12, 16)),
            Setting("leaf", msg("Fewest rows in a leaf"), 5, 1, 1000, sweep=(1, 2, 5, 10, 30), log=True),
            MEMORY,
        ),
        order=20,
    ),
    Family(
        "forest",
        msg("Random forest"),
        msg("Many trees averaged: steady, with little to set."),
        _forest,
        (
            Setting("trees", msg("Trees"), 100, 1, 1000, sweep=(25, 50, 100, 200)),
            Setting("leaf", msg("Fewest rows in a leaf"), 3, 1, 1000, sweep=(1, 3, 5, 10, 30), log=True),
            Setting("inputs", msg("Share of inputs tried at a split"), 0.5, 0.01, 1, sweep=(0.2, 0.35, 0.5, 0.75, 1)),
            Setting("splits", msg("Splits"), "best", options={"best": msg("Best"), "random": msg("Random")}),
            MEMORY,
        ),
        order=40,
    ),
)
