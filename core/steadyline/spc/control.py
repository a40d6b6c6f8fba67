"""Control limits and alarms.

Independent readings get the textbook limits, from the short-term sigma. Where each reading resembles the one before,
that sigma is far too small, so the limits come from how the plotted points themselves vary.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import bdtrc, gammaincinv, ndtr, stdtrit

from steadyline.dataset import Floats, Rows
from steadyline.prepare.step import Mask
from steadyline.spc.memory import Memory, memory
from steadyline.spc.options import EWMA_WEIGHT, SPREAD_RULE, ChartKind
from steadyline.spc.points import Points
from steadyline.spc.rules import CUSUM_CHANCE, cusum, nelson

_LEVEL_TAIL = 0.001  # on each side; with the spread's, false alarms stay near the textbook's 0.27 %
_SPREAD_TAIL = 0.001
_ALL_POINTS_BELOW = 200
_SHORT_BASELINE = 6  # later surprises exceed those that were fitted, by about this over the count of points


@dataclass(frozen=True)
class Control:
    level: Floats  # what the upper chart plots
    centre: float
    reach: Floats  # from the centre to either limit
    spread_centre: Floats
    spread_low: Floats
    spread_high: Floats
    alarms: dict[int, Mask]  # by rule
    baseline: int  # this many first points set the limits
    widened: bool  # the limits allow for autocorrelation
    chance: float  # the share of points outside the level's limits that chance alone gives

    @property
    def alarmed(self) -> Mask:
        return np.asarray(np.logical_or.reduce(list(self.alarms.values())))


def baseline_size(count: int, per_cent: float | None) -> int:
    """By default the first half of a long series, so that a later shift cannot widen its own limits."""
    if per_cent is None:
        return count if count < _ALL_POINTS_BELOW else count // 2
    return min(max(round(count * per_cent / 100), 10), count)


def control(
    points: Points,
    chart: ChartKind,
    correlated: bool,
    rules: Sequence[int] | None = None,
    baseline: float | None = None,
    weight: float = EWMA_WEIGHT,
) -> Control:
    """An EWMA chart has only rule 1.

    With `rules` None, rule 2 joins rule 1 only where a long run is rare by chance: where the points are independent,
    and fall evenly on both sides of the centre. For autocorrelated points rule 9 joins it, if the baseline allows.
    """
    first = baseline_size(len(points), baseline)
    if not np.nansum(points.sigmas[:first]):
        first = len(points)
    centre = float(np.average(points.mean[:first], weights=points.size[:first]))
    sigma = float(np.nanmean(points.sigmas[:first]))
    level, error = points.mean, sigma / np.sqrt(points.size)
    if chart == "ewma":
        level = pl.Series(np.append(centre, level)).ewm_mean(alpha=weight, adjust=False).to_numpy()[1:]
        error = error * np.sqrt(weight / (2 - weight) * (1 - (1 - weight) ** (2 * np.arange(1, len(level) + 1))))
    spread_centre = sigma * points.spread_mean
    widened = correlated and first >= 10
    if widened:
        known = memory(level[:first])
        reach = np.maximum(3 * error, _wide_reach(level[:first], known))
        spread_low = 0 * spread_centre
        spread_high = gamma_limit(points.sigmas[:first], _SPREAD_TAIL) * points.spread_mean
        patterned = _surprises(level - centre, points, first)
    else:
        reach = 3 * error
        spread_low = np.maximum(spread_centre - 3 * sigma * points.spread_sd, 0)
        spread_high = spread_centre + 3 * sigma * points.spread_sd
        patterned = (level - centre) / error
    lopsided = abs(np.mean(level[:first] > centre) - 0.5) > max(0.05, 1.5 / math.sqrt(first))
    if widened:
        usual = [1, 9] if _cusum_is_quiet(patterned[:first], points.age[:first]) else [1]
    else:
        usual = [1] if lopsided else [1, 2]
    chosen = [1] if chart == "ewma" else usual if rules is None else rules
    alarms = nelson(patterned, chosen, points.age)
    if 1 in chosen:
        alarms[1] = np.abs(level - centre) > reach
    alarms[SPREAD_RULE] = (points.spread > spread_high) | (points.spread < spread_low)
    chance = 2 * (_LEVEL_TAIL if widened else float(ndtr(-3)))
    return Control(level, centre, reach, spread_centre, spread_low, spread_high, alarms, first, widened, chance)


def gamma_limit(values: Floats, tail: float) -> float:
    """The level that a share `tail` of such positive `values` exceeds, from the gamma with their mean and variance."""
    mean, variance = float(np.nanmean(values)), float(np.nanvar(values))
    if variance <= 1e-12 * mean**2:
        return mean * 1.001
    return float(gammaincinv(mean**2 / variance, 1 - tail)) * variance / mean


def _wide_reach(baseline: Floats, known: Memory) -> float:
    """A prediction interval, for the few independent readings that the baseline is worth."""
    n = len(baseline)
    quantile = -float(stdtrit(max(n / known.for_variance - 1, 8), _LEVEL_TAIL))
    return quantile * float(baseline.std(ddof=1)) * math.sqrt(1 + known.for_mean / n)


def _cusum_is_quiet(surprises: Floats, age: Rows) -> bool:
    """A process with slower swings than one point's memory explains would set the CUSUM off all day."""
    return bool(bdtrc(int(cusum(surprises, age).sum()) - 1, len(surprises), CUSUM_CHANCE) > 0.02)


def _surprises(offset: Floats, points: Points, first: int) -> Floats:
    """What the point before did not foretell, in sigmas. The pattern rules hold for these, but not for the readings."""
    before = np.roll(offset, 1)
    pairs = np.flatnonzero(points.age[:first] > 0)
    lag1 = float(offset[pairs] @ before[pairs] / (before[pairs] @ before[pairs] or 1))
    lag1 = float(np.clip(lag1 + (1 + 3 * lag1) / first, 0, 1 - 1 / first))  # least squares is biased low
    surprise = np.where(points.age > 0, offset - lag1 * before, offset * math.sqrt(1 - lag1**2))
    return np.asarray(surprise / (surprise[:first].std(ddof=1) * (1 + _SHORT_BASELINE / first) or 1))
