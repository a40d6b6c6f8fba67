"""Slow and lasting changes in a stage's shortfall: a drifting scale, and output that has become unsteady."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steadyline.balance.records import Mask
from steadyline.dataset import Floats

NOISE_FLOOR = 5e-5  # no scale is better than this share of its load
_SHORTEST = 8  # batches
_EVIDENCE = 4.2  # standard errors; high, because every onset is tried
_SMALLEST = 0.75  # noise deviations
_USUAL = 3.0  # noise deviations
_WINDOW = 16
_UNSTEADY = 2.7  # mean square of the capped deviations in a window; about 1 on a steady line
_CAP = 2.5


@dataclass(frozen=True)
class Drift:
    onset: int
    curve: Floats  # for each batch; zero at the level that counts as right


def robust_spread(values: Floats) -> float:
    return max(1.4826 * float(np.median(np.abs(values - np.median(values)))), NOISE_FLOOR)


def find_drift(shortfall: Floats, anchor: int = 0) -> Drift | None:
    """The ramp or step that fits best, if it is beyond doubt. Single losses take no part.

    `anchor` is the number of earlier batches that are known to have been level at zero.
    """
    if len(shortfall) < _SHORTEST or len(shortfall) + anchor < 3 * _SHORTEST:
        return None
    noise = _short_term_noise(shortfall)
    values = np.concatenate([np.zeros(anchor), shortfall]) / noise
    running = np.median(sliding_window_view(np.pad(values, 5, mode="reflect"), 11), axis=1)
    flat = np.full(len(values), np.median(values))
    for _round in range(3):
        flat[:] = np.median(values[np.abs(values - flat) <= max(_USUAL, np.abs(values - flat).min() * 1.01)])

    def misfit(curve: Floats) -> float:
        return float(np.minimum((values - curve) ** 2, _USUAL**2).sum())

    fits = [_settle(values, start, ramp) for start in (flat, running) for ramp in (True, False)]
    onset, curve, evidence = min(fits, key=lambda fit: misfit(fit[1]))
    if evidence < _EVIDENCE or np.ptp(curve) < _SMALLEST or misfit(curve) > misfit(flat) - _EVIDENCE**2 * 0.75:
        return None
    brief_start = not anchor and (curve == curve[-1]).mean() > 2 / 3  # then the long later level is the usual one
    return Drift(max(onset - anchor, 0), (curve - curve[-1 if brief_start else 0])[anchor:] * noise)


def _short_term_noise(values: Floats) -> float:
    """From the changes between neighbours, so that a drift does not count. Those around a loss are trimmed."""
    changes = np.abs(np.diff(values)) / np.sqrt(2)
    noise = float(np.quantile(changes, 0.4, method="higher")) / 0.524  # as in a normal distribution
    for _round in range(6):
        noise = float(np.sqrt(np.mean(changes[changes <= 2.3 * noise] ** 2))) / 0.93
    return max(noise, NOISE_FLOOR)


def _settle(values: Floats, curve: Floats, ramp: bool) -> tuple[int, Floats, float]:
    for _round in range(3):
        onset, curve, evidence = _best_onset(values, np.abs(values - curve) < _USUAL, ramp)
    return onset, curve, evidence


def _best_onset(values: Floats, kept: Mask, ramp: bool) -> tuple[int, Floats, float]:
    """Least squares at every onset at once, from sums over the batches after it."""

    def after(terms: Floats) -> Floats:
        return np.cumsum((terms * kept)[::-1])[::-1]

    total = int(kept.sum())
    if total < 2 * _SHORTEST:
        return 0, np.zeros(len(values)), 0.0
    at = np.arange(1.0 - len(values), 1.0)
    centred = values - values[kept].mean()
    count = after(np.ones(len(values)))
    sums, squares, products = count, count, after(centred)
    if ramp:
        sums = after(at) - at * count
        squares = after(at**2) - 2 * at * after(at) + at**2 * count
        products = after(at * centred) - at * products
    variation = np.maximum(squares - sums**2 / total, 1e-9)
    gain = np.where((count >= _SHORTEST) & (ramp | (total - count >= _SHORTEST)), products**2 / variation, 0)
    onset = int(gain.argmax())
    shape = np.maximum(at - at[onset], 0) if ramp else (at >= at[onset]).astype(float)
    curve = values[kept].mean() + products[onset] / variation[onset] * (shape - shape[kept].mean())
    scatter = max(float(np.mean((values - curve)[kept] ** 2)), 0.8)
    return onset, curve, float(np.sqrt(gain[onset] / scatter))


def unsteady(deviations: Floats) -> Mask:
    """The batches of any window that scatters widely both ways. `deviations` are in units of the usual noise."""
    if len(deviations) < _WINDOW:
        return np.zeros(len(deviations), dtype=bool)
    windows = sliding_window_view(np.clip(deviations, -_CAP, _CAP), _WINDOW)
    wide = ((windows**2).mean(1) > _UNSTEADY) & ((windows > 2).sum(1) >= 2) & ((windows < -2).sum(1) >= 3)
    return np.asarray(np.convolve(wide, np.ones(_WINDOW)) > 0)
