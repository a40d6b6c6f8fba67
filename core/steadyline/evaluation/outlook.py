"""A series continued past its last row. Nothing is held back for a test, so it serves series too short to split."""

import numpy as np
import polars as pl

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.evaluation.scores import margins
from steadyline.evaluation.splits import too_far
from steadyline.evaluation.task import ahead
from steadyline.messages import Message, msg
from steadyline.models.contract import LEVEL, Family, Problem
from steadyline.models.settings import Values
from steadyline.runtime.signals import Input, encode

MOST_STEPS = 1000
_FEWEST_ORIGINS, _MOST_CELLS = 5, 5_000_000


def outlook(
    data: Dataset, target: str, horizon: int, family: Family, settings: Values | None = None
) -> tuple[pl.DataFrame, list[Message]]:
    """`step`, `value`, `low` and `high` for each of the next `horizon` rows, from the target's own past; and notes."""
    if not 1 <= horizon <= MOST_STEPS:
        raise SteadylineError(
            msg("“{value}” is not valid for “{name}”.", value=str(horizon), name="horizon"),
            msg("Give a whole number from {low:g} to {high:g}.", low=1, high=MOST_STEPS),
        )
    data = data.with_table(data.table.tail(_MOST_CELLS // horizon))
    values, start, steps = data.matrix([target]), data.segment_starts(), tuple(range(1, horizon + 1))
    changes = np.hstack([ahead(values, start, step) for step in steps]) - values
    origins = np.flatnonzero(~np.isnan(changes).any(1))
    if len(origins) < _FEWEST_ORIGINS:
        raise too_far(horizon)
    inputs = (Input(target, usual=float(np.nanmedian(values))),)
    problem = Problem(encode(data, inputs, start), changes, origins, origins[:0], inputs, (target,), steps)
    fit, now = family.fit(problem, settings), np.array([len(data) - 1])
    errors = fit.predict(problem.signals, origins) - changes[origins]
    value, margin = (fit.predict(problem.signals, now) + problem.level(now))[0], margins(errors, LEVEL)
    frame = pl.DataFrame({"step": steps, "value": value, "low": value - margin, "high": value + margin})
    if data.time and data.step_seconds:
        later = pl.duration(microseconds=pl.col("step") * round(data.step_seconds * 1e6))
        frame = frame.with_columns(time=pl.lit(data[data.time].max()) + later)
    untested = msg("The range comes from the rows that were fitted, so it may be narrow. To test it, compare models.")
    gaps = msg("{n:,} empty input cells took the last reading or the usual value.", n=problem.signals.filled)
    return frame, [*fit.notes, untested] + [gaps] * bool(problem.signals.filled)
