"""The length of a series' cycle, if it has one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steadyline.dataset import Floats

_MOST_ROWS = 20_000
_HARMONICS = 100
_FINE = 8  # the spectrum is read between its bins, so that each whole period has its own frequency


def estimate_season(values: Floats) -> int:
    """The season in rows, or 0 where no cycle stands out from drift and noise. It must occur three times.

    Each period is scored by how far its harmonics rise above the spectrum around them, less a BIC penalty for each.
    """
    values = np.asarray(values, dtype=float)[-_MOST_ROWS:]
    known = np.flatnonzero(np.isfinite(values))
    if len(known) < 16:
        return 0
    moves = np.diff(np.interp(np.arange(known[0], known[-1] + 1), known, values[known]))
    n = len(moves)
    if moves.std() <= 1e-12 * np.abs(values[known]).max():
        return 0
    taper = np.sin(np.pi * np.minimum(np.minimum(np.arange(n) + 0.5, n - 0.5 - np.arange(n)) / (0.25 * n), 1) / 2) ** 2
    power = np.abs(np.fft.rfft((moves - moves.mean()) * taper, n * _FINE)) ** 2
    surprise = _surprise(power) * (power >= _highest(power, 2 * _FINE) / 2)  # only peaks count, not their skirts
    periods, orders = np.arange(2, (n + 1) // 3 + 1)[:, None], np.arange(1, _HARMONICS + 1)
    at = np.rint(orders * n * _FINE / periods).astype(int).clip(max=len(power) - 1)
    gains = np.where(2 * orders <= periods, surprise[at] - max(np.log(n) / 2, 3), -np.inf)
    scores = gains.cumsum(1).max(1)
    best = int(scores.argmax())
    if scores[best] <= np.log(n) / 2 + 5:
        return 0
    # Over a few cycles, neighbouring periods share the same peaks: take the one at their summits.
    near = np.abs(periods[:, 0] - periods[best]) <= periods[best] ** 2 / n
    return int(periods[near][(power[at[near]] / orders**2)[:, gains[best] > 0].sum(1).argmax(), 0])


def _highest(power: Floats, reach: int) -> Floats:
    highest: Floats = sliding_window_view(np.pad(power, reach), 2 * reach + 1).max(1)
    return highest


def _surprise(power: Floats) -> Floats:
    """Minus the log of the chance that noise alone gives each power, judged by the median of its neighbours."""
    bins = power[_FINE::_FINE]
    centres = np.unique(np.geomspace(1, len(bins), 80).astype(int))
    near = [bins[max(centre - 1 - reach, 0) : centre + reach] for centre in centres for reach in [10 + centre // 5]]
    where = np.arange(len(power)) / _FINE
    usual = np.interp(where, centres, [np.median(each) for each in near]) / np.log(2)
    freedom = np.interp(where, centres, [len(each) for each in near]) / 2
    surprise: Floats = freedom * np.log1p(power / np.maximum(usual, 1e-4 * power.max()) / freedom)
    return surprise
