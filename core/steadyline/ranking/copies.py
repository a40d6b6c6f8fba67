"""Tags that are near copies of one another."""

from collections.abc import Sequence

import numpy as np

from steadyline.dataset import Floats

NEAR = 0.95  # correlation


def near_copies(x: Floats, preferred: Sequence[int]) -> dict[int, int]:
    """Map each near copy to the tag that leads its group. `x` is tags by rows; leaders go in `preferred` order."""
    centred = x - x.mean(axis=1, keepdims=True)
    unit = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-300)
    likeness = np.abs(unit @ unit.T)
    leaders: list[int] = []
    copies = {}
    for tag in preferred:
        nearest = max(leaders, key=likeness[tag].__getitem__, default=None)
        if nearest is not None and likeness[tag, nearest] >= NEAR:
            copies[tag] = nearest
        else:
            leaders.append(tag)
    return copies
