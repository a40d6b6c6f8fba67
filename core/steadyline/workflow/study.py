"""How many inputs a model needs: rank them, train on the top 1, 2, ... k, and keep the smallest set that is as good."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Floats
from steadyline.errors import SteadylineError
from steadyline.evaluation.scores import gain, score
from steadyline.evaluation.task import Posed, pose
from steadyline.evaluation.trial import Trial, run_trial
from steadyline.messages import msg
from steadyline.models.contract import Family
from steadyline.models.registry import family
from steadyline.progress import SILENT, Progress
from steadyline.result import Result
from steadyline.workflow import rank

if TYPE_CHECKING:
    from steadyline.ranking.delays import Delay

MOST_SETS = 30
_TIE, _WIDEST_TIE = 0.02, 0.1  # of the lowest RMSE
_NEGLIGIBLE = 0.01  # of the variance that the best set explains


@dataclass(frozen=True)
class Settings:
    ranking: rank.Settings
    model: str = "gru"
    most: int = 7  # the largest set
    seconds_each: float = 20.0  # the most that one training may take


def run(data: Dataset, settings: Settings, progress: Progress = SILENT) -> Result:
    if not (1 <= settings.most <= MOST_SETS and settings.seconds_each > 0):
        raise SteadylineError(
            msg("The study needs from 1 to {most} inputs, and some time for each training.", most=MOST_SETS),
            msg("Correct it and try again."),
        )
    model = family(settings.model)
    whole, ranking, notes = rank.ranked(data, settings.ranking, progress.part(0, 0.15))
    varying = {each.name for each in whole.problem.inputs if each.high > each.low or len(each.levels) > 1}
    delays = {each.delay.column: each.delay for each in ranking.inputs if each.delay.column in varying}
    names = list(delays)[: settings.most]
    split, actual = whole.split, whole.actual[:, 0]
    mean = np.full(len(actual), actual[split.train].mean())
    errors, tested = [(actual - mean)[split.validation]], [score(actual[split.test], mean[split.test])]
    for k in range(1, len(names) + 1):
        step = progress.part(0.15, 1).part((k - 1) / len(names), k / len(names))
        step(0, msg("Training {model} on the top {k} of {n}", model=model.title, k=k, n=len(names)))
        posed = pose(data, replace(whole.task, inputs=tuple(names[:k])))
        trial = _train(posed, model, delays, settings.seconds_each, step)
        errors.append(actual[split.validation] - trial.predict(split.validation)[:, 0])
        tested.append(score(actual[split.test], trial.predict(split.test)[:, 0]))

    chosen = smallest_as_good(errors)
    table = pl.DataFrame(
        {
            "k": range(len(names) + 1),
            "added": [None, *names],
            "validation_rmse": [_rmse(each) for each in errors],
        }
    ).hstack(pl.DataFrame(tested).select("rmse", "mae", pl.col("r2").cast(pl.Float64)))
    target = settings.ranking.target
    if chosen:
        verdict = msg(
            "For {model}, keep the top {k}: {names}. Its test RMSE is {rmse:.3g}, against {mean:.3g} for the mean.",
            model=model.title,
            k=chosen,
            names=names[:chosen],
            rmse=table["rmse"][chosen],
            mean=table["rmse"][0],
        )
        if chosen == len(names) < len(delays):
            verdict = msg("{verdict} That is the largest set tried, so try more inputs too.", verdict=verdict)
    else:
        verdict = msg("With none of these sets is {model} better than the mean.", model=model.title)
    return Result(
        "study",
        msg("How many inputs {target} needs", target=target),
        verdict,
        good=table["rmse"][chosen] < table["rmse"][0],
        notes=notes,
        tables={"sets": table} | rank.tables(data, ranking),
        facts={"target": target, "unit": data.column(target).unit, "chosen": names[:chosen]},
    )


def smallest_as_good(errors: list[Floats]) -> int:
    """The first set that ties with the best. `errors` are on the validation rows, beginning with the mean's.

    A tie is within one standard error over blocks of rows, or within 2 % of the RMSE. Two trainings of one network
    can differ by more, so up to 10 % is a tie too where it is a negligible part of what the best set explains.
    """
    best = min(errors, key=_rmse)
    lowest, highest = _rmse(best), _rmse(errors[0])
    negligible = math.sqrt(lowest**2 + _NEGLIGIBLE * (highest**2 - lowest**2))
    bound = np.clip(negligible, (1 + _TIE) * lowest, (1 + _WIDEST_TIE) * lowest) + 1e-6 * highest

    def ties(other: Floats) -> bool:
        saved = gain(best, other)
        return bool(
            _rmse(other) <= bound or saved.value + saved.low <= 0
        )  # half the 95 % interval is one standard error

    return next(k for k, each in enumerate(errors) if ties(each))


def _train(posed: Posed, model: Family, delays: Mapping[str, "Delay"], seconds: float, progress: Progress) -> Trial:
    """A model with a window gets one that spans the dead times; any other gets its inputs already delayed."""
    from steadyline.ranking.importance import delayed_view

    view = delayed_view(posed.problem, delays)
    reach = max(term.lag + math.ceil(3 * term.tau) for term in view.terms if not term.relative) + 4
    windows = {s.name: int(np.clip(reach, s.default, s.high)) for s in model.settings if s.name == "window"}
    if model.name != "auto" and not windows:  # Auto finds dead times itself
        posed = replace(posed, problem=replace(posed.problem, view=view))
    return run_trial(posed, model, windows, progress, time.monotonic() + seconds)


def _rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))
