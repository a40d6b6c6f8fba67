"""Keeping a deployed model honest as measured values arrive: a bias correction, and ranges that keep their coverage."""

import math
from bisect import bisect_left, insort
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

GAINS = (0.0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1.0)
_FORGETTING = 0.99  # of each gain's record, at every measured value
_SHARPNESS = 10.0  # a gain whose squared error is a tenth above the best's counts for 1/e as much
_LARGEST_STEP = 3.0  # in ranges: one mistyped lab value moves the bias no further
_SCORES = 200
_ADAPTATION = 0.01
_DRIFT_GAINS = 0.02, 0.1  # for a value in every row, where an upset spans many of them, and for lab values
_OVERDUE = 5  # usual gaps between measured values


class Issued(NamedTuple):
    """A prediction as the model gave it and as it was corrected. Widths are half the range."""

    plain: float
    plain_width: float
    value: float
    width: float


@dataclass
class Calibration:
    """The bias is a moving average of past errors. All `GAINS` run side by side, weighted by how well each has done.

    The range is adaptive conformal: a quantile of recent errors, whose level rises after a
    miss and sinks after a hit.
    """

    coverage: float
    biases: list[float] = field(default_factory=lambda: [0.0] * len(GAINS))
    losses: list[float] = field(default_factory=lambda: [0.0] * len(GAINS))
    scores: list[float] = field(default_factory=list)  # recent errors, in the model's own widths
    extra_coverage: float = 0.0
    bias: float = 0.0
    scale: float = 1.0
    drift: float = 0.5  # the uncorrected model's recent error, in its own widths; this is usual
    age: int = 0  # rows since the last measured value
    gap: float = 0.0  # the usual age

    def issue(self, plain: float, plain_width: float) -> Issued:
        """When measured values stop coming, the correction goes stale, and the range is at least the model's own."""
        overdue = self.age > _OVERDUE * max(self.gap, 1)
        scale = max(self.scale, 1.0) if overdue else self.scale
        return Issued(plain, plain_width, plain + self.bias, plain_width * scale)

    def learn(self, actual: float, issued: Issued, shift: bool) -> None:
        """Without `shift` only the range adapts, which suits a forecast: it reads the target's level itself."""
        unit = max(issued.plain_width, 1e-12)
        error = abs(actual - issued.value)
        gain = min(_DRIFT_GAINS[0] * max(self.gap, 1), _DRIFT_GAINS[1])
        self.drift += gain * (min(abs(actual - issued.plain) / unit, _LARGEST_STEP) - self.drift)
        self.gap += (self.age - self.gap) * (0.2 if self.gap else 1)
        self.age = 0
        if shift:
            self._follow(actual - issued.plain, _LARGEST_STEP * max(unit, issued.width))
        extra = self.extra_coverage + _ADAPTATION * ((error > issued.width) - (1 - self.coverage))
        self.extra_coverage = min(max(extra, -0.3), 0.3)
        ranked = self._ranked
        self.scores.append(error / unit)
        insort(ranked, error / unit)
        if len(ranked) > _SCORES:
            del ranked[bisect_left(ranked, self.scores.pop(0))]
        rank = math.ceil((len(ranked) + 1) * (self.coverage + self.extra_coverage))
        enough = len(ranked) * (1 - self.coverage) >= 1
        self.scale = ranked[min(max(rank, 1), len(ranked)) - 1] if enough else max(ranked[-1], 1.0)

    @cached_property
    def _ranked(self) -> list[float]:
        """`scores`, kept in order."""
        return sorted(self.scores)

    def _follow(self, residual: float, largest: float) -> None:
        """A replay comes here for every row, so the loops call as little as they can."""
        biases, losses = self.biases, self.losses
        for i, gain in enumerate(GAINS):
            miss = residual - biases[i]
            miss = largest if miss > largest else -largest if miss < -largest else miss
            losses[i] = _FORGETTING * losses[i] + miss * miss
            biases[i] += gain * miss
        best, weights, total = max(min(losses), 1e-300), 0.0, 0.0
        for i, loss in enumerate(losses):
            weight = math.exp(-_SHARPNESS * (loss / best - 1)) if loss > best else 1.0
            weights += weight
            total += weight * biases[i]
        self.bias = total / weights
