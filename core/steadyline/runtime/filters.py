"""Holt-Winters and ARIMA at scoring: views that run over the target's own past with stored parameters.

They start afresh at each stretch and never refit. `memory` is the number of rows after which the start no longer
shows in a forecast, so a live stream that keeps that many gives what a whole file does.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steadyline.dataset import Floats, Rows
from steadyline.runtime.signals import Signals

State: TypeAlias = dict[str, list[float]]  # empty before a stretch's first reading
LONGEST_HISTORY = 20_000


@dataclass(frozen=True, kw_only=True)
class Filter(ABC):
    column: int
    steps: Sequence[int]
    memory: int | None = None  # None: longer than `LONGEST_HISTORY`
    state: State | None = None  # after the last training row, for `advance` to go on from

    @abstractmethod
    def advance(self, state: State, values: Floats) -> tuple[State, Floats]:
        """Take in one or more readings. Returns the new state, and each reading's forecasts for `steps`."""

    @property
    def history(self) -> int:
        return LONGEST_HISTORY if self.memory is None else self.memory

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.steps),)

    def build(self, signals: Signals, rows: Rows) -> Floats:
        """The forecast changes from the present value."""
        series, starts = signals.x[:, self.column], signals.start[rows]
        changes, done = np.empty((len(rows), len(self.steps))), 0
        while done < len(rows):
            end = int(starts.searchsorted(starts[done], "right"))
            first, last = int(rows[done]), int(rows[end - 1]) + 1
            moves = self._last(series[starts[done] : last], last - first) - series[first:last, None]
            changes[done:end], done = moves.take(rows[done:end] - first, axis=0), end
        return changes

    def _last(self, stretch: Floats, count: int) -> Floats:
        """Forecasts from the last `count` readings. If the previous call ended just before, its state goes on."""
        reach = len(stretch) if self.memory is None else self.memory
        before, (seen, state) = stretch[:-count][-reach:], self._carried[0]
        if np.array_equal(before, seen):
            state, forecasts = self.advance(state, stretch[-count:])
        else:
            state, forecasts = self.advance({}, stretch[-count - len(before) :])
        self._carried[0] = stretch[-reach:].copy(), state
        return forecasts[-count:]

    @cached_property
    def _carried(self) -> list[tuple[Floats, State]]:
        """One entry: the readings that were last taken in, and the state after them."""
        return [(np.empty(0), {})]


