"""One tag's control charts, capability, batches, and its change at a date."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from steadyline.charts.downsample import extremes
from steadyline.dataset import Dataset
from steadyline.messages import msg
from steadyline.progress import Progress
from steadyline.result import Result
from steadyline.sources.writing import csv_bytes
from steadyline.spc.options import NELSON, SPREAD_RULE, Plan

_DRAWN_ALARMS = 400


@dataclass(frozen=True)
class Settings(Plan):
    """See `Plan`."""


def run(data: Dataset, settings: Settings, progress: Progress) -> Result:
    from steadyline.spc.change import by_batch
    from steadyline.spc.study import change, study
    from steadyline.spc.verdict import fine, verdict

    progress(0.1, msg("Working out the control limits"))
    found = study(data, settings)
    points, readings = found.points(), found.readings()
    tables = {"points": _drawn(points), "alarms": _alarms(points)}
    files = {"alarms.csv": csv_bytes(tables["alarms"])}
    if data.batch and len(batches := by_batch(readings)) > 1:
        tables["batches"] = batches
        files["batch_quality.csv"] = csv_bytes(batches)
    if settings.change_at:
        tables["change"] = change(data, readings, settings.change_at)
    return Result(
        "quality",
        msg("Quality of {name}", name=settings.column),
        verdict(settings.column, found.stages),
        fine(found.stages[0]),
        found.notes,
        tables,
        {
            "label": data.column(settings.column).label,
            "chart": found.chart,
            "dated": data.time is not None,
            "stages": [stage.summary() for stage in found.stages],
        },
        files,
    )


def _drawn(points: pl.DataFrame) -> pl.DataFrame:
    """Few enough points for a chart, with every spike and a spread of the alarms."""

    alarmed = np.flatnonzero(points["rules"].to_numpy())
    spikes = extremes(points["level"].to_numpy(), points["spread"].to_numpy(), points=1000)
    return points[np.union1d(spikes, alarmed[:: len(alarmed) // _DRAWN_ALARMS + 1])]


def _alarms(points: pl.DataFrame) -> pl.DataFrame:
    broken = pl.col("rules")
    numbers = [pl.when(broken & (1 << rule) > 0).then(pl.lit(str(rule))) for rule in NELSON]
    return points.filter(broken > 0).select(
        "row",
        "time",
        "batch",
        "brand",
        pl.col("level").alias("value"),
        "low",
        "high",
        rules=pl.concat_str(numbers, separator=" ", ignore_nulls=True),
        spread_alarm=broken & (1 << SPREAD_RULE) > 0,
    )
