"""Many tags at once: T² is distance along their usual patterns, and SPE is distance away from those patterns."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from steadyline.dataset import Floats
from steadyline.spc.control import gamma_limit

_FOLDS = 5
_TAIL = 0.001
_FITTED_ROWS = 50_000
_CHUNK = 20_000


@dataclass(frozen=True)
class Patterns:
    """Principal components of standardised tags."""

    mean: Floats
    scale: Floats
    loadings: Floats  # tags x components
    variances: Floats

    @classmethod
    def fit(cls, rows: Floats, scale: Floats, components: int) -> Self:
        variances, loadings = _spectrum(rows, scale)
        return cls(rows.mean(axis=0), scale, loadings[:, :components], np.maximum(variances[:components], 1e-6))

    def standardised(self, rows: Floats) -> Floats:
        return (rows - self.mean) / self.scale

    def distances(self, rows: Floats) -> Floats:
        """T² and SPE, as two rows."""
        parts = []
        for start in range(0, len(rows), _CHUNK):
            z = self.standardised(rows[start : start + _CHUNK])
            squares = (z @ self.loadings) ** 2
            parts.append([squares @ (1 / self.variances), np.einsum("ij,ij->i", z, z) - squares.sum(axis=1)])
        return np.maximum(np.concatenate(parts, axis=1), 0)


@dataclass(frozen=True)
class Watch:
    patterns: Patterns
    limits: Floats  # of T² and SPE
    explained: float  # the share of the baseline's variance that the components hold

    @classmethod
    def learn(cls, baseline: Floats, explained: float) -> Self:
        """Limits come from stretches of the baseline that a fit has not seen, which allows for autocorrelation."""
        rows = baseline[:: -(-len(baseline) // _FITTED_ROWS)]
        scale = baseline.std(axis=0, ddof=1)
        variances = np.maximum(_spectrum(rows, scale)[0], 0)
        shares = np.cumsum(variances) / variances.sum()
        components = min(int(np.searchsorted(shares, explained)) + 1, rows.shape[1] - 1)
        fold = np.arange(len(rows)) * _FOLDS // len(rows)
        unseen = [Patterns.fit(rows[fold != k], scale, components).distances(rows[fold == k]) for k in range(_FOLDS)]
        limits = np.array([max(gamma_limit(values, _TAIL), 1e-6) for values in np.concatenate(unseen, axis=1)])
        return cls(Patterns.fit(rows, scale, components), limits, float(shares[components - 1]))

    def blame(self, rows: Floats) -> Floats:
        """For each tag, the share of the rows' distance that correcting it alone would remove.

        This is the reconstruction-based contribution to T² and SPE together, each in units of its limit. Unlike a
        plain contribution, it is always largest for the faulty tag when only one is at fault.
        """
        loadings = self.patterns.loadings
        off_pattern = np.eye(len(loadings)) - loadings @ loadings.T
        metric = loadings / self.patterns.variances @ loadings.T / self.limits[0] + off_pattern / self.limits[1]
        z = self.patterns.standardised(rows)
        pulled = z @ metric
        return np.asarray((pulled**2 / np.diag(metric)).sum(axis=0) / (pulled * z).sum())


def _spectrum(rows: Floats, scale: Floats) -> tuple[Floats, Floats]:
    variances, loadings = np.linalg.eigh(np.cov(rows, rowvar=False) / np.outer(scale, scale))
    return variances[::-1], loadings[:, ::-1]
