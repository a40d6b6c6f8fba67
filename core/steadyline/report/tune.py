"""A tuning study: the best settings, each setting's sweep, and every trial."""

from functools import partial
from typing import Any

import polars as pl

from steadyline.charts import tuning
from steadyline.evaluation.leaderboard import figure
from steadyline.messages import _
from steadyline.models.registry import family
from steadyline.models.settings import Setting
from steadyline.report.document import Block, Chart, Figures, Section, Table
from steadyline.result import Result


def sections(result: Result) -> list[Section]:
    declared = {each.name: each for each in family(result.settings["model"]).settings}
    varied = [declared[name] for name in result.facts["varied"]]
    found = [Section(_("Best settings"), _best(result, varied))]
    if result.facts["sweeps"]:
        blocks = [block for each in varied if each.name in result.facts["sweeps"] for block in _sweep(result, each)]
        found.append(Section(_("Each setting"), blocks))
    return [*found, Section(_("All trials"), [_trials(result, varied)])]


def _shown(setting: Setting, value: Any) -> str:
    return str(setting.options[value]) if setting.options else f"{value:g}"


def _best(result: Result, varied: list[Setting]) -> list[Block]:
    facts, trials = result.facts, result.tables["trials"]
    errors = {_("Error when tuned"): facts["errors"]["best"], _("Error before tuning"): facts["errors"]["start"]}
    errors |= {_("Error of {baseline}", baseline=title): error for title, error in facts["baselines"]}
    finished = trials.select("trial", error="validation_rmse").drop_nulls()
    table = {
        _("Setting"): [str(each.label) for each in varied],
        _("Before tuning"): [_shown(each, facts["start"][each.name]) for each in varied],
        _("Best"): [_shown(each, facts["best"][each.name]) for each in varied],
    }
    return [
        Figures({label: figure(error) for label, error in errors.items() if error is not None}),
        Chart(
            _("Progress of the study"),
            partial(tuning.by_trial, finished, _("Trial"), _("Validation error")),
            _(
                "{measure}. {finished} of {tried} trials were trained in full; the line is the best so far.",
                measure=facts["measure"],
                finished=len(finished),
                tried=len(trials),
            ),
        ),
        Table(_("Best settings"), pl.DataFrame(table)),
    ]


def _sweep(result: Result, setting: Setting) -> list[Block]:
    points, label, measure = result.facts["sweeps"][setting.name], str(setting.label), str(result.facts["measure"])
    values, errors = [_shown(setting, value) for value, _error in points], [error for _value, error in points]
    return [
        Chart(label, partial(tuning.by_value, values, errors, label, _("Validation error"))),
        Table("", pl.DataFrame({label: values, measure: errors})),
    ]


def _trials(result: Result, varied: list[Setting]) -> Table:
    states = {"finished": _("Finished"), "pruned": _("Stopped early"), "failed": _("Failed")}
    frame = result.tables["trials"].sort("validation_rmse", nulls_last=True)
    frame = frame.with_columns(
        pl.col("seconds").round(1),
        pl.col("state").replace(states),
        *(pl.col(each.name).replace({k: str(v) for k, v in each.options.items()}) for each in varied if each.options),
    )
    labels = {"trial": _("Trial"), "state": _("State"), "validation_rmse": _("Validation error")}
    return Table("", frame, labels | {each.name: str(each.label) for each in varied} | {"seconds": _("Seconds")})
