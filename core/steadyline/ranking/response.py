"""One tag's effect on the target: a dead time, a first-order lag and a curve of any shape."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from steadyline.dataset import Floats, Rows
from steadyline.ranking.record import Record, whitened
from steadyline.runtime.views import smooth

_FIRST_TIME_CONSTANTS = (0.0, 1.5, 4.0, 9.0, 20.0)
_NUDGES = (0.7, 0.9, 1.0, 1.1, 1.4)
_SHORTEST, _LONGEST = 0.5, 200.0  # time constants, in rows
_INERTIA_EVIDENCE = 8.0  # the chi-squared that a time constant must earn
_STEPS = 6


@dataclass(frozen=True)
class Response:
    lag: int
    time_constant: float = 0.0
    curve_first: bool = True  # whether the curve acts before the inertia or after it

    def basis(self, record: Record, tag: int) -> Floats:
        """The curve's pieces at the target's readings, one a column."""
        x = self.seen(record.x[tag], record.starts)
        pieces = self.felt(_pieces(x, _knots(x, len(record.rows))), record.starts)
        return np.ascontiguousarray(pieces.take(record.rows - self.lag, axis=1).T)

    def seen(self, x: Floats, starts: Rows) -> Floats:
        """What the curve takes in."""
        return x if self.curve_first else smooth(x, starts, self.time_constant)

    def felt(self, curved: Floats, starts: Rows) -> Floats:
        """What the target feels of the curve's output, before the dead time."""
        return smooth(curved, starts, self.time_constant) if self.curve_first else curved


class Fit:
    """A response whose curve is fitted to `residual`, by least squares on whitened values."""

    def __init__(
        self, record: Record, tag: int, response: Response, whitener: sparse.csr_array, residual: Floats
    ) -> None:
        self.record, self.tag, self.response, self.whitener, self.residual = record, tag, response, whitener, residual
        self.white = whitened(whitener, residual)
        self.basis = response.basis(record, tag)
        design = whitened(whitener, self.basis)
        weights = inverse(design.T @ design) @ (design.T @ self.white)
        self.share = float(weights @ (design.T @ self.white) / (self.white @ self.white or 1.0))
        self.knots = _knots(response.seen(record.x[tag], record.starts), len(record.rows))
        self.heights = np.append(0.0, np.cumsum(weights))

    def shares(self, time_constant: float, first: int, last: int) -> Floats:
        """The share of the residual that this curve explains at each lag from `first` to `last`."""
        trial, starts = replace(self.response, time_constant=time_constant), self.record.starts
        effect = trial.felt(np.interp(trial.seen(self.record.x[self.tag], starts), self.knots, self.heights), starts)
        lagged = self.whitener @ self.record.lagged(effect - effect.mean(), first, last)
        spread = np.einsum("ij,ij->j", lagged, lagged) - (np.ones(len(lagged)) @ lagged) ** 2 / len(lagged)
        return np.asarray((self.white @ lagged) ** 2 / (spread * (self.white @ self.white) + 1e-300))

    def refined(self, *, widely: bool) -> "Fit":
        """The best dead time and time constant nearby. Inertia makes a dead time look longer, so both move at once."""
        best = self._climbed(_FIRST_TIME_CONSTANTS if widely else ())
        if not best.response.time_constant:
            return best
        other = best._moved(replace(best.response, curve_first=not best.response.curve_first))
        if other.share > 0.9 * best.share:
            best = max(best, other._climbed(()), key=lambda fit: fit.share)
        return best

    def _climbed(self, also: tuple[float, ...]) -> "Fit":
        fit = self
        for _step in range(_STEPS):
            nearby = fit._best_nearby(also)
            if nearby == fit.response:
                break
            fit, also = fit._moved(nearby), ()
        return fit

    def _best_nearby(self, also: tuple[float, ...]) -> Response:
        now = self.response
        nudged = [now.time_constant * nudge for nudge in _NUDGES] if now.time_constant else [1.0]
        scored = []
        for time_constant in sorted({0.0, *also, *(t for t in nudged if _SHORTEST <= t <= _LONGEST)}):
            slower = time_constant - now.time_constant
            first = max(now.lag - 2 - int(np.clip(0.7 * slower, 0, 14)), 0)
            last = min(now.lag + 2 + int(np.clip(-0.7 * slower, 0, 6)), self.record.longest)
            shares = self.shares(time_constant, first, last)
            cost = _INERTIA_EVIDENCE * (1 - self.share) / len(self.white) if time_constant else 0.0
            scored.append((shares.max() - cost, first + int(shares.argmax()), time_constant))
        _share, lag, time_constant = max(scored)
        return replace(now, lag=lag, time_constant=time_constant)

    def _moved(self, response: Response) -> "Fit":
        return Fit(self.record, self.tag, response, self.whitener, self.residual)


def inverse(gram: Floats) -> Floats:
    """The inverse of a matrix of cross products, some of whose columns may be constant or repeat others."""
    return np.asarray(np.linalg.inv(gram + np.diag(1e-7 * gram.diagonal() + 1e-9)), dtype=np.float64)


def pieces_for(readings: int) -> int:
    """How many straight pieces a curve may have."""
    return int(np.clip(readings // 150, 2, 8))


def _knots(x: Floats, readings: int) -> Floats:
    """Halfway between even steps and even counts, so that both the bulk and the tails are followed."""
    ordered = np.sort(x[:: max(1, len(x) // 2000)])
    counts = ordered[np.linspace(0, len(ordered) - 1, pieces_for(readings) + 1).astype(int)]
    low, high = x.min(), x.max()
    return np.asarray((counts + np.linspace(low, high if high > low else low + 1, len(counts))) / 2)


def _pieces(x: Floats, knots: Floats) -> Floats:
    """Ramps from 0 to 1, one between each two knots."""
    return np.clip((x - knots[:-1, None]) / np.maximum(np.diff(knots), 1e-300)[:, None], 0, 1)
