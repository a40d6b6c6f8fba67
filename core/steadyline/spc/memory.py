"""How much each reading resembles those before it, and whether the level has moved."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from steadyline.dataset import Floats

FEWEST = 50  # with fewer points, autocorrelation cannot be told from a change of level
_SHIFT_TAIL = 1e-4  # for each place tried; about 1 % for the best of them


@dataclass(frozen=True)
class Memory:
    """The default is a series of independent readings."""

    lag1: float = 0.0
    for_mean: float = 1.0  # this many readings tell as much about the mean as one independent reading
    for_variance: float = 1.0

    def __bool__(self) -> bool:
        return self.lag1 > 0


@dataclass(frozen=True)
class Shift:
    at: int  # the first point at the new level
    size: float


def memory(values: Floats) -> Memory:
    """The autocorrelation of `values`, unless it is slight, or one step or one straight drift explains it."""
    n = len(values)
    if n < FEWEST or not np.ptp(values):
        return Memory()
    line = np.linspace(-1, 1, n)
    undrifted = values - values.mean() - line * (line @ values) / (line @ line)
    rest = min(_without_step(values)[1], undrifted, key=lambda left: float(left @ left))
    if rest[1:] @ rest[:-1] <= max(0.1, 3 / math.sqrt(n)) * (rest @ rest):
        return Memory()
    spectrum = np.abs(np.fft.rfft(rest, 1 << (2 * n).bit_length())) ** 2
    covariance = np.fft.irfft(spectrum)[: n // 4]
    correlation = covariance[1:] / covariance[0]
    early = correlation[np.logical_and.accumulate(correlation > 0)]
    lag1 = min(float(early[0] + (2 + 6 * early[0]) / n), 1 - 4 / n)  # fitting the level biases it low
    return Memory(
        lag1,
        min(max(1 + 2 * float(early.sum()), (1 + lag1) / (1 - lag1)), n / 2),
        min(max(1 + 2 * float(early @ early), (1 + lag1**2) / (1 - lag1**2)), n / 4),
    )


def shift(values: Floats, known: Memory) -> Shift | None:
    """The one change of level that fits best, if it is beyond chance and at least half an SD."""
    n = len(values)
    if n < 6:
        return None
    step, rest = _without_step(values)
    deviation = math.sqrt(rest @ rest / (n - 2))
    error = deviation * math.sqrt(sum(min(known.for_mean / count, 1) for count in (step.at, n - step.at)))
    chance = -stdtrit(max(n / known.for_variance - 2, 2), _SHIFT_TAIL) * error
    return step if abs(step.size) > max(chance, deviation / 2) else None


def _without_step(values: Floats) -> tuple[Shift, Floats]:
    n = len(values)
    centred = values - values.mean()
    before = np.arange(1, n)
    gain = np.cumsum(centred)[:-1] ** 2 / (before * (n - before))
    edge = max(3, n // 50)
    at = int(gain[edge - 1 : n - edge].argmax()) + edge
    first, second = centred[:at].mean(), centred[at:].mean()
    return Shift(at, float(second - first)), centred - np.where(np.arange(n) < at, first, second)
