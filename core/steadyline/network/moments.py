"""A table summed up by its means, covariances and ranges."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from steadyline.dataset import Floats


def correlation(scatter: Floats) -> Floats:
    scale = np.sqrt(np.maximum(scatter.diagonal(), 1e-300))
    matrix = scatter / scale / scale[:, None]
    np.fill_diagonal(matrix, 1)
    return matrix


@dataclass(frozen=True, eq=False)
class Moments:
    names: list[str]
    means: Floats
    covariance: Floats
    low: Floats
    high: Floats
    rows: float

    @classmethod
    def of(cls, names: list[str], values: Floats) -> Self:
        centred = values - values.mean(0)
        return cls(names, values.mean(0), centred.T @ centred / len(values), values.min(0), values.max(0), len(values))

    @cached_property
    def spreads(self) -> Floats:
        return np.sqrt(np.maximum(self.covariance.diagonal(), 1e-300))

    @cached_property
    def correlation(self) -> Floats:
        return correlation(self.covariance)

    def places(self, names: Iterable[str]) -> list[int]:
        return [self.names.index(name) for name in names]

    def regress(self, outputs: list[int], inputs: list[int]) -> tuple[Floats, Floats]:
        """Least squares on standardised columns: the weights, and the covariance of what is left of `outputs`."""
        shared = self.correlation[np.ix_(inputs, outputs)]
        among = self.correlation[np.ix_(inputs, inputs)] + 1e-10 * np.eye(len(inputs))
        weights = np.asarray(np.linalg.solve(among, shared), float)
        return weights, self.correlation[np.ix_(outputs, outputs)] - shared.T @ weights
