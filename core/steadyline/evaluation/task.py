"""From the user's question to the problem that every model is set."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Floats, Rows
from steadyline.errors import SteadylineError
from steadyline.evaluation.splits import FEWEST_ROWS, SHARES, Split, split_rows, too_far
from steadyline.messages import Message, msg
from steadyline.models.contract import Problem
from steadyline.runtime.signals import Input, Signals, encode
from steadyline.runtime.views import Term

MOST_LEVELS = 50
MOST_INPUTS = 5000
_MOST_STEPS = 6


@dataclass(frozen=True)
class Task:
    targets: tuple[str, ...]
    inputs: tuple[str, ...] | None = None  # by default every measured and adjustable column
    horizon: int = 0  # rows ahead; 0 is a soft sensor, which never reads its target
    unordered: bool = False
    shares: tuple[float, float, float] = SHARES
    seed: int = 0
    delays: bool = False  # a soft sensor also reads each input at the dead time that the training rows show


@dataclass(frozen=True)
class Posed:
    """A task laid over a dataset. `actual` has the problem's outputs for every row, in engineering units."""

    data: Dataset
    task: Task
    split: Split
    problem: Problem
    actual: Floats
    notes: tuple[Message, ...]

    @property
    def last(self) -> slice:
        """The outputs at the full horizon: one for each target."""
        return slice(-len(self.task.targets), None)

    @cached_property
    def spread(self) -> Floats:
        """Each target's SD over the training rows."""
        return np.asarray(self.actual[self.split.train, self.last].std(0)).clip(1e-300)

    def on_all_rows(self) -> "Posed":
        """The same task with every row for training, for the model that is handed over."""
        rows = np.sort(np.concatenate([self.split.train, self.split.validation, self.split.test]))
        inputs = tuple(_learn_input(self.data, each.name, rows) for each in self.problem.inputs)
        split = replace(self.split, train=rows, validation=rows[:0], test=rows[:0])
        signals = replace(self.problem.signals, outside=None)
        if signals.filled or [each.levels for each in inputs] != [each.levels for each in self.problem.inputs]:
            signals = encode(self.data, inputs, signals.start)
        problem = _problem(self.data, self.task, split, inputs, signals, self.actual)
        moved = [
            term._replace(column=problem.names.index(self.problem.names[term.column])) for term in self.problem.delayed
        ]
        return replace(self, split=split, problem=replace(problem, delayed=tuple(moved)))


def pose(data: Dataset, task: Task) -> Posed:
    _check(data, task)
    start = np.arange(len(data)) if task.unordered else data.segment_starts()
    present = data.matrix(task.targets)
    steps = _steps(data, task)
    actual = np.hstack([ahead(present, start, step) for step in steps])
    rows = np.flatnonzero(~np.isnan(actual).any(1))
    if task.horizon and len(rows) < FEWEST_ROWS <= len(data):
        raise too_far(task.horizon)
    split = split_rows(data, rows, horizon=task.horizon, unordered=task.unordered, shares=task.shares, seed=task.seed)
    for name, values in zip(task.targets, present[rows[~np.isin(rows, split.test)]].T, strict=True):
        if not np.nanmax(values, initial=-np.inf) > np.nanmin(values, initial=np.inf):
            raise SteadylineError(
                msg("“{name}” never changes in the training rows, so there is nothing to learn.", name=name),
                msg("Choose a target that varies, or export a period in which it does."),
            )
    inputs, notes = _inputs(data, task, split.train)
    problem = _problem(data, task, split, inputs, encode(data, inputs, start), actual)
    if unknown := int(np.isnan(present).any(1).sum()):
        notes.append(msg("{n:,} rows have no target value, and were neither trained on nor scored.", n=unknown))
    if problem.signals.filled:
        notes.append(msg("{n:,} empty input cells took the last reading or the usual value.", n=problem.signals.filled))
    if task.delays and not task.horizon:
        from steadyline.ranking.actions import actions

        late = [each for each in actions(problem) if each.lags]
        terms = [Term(problem.names.index(each.name), lag) for each in late for lag in each.lags]
        problem = replace(problem, delayed=tuple(terms))
        notes += [each.told(data.step_seconds) for each in late]
    return Posed(data, task, split, problem, actual, tuple(notes))


