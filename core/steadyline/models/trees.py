"""Decision trees, from any library, as one ONNX operator."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from steadyline.dataset import Floats, Rows
from steadyline.models.graph import Graph


@dataclass(frozen=True)
class Tree:
    """Arrays by node, the root first. A row goes left if its feature is at most the threshold; a leaf has left -1."""

    feature: Rows
    threshold: Floats
    left: Rows
    right: Rows
    value: Floats  # nodes by the outputs that this tree adds to
    outputs: tuple[int, ...]


def write_sum(graph: Graph, z: str, trees: Sequence[Tree], outputs: int) -> str:
    """The sum of `trees`, which were grown on float32 values."""
    leaf = np.concatenate([tree.left < 0 for tree in trees])
    exact = np.concatenate([tree.threshold for tree in trees]).clip(-3e38, 3e38)
    nearest = exact.astype(np.float32)
    # Rounding a threshold up could carry it past a float32 value that the library sends right.
    threshold = np.where(nearest > exact, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    leaves = [np.flatnonzero(tree.left < 0) for tree in trees]
    paired = list(zip(trees, leaves, strict=True))
    return graph.op(
        "TreeEnsembleRegressor",
        z,
        n_targets=outputs,
        nodes_treeids=np.repeat(np.arange(len(trees)), [len(tree.left) for tree in trees]),
        nodes_nodeids=np.concatenate([np.arange(len(tree.left)) for tree in trees]),
        nodes_featureids=np.where(leaf, 0, np.concatenate([tree.feature for tree in trees])),
        nodes_values=threshold,
        nodes_modes=np.where(leaf, b"LEAF", b"BRANCH_LEQ"),
        nodes_truenodeids=np.concatenate([tree.left for tree in trees]).clip(0),
        nodes_falsenodeids=np.concatenate([tree.right for tree in trees]).clip(0),
        target_treeids=np.repeat(np.arange(len(trees)), [len(at) * len(tree.outputs) for tree, at in paired]),
        target_nodeids=np.concatenate([np.repeat(at, len(tree.outputs)) for tree, at in paired]),
        target_ids=np.concatenate([np.tile(tree.outputs, len(at)) for tree, at in paired]),
        target_weights=np.concatenate([tree.value[at].ravel() for tree, at in paired]).astype(np.float32),
    )
