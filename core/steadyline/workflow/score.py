"""Score uploaded files with a model, and keep the predictions as a run."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from steadyline.charts.downsample import extremes
from steadyline.dataset import ROW, Column, Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.progress import Progress
from steadyline.project import Project
from steadyline.result import Result, describe
from steadyline.sources.writing import csv_bytes
from steadyline.storage import remove

if TYPE_CHECKING:
    from steadyline.runtime.model import Model

_PREVIEW_ROWS = 200
_TOLERATED = 0.1  # the share of rows outside the model's experience
_POOR_COVERAGE = 0.75


@dataclass(frozen=True)
class Settings:
    folder: str  # holds the model and the files; deleted afterwards
    model: str
    files: tuple[str, ...]
    day_first: bool | None = None


def perform(project: Project, settings: Settings, progress: Progress) -> None:
    from steadyline.export.modelfile import load_model
    from steadyline.workflow.predict import read_for

    try:
        progress(0.05, msg("Reading the file"))
        model = load_model(settings.model)
        data = read_for(model, [Path(file) for file in settings.files], settings.day_first)
        progress(0.5, msg("Predicting"))
        project.save(scored(model, data))
    finally:
        remove(Path(settings.folder))


def scored(model: "Model", data: Dataset) -> Result:
    """The predictions, set against the actual values where the data has them."""
    from steadyline.export.modelfile import unproven

    prepared = model.prepare(data)
    if not len(prepared):
        raise SteadylineError(
            msg("No rows are left after the model's own preparation."), msg("Use a file in which the line is running.")
        )
    predictions = model.score(prepared)
    traces = {name: _trace(model, prepared, predictions, name) for name in model.targets}
    checks = {name: check for name, trace in traces.items() if (check := _check(trace))}
    outside = int(predictions[:, -1].sum()) / len(prepared)
    drawn = [t[extremes(t["actual"].to_numpy(), t["predicted"].to_numpy(), points=700)] for t in traces.values()]
    if ROW in prepared.table.columns:
        predictions = predictions[prepared.table[ROW].arg_sort()]
    preview = predictions.head(_PREVIEW_ROWS)
    verdict = _verdict(len(prepared), outside, checks)
    if doubtful := unproven(model):
        verdict = msg("{scored} This model showed no skill when it was tested, so do not act on it.", scored=verdict)
    covered = all(check["coverage"] >= _POOR_COVERAGE for check in checks.values())
    return Result(
        "score",
        msg("Predictions of {targets} for {file}", targets=model.targets, file=data.title),
        verdict,
        outside <= _TOLERATED and covered and not doubtful,
        list(prepared.notes),
        {"trace": pl.concat(drawn), "preview": preview.rename({n: f"c{i}" for i, n in enumerate(preview.columns)})},
        {
            "labels": {
                each["name"]: Column("", each["name"], each["unit"]).label for each in model.manifest["targets"]
            },
            "columns": preview.columns,
            "checks": checks,
            "horizon": model.horizon,
        },
        {"predictions.csv": csv_bytes(predictions)},
        data=describe(prepared),
    )


def _trace(model: "Model", data: Dataset, predictions: pl.DataFrame, target: str) -> pl.DataFrame:
    """A forecast stands at the row that it predicts, unless a stop lies between."""
    starts, ahead = data.segment_starts(), model.horizon
    known = target in data and data[target].dtype.is_numeric()
    row = pl.int_range(1, len(data) + 1, eager=True)
    frame = pl.DataFrame(
        {
            "at": data[data.time] if data.time else row,
            "row": row,
            "stretch": starts if model.manifest["ordered"] else 0 * starts,
            "actual": data.numbers(target) if known else np.full(len(data), np.nan),
        }
    )
    reached = pl.col("stretch").shift(ahead) == pl.col("stretch")
    made = {
        key: pl.when(reached).then(predictions.get_column(target + suffix).shift(ahead))
        for key, suffix in (("predicted", ""), ("low", "_low"), ("high", "_high"))
    }
    return frame.with_columns(**made, target=pl.lit(target)).fill_nan(None)


def _check(trace: pl.DataFrame) -> dict[str, Any] | None:
    actual = pl.col("actual")
    error = pl.col("predicted") - actual
    both = trace.drop_nulls(["actual", "predicted"])
    inside = actual.is_between("low", "high").mean()
    found = both.select(rows=pl.len(), rmse=(error**2).mean().sqrt(), bias=error.mean(), coverage=inside)
    return found.row(0, named=True) if len(both) else None


def _verdict(rows: int, outside: float, checks: dict[str, dict[str, Any]]) -> Message:
    told = msg(
        "{rows:,} rows were scored; {outside:.0%} lie outside what the model has seen.", rows=rows, outside=outside
    )
    if not checks:
        return told
    target = min(checks, key=lambda name: checks[name]["coverage"])
    return msg(
        "{scored} For “{target}” the typical error is {rmse:.3g}, and {coverage:.0%} of readings fell in the "
        "90 % range.",
        scored=told,
        target=target,
        rmse=checks[target]["rmse"],
        coverage=checks[target]["coverage"],
    )
