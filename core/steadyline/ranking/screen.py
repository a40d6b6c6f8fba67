"""A quick look at every tag at every lag, before and after the target, for an effect of any shape."""

import numpy as np
import numpy.typing as npt
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from steadyline.dataset import Floats
from steadyline.ranking.record import Record, whitened

Singles = npt.NDArray[np.float32]


class Screen:
    """Each method returns, for every tag and each of `lags`, the share of a whitened residual that the tag explains.

    A tag enters as a few cosines of its rank, so a bowl or a wave shows as plainly as a slope. One matrix product
    gives all tags at all lags.
    """

    def __init__(self, record: Record) -> None:
        self.record = record
        self.lags = np.arange(-record.longest, record.longest + 1)
        self.shapes = 4 if len(record.rows) >= 400 else 2
        ranks = np.array([pl.Series(values).rank().to_numpy() for values in record.x], dtype=np.float32).T
        angles = np.arange(1, self.shapes + 1, dtype=np.float32) * np.float32(np.pi / len(ranks))
        self.waves = np.cos(np.ascontiguousarray(ranks)[:, :, None] * angles)  # rows, tags, shapes
        self.waves -= self.waves.mean(axis=0)
        self.same_stretch = self._shifted(record.starts + 1) == record.starts + 1

    def effects(self, whitener: sparse.csr_array, residual: Floats, partner: Floats | None = None) -> Floats:
        """Effects of a tag alone or, with a `partner`'s values at the target's readings, multiplied by that."""
        white = whitened(whitener, residual)
        if partner is not None:
            white *= (partner - partner.mean())[_latest(whitener)]
        white = _tamed(white)
        cross = self._cross(whitener.T @ white, self.waves)
        some = whitener[:: max(1, len(white) // 2000)]
        reach = sparse.csr_array(
            (some.data.astype(np.float32), self.record.rows[some.indices], some.indptr),
            shape=(some.shape[0], len(self.waves)),
        )
        waves = (reach @ self.waves.reshape(len(self.waves), -1)).reshape(-1, *self.waves.shape[1:])
        by_tag = np.ascontiguousarray((waves - waves.mean(axis=0)).transpose(1, 0, 2), dtype=np.float64)
        spread = by_tag.transpose(0, 2, 1) @ by_tag / len(waves)
        spread += np.eye(self.shapes) * (1e-3 * np.trace(spread, axis1=1, axis2=2)[:, None, None] + 1e-5)
        shares: Floats = (cross * np.linalg.solve(spread, cross)).sum(axis=1) / len(white) ** 2
        return np.minimum(shares, 1.0)

    def unrest(self, whitener: sparse.csr_array, residual: Floats) -> Floats:
        """How the size of a tag's moves goes with the size of the residual's: the trace of a pure interaction."""
        moves = np.abs(np.diff(self.record.x, prepend=self.record.x[:, :1])).T
        moves[self.record.starts] = 0
        sizes = np.zeros(len(residual))
        sizes[_latest(whitener)] = _tamed(np.abs(whitened(whitener, residual)))
        cross = self._cross(sizes, _standardised(moves).astype(np.float32)[:, :, None])[:, 0]
        return np.maximum(cross / len(sizes), 0) ** 2

    def levels(self) -> tuple[Floats, Floats]:
        """Plain squared correlations with the target, and for each tag the independent readings behind them."""
        x, y = _standardised(self.record.x.T), _standardised(self.record.y)
        shares = (self._cross(y, x.astype(np.float32)[:, :, None])[:, 0] / len(y)) ** 2
        read, apart = x[self.record.rows], np.unique(np.geomspace(1, len(y) // 4, 12).astype(int))
        memory = [np.einsum("ij,ij->j", read[k:], read[:-k]) * (y[k:] @ y[:-k]) / len(y) ** 2 for k in apart]
        return np.minimum(shares, 1), len(y) / (1 + 2 * np.trapezoid(np.abs(memory), apart, axis=0))  # Bartlett

    def _cross(self, weights: Floats, series: Singles) -> Floats:
        """The sum over readings of `weights` times each of `series` at each lag: tags, shapes, lags."""
        spread_out = np.zeros(len(series), dtype=np.float32)
        spread_out[self.record.rows] = weights
        sums = (self._shifted(spread_out) * self.same_stretch) @ series.reshape(len(series), -1)
        return np.asarray(sums.T.reshape(*series.shape[1:], -1), dtype=np.float64)

    def _shifted(self, values: np.ndarray) -> np.ndarray:
        return sliding_window_view(np.pad(values, self.record.longest), len(values))


def _latest(whitener: sparse.csr_array) -> npt.NDArray[np.int64]:
    """The reading that each whitened value belongs to."""
    return np.asarray(whitener.indices[whitener.indptr[1:] - 1])


def _tamed(values: Floats) -> Floats:
    """Standardised, with the largest cut down, so that one upset cannot pass for a relation."""
    return _standardised(np.clip(_standardised(values), -4, 4))


def _standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-300))
