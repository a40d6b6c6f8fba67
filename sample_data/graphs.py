"""Rows from Gaussian networks whose graphs are known, for scoring a search."""

from collections.abc import Mapping
from graphlib import TopologicalSorter
from typing import Any

import numpy as np

from sample_data.signals import Floats
from steadyline.network.fitted import Network
from steadyline.network.graph import Parents, Rules, arcs, mask_of, pattern


def random_network(nodes: int, edges: int, rows: int = 1431, seed: int = 0) -> tuple[Floats, Parents]:
    """About `edges` edges, in which a node that has children is likelier to get more."""
    rng = np.random.default_rng(seed)
    values, appeal, parents = rng.standard_normal((rows, nodes)), np.ones(nodes), [0]
    for node in range(1, nodes):
        count = min(node, rng.poisson(edges / nodes))
        chosen = rng.choice(node, count, replace=False, p=appeal[:node] / appeal[:node].sum())
        weights = rng.choice([-1, 1], count) * rng.uniform(0.2, 1.0, count)
        values[:, node] += values[:, chosen] / values[:, chosen].std(0) @ weights
        appeal[chosen] += 1
        parents.append(mask_of(chosen.tolist()))
    return values, tuple(parents)


def from_pgmpy(network: Mapping[str, Any], rows: int = 1431, seed: int = 0) -> tuple[Floats, Parents]:
    """From a linear Gaussian network in pgmpy's JSON format."""
    rng, cpds = np.random.default_rng(seed), network["cpds"]
    columns: dict[str, Floats] = {}
    for name in TopologicalSorter({name: cpds[name]["parents"] for name in sorted(cpds)}).static_order():
        weights = cpds[name]["coefficients"]
        noise = rng.normal(weights["(Intercept)"][0], cpds[name]["variance"][0] ** 0.5, rows)
        columns[name] = noise + sum(weights[parent][0] * columns[parent] for parent in cpds[name]["parents"])
    names = list(columns)
    return np.array(list(columns.values())).T, tuple(mask_of(map(names.index, cpds[name]["parents"])) for name in names)


def wrong_marks(marks: set[tuple[int, int]], truth: Parents) -> int:
    """The structural Hamming distance to the true equivalence class. An open edge stands in `marks` both ways."""
    return len({frozenset(mark) for mark in marks ^ set(arcs(pattern(truth, Rules.none(len(truth)))))})


def wrong_edges(network: Network, truth: Parents) -> int:
    """The same for a network whose nodes are named by their column numbers."""
    edges = [(int(network.names[u]), int(network.names[v]), directed) for u, v, directed in network.edges()]
    return wrong_marks({(u, v) for u, v, _ in edges} | {(v, u) for u, v, directed in edges if not directed}, truth)
