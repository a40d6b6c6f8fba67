"""The network as tables: its nodes, its edges, and each node's influences."""

import numpy as np
import polars as pl

from steadyline.dataset import Floats
from steadyline.network.fitted import Network

_EDGES = {
    "from": pl.String,
    "to": pl.String,
    "directed": pl.Boolean,
    "strength": pl.Float64,
    "coefficient": pl.Float64,
    "standardised": pl.Float64,
    "earlier_stage": pl.Boolean,
}


def edge_table(network: Network, strength: Floats | None) -> pl.DataFrame:
    """`share` is an edge's absolute standardised weight, as a per cent of all those into its node."""
    stage, names = network.known.stage_numbers(), network.names
    rows = [
        (
            names[u],
            names[v],
            directed,
            None if strength is None else float(strength[u, v]),
            float(network.weights[u, v]),
            float(network.standardised[u, v]),
            stage.get(names[u], np.inf) < stage.get(names[v], -1),
        )
        for u, v, directed in network.edges()
    ]
    size = pl.col("standardised").abs()
    frame = pl.DataFrame(rows, schema=_EDGES, orient="row").with_columns(share=100 * size / size.sum().over("to"))
    return frame.sort("to", "share", descending=[False, True])


def node_table(network: Network, order: list[str]) -> pl.DataFrame:
    """One row a tag, stage by stage and then as in `order`. `explained` is the per cent of its variance."""
    stage, titles = network.known.stage_numbers(), list(network.known.stages)
    explained = dict(zip(network.names, 100 * (1 - network.noise / network.moments.spreads**2), strict=True))
    names = sorted((name for name in order if name in explained), key=lambda name: stage.get(name, -1))
    return pl.DataFrame(
        {
            "name": names,
            "stage": [titles[stage[name]] if name in stage else "" for name in names],
            "role": [network.known.roles.get(name, "measured") for name in names],
            "explained": [float(explained[name]) for name in names],
        }
    )
