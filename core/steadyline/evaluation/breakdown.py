"""Where a model errs: by brand, phase and period, and by how far ahead it looks."""

import numpy as np
import polars as pl

from steadyline.evaluation.leaderboard import Entry
from steadyline.evaluation.task import Posed

_MOST_GROUPS = 20
_PERIODS = 6


def by_group(posed: Posed, entry: Entry) -> pl.DataFrame:
    """Errors on validation and test rows. `by` names a category column, or is null for periods."""
    data, rows = posed.data, np.concatenate([posed.split.validation, posed.split.test])
    errors = (np.concatenate([entry.validation, entry.test]) - posed.actual[rows])[:, posed.last]
    groupings: dict[str | None, pl.Series] = {
        name: values
        for name in data.names
        if name != data.batch and data[name].dtype in (pl.String, pl.Categorical, pl.Enum)
        if (values := data[name].gather(rows).cast(pl.String)).n_unique() <= min(_MOST_GROUPS, len(rows) // 3)
    }
    if posed.problem.ordered and len(rows) >= 3 * _PERIODS:
        period = np.arange(len(rows)) * _PERIODS // len(rows)
        first = rows[np.searchsorted(period, np.arange(_PERIODS))]
        starts = data[data.time].gather(first).dt.strftime("%Y-%m-%d %H:%M:%S") if data.time else pl.Series(first + 1)
        groupings[None] = (starts.cast(pl.String) + " →").gather(period)
    error = pl.col("error")
    tables = [
        pl.DataFrame({"group": groups, "error": errors[:, i]})
        .group_by("group", maintain_order=True)
        .agg(rows=pl.len(), rmse=(error**2).mean().sqrt(), bias=error.mean())
        .with_columns(by=pl.lit(by, pl.String), target=pl.lit(target))
        for i, target in enumerate(posed.task.targets)
        for by, groups in groupings.items()
    ]
    return pl.concat(tables) if tables else pl.DataFrame(schema={"by": pl.String, "target": pl.String})


def by_step(posed: Posed, entries: list[Entry]) -> pl.DataFrame:
    """Test RMSE at each step ahead, with every test row as an origin."""
    outputs = [(step, target) for step in posed.problem.steps for target in posed.task.targets]
    actual = posed.actual[posed.split.test]
    rows = [
        (entry.name, target, step, rmse)
        for entry in entries
        for (step, target), rmse in zip(outputs, np.sqrt(((entry.test - actual) ** 2).mean(0)).tolist(), strict=True)
    ]
    return pl.DataFrame(rows, schema=["model", "target", "step", "rmse"], orient="row")
