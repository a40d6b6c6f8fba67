"""What Holt-Winters and ARIMA share: each target is forecast from its own past, by the form that validates best."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from steadyline.dataset import Floats
from steadyline.messages import Message, msg
from steadyline.models.contract import Fit, Part, Problem
from steadyline.runtime.filters import LONGEST_HISTORY, Arima, HoltWinters

F = TypeVar("F", HoltWinters, Arima)
Form = dict[str, Any]

_JUDGED_ROWS = 20_000
_WORTH_IT = 0.99  # a later, richer form must cut the error to this share
_FORGOTTEN = 1e-7


@dataclass(frozen=True)
class Series:
    """One target's training readings: its unbroken stretches, oldest first."""

    name: str
    column: int
    steps: tuple[int, ...]
    stretches: list[Floats]


@dataclass(frozen=True)
class Method(Generic[F]):
    forms: Callable[[Series], Sequence[Form]]  # simplest first
    estimate: Callable[[Series, Form], F]
    describe: Callable[[str, F], Message]


def fit_each_target(problem: Problem, method: Method[F]) -> Fit:
    parts, forms, notes = [], [], []
    for index, name in enumerate(problem.targets):
        series = _series(problem, index)
        candidates = [problem.chosen["forms"][index]] if "forms" in problem.chosen else method.forms(series)
        form, view = _best(problem, index, series, candidates, method)
        view = replace(view, memory=_memory(view), state=view.advance({}, series.stretches[-1])[0])
        place = np.eye(problem.y.shape[1])[index :: len(problem.targets)]
        parts.append(_part(view, place))
        forms.append(form)
        notes.append(method.describe(name, view))
        if view.memory is None:
            notes.append(
                msg(
                    "It forgets slowly. Live scoring reads the last {n:,} rows, and may differ a little from a file's.",
                    n=LONGEST_HISTORY,
                )
            )
    return Fit(tuple(parts), {"forms": forms}, tuple(notes))


def _series(problem: Problem, index: int) -> Series:
    column, start = problem.anchors[index], problem.signals.start
    runs = np.split(problem.train, np.flatnonzero(np.diff(start[problem.train])) + 1)
    stretches = []
    for run in runs:
        # The last training row's outcome is a training target, so the readings up to it may be learned from.
        known = problem.signals.x[run[0] : run[-1] + problem.horizon + 1, column]
        stretches.append(known[start[run[0] : run[0] + len(known)] == start[run[0]]])
    return Series(problem.targets[index], column, problem.steps, stretches)


def _best(problem: Problem, index: int, series: Series, forms: Sequence[Form], method: Method[F]) -> tuple[Form, F]:
    rows = (problem.validation if len(problem.validation) else problem.train)[-_JUDGED_ROWS:]
    actual = problem.y[rows, index - len(problem.targets)]
    best: tuple[Form, F] | None = None
    lowest = np.inf
    for done, form in enumerate(forms):
        if best and problem.late:
            break
        problem.progress((index + done / len(forms)) / len(problem.targets))
        with warnings.catch_warnings(action="ignore"):  # a form that did not converge loses on its error
            view = method.estimate(series, form)
            recent = replace(view, memory=LONGEST_HISTORY)
            error = np.sqrt(np.mean((recent.build(problem.signals, rows)[:, -1] - actual) ** 2))
        if best is None or error < _WORTH_IT * lowest:
            best, lowest = (form, view), np.nan_to_num(error, nan=np.inf)
    assert best is not None
    return best


def _memory(view: F) -> int | None:
    """Rows until a disturbed start has left the forecasts, found by disturbing it."""
    opening = view.warm_up if isinstance(view, HoltWinters) else len(view.ar) + view.differences + 1
    for length in (1000, LONGEST_HISTORY):
        calm = np.ones(opening + length)
        shaken = calm + np.pad(np.random.default_rng(0).uniform(0.05, 0.1, opening), (0, length))
        with np.errstate(all="ignore"):
            trace = np.abs(view.advance({}, shaken)[1] - view.advance({}, calm)[1]).max(1)
        last = int(np.flatnonzero(~(trace < 0.05 * _FORGOTTEN)).max(initial=0))
        if last < length - opening:
            return last + opening
    return None


def _part(view: HoltWinters | Arima, place: Floats) -> Part:
    return Part(view, lambda changes: changes @ place, lambda graph, changes: graph.op("MatMul", changes, place))
