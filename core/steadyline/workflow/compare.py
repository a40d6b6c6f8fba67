"""The main job: train the chosen models, score them on the same test rows, and hand over the best."""

import math
import time
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from steadyline.charts import traces
from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError, explain
from steadyline.evaluation import breakdown
from steadyline.evaluation.checks import checks
from steadyline.evaluation.leaderboard import Entry, baseline_entries, entry_for, leaderboard, recommend, verdict
from steadyline.evaluation.scores import margins
from steadyline.evaluation.task import Posed, Task, pose
from steadyline.evaluation.trial import run_trial
from steadyline.export import equations
from steadyline.messages import Message, duration, joined, msg
from steadyline.models.contract import LEVEL, Fit
from steadyline.models.registry import family
from steadyline.models.settings import resolve
from steadyline.progress import Progress
from steadyline.result import Result
from steadyline.sources.writing import csv_bytes

DEFAULT_BUDGET = 30.0


@dataclass(frozen=True)
class Settings:
    task: Task
    models: tuple[str, ...] = ("auto",)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)  # by model, where they differ from its defaults
    budget: float | None = None  # seconds for the whole job
    setpoint: str | float | None = None  # a column or a number, as a further baseline
    chosen: dict[str, dict[str, Any]] = field(default_factory=dict)  # by model: an earlier run's choices, to replay
    auto_seconds: float = DEFAULT_BUDGET  # what `auto` may take where the job has no budget


def run(data: Dataset, settings: Settings, progress: Progress) -> Result:
    started = time.monotonic()
    _check(settings)
    progress(0, msg("Splitting the rows"))
    posed = pose(data, settings.task)
    simple = baseline_entries(posed, settings.setpoint)
    # Scoring, the export and the report take a little time of their own, and more on a large table.
    end = started + (settings.budget or math.inf) - 3.0 - 3 * (time.monotonic() - started)
    models, failures = _train(posed, settings, end, progress.part(0.02, 0.8))
    winner = recommend(posed, models)
    board = leaderboard(posed, models, simple, winner)
    verdicts = {target: verdict(posed, board, winner, target) for target in settings.task.targets}
    progress(0.8, msg("Refitting “{model}” on all rows", model=winner.title))
    final, files, refitted = _hand_over(posed, winner, board, settings, progress.part(0.8, 0.98))
    fits = {entry.name: (posed, entry.trial.fit) for entry in models if entry.trial}
    written = {name: _equations(*pair) for name, pair in (fits | {winner.name: (final, refitted)}).items()}
    tables = {"leaderboard": board, "groups": breakdown.by_group(posed, winner), **traces.tables(posed, models, winner)}
    if settings.task.horizon:
        tables["steps"] = breakdown.by_step(posed, [*models, *simple])
    texts = [each.text for each in verdicts.values()]
    return Result(
        "compare",
        msg("{targets}: {models}", targets=settings.task.targets, models=[entry.title for entry in models]),
        joined(*_how_far(data, settings.task.horizon), *texts),
        all(each.skilled for each in verdicts.values()),
        [*posed.notes, *failures, *_mape_notes(board)],
        tables,
        {
            "recommended": winner.name,
            "titles": {entry.name: entry.title for entry in [*models, *simple]},
            "labels": {name: data.column(name).label for name in settings.task.targets},
            "inputs": [each.name for each in posed.problem.inputs],
            "split": traces.split_facts(posed),
            "failures": failures,
            "checks": checks(posed, winner, verdicts),
            "models": {
                name: {"notes": fit.notes, "chosen": fit.chosen, "curves": list(fit.curves.items())}
                | {"equations": written[name], **fit.facts}
                for name, (_posed, fit) in fits.items()
            },
        },
        files | {"leaderboard.csv": csv_bytes(board)},
    )


def _check(settings: Settings) -> None:
    if not settings.models:
        raise SteadylineError(msg("No model is chosen."), msg("Tick at least one model."))
    if settings.budget is not None and not settings.budget > 0:
        raise SteadylineError(msg("The time budget must be above zero."), msg("Give a budget such as 30 seconds."))
    for name in {*settings.models, *settings.settings}:
        resolve(family(name).settings, settings.settings.get(name, {}))


def _train(posed: Posed, settings: Settings, end: float, progress: Progress) -> tuple[list[Entry], list[Message]]:
    """Each model in turn, the one that fills the budget last. One that fails is reported, and the rest go on."""
    chosen = sorted(map(family, dict.fromkeys(settings.models)), key=lambda each: (each.fills_budget, each.order))
    weights = [4 if each.fills_budget else 1 for each in chosen]
    entries, errors = [], []
    for i, each in enumerate(chosen):
        part = progress.part(sum(weights[:i]) / sum(weights), sum(weights[: i + 1]) / sum(weights))
        part(0, msg("Training “{model}”", model=each.title))
        now = time.monotonic()
        deadline = now + (end - now) / (sum(weights[i:]) + 1.5)  # the winner's refit needs its share too
        if each.fills_budget:
            deadline = end if settings.budget else now + settings.auto_seconds - 3
        try:
            own = settings.settings.get(each.name)
            entries.append(entry_for(run_trial(posed, each, own, part, deadline, settings.chosen.get(each.name))))
        except Exception as error:
            errors.append((each, error))
    if not entries:
        raise errors[0][1]
    told = [(each, explain(error)) for each, error in errors]
    return entries, [
        msg("“{model}” was left out. {cause} {remedy}", model=each.title, cause=error.cause, remedy=error.remedy)
        for each, error in told
    ]


def _hand_over(
    posed: Posed, winner: Entry, board: pl.DataFrame, settings: Settings, progress: Progress
) -> tuple[Posed, dict[str, bytes], Fit]:
    """Refit the winner on all rows with the choices that it made, and pack it."""
    from steadyline.export.packing import pack

    assert winner.trial is not None
    final, trial = posed.on_all_rows(), winner.trial
    fit = run_trial(final, trial.family, trial.settings, progress, chosen=trial.fit.chosen).fit
    extras = {}
    if fit.equation is not None:
        extras["formula.xlsx"] = equations.workbook(final.problem, fit.equation)
        extras["formula.st"] = equations.structured_text(final.problem, fit.equation).encode()
    about = {
        "family": winner.name,
        "settings": settings,
        "scores": board.filter(pl.col("model") == winner.name).to_dicts(),
    }
    half_widths = margins(winner.residuals(posed, test=True), LEVEL)
    progress(1, msg("Checking the model file"))
    packed = pack(posed.data, final.problem, replace(fit, notes=trial.fit.notes), half_widths, about, extras)
    return final, {"model.zip": packed, **extras}, fit


def _equations(posed: Posed, fit: Fit) -> list[str]:
    return [] if fit.equation is None else equations.readable(posed.problem, fit.equation)


def _how_far(data: Dataset, horizon: int) -> list[Message]:
    span = duration(horizon * data.step_seconds) if data.step_seconds else msg("{n:g} rows", n=horizon)
    return [msg("Looking {time} ahead:", time=span)] if horizon else []


def _mape_notes(board: pl.DataFrame) -> list[Message]:
    count = int(np.max(board["mape_left_out"].to_numpy()))
    if count == 1:
        return [msg("MAPE: 1 row left out, because its actual value is zero.")]
    return [msg("MAPE: {n:,} rows left out, because their actual value is zero.", n=count)] if count else []
