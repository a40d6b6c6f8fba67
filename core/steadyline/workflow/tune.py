"""Tuning one model family's settings. Only validation rows are ever scored."""

import math
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import polars as pl

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.evaluation.baselines import TITLES, baselines
from steadyline.evaluation.leaderboard import figure
from steadyline.evaluation.task import Posed, Task, pose
from steadyline.evaluation.trial import relative_error
from steadyline.messages import Message, msg, to_json
from steadyline.models.registry import family
from steadyline.models.settings import Setting, resolve
from steadyline.progress import Progress
from steadyline.result import Result
from steadyline.sources.writing import csv_bytes
from steadyline.storage import parse
from steadyline.tuning import searches
from steadyline.tuning.study import Study, record_path
from steadyline.tuning.trials import workers_for
from steadyline.workflow import compare

MOST_TRIALS = 1000
_WORTHWHILE = 0.01


@dataclass(frozen=True)
class Settings:
    task: Task
    model: str
    method: Literal["search", "sweep"] = "search"
    budget: float | None = 60.0  # seconds; 0 trains nothing, and reports the trials on record
    trials: int = 200  # the most that a search proposes
    vary: tuple[str, ...] = ()  # by default, every setting that declares values to try
    start: dict[str, Any] = field(default_factory=dict)  # where it differs from the defaults
    scheduler: str = ""  # a Dask scheduler's address; by default, this computer
    workers: int = 0
    folder: str = ""  # where trials are recorded; the same study in the same folder resumes

    def record(self, data: Dataset) -> Path | None:
        return record_path(self.folder, data, self.task, self.model, self.method) if self.folder else None


def run(data: Dataset, settings: Settings, progress: Progress) -> Result:
    deadline = time.monotonic() + (math.inf if settings.budget is None else settings.budget)
    chosen, varied = family(settings.model), _varied(settings)
    start = resolve(chosen.settings, settings.start)
    posed = pose(data, settings.task)
    scale = float(posed.spread[0]) if len(settings.task.targets) == 1 else 1.0
    progress(0, msg("Starting the workers"))
    with workers_for(posed, settings.scheduler, settings.workers) as executor:
        study = Study(chosen, start, executor, settings.record(data), deadline, progress, scale)
        if settings.method == "sweep":
            finished, tried = searches.sweep(study, varied)
        else:
            finished, tried = searches.search(study, varied, settings.trials, posed.problem.seed), {}
    if not study.scored:
        raise SteadylineError(
            msg("No trial of “{model}” finished in the time allowed.", model=chosen.title),
            msg("Allow more time, or tune a quicker model."),
        )
    before = study.error(study.order({}))
    best = min(study.scored, key=lambda each: (each.error, each.settings != start, to_json(each.settings)))
    assert best.error is not None
    simple = {name: relative_error(posed, y) for name, y in baselines(posed, posed.split.validation).items()}
    verdict, good = _verdict(study, before, best.error, simple)
    trials = _trials(study)
    sweeps = {
        name: [[order.settings[name], error * scale] for order in orders if (error := study.error(order)) is not None]
        for name, orders in tried.items()
    }
    facts = {
        "best": best.settings,
        "start": start,
        "varied": [each.name for each in varied],
        "errors": {"best": best.error * scale, "start": None if before is None else before * scale},
        "baselines": [[TITLES[name], error * scale] for name, error in simple.items()],
        "measure": _measure(posed),
        "sweeps": {name: sorted(points) for name, points in sweeps.items() if points},
        "finished": finished,
        "record": [study.path and study.path.name, len(study.outcomes), list(settings.vary)],
    }
    title = msg("{targets}: tuning {model}", targets=settings.task.targets, model=chosen.title)
    notes = [*posed.notes, *_notes(study, finished)]
    return Result("tune", title, verdict, good, notes, {"trials": trials}, facts, {"trials.csv": csv_bytes(trials)})


def best_model(result: Result) -> compare.Settings:
    """The comparison that trains a study's best trial, scores it on the test rows and saves it."""
    asked = parse(Settings, result.settings)
    return compare.Settings(asked.task, (asked.model,), {asked.model: result.facts["best"]})


def _varied(settings: Settings) -> list[Setting]:
    offered = {each.name: each for each in searches.tunable(family(settings.model), settings.task)}
    if not offered:
        raise SteadylineError(
            msg("“{model}” has no settings to tune.", model=family(settings.model).title), msg("Choose another model.")
        )
    if unknown := [name for name in settings.vary if name not in offered]:
        raise SteadylineError(
            msg("This model has no setting “{name}” to tune.", name=unknown[0]),
            msg("Choose one of: {names}.", names=list(offered)),
        )
    if not (1 <= settings.trials <= MOST_TRIALS and (settings.budget or 0) >= 0):
        raise SteadylineError(
            msg("The number of trials or the time allowed is out of range."),
            msg("Give 1 to {most:,} trials, and a time above zero.", most=MOST_TRIALS),
        )
    return [offered[name] for name in dict.fromkeys(settings.vary or offered)]


def _measure(posed: Posed) -> Message:
    first, *others = posed.task.targets
    if others:
        return msg("Validation RMSE, in SDs of the targets")
    return msg("Validation RMSE of {name}", name=posed.data.column(first).label)


def _trials(study: Study) -> pl.DataFrame:
    """A row for each set of settings; one that was only screened is pruned."""
    last = {to_json(each.settings): each for each in sorted(study.outcomes.values(), key=lambda each: not each.screen)}
    order = dict.fromkeys(to_json(each.settings) for each in study.outcomes.values())
    rows = [
        {
            "trial": number,
            "state": "failed" if each.failure else "pruned" if each.screen else "finished",
            "validation_rmse": None if each.screen or each.error is None else each.error * study.scale,
            "seconds": round(each.seconds, 2),
            **each.settings,
        }
        for number, each in enumerate(map(last.__getitem__, order), 1)
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def _verdict(study: Study, before: float | None, best: float, simple: dict[str, float]) -> tuple[Message, bool]:
    bar = min(simple, key=simple.__getitem__)
    said = {"model": study.family.title, "best": figure(best * study.scale)}
    if best > (1 - _WORTHWHILE) * simple[bar]:
        text = msg(
            "Even at its best settings, “{model}” (validation error {best}) is no better than {baseline} ({theirs}).",
            baseline=TITLES[bar],
            theirs=figure(simple[bar] * study.scale),
            **said,
        )
        return text, False
    if before is None:
        return msg("The best trial of “{model}” so far has a validation error of {best}.", **said), True
    if best > (1 - _WORTHWHILE) * before:
        return msg("Tuning gains under 1%: “{model}” was already good as it stood (error {best}).", **said), True
    text = msg(
        "Tuning cut the validation error of “{model}” from {before} to {best}. Train it to see if the test rows agree.",
        before=figure(before * study.scale),
        **said,
    )
    return text, True


def _notes(study: Study, finished: bool) -> list[Message]:
    notes = [msg("Only validation rows were scored. The best of many trials looks a little better there than it is.")]
    if study.resumed:
        notes.append(msg("{n:,} trials were taken from an earlier run of this study.", n=study.resumed))
    if not finished:
        notes.append(msg("The time ran out before the study ended. It can be resumed."))
    causes = {str(each.failure[0]): each.failure[0] for each in study.outcomes.values() if each.failure}
    return notes + [msg("Some trials failed. {cause}", cause=cause) for cause in causes.values()]