@dataclass(frozen=True, kw_only=True)
class HoltWinters(Filter):
    """A stretch's first two seasons give its starting state. Until then it forecasts the seasonal last value."""

    kind: ClassVar[str] = "holt-winters"
    alpha: float = 1.0
    beta: float = 0.0
    gamma: float = 0.0
    phi: float = 0.0  # the trend's damping: 0 for no trend, 1 for an undamped one
    season: int = 0
    multiplicative: bool = False

    @property
    def warm_up(self) -> int:
        return 2 * self.season or 1

    def opening(self, values: Floats) -> State:
        """The state after a stretch's first `warm_up` readings."""
        if not self.season:
            return {"level": [float(values[0]), 0.0], "cycle": [0.0]}
        if self.multiplicative:
            values = np.where(values > 0, values, values[values > 0].mean() if (values > 0).any() else 1.0)
        seasons = values.reshape(2, self.season)
        slope = (seasons[1].mean() - seasons[0].mean()) / self.season
        if self.multiplicative:
            slope = np.clip(slope, -values.mean() / self.warm_up, values.mean() / self.warm_up)
        line = (values.mean() + slope * (np.arange(self.warm_up) - self.season + 0.5)).reshape(seasons.shape)
        cycle = (seasons / line if self.multiplicative else seasons - line).mean(0)
        return {"level": [float(line[-1, -1]), float(slope) if self.phi else 0.0], "cycle": cycle.tolist()}

    def advance(self, state: State, values: Floats) -> tuple[State, Floats]:
        if "level" in state:
            return self._smooth(state, values)
        held = state.get("opening", [])
        seen = np.concatenate([held, values[: self.warm_up - len(held)]])
        now = np.arange(len(held), len(seen))[:, None]
        earlier = now + self._offsets if self.season else now
        early = seen[np.where(earlier >= 0, earlier, now)] + np.zeros(len(self.steps))
        if len(seen) < self.warm_up:
            return {"opening": seen.tolist()}, early
        state, later = self._smooth(self.opening(seen), values[len(now) :])
        return state, np.concatenate([early, later])

    @cached_property
    def _offsets(self) -> Rows:
        """For each step, how far from the present row its place in the cycle last came round."""
        return -(-np.array(self.steps, dtype=np.int64) % (self.season or 1))

    @cached_property
    def _trend_sums(self) -> Floats:
        sums: Floats = np.cumsum(self.phi ** np.arange(1.0, max(self.steps) + 1))[np.array(self.steps) - 1]
        return sums

    def _smooth(self, state: State, values: Floats) -> tuple[State, Floats]:
        (level, trend), cycle = state["level"], list(state["cycle"])
        alpha, pull, gamma, phi, ratio = self.alpha, self.alpha * self.beta, self.gamma, self.phi, self.multiplicative
        length, levels, trends = len(cycle), [], []
        for value, usual in zip(values.tolist(), cycle, strict=False):  # `cycle` grows as it is read
            trend *= phi
            level += trend
            if not ratio:
                error = value - level - usual
                cycle.append(usual + gamma * error)
            elif value > 0:
                error = value / usual - level
                cycle.append(usual + gamma * (value / level - usual) if level > 0 else usual)
            else:  # no ratio can be taken: the reading counts as missing
                error = 0.0
                cycle.append(usual)
            level += alpha * error
            trend += pull * error
            levels.append(level)
            trends.append(trend)
        line = np.array(levels)[:, None] + np.array(trends)[:, None] * self._trend_sums
        seasonal = np.array(cycle).take(np.arange(length, len(cycle))[:, None] + self._offsets)
        return {"level": [level, trend], "cycle": cycle[-length:]}, line * seasonal if ratio else line + seasonal


@dataclass(frozen=True, kw_only=True)
class Arima(Filter):
    """Before a stretch begins, the series is taken to have stood at its first value."""

    kind: ClassVar[str] = "arima"
    ar: Sequence[float] = ()
    differences: int = 0
    ma: Sequence[float] = ()
    mean: float = 0.0

    @cached_property
    def _past(self) -> Floats:
        """The weights of the last readings in the next one, oldest first, with the differencing multiplied out."""
        polynomial = np.array([1.0, *np.negative(self.ar)])
        for _ in range(self.differences):
            polynomial = np.convolve(polynomial, [1.0, -1.0])
        return -polynomial[:0:-1] if len(polynomial) > 1 else np.zeros(1)

    @cached_property
    def _weights(self) -> Floats:
        """From the last readings and the last errors, each oldest first, to the forecast at each step."""
        p, q = len(self._past), len(self.ma)
        known, shocks = np.eye(p + q)[:p], np.eye(p + q)[p:]
        ahead = []
        for step in range(max(self.steps)):
            ahead.append(self._past @ known + np.array(self.ma[step:])[::-1] @ shocks[step:])
            known = np.vstack([known[1:], ahead[-1]])
        return np.array([ahead[step - 1] for step in self.steps]).T

    def advance(self, state: State, values: Floats) -> tuple[State, Floats]:
        p, q = len(self._past), len(self.ma)
        series = np.concatenate([state.get("readings", values[:1].repeat(p)), values])
        windows = sliding_window_view(series - self.mean, p)
        errors = list(state.get("errors", [0.0] * q))
        terms = list(zip(range(-1, -q - 1, -1), self.ma, strict=True))
        for error in (values - self.mean - windows[:-1] @ self._past).tolist() if q else ():
            for lag, weight in terms:
                error -= weight * errors[lag]
            errors.append(error)
        forecasts = self.mean + windows[1:] @ self._weights[:p]
        if q:
            forecasts += sliding_window_view(np.array(errors), q)[1:] @ self._weights[p:]
        return {"readings": series[-p:].tolist(), "errors": errors[len(errors) - q :]}, forecasts
