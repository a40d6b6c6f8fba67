"""Gradient-boosted decision trees, by LightGBM."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from steadyline.messages import msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.graph import Graph
from steadyline.models.scaling import Array
from steadyline.models.settings import Setting, Values
from steadyline.models.tabular import MEMORY, tabulate
from steadyline.models.trees import Tree, write_sum


def _learn(problem: Problem, settings: Values) -> Fit:
    import lightgbm

    table = tabulate(problem, settings)
    x, watch_x = table.x.astype(np.float32), table.watch_x.astype(np.float32)
    threads = problem.threads if x.size > 500_000 else 1
    parameters = {
        "objective": "l2",
        "learning_rate": settings["rate"],
        "num_leaves": settings["leaves"],
        "min_data_in_leaf": max(min(settings["leaf"], len(x) // 10), 1),
        "feature_fraction": settings["inputs"],
        "bagging_fraction": 0.8,
        "bagging_freq": 1,
        "extra_trees": settings["splits"] == "random",
        "lambda_l2": 1.0,
        "max_bin": 127,
        "min_data_in_bin": 1,
        "seed": problem.seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": threads,
        "verbosity": -1,
    }
    outputs, patience = table.y.shape[1], round(3 / settings["rate"])
    boosters, counts = [], []
    for output in range(outputs):
        train = lightgbm.Dataset(x, table.y[:, output], params=parameters)
        booster = lightgbm.Booster(parameters, train)
        watching = len(watch_x) and not problem.chosen
        if watching:
            booster.add_valid(train.create_valid(watch_x, table.watch_y[:, output], params=parameters), "validation")
        wanted = problem.chosen["trees"][output] if problem.chosen else settings["trees"]
        best, lowest = 1, np.inf
        for grown in range(1, wanted + 1):
            booster.update()
            error = booster.eval_valid()[0][2] if watching else -grown
            if error < lowest:
                best, lowest = grown, error
            if grown - best > patience or (problem.late and grown >= 10):
                break
            problem.progress((output + grown / wanted) / outputs)
        boosters.append(lightgbm.Booster(model_str=booster.model_to_string(num_iteration=best)))
        counts.append(best)

    def forward(z: Array) -> Array:
        return np.column_stack([booster.predict(z, num_threads=threads) for booster in boosters])

    def write(graph: Graph, z: str) -> str:
        return write_sum(graph, z, [t for i, booster in enumerate(boosters) for t in _trees(booster, i)], outputs)

    return Fit((table.part(forward, write, single=True),), {"trees": counts}, table.notes)


def _trees(booster: Any, output: int) -> Iterator[Tree]:
    """Read LightGBM's text format, in which child `~i` is leaf `i`."""
    for block in booster.model_to_string().partition("\nend of trees")[0].split("\nTree=")[1:]:
        fields = dict(line.split("=") for line in block.splitlines()[1:] if line)
        feature, left, right = (
            np.array(fields[k].split(), int) for k in ("split_feature", "left_child", "right_child")
        )
        threshold, value = (np.array(fields[key].split(), float) for key in ("threshold", "leaf_value"))
        splits, leaves = len(feature), np.full(len(value), -1)
        left, right = (np.append(np.where(child < 0, splits + ~child, child), leaves) for child in (left, right))
        values = np.append(np.zeros(splits), value)[:, None]
        yield Tree(np.append(feature, leaves), np.append(threshold, leaves), left, right, values, (output,))


FAMILIES = (
    Family(
        "gbdt",
        msg("GBDT"),
        msg("Boosted trees: strong on thresholds and interactions."),
        _learn,
        (
            Setting("rate", msg("Learning rate"), 0.06, 0.001, 1, sweep=(0.02, 0.04, 0.06, 0.1, 0.2), log=True),
            Setting("trees", msg("Most trees"), 600, 1, 10_000, sweep=(100, 300, 600, 1500), log=True),
            Setting("leaves", msg("Leaves in a tree"), 20, 2, 512, sweep=(4, 8, 20, 40, 80), log=True),
            Setting("leaf", msg("Fewest rows in a leaf"), 15, 1, 1000, sweep=(3, 8, 15, 40, 100), log=True),
            Setting("inputs", msg("Share of inputs tried at a split"), 0.8, 0.01, 1, sweep=(0.2, 0.4, 0.6, 0.8, 1)),
            Setting("splits", msg("Splits"), "best", options={"best": msg("Best"), "random": msg("Random")}),
            MEMORY,
        ),
        order=50,
    ),
)
