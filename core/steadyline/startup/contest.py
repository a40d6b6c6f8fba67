"""The methods compared by predicting later batches from earlier ones, and the winner's guide.

A reference stays in use for some batches, so the backtest renews it only at the start of each short block. The middle
batches pick the winner. The last fifth takes no part in that, and gives the scores.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from steadyline.dataset import Column, Floats, Rows
from steadyline.messages import msg
from steadyline.progress import SILENT, Progress
from steadyline.startup import adapting, averages
from steadyline.startup.band import half_width
from steadyline.startup.guide import Condition, Curve, Guide, Score

if TYPE_CHECKING:
    from steadyline.startup.learners import Predictor

LEARNERS = ("lstm", "holt-winters", "seq2seq")
FEWEST_FOR_LEARNERS = 10
_FEWEST_TO_PICK = 6
_BACKTESTED = 200  # the latest batches
_TIE = 0.03
_EVIDENCE = 2.0  # standard errors


@dataclass(frozen=True)
class _Entry:
    method: str
    errors: Floats  # batches by steps; NaN where it was not tried
    fit_seconds: float
    predict_seconds: float | None = None  # an average is its own prediction


@dataclass(frozen=True)
class Contest:
    curves: Floats  # batches by steps, oldest first
    seed: int = 0

    def guide(
        self, signal: Column, initial: dict[Column, Floats], learners: Sequence[str], progress: Progress = SILENT
    ) -> Guide:
        """`initial` holds the conditions that may matter, without gaps."""
        entries = [self._average(method) for method in ("recent", "mean", "median")]
        for done, method in enumerate(learners if self.count >= FEWEST_FOR_LEARNERS else ()):
            progress(done / len(learners), msg("Comparing methods for “{name}”", name=signal.name))
            entries.append(self._learner(method))
        winner = entries[0]
        for entry in entries[1:]:
            winner = entry if self._beats(entry, winner) else winner
        general = Curve(winner.method, self._next(winner.method).tolist(), self._band(winner, self.count).tolist())
        adapted = None
        if conditions := self._conditions(initial):
            entries.append(self._adapted(np.column_stack(list(conditions.values()))))
            if self._beats(entries[-1], winner, evidence=0.5):
                adapted = self._adapted_curve(entries[-1], conditions)
        scores = [score for entry in entries if (score := self._score(entry))]
        return Guide(signal.name, signal.label, signal.unit, general, adapted, scores, self.count - self.test)

    @property
    def count(self) -> int:
        return len(self.curves)

    @property
    def test(self) -> int:
        """The first test batch."""
        return self.count - max(round(min(self.count, _BACKTESTED) * 0.2), 1)

    @property
    def validation(self) -> int:
        """The first validation batch."""
        return self.count - round(min(self.count, _BACKTESTED) * 0.6)

    @cached_property
    def made(self) -> Rows:
        """For each batch, how many batches its reference was made from."""
        order, block = np.arange(self.count), int(np.clip(self.count // 10, 1, 5))
        marks = np.r_[0:block, block : self.validation : block, self.validation : self.test : block]
        marks = np.r_[marks, self.test : self.count : block]
        return np.asarray(marks[np.searchsorted(marks, order, side="right") - 1])

    def _forward(self, method: str) -> Floats:
        if method == "median":
            return averages.median(self.curves, self.count - _BACKTESTED)
        return averages.recent(self.curves) if method == "recent" else averages.weighted(self.curves)

    def _average(self, method: str) -> _Entry:
        start = time.perf_counter()
        return _Entry(method, self.curves - self._forward(method)[self.made], time.perf_counter() - start)

    def _learner(self, method: str) -> _Entry:
        errors = np.full_like(self.curves, np.nan)
        for first, end in ((self.validation, self.test), (self.test, self.count)):
            start = time.perf_counter()
            predict = _learn(method)(self.curves, first, self.seed)
            fitted = time.perf_counter()
            made, back = np.unique(self.made[first:end], return_inverse=True)
            errors[first:end] = self.curves[first:end] - predict(made)[back]
        return _Entry(method, errors, fitted - start, (time.perf_counter() - fitted) / len(made))

    def _next(self, method: str) -> Floats:
        if method in LEARNERS:
            return averages.bridged(_learn(method)(self.curves, self.count, self.seed)(np.array([self.count]))[0])
        return averages.bridged(self._forward(method)[-1])

    def _conditions(self, initial: dict[Column, Floats]) -> dict[Column, Floats]:
        if not initial or self.count < adapting.FEWEST_BATCHES:
            return {}
        known = slice(max(self.test - _BACKTESTED, 0), self.test)
        columns, values = list(initial), np.column_stack(list(initial.values()))
        return {columns[i]: values[:, i] for i in adapting.select(self.curves[known], values[known])}

    def _adapted(self, initial: Floats) -> _Entry:
        errors, seconds = np.full_like(self.curves, np.nan), 0.0
        for made in np.unique(self.made[self.made >= max(initial.shape[1] + 3, self.count - _BACKTESTED)]):
            start, known, later = time.perf_counter(), slice(max(made - _BACKTESTED, 0), made), self.made == made
            usual, curve, slopes = adapting.adapt(self.curves[known], initial[known])
            errors[later] = self.curves[later] - curve - (initial[later] - usual) @ slopes
            seconds = time.perf_counter() - start
        return _Entry("adapted", errors, seconds)

    def _adapted_curve(self, entry: _Entry, conditions: dict[Column, Floats]) -> Curve:
        initial = np.column_stack(list(conditions.values()))[-_BACKTESTED:]
        usual, curve, slopes = adapting.adapt(self.curves[-_BACKTESTED:], initial)
        described = [
            Condition(column.name, column.label, float(centre), float(seen.min()), float(seen.max()), slope.tolist())
            for column, centre, seen, slope in zip(conditions, usual, initial.T, slopes, strict=True)
        ]
        return Curve("adapted", averages.bridged(curve).tolist(), self._band(entry, self.count).tolist(), described)

    def _band(self, entry: _Entry, before: int) -> Floats:
        known = slice(max(before - _BACKTESTED, 0), before)
        return half_width(entry.errors[known], np.maximum(self.made[known], 1.0))

    def _beats(self, entry: _Entry, other: _Entry, evidence: float = _EVIDENCE) -> bool:
        """On the validation batches, by more than a few per cent and more than chance."""
        ours, theirs = (each.errors[self.validation : self.test] ** 2 for each in (entry, other))
        both = np.isfinite(ours + theirs)
        ours, theirs = (np.where(both, squares, 0).sum(1)[both.any(1)] for squares in (ours, theirs))
        if self.count < _FEWEST_TO_PICK or len(ours) < 2:
            return False
        gain = theirs - ours
        beyond_chance = gain.mean() > evidence * gain.std(ddof=1) / np.sqrt(len(gain))
        return bool(beyond_chance and ours.sum() < (1 - _TIE) ** 2 * theirs.sum())

    def _score(self, entry: _Entry) -> Score | None:
        tested, picked = entry.errors[self.test :], entry.errors[self.validation : self.test]
        known = np.isfinite(tested)
        if not known.any():
            return None
        bands = {made: self._band(entry, made) for made in np.unique(self.made[self.test :])}
        inside = np.abs(tested) <= np.array([bands[made] for made in self.made[self.test :]]) + 1e-9
        return Score(
            entry.method,
            float(np.sqrt(np.nanmean(picked**2))) if np.isfinite(picked).any() else None,
            float(np.sqrt(np.mean(tested[known] ** 2))),
            float(np.abs(tested[known]).mean()),
            float(inside[known].mean()),
            entry.fit_seconds,
            entry.predict_seconds,
        )


def _learn(method: str) -> "Callable[[Floats, int, int], Predictor]":
    from steadyline.startup import learners

    return {"lstm": learners.lstm, "holt-winters": learners.holt_winters, "seq2seq": learners.seq2seq}[method]