def _check(data: Dataset, task: Task) -> None:
    if not task.targets or len(set(task.targets)) < len(task.targets):
        raise SteadylineError(msg("No target is chosen, or one is named twice."), msg("Choose the column to predict."))
    if task.horizon < 0 or (task.horizon and task.unordered):
        raise SteadylineError(
            msg("A forecast needs rows in time order, and a horizon above zero."),
            msg("Set the horizon to 0, or do not mark the rows as unordered."),
        )
    if task.horizon >= len(data) > 0:
        raise too_far(task.horizon)


def _steps(data: Dataset, task: Task) -> tuple[int, ...]:
    """The steps ahead that are learned: a spread up to the horizon, or only the last for a sparse target."""
    if not task.horizon or any(data[name].null_count() > 0.1 * len(data) for name in task.targets):
        return (task.horizon,)
    return tuple(np.unique(np.linspace(1, task.horizon, _MOST_STEPS).round().astype(int)).tolist())


def ahead(values: Floats, start: Rows, step: int) -> Floats:
    later = np.minimum(np.arange(len(start)) + step, len(start) - 1)
    inside = (start[later] == start) & (later == np.arange(len(start)) + step)
    return np.where(inside[:, None], values[later], np.nan)


def _inputs(data: Dataset, task: Task, train: Rows) -> tuple[tuple[Input, ...], list[Message]]:
    asked = data.with_role("measured", "adjustable") if task.inputs is None else task.inputs
    wanted = {data.column(name).name for name in asked} - {*task.targets, data.time, data.batch}
    if len(wanted) > MOST_INPUTS:
        raise SteadylineError(
            msg("There are {n:,} inputs; the limit is {most:,}.", n=len(wanted), most=MOST_INPUTS),
            msg("Mark some columns as ignored."),
        )
    usable = {name for name in wanted if _usable(data[name].gather(train))}
    notes = []
    if left := sorted(wanted - usable):
        notes.append(msg("Left out as empty, dates or free text: {names}.", names=left))
    # Sorted, so that the order of a file's columns cannot change a model.
    inputs = tuple(
        _learn_input(data, name, train) for name in sorted(usable | set(task.targets if task.horizon else ()))
    )
    if not any(each.high > each.low or len(each.levels) > 1 for each in inputs):
        raise SteadylineError(
            msg("No input varies in the training rows."),
            msg("Choose other inputs, or forecast the target from its own past."),
        )
    return inputs, notes


def _usable(series: pl.Series) -> bool:
    if series.null_count() == len(series) or series.dtype.is_temporal():
        return False
    return _numeric(series) or series.n_unique() <= min(MOST_LEVELS, max(len(series) // 3, 2))


def _numeric(series: pl.Series) -> bool:
    return series.dtype.is_numeric() or series.dtype == pl.Boolean


def _learn_input(data: Dataset, name: str, rows: Rows) -> Input:
    column, series = data.column(name), data[name].gather(rows)
    known = Input(name, column.unit, column.role, gappy=series.has_nulls())
    if _numeric(series):
        values = series.cast(pl.Float64).drop_nulls().to_numpy()
        return replace(known, usual=float(np.median(values)), low=float(values.min()), high=float(values.max()))
    return replace(known, levels=tuple(sorted(series.cast(pl.String).drop_nulls().unique())))


def _problem(
    data: Dataset, task: Task, split: Split, inputs: tuple[Input, ...], signals: Signals, actual: Floats
) -> Problem:
    y = np.full_like(actual, np.nan)
    problem = Problem(
        signals,
        y,
        split.train,
        split.validation,
        inputs,
        task.targets,
        _steps(data, task),
        not task.unordered,
        data.step_seconds,
        split.groups,
        task.seed % 2**31,
    )
    for rows in (split.train, split.validation):
        y[rows] = actual[rows] - problem.level(rows)
    return problem
