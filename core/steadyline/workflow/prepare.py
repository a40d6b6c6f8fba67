"""Changing a project's preparation steps, and what each step did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from steadyline.charts.explore_traces import thinned
from steadyline.dataset import ROW, Dataset, Floats
from steadyline.errors import SteadylineError
from steadyline.explore.views import clock, main_tag
from steadyline.messages import Message, msg, to_json
from steadyline.prepare import replay
from steadyline.prepare.phases import PHASES, Phases, batch_or_stretch_firsts
from steadyline.prepare.step import Outcome, Step
from steadyline.progress import SILENT, Progress
from steadyline.project import Project
from steadyline.storage import read_json, write_json

_POINTS = 900
_PHASED_BATCHES = 3  # with more on the chart, a head is too thin to see


@dataclass(frozen=True)
class Settings:
    """The project's steps become `steps` as they are, then `new`, which first learn their thresholds from the data."""

    steps: list[dict[str, Any]] = field(default_factory=list)
    new: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Effect:
    rows_before: int
    rows_after: int
    touched: int
    note: Message
    label: str  # of the tag that is drawn
    dated: bool
    traces: dict[str, list[Any]]  # the columns x, y, part and series


def perform(project: Project, settings: Settings, progress: Progress = SILENT) -> None:
    raw, data = project.raw(), project.data()
    if raw is None or data is None:
        raise SteadylineError(msg("The project has no data."), msg("Open a file on the Data page."))
    steps = replay.load([*settings.steps, *settings.new])
    if not settings.new or list(data.steps) != settings.steps:
        data = raw
    for i, step in list(enumerate(steps))[len(data.steps) :]:
        progress(i / (len(steps) + 1), step.title())
        outcome = replay.apply(data, step) if i < len(settings.steps) else replay.add(data, step)
        write_json(_effect_path(project, raw, outcome.data.steps), _effect(data, step, outcome))
        data = outcome.data
    progress(len(steps) / (len(steps) + 1), msg("Saving the prepared data"))
    project.set_data(raw, data)


def effect(project: Project, raw: Dataset, steps: Sequence[Mapping[str, Any]]) -> Effect | None:
    """What the last of `steps` did, if they were applied by `perform`."""
    path = _effect_path(project, raw, steps)
    return Effect(**read_json(path)) if path.exists() else None


def _effect_path(project: Project, raw: Dataset, steps: Sequence[Mapping[str, Any]]) -> Path:
    key = sha256(to_json([raw.fingerprint, raw.time, raw.batch, steps]).encode()).hexdigest()[:20]
    return project.path / "steps" / f"{key}.json"


def _effect(before: Dataset, step: Step, outcome: Outcome) -> Effect:
    after = outcome.data
    name = outcome.shown if outcome.shown in after.tags else main_tag(after)
    traces = {}
    if name is not None:
        x, y = _places(after), after.numbers(name)
        if isinstance(step, Phases):
            early = np.cumsum(batch_or_stretch_firsts(after, step.step_seconds)) <= _PHASED_BATCHES
            traces = {key: (x, np.where(early & (after[step.name] == key).to_numpy(), y, np.nan)) for key in PHASES}
        else:
            comparable = name in before.tags and (after.time or ROW in after.table.columns)
            traces = ({"before": (_places(before), before.numbers(name))} if comparable else {}) | {"after": (x, y)}
    frames = [thinned(*trace, _POINTS).with_columns(series=pl.lit(key)) for key, trace in traces.items()]
    drawn = pl.concat(frames).to_dict(as_series=False) if frames else {}
    label = after.column(name).label if name else ""
    return Effect(len(before), len(after), outcome.touched, outcome.note, label, after.time is not None, drawn)


def _places(data: Dataset) -> Floats:
    """Without times, rows stay at their place in the file, so that before and after line up."""
    if data.time or ROW not in data.table.columns or not data.table.get_column(ROW).is_sorted():
        return clock(data)
    return (data.table.get_column(ROW) + 1.0).to_numpy()
