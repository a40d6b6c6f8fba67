"""One model at work: its predictions for new rows, corrected by what has been measured."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from steadyline.dataset import ROW, Dataset, Floats, Rows
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.monitor.calibration import Calibration, Issued
from steadyline.monitor.store import Point
from steadyline.prepare.replay import reach
from steadyline.prepare.step import Mask, changes
from steadyline.runtime.model import Model
from steadyline.runtime.signals import Signals

_SPARE_ROWS = 150  # for the rules, which look at a tag's habits
_MOST_CONTEXT = 200_000


@dataclass
class WatchState:
    version: int = 0
    key: int | None = None  # the last prepared row that was scored
    calibrations: dict[str, Calibration] = field(default_factory=dict)
    waiting: dict[str, list[Issued]] = field(default_factory=dict)  # forecasts that have not yet come due
    batches: int = 0  # begun since the last training
    rows: int = 0  # prepared rows since then
    measured: int = 0  # values of the target since then
    trained_at: int = 0  # the feed's key then


@dataclass(frozen=True)
class Scored:
    """A window of raw rows, prepared and scored."""

    model: Model
    data: Dataset

    @cached_property
    def keys(self) -> Rows:
        """The feed's keys or, where preparation has reshaped the table, its times."""
        if not self.reshaped:
            return self.data.table[ROW].to_numpy()
        if self.data.time is None:
            raise SteadylineError(
                msg("A model that summarises rows can be monitored only where they have times."),
                msg("Choose a time column on the Data page, and train again."),
            )
        return self.data[self.data.time].dt.epoch("us").to_numpy()

    @property
    def reshaped(self) -> bool:
        return ROW not in self.data.table.columns

    @cached_property
    def stamps(self) -> list[tuple[int, int | None, int]]:
        """Each row's key, time and flag, as the plain integers that SQLite takes fastest."""
        times = self.data[self.data.time].dt.epoch("us").to_list() if self.data.time else [None] * len(self.data)
        return list(zip(self.keys.tolist(), times, self.outside.astype(int).tolist(), strict=True))

    @cached_property
    def signals(self) -> Signals:
        return self.model.signals(self.data)

    @property
    def outside(self) -> Mask:
        assert self.signals.outside is not None
        return self.signals.outside

    def plain(self, rows: Rows) -> Floats:
        """The model's own values, as rows by steps by targets."""
        return self.model.evaluate(self.signals, rows).reshape(
            len(rows), len(self.model.steps), len(self.model.targets)
        )

    def values(self, name: str) -> Floats:
        return self.data.numbers(name) if name in self.data else np.full(len(self.data), np.nan)


@dataclass(frozen=True)
class Outlook:
    """One target's corrected predictions for a round's rows."""

    target: str
    actual: Floats
    steps: Floats  # rows by steps
    drift: Floats  # NaN where nothing was measured
    points: list[Point]


@dataclass
class Watch:
    slot: int
    model: Model
    state: WatchState
    correct: bool

    @cached_property
    def context(self) -> int:
        """How many earlier raw rows make the newest one come out as it would in a whole file."""
        about = self.model.manifest["data"]
        steps = about["recipe"]["steps"]
        own: int = self.model.history + self.model.horizon + _SPARE_ROWS
        if not steps:
            return own
        back, raw_step = reach(steps), steps[0].get("step_seconds") or about["step_seconds"] or 1
        coarser = max((about["step_seconds"] or raw_step) / raw_step, 1)
        return int(min(back.rows + 1.5 * (back.seconds / raw_step + own * coarser), _MOST_CONTEXT))

    def prepare(self, window: Dataset) -> Scored:
        return Scored(self.model, self.model.prepare(window))

    def calibration(self, target: str) -> Calibration:
        if target not in self.state.calibrations:
            self.state.calibrations[target] = Calibration(self.model.manifest["level"])
        return self.state.calibrations[target]

    def fresh_rows(self, scored: Scored, window: Dataset, after: int, final: bool) -> Rows:
        """The rows not yet scored. The last of a reshaped table waits, since raw rows may still be added to it."""
        done = self.state.key
        if done is None and scored.reshaped:
            past = window.table.filter(pl.col(ROW) <= after).select(window.col(window.time or "").dt.epoch("us").max())
            done = past.item() or 0
        rows = np.flatnonzero(scored.keys > (after if done is None else done))
        self.state.key = after if done is None else done
        return rows[:-1] if scored.reshaped and not final else rows

    def advance(self, scored: Scored, rows: Rows) -> list[Outlook]:
        self.state.key = int(scored.keys[rows[-1]])
        self.state.rows += len(rows)
        if scored.data.batch:
            batches = scored.data[scored.data.batch].forward_fill().rle_id().to_numpy()
            self.state.batches += int(changes(batches)[rows[rows > 0]].sum())
        plain = scored.plain(rows)
        return [self._outlook(scored, rows, place, plain[:, :, place]) for place in range(len(self.model.targets))]

    def learn(self, target: str, actual: float, issued: Issued) -> None:
        self.calibration(target).learn(actual, issued, shift=not self.model.horizon)
        self.state.measured += target == self.model.targets[0]

    def issue(self, place: int, plain: float) -> Issued:
        width = float(self.model.margins[place - len(self.model.targets)])
        if not self.correct:
            return Issued(plain, width, plain, width)
        return self.calibration(self.model.targets[place]).issue(plain, width)

    def point(self, scored: Scored, row: int, target: str, actual: float, issued: Issued) -> Point:
        key, time, outside = scored.stamps[row]
        known = None if math.isnan(actual) else actual
        return Point(self.slot, target, key, time, known, *issued, outside, self.state.version)

    def _outlook(self, scored: Scored, rows: Rows, place: int, plain: Floats) -> Outlook:
        """Row by row, so that a prediction is corrected only by what was measured before it."""
        target = self.model.targets[place]
        calibration, waiting = self.calibration(target), self.state.waiting.setdefault(target, [])
        actual, drift, points = scored.values(target)[rows], np.full(len(rows), np.nan), []
        opening = (scored.signals.start[rows] == rows).tolist()
        for i, (row, measured, value) in enumerate(
            zip(rows.tolist(), actual.tolist(), plain[:, -1].tolist(), strict=True)
        ):
            if opening[i]:
                waiting.clear()
            waiting.append(issued := self.issue(place, value))
            points.append(self.point(scored, row, target, measured, issued))
            calibration.age += 1
            due = waiting.pop(0) if len(waiting) > self.model.horizon else None
            if due and not math.isnan(measured):
                self.learn(target, measured, due)
                drift[i] = calibration.drift
        shift = np.array([point.value - point.plain for point in points])
        return Outlook(target, actual, plain + shift[:, None], drift, points)
