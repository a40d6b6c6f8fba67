"""Whether a process held still. If it did not, no capability index foretells the next batch."""

from collections.abc import Callable

import numpy as np
from scipy.special import bdtrc, ndtri

from steadyline.messages import Message, msg
from steadyline.spc.control import Control
from steadyline.spc.memory import memory, shift
from steadyline.spc.points import Points
from steadyline.spc.rules import episodes

_DOUBT = 0.01
_LONG_MEMORY, _FEWEST_SWINGS = 50, 20  # limits around so few, so slow swings would fit any drift
_CHANCE_MARGIN = 2  # limits are estimates, so a stable process may cross them twice as often as in theory


def instability(points: Points, chart: Control, place: Callable[[int], object]) -> Message | None:
    """The plainest sign that the process was not stable, or None. `place` names a point for the reader."""
    n = len(points)
    known = memory(points.mean)
    if moved := shift(points.mean, known):
        return msg("the level moved by {size:+.3g} at {place}", size=moved.size, place=place(moved.at))
    if known.for_mean > max(_LONG_MEMORY, n / _FEWEST_SWINGS):
        return msg("it wanders slowly, and does not settle around one level in this data")
    sigmas = 3 * np.abs(chart.level - chart.centre) / chart.reach
    if sigmas.max() > -ndtri(_DOUBT / (2 * n)):
        return msg("the point at {place} is far outside the control limits", place=place(int(sigmas.argmax())))
    crossings = len(episodes(sigmas > 3, gap=10 if chart.widened else 1)[0])
    if crossings and bdtrc(crossings - 1, n, _CHANCE_MARGIN * chart.chance) < _DOUBT:
        return msg("it left the control limits {times:,} times, more than chance explains", times=crossings)
    wide = int((points.spread > chart.spread_high).sum())
    if wide and bdtrc(wide - 1, n, _CHANCE_MARGIN * 0.01) < _DOUBT:
        return msg("the short-term spread was too large {times:,} times", times=wide)
    return None
