"""The report of a model comparison."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import polars as pl

from steadyline.charts import predictions as charts
from steadyline.charts.curves import curves
from steadyline.evaluation.leaderboard import figure
from steadyline.messages import _, duration
from steadyline.models.registry import families
from steadyline.report.document import Block, Chart, Figures, Section, Table, Text
from steadyline.result import Result

_COEFFICIENT = re.compile(r"(?<=^    [−+] )[\d.e+-]+|(?<=[=+] )-?[\d.e+-]+$", re.MULTILINE)


def sections(result: Result) -> list[Section]:
    winner = result.facts["recommended"]
    found = [
        Section(_("Summary"), _summary(result)),
        Section(_("Leaderboard"), _leaderboard(result)),
        Section(_("Forecast"), _forecast(result) if "steps" in result.tables else []),
        Section(_("Errors"), [*errors(result, winner), *_groups(result)]),
        Section(_("How it works"), workings(result, winner)),
        Section(
            _("Equations"), equations(result, [winner, *(name for name in result.facts["models"] if name != winner)])
        ),
        Section(_("Split"), _split(result)),
    ]
    return [section for section in found if section.blocks]


def title_of(result: Result, model: str) -> str:
    title = str(result.facts["titles"][model])
    return title[0].upper() + title[1:]


def timelines(result: Result, model: str) -> list[Block]:
    ordered = not result.settings["task"]["unordered"]
    return [
        Chart(
            _("{target}: predicted and actual on the test rows", target=target),
            partial(charts.over_time, _rows(result, "trace", target, model), label, ordered),
            _("The model never saw these rows. The band is its 90 % range."),
        )
        for target, label in result.facts["labels"].items()
    ]


def errors(result: Result, model: str) -> list[Block]:
    blocks: list[Block] = []
    for target, label in result.facts["labels"].items():
        sample = _rows(result, "sample", target, model)
        blocks += [
            Chart(
                _("{target}: predicted against actual", target=target),
                partial(charts.parity, sample, label),
                _("A perfect model would put every point on the dashed line."),
            ),
            Chart(
                _("{target}: residuals", target=target),
                partial(charts.residuals, sample, label),
                _("Look for an even cloud around zero. A slope or a curve is something that the model has missed."),
            ),
        ]
    return blocks


def workings(result: Result, model: str) -> list[Block]:
    facts = result.facts["models"][model]
    about = [family.about] if (family := families().get(model)) else []
    blocks: list[Block] = [Text(str(note)) for note in [*about, *facts["notes"]]]
    if facts["curves"]:
        lines = {str(name): points for name, points in facts["curves"]}
        blocks.append(Chart(_("Learning curves"), partial(curves, lines, _("Round"), _("Error"), log=True)))
    if "attention" in facts:
        blocks.append(Chart(_("Which past rows it attends to"), partial(charts.attention_map, facts["attention"])))
    return [*blocks, Text(_("Inputs: {names}", names=result.facts["inputs"]), "note")]


def _rows(result: Result, table: str, target: str, model: str | None = None) -> pl.DataFrame:
    frame = result.tables[table].filter(target=target)
    return frame if model is None else frame.filter(model=model)


def _summary(result: Result) -> list[Block]:
    winner, labels, blocks = result.facts["recommended"], result.facts["labels"], list[Block]()
    for target, chart in zip(labels, timelines(result, winner), strict=True):
        row = _rows(result, "leaderboard", target, winner).row(0, named=True)
        unit = labels[target].removeprefix(target).removeprefix(" (").removesuffix(")")
        figures = {
            _("Typical error (RMSE)"): f"{figure(row['rmse'])} {unit}".strip(),
            _("Variation explained (R²)"): "–" if row["r2"] is None else f"{row['r2']:.3f}",
            _("90 % range"): f"± {figure(row['margin'])} {unit}".strip(),
            _("Test rows inside it"): f"{row['coverage']:.0%}",
        }
        blocks += [*[Text(labels[target])] * (len(labels) > 1), Figures(figures), chart]
    found = [f"{check['finding']} {check['remedy']}" for check in result.facts["checks"]]
    if not (result.good or result.settings["task"]["unordered"] or "auto" in result.facts["models"]):
        found.append(_("If the inputs act after a delay, tick “Auto” and train again: it finds the dead times."))
    return [*(Text(str(text), "warning") for text in [*found, *result.facts["failures"]]), *blocks]


def _leaderboard(result: Result) -> list[Block]:
    standings = {
        "recommended": _("Recommended"),
        "tie": _("A tie"),
        "behind": _("Behind"),
        "ahead": _("Ahead on test rows"),
        "baseline": _("Baseline"),
    }
    labels = {"model": _("Model"), "standing": _("Standing"), "rmse": "RMSE", "mse": "MSE", "mae": "MAE"}
    labels |= {"mape": "MAPE (%)", "r2": "R²", "gain": _("Gain (95 % interval)")}
    labels |= {"train_seconds": _("Training (s)"), "predict_seconds": _("Predicting (s)")}
    blocks: list[Block] = []
    for target, label in result.facts["labels"].items():
        board = _rows(result, "leaderboard", target)
        names = [title_of(result, name) for name in board["model"]]
        shown = board.with_columns(
            pl.col("standing").replace_strict(standings),
            pl.col("rmse", "mse", "mae", "mape").round_sig_figs(4),
            pl.col("r2").round(3),
            pl.col("train_seconds", "predict_seconds").round_sig_figs(2),
            model=pl.Series(names),
            gain=pl.Series([_gain(row) for row in board.iter_rows(named=True)]),
        )
        axis = _("Test RMSE of {name}; lower is better", name=label)
        bars = partial(charts.error_bars, names, board["rmse"].to_list(), board["standing"].to_list(), axis)
        blocks += [Chart(target, bars), Table("", shown, labels)]
    note = _(
        "The recommended model was picked on the validation rows, before any test row was scored. Gain is the share "
        "of the best baseline's error that a model saves. A tie differs from the recommended model only by chance."
    )
    return [*blocks, Text(note, "note")]


def _gain(row: dict[str, Any]) -> str:
    if row["gain"] is None:
        return ""
    value, low, high = (f"{row[key]:.0%}" if row[key] > -10 else "< -999%" for key in ("gain", "gain_low", "gain_high"))
    return f"{value} ({low} … {high})"


def _forecast(result: Result) -> list[Block]:
    horizon, step = result.settings["task"]["horizon"], result.data["step_seconds"]
    blocks: list[Block] = []
    if step:
        blocks.append(Text(_("{n} rows ahead is {time}.", n=horizon, time=duration(horizon * step)), "note"))
    for target, label in result.facts["labels"].items():
        steps = _rows(result, "steps", target).partition_by("model", as_dict=True)
        lines = {title_of(result, name): frame.select("step", "rmse").rows() for (name,), frame in steps.items()}
        blocks += [
            Chart(
                _("{target}: forecasts and their 90 % ranges", target=target),
                partial(charts.fan, _rows(result, "fan", target), label),
            ),
            Chart(
                _("{target}: error by how far ahead", target=target),
                partial(curves, lines, _("Rows ahead"), f"RMSE, {label}", points=True),
                _("Every test row serves as a starting point."),
            ),
        ]
    return blocks


def _groups(result: Result) -> list[Block]:
    labels = {"rows": _("Rows"), "rmse": "RMSE", "bias": _("Average error")}
    return [
        Table(
            _("{target}: error by {group}, on validation and test rows", target=target, group=by or _("period")),
            frame.with_columns(pl.col("rmse", "bias").round_sig_figs(3)),
            {"group": _("Group") if by else _("From"), **labels},
        )
        for (target, by), frame in result.tables["groups"].partition_by("target", "by", as_dict=True).items()
    ]


def equations(result: Result, models: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    for model in models:
        if lines := result.facts["models"][model]["equations"]:
            if model == result.facts["recommended"]:
                about = _("{model}, fitted on all rows:", model=title_of(result, model))
            else:
                about = _("{model}, fitted on the training rows:", model=title_of(result, model))
            blocks += [Text(about), *(Text(rounded(line), "code") for line in lines)]
    note = _(
        "These figures are rounded for reading. To calculate, download the recommended model's formula for Excel "
        "or a PLC, which keeps every digit."
    )
    return [Text(note, "note"), *blocks] if blocks else []


def rounded(equation: str) -> str:
    """Each coefficient to five digits. Numbers within a tag's name stay as they are."""
    return _COEFFICIENT.sub(lambda number: f"{float(f'{float(number[0]):.5g}'):g}", equation)


def _split(result: Result) -> list[Block]:
    frame = pl.DataFrame(result.facts["split"]).with_columns(
        part=pl.Series([_("Training: models learn"), _("Validation: the winner is picked"), _("Test: it is scored")])
    )
    labels = {"part": _("Part"), "rows": _("Rows")} | (
        {} if frame["batches"].has_nulls() else {"batches": _("Batches")}
    )
    if result.settings["task"]["unordered"]:
        how = _("The rows were marked as having no order, so they were split at random.")
    else:
        how = _("The rows were split in time order, so every score is for later rows than the model learned from.")
        labels |= {"first": _("From"), "last": _("To")}
    return [Text(how), Table("", frame, labels), Text(_("The downloaded model was then refitted on all rows."), "note")]
