"""A candidate is a recipe for one member of the blend. A `Workshop` builds it on any fold."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from threading import RLock
from typing import Any, TypeVar

import numpy as np

from steadyline.auto.features import MOST_ROWS
from steadyline.auto.ridge import RidgePath, slow_part
from steadyline.auto.skew import Root
from steadyline.dataset import Floats, Rows
from steadyline.models.contract import Fit, Problem
from steadyline.models.registry import family
from steadyline.models.tabular import thinned
from steadyline.runtime.signals import Signals
from steadyline.runtime.views import Lagged, Term

T = TypeVar("T")
RIDGE = "ridge"


@dataclass(frozen=True)
class Candidate:
    family: str  # a registered family, or RIDGE with the settings `shrinkage` and `drift`
    features: str
    settings: dict[str, Any] = field(default_factory=dict)
    after: "Candidate | None" = None  # a ridge whose residuals this one learns
    steadied: "Candidate | None" = None  # a ridge whose residuals show the drift to take out of the target first
    seed: int = 0
    rooted: bool = False  # it learns the root of a lopsided target, with no ridge before it


def stops_early(problem: Problem) -> bool:
    """Not for a soft sensor: its errors drift, so a fold would stop at whichever round its own bias passes zero."""
    return problem.horizon > 0 or not problem.ordered


class Workshop:
    """Each feature set is computed once, for a spread of the rows, and shared by all folds and threads."""

    def __init__(self, problem: Problem, views: dict[str, Lagged]) -> None:
        self.rows = thinned(np.sort(np.append(problem.train, problem.validation)), MOST_ROWS, problem.seed)
        train, validation = (self.rows[self.places(rows)] for rows in (problem.train, problem.validation))
        self.problem, self.views = replace(problem, train=train, validation=validation), views
        self.building: dict[str, float] = {}  # the seconds that each feature set took
        self._kept: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, RLock] = {}

    def places(self, rows: Rows) -> Rows:
        """Where those of `rows` that were kept stand in the feature tables."""
        return np.flatnonzero(np.isin(self.rows, rows))

    def matrix(self, features: str) -> Floats:
        def build() -> Floats:
            started = time.monotonic()
            built = self.views[features].build(self.problem.signals, self.rows)
            self.building[features] = time.monotonic() - started
            return built

        return self._once(features, build)

    def root(self, train: Rows) -> Root:
        return Root.of(self.problem.y[train])

    def path(self, ridge: Candidate, train: Rows) -> RidgePath:
        at, drift = self.places(train), ridge.settings["drift"]

        def solve() -> RidgePath:
            x, terms = self.matrix(ridge.features).T.take(at, axis=1).T, self.views[ridge.features].terms
            return RidgePath(x, self._target(ridge, train)[at], drift, np.array([term.column for term in terms]))

        return self._once((ridge.features, drift, ridge.rooted, at.tobytes()), solve)

    def fit(self, candidate: Candidate, problem: Problem) -> tuple[Fit, Floats]:
        """Fit `problem`'s training rows. Also gives the predictions for those of its validation rows that were kept."""
        fit, predicted = self._learn(candidate, problem)
        if not candidate.rooted:
            return fit, predicted
        root = self.root(problem.train)
        return replace(fit, parts=tuple(map(root.around, fit.parts))), root.undo(predicted)

    def _target(self, candidate: Candidate, train: Rows) -> Floats:
        y = self.problem.y[self.rows]
        return self.root(train).apply(y) if candidate.rooted else y

    def _learn(self, candidate: Candidate, problem: Problem) -> tuple[Fit, Floats]:
        train, held = self.places(problem.train), self.places(problem.validation)
        view = self.views[candidate.features]
        if candidate.family == RIDGE:
            part = self.path(candidate, problem.train).part(view, candidate.settings["shrinkage"])
            return Fit((part,)), part.forward(self.matrix(candidate.features)[held])
        y, first = self._target(candidate, problem.train), Fit(())
        if candidate.steadied:
            y[train] -= slow_part((y - self._everywhere(candidate.steadied, problem)[1])[train])
        added = np.zeros_like(y)
        if candidate.after:
            first, added = self._everywhere(candidate.after, problem)
        chosen, problem = family(candidate.family), replace(problem, seed=problem.seed + candidate.seed)
        if chosen.needs_order:
            whole = np.full_like(problem.y, np.nan)
            whole[self.rows] = y - added
            problem = replace(problem, y=whole, train=self.rows[train], validation=self.rows[held], view=view)
        else:
            signals, flat = Signals.settled(self.matrix(candidate.features)), tuple(map(Term, range(len(view.terms))))
            problem = replace(problem, signals=signals, y=y - added, train=train, validation=held, view=Lagged(flat))
        fit = chosen.fit(problem if stops_early(problem) else replace(problem, validation=held[:0]), candidate.settings)
        predicted = added[held] + (fit.predict(problem.signals, problem.validation) if len(held) else 0)
        parts = fit.parts if chosen.needs_order else tuple(replace(part, view=view) for part in fit.parts)
        return replace(fit, parts=(*parts, *first.parts)), predicted

    def _everywhere(self, ridge: Candidate, problem: Problem) -> tuple[Fit, Floats]:
        return self.fit(ridge, replace(problem, validation=self.rows))

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._locks.setdefault(key, RLock()):
            if key not in self._kept:
                self._kept[key] = make()
            found: T = self._kept[key]
            return found
