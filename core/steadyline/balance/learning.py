"""Choosing a stage's model from batches that hold losses and drift, and deciding when a newer one takes over."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from steadyline.balance.models import StageModel, fit, shortfall, supported
from steadyline.balance.records import Mask, Readings
from steadyline.balance.trends import NOISE_FLOOR, find_drift, robust_spread
from steadyline.dataset import Floats

FEWEST_BATCHES = 5
FALSE_ALARMS = 0.002  # the share of ordinary batches that fall outside a stage's limits
_TRIMMED = 0.004  # the share of ordinary batches that are left out of fitting with the losses
_TRIMMED_SPREAD = 0.982  # the standard deviation of a normal distribution that is trimmed so
_FOLDS = (0.5, 0.7, 0.9)  # learn up to one mark and validate up to the next; the rest is the test
_FEWEST_TO_COMPARE = 20
_TIE = 0.03
_PILOT_BATCHES = 4000

Outcome = Literal["first", "waiting", "held", "kept", "replaced", "accepted"]


@dataclass(frozen=True)
class Score:
    """Errors in kg, and MAPE in per cent."""

    kind: str
    validation: float
    rmse: float
    mae: float
    mape: float


@dataclass(frozen=True)
class Learnt:
    """A model in use, with what is needed to set its limits and to challenge it later."""

    model: StageModel
    noise: float  # the standard deviation of an ordinary batch's shortfall
    batches: int  # how many it was fitted to
    last_batch: tuple[float, float]  # the inlet and outlet weights of the last batch that it has seen
    scores: list[Score] = field(default_factory=list)

    @property
    def limit(self) -> float:
        return self.noise * _cutoff(FALSE_ALARMS, self.batches - _freedom_used(self.model, self.batches))

    def seen(self, readings: Readings) -> int:
        """How many of these batches are old to it. Weights tell, because batch numbers start again each year."""
        same = np.flatnonzero((readings.inlet == self.last_batch[0]) & (readings.outlet == self.last_batch[1]))
        return int(same[-1]) + 1 if len(same) else 0

    def anchor(self, readings: Readings) -> int:
        """How many of the batches that it was fitted to are not among these."""
        return max(self.batches - self.seen(readings), 1)


def learn(readings: Readings, accept_shift: bool = False) -> Learnt:
    """The simplest model that no other clearly beats on later batches, fitted to all the ordinary ones."""
    level, ordinary = screen(readings, accept_shift)
    kind, scores = _compare(readings, level, ordinary, accept_shift)
    model = fit(kind, level[ordinary])
    count = int(ordinary.sum())
    noise = _noise(model, level[ordinary]) * np.sqrt(1 + _freedom_used(model, count) / count)
    return Learnt(model, float(noise), count, (float(readings.inlet[-1]), float(readings.outlet[-1])), scores)


def review(current: Learnt, readings: Readings, refit_after: int, accept_shift: bool) -> tuple[Learnt, Outcome]:
    """After `refit_after` new batches, a refit meets `current` on the later half of them, which neither has seen."""
    seen = current.seen(readings)
    drifted = find_drift(shortfall(current.model, readings), current.anchor(readings))
    if drifted and accept_shift:
        return learn(readings, accept_shift), "accepted"
    if len(readings) - seen < max(refit_after, 2 * FEWEST_BATCHES):
        return current, "waiting"
    if drifted:
        return current, "held"
    split = (seen + len(readings)) // 2
    judged = readings[split:][screen(readings)[1][split:]]
    challenger = learn(readings[:split])
    if _clearly_better(shortfall(challenger.model, judged), shortfall(current.model, judged)):
        return learn(readings), "replaced"
    return current, "kept"


def screen(readings: Readings, accept_shift: bool = False) -> tuple[Readings, Mask]:
    """The readings with any drift taken out, and which of them are ordinary batches.

    The level before a drift counts as right or, with `accept_shift`, the latest one.
    """
    model, ordinary = _robust_pilot(readings)
    level = readings
    for _round in range(2):
        if (drift := find_drift(shortfall(model, readings))) is None:
            break
        curve = drift.curve - drift.curve[-1] * accept_shift
        level = replace(readings, outlet=readings.outlet / np.maximum(1 - curve, 0.01))
        model, ordinary = _robust_pilot(level)
    return level, ordinary


def _robust_pilot(readings: Readings) -> tuple[StageModel, Mask]:
    """A flexible model can bend to a loss, so it must fit clearly better to be believed about which batches are odd."""
    if len(readings) > _PILOT_BATCHES:
        some = readings[np.random.default_rng(0).choice(len(readings), _PILOT_BATCHES, replace=False)]
        model, kept = _robust_pilot(some)
        return model, np.abs(shortfall(model, readings)) <= np.abs(shortfall(model, some[kept])).max()
    kinds = [kind for kind in supported(readings[: len(readings) // 2 + 2]) if kind not in ("cubic", "bp")]
    fits = [_robust_fit(kind, readings) for kind in kinds]
    spreads = [
        robust_spread(shortfall(model, readings)) * (1 + 3 * len(model.weights) / len(readings))
        for model, _kept in fits
    ]
    return fits[int(np.argmin(spreads))]


def _robust_fit(kind: str, readings: Readings) -> tuple[StageModel, Mask]:
    """Least trimmed squares to find the bulk of the batches, then least squares on all that agree with it."""
    ratio = readings.outlet / readings.inlet
    kept = np.abs(ratio - np.median(ratio)) <= 6 * robust_spread(ratio)
    for _round in range(4):
        errors = shortfall(fit(kind, readings[kept]), readings)
        distance = np.abs(errors - np.median(errors))
        kept = distance <= np.quantile(distance, 0.65, method="higher")
    model = fit(kind, readings[kept])
    errors = shortfall(model, readings)
    gains = errors[errors <= 0]  # losses cannot widen this side
    noise = robust_spread(np.append(gains, -gains) if len(gains) >= _FEWEST_TO_COMPARE else errors)
    for _round in range(5):
        errors = shortfall(model, readings)
        kept = np.abs(errors) <= max(
            noise * _cutoff(_TRIMMED, int(kept.sum()) - len(model.weights)), np.quantile(np.abs(errors), 0.6)
        )
        model = fit(kind, readings[kept])
        noise = _noise(model, readings[kept])
    return model, kept


def _compare(readings: Readings, level: Readings, ordinary: Mask, accept_shift: bool) -> tuple[str, list[Score]]:
    """Forward folds pick the winner. The last tenth takes no part in that, and only scores the models."""
    *marks, end = (round(share * len(readings)) for share in _FOLDS)
    if len(readings) < _FEWEST_TO_COMPARE:
        return _robust_pilot(level)[0].kind, []
    past, usual = screen(readings[:end], accept_shift)
    folds = [(past[:a][usual[:a]], past[a:b][usual[a:b]]) for a, b in zip(marks, [*marks[1:], end], strict=True)]
    folds = [(train, held) for train, held in folds if len(train) >= FEWEST_BATCHES and len(held)]
    if not folds:
        return _robust_pilot(level)[0].kind, []
    tested = np.flatnonzero(ordinary)
    test = level[tested[tested >= min(end, tested[-1])]]
    errors: dict[str, Floats] = {}
    scores = []
    for kind in supported(folds[0][0]):
        errors[kind] = np.concatenate([fit(kind, train).predict(held) - held.outlet for train, held in folds])
        missed = np.abs(fit(kind, past[usual]).predict(test) - test.outlet)
        percent = float(100 * np.mean(missed / test.outlet))
        scores.append(Score(kind, _rms(errors[kind]), _rms(missed), float(missed.mean()), percent))
    best = min(errors.values(), key=_rms)
    return next(kind for kind in errors if not _clearly_better(best, errors[kind])), scores


def _clearly_better(errors: Floats, other: Floats) -> bool:
    """By more than a few per cent, and by more than one standard error of the paired difference."""
    if len(errors) < 2:
        return False
    gain = other**2 - errors**2
    beyond_chance = gain.mean() > gain.std(ddof=1) / np.sqrt(len(gain))
    return bool(beyond_chance and _rms(errors) < (1 - _TIE) * _rms(other) - 1e-9)


def _noise(model: StageModel, readings: Readings) -> float:
    count = len(readings)
    unbiased = _rms(shortfall(model, readings)) * np.sqrt(count / (count - _freedom_used(model, count)))
    return max(float(unbiased) / _TRIMMED_SPREAD, NOISE_FLOOR)


def _freedom_used(model: StageModel, count: int) -> int:
    return min(len(model.weights), count // 2)


def _cutoff(share: float, freedom: int) -> float:
    return float(stdtrit(max(freedom, 2), 1 - share / 2))


def _rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))
