"""One tag's control charts and capability, stage by stage."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.spc.capability import capability
from steadyline.spc.change import before_and_after
from steadyline.spc.control import control
from steadyline.spc.memory import FEWEST, memory
from steadyline.spc.options import ChartKind, Limit, Plan
from steadyline.spc.points import points
from steadyline.spc.readings import in_subgroups, readings
from steadyline.spc.stability import instability
from steadyline.spc.stage import Stage, place
from steadyline.spc.verdict import concern

FEWEST_READINGS = 4
_USUAL_SIZE = 5
_LARGEST_FOR_RANGE = 10


@dataclass(frozen=True)
class Study:
    chart: ChartKind
    stages: list[Stage]  # each brand's latest first, and of those the most worrying
    notes: list[Message]

    def readings(self) -> pl.DataFrame:
        return pl.concat([stage.with_sigmas() for stage in self.stages]).sort("order")

    def points(self) -> pl.DataFrame:
        return pl.concat([stage.chart() for stage in self.stages]).sort("order")


def study(data: Dataset, plan: Plan) -> Study:
    frame, notes = readings(data, plan.column, plan.limits, plan.brand, plan.subgroup, plan.steady)
    if plan.only_brand is not None:
        frame = frame.filter(pl.col("brand") == plan.only_brand)
    chart = plan.chart or _chart_for(frame, plan)
    stages = [stage for part in frame.partition_by("stage") if (stage := _stage(part, plan, chart))]
    if not stages:
        raise _nothing_to_chart(frame, plan)
    if left := len(frame) - sum(len(stage.readings) for stage in stages):
        notes.append(msg("{n:,} readings were left out: too few, or too alike, for a subgroup or a chart.", n=left))
    latest = {stage.brand: stage for stage in stages}
    stages.sort(key=lambda stage: (latest[stage.brand] is not stage, concern(stage)))
    return Study(chart, stages, notes + _cautions(stages))


def change(data: Dataset, every: pl.DataFrame, at: datetime) -> pl.DataFrame:
    """Compare `every` reading before `at` with those from then on."""
    if data.time is None:
        raise SteadylineError(msg("Before and after needs a time column."), msg("Choose one on the Data page."))
    later = pl.col("time") >= at.replace(tzinfo=None)
    return before_and_after(every.filter(~later), every.filter(later))


def _chart_for(frame: pl.DataFrame, plan: Plan) -> ChartKind:
    if frame.is_empty():
        return "i-mr"
    size = len(frame) / in_subgroups(frame, None)["subgroup"].n_unique() if plan.subgroup else plan.size or 1
    return "i-mr" if size == 1 else "xbar-r" if size <= _LARGEST_FOR_RANGE else "xbar-s"


def _stage(part: pl.DataFrame, plan: Plan, chart: ChartKind) -> Stage | None:
    if chart in ("xbar-r", "xbar-s"):
        part = in_subgroups(part, None if plan.subgroup else plan.size or _USUAL_SIZE)
    if len(part) < FEWEST_READINGS:
        return None
    plotted = points(part, chart)
    if not np.nansum(plotted.sigmas):
        return None
    values = part["value"].to_numpy()
    limit = plan.limits[part["limit"][0]] if part["limit"][0] >= 0 else Limit()
    known = memory(values)
    limits = control(plotted, chart, bool(known) and not plan.textbook, plan.rules, plan.baseline, plan.weight)
    unstable = instability(plotted, limits, lambda point: place(part, int(plotted.last[point])))
    return Stage(part, limit, plotted, known, limits, capability(values, plotted, limit, known), unstable)


def _nothing_to_chart(frame: pl.DataFrame, plan: Plan) -> SteadylineError:
    if len(frame) >= FEWEST_READINGS and frame["value"].n_unique() == 1:
        return SteadylineError(
            msg("“{name}” never changes.", name=plan.column), msg("Choose another tag, or check its sensor.")
        )
    if len(frame) >= FEWEST_READINGS * max(frame["stage"].n_unique(), 1):
        return SteadylineError(
            msg("“{name}” does not vary inside any whole subgroup or batch.", name=plan.column),
            msg("Choose other subgroups, or use one row a batch."),
        )
    return SteadylineError(
        msg("“{name}” has too few readings: {n}.", name=plan.column, n=len(frame)),
        msg("A chart needs at least {n} of each brand, and 25 or more to be of use.", n=FEWEST_READINGS),
    )


def _cautions(stages: list[Stage]) -> list[Message]:
    main, notes = stages[0], []
    if len(main.readings) < FEWEST:
        notes.append(msg("With only {n} readings, the limits and indices are rough.", n=len(main.readings)))
    if any(stage.control.widened for stage in stages):
        notes.append(
            msg(
                "Each reading resembles the one before (autocorrelation {r:.2f}), so the control limits come from the "
                "overall spread. Textbook limits would alarm all day, and Cpk flatters the process: go by Ppk.",
                r=max(stage.memory.lag1 for stage in stages),
            )
        )
    if main.points.moving and np.mean(main.points.spread == 0) > 0.5:
        notes.append(
            msg("Most readings repeat the one before, as a held value or a coarse gauge does. Cpk is too high.")
        )
    if any(stage.capability.skewed for stage in stages):
        notes.append(msg("The readings are far from bell-shaped. Trust the counted share outside the limits most."))
    return notes
