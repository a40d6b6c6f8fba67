"""The test rows' predictions, cut down to what a chart can draw. A forecast stands at the time that it predicts."""

from typing import Any

import numpy as np
import polars as pl

from steadyline.charts.downsample import extremes
from steadyline.dataset import Rows
from steadyline.evaluation.leaderboard import Entry
from steadyline.evaluation.scores import margins
from steadyline.evaluation.task import Posed
from steadyline.models.contract import LEVEL
from steadyline.models.tabular import thinned

_FANS = 4


def tables(posed: Posed, models: list[Entry], winner: Entry) -> dict[str, pl.DataFrame]:
    """`trace` keeps every extreme, for lines; `sample` is an even spread, for scatter plots and histograms."""
    test, found = posed.split.test, dict[str, list[pl.DataFrame]](trace=[], sample=[])
    for entry in models:
        half = margins(entry.residuals(posed), LEVEL)
        for output, target in enumerate(posed.task.targets, -len(posed.task.targets)):
            actual, predicted = posed.actual[test, output], entry.test[:, output]
            picks = {"trace": extremes(actual, predicted, points=700), "sample": thinned(np.arange(len(test)), 1000, 0)}
            for name, at in picks.items():
                frame = _frame(posed, test[at] + posed.task.horizon, target, predicted[at], half[output])
                found[name].append(frame.with_columns(model=pl.lit(entry.name)))
    joined = {name: pl.concat(frames) for name, frames in found.items()}
    return joined | ({"fan": _fans(posed, winner)} if posed.task.horizon else {})


def split_facts(posed: Posed) -> list[dict[str, Any]]:
    """The size and extent of the training, validation and test rows."""
    split = posed.split
    return [
        {
            "rows": len(rows),
            "batches": None if split.groups is None else len(np.unique(split.groups[rows])),
            "first": str(_when(posed, rows[:1])[0]),
            "last": str(_when(posed, rows[-1:])[0]),
        }
        for rows in (split.train, split.validation, split.test)
    ]


def _when(posed: Posed, rows: Rows) -> pl.Series:
    return posed.data[posed.data.time].gather(rows) if posed.data.time else pl.Series(rows + 1)


def _frame(posed: Posed, rows: Rows, target: str, predicted: Any, half: Any) -> pl.DataFrame:
    start = posed.problem.signals.start[rows] if posed.problem.ordered else np.zeros_like(rows)
    columns = {"at": _when(posed, rows), "row": rows + 1, "stretch": start, "actual": posed.data.numbers(target)[rows]}
    frame = pl.DataFrame(columns | {"predicted": predicted, "low": predicted - half, "high": predicted + half})
    return frame.fill_nan(None).with_columns(target=pl.lit(target))


def _fans(posed: Posed, entry: Entry) -> pl.DataFrame:
    """The last stretch of the test rows, and forecasts from a few origins in it. `origin` 0 marks what happened."""
    test, problem, count = posed.split.test, posed.problem, len(posed.task.targets)
    start, steps = problem.signals.start, np.array([0, *problem.steps])
    inside = np.flatnonzero(start[test] == np.bincount(start[test]).argmax())
    origins = inside[:: -max(problem.horizon * 3 // 2, 8)][:_FANS]
    first = max(test[origins[-1]] - max(problem.horizon, 10), start[test[origins[0]]])
    shown = thinned(np.arange(first, test[origins[0]] + problem.horizon + 1), 1000, 0)
    half, frames = margins(entry.residuals(posed), LEVEL), []
    for i, target in enumerate(posed.task.targets):
        frames.append(_frame(posed, shown, target, np.full(len(shown), np.nan), 0).with_columns(origin=0))
        for number, at in enumerate(origins, 1):
            path = np.append(problem.level(test[[at]])[0, i], entry.test[at, i::count])
            frame = _frame(posed, test[at] + steps, target, path, np.append(0, half[i::count]))
            frames.append(frame.with_columns(origin=number))
    return pl.concat(frames)
