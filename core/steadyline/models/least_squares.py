"""Least squares on centred columns, exact or shrunk."""

import numpy as np

from steadyline.dataset import Floats

_SHRINKAGES = np.logspace(-6, 1.5, 16)
_DIRECT_ROWS = 20_000


def exact(x: Floats, y: Floats) -> Floats:
    """Ordinary least squares. Copied and constant columns share their weight or get none."""
    if len(x) > _DIRECT_ROWS:  # reduce the rows block by block to a triangle with the same solution
        triangle = np.empty((0, x.shape[1] + y.shape[1]))
        for first in range(0, len(x), _DIRECT_ROWS):
            block = np.hstack([x[first : first + _DIRECT_ROWS], y[first : first + _DIRECT_ROWS]])
            triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block]), mode="r"))
        x, y = triangle[:, : x.shape[1]], triangle[:, x.shape[1] :]
    return np.linalg.lstsq(x, y, rcond=1e-11)[0].astype(np.float64)


class Ridge:
    """Ridge regression at any shrinkage (a penalty per row) from one decomposition."""

    def __init__(self, x: Floats, y: Floats) -> None:
        self.rows, self.total = len(x), (y**2).sum()
        if x.shape[1] > len(x):
            singular, turned = np.linalg.svd(x, full_matrices=False)[1:]
            self.values, self.vectors = singular**2, turned.T
        else:
            self.values, self.vectors = np.linalg.eigh(x.T @ x)
        self.values = np.maximum(self.values, 0)
        self.projected = self.vectors.T @ (x.T @ y)

    def weights(self, shrinkage: float) -> Floats:
        solved: Floats = self.vectors @ (self.projected / (self.values + shrinkage * self.rows)[:, None])
        return solved

    def best(self, watch_x: Floats, watch_y: Floats) -> float:
        """The shrinkage with the least validation error or, with no such rows, by generalised cross-validation."""
        if len(watch_x):
            return float(min(_SHRINKAGES, key=lambda s: ((watch_x @ self.weights(s) - watch_y) ** 2).sum()))
        return float(min(_SHRINKAGES, key=self._generalised_error))

    def _generalised_error(self, shrinkage: float) -> float:
        shrunk = self.values + shrinkage * self.rows
        explained = ((self.projected**2).sum(1) * (2 * shrunk - self.values) / shrunk**2).sum()
        return float(max(self.total - explained, 0) / max(self.rows - 1.4 * (self.values / shrunk).sum(), 1e-9) ** 2)
