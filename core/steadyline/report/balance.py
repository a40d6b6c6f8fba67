"""The material balance in a report."""

from functools import partial
from typing import Any

import polars as pl

from steadyline.charts.balance import flow_diagram, loss_chart
from steadyline.messages import _
from steadyline.report.document import Block, Chart, Section, Table, Text
from steadyline.result import Result

_DRAWN_BRANDS = 6


def sections(result: Result) -> list[Section]:
    batches = result.tables["batches"]
    stages = [
        Chart(str(stage), partial(loss_chart, rows))
        for (stage,), rows in batches.group_by("stage", maintain_order=True)
    ]
    about = _("Unexplained loss is the expected output less the weighed one. The shaded band is the alarm limits.")
    return [
        Section(_("The line"), _line(result)),
        Section(_("Each stage"), [Text(about, "note"), *stages]),
        Section(_("Models"), _models(result.facts["models"])),
        Section(_("All batches"), [_batches("", batches)]),
    ]


def _line(result: Result) -> list[Block]:
    blocks: list[Block] = [Text(str(warning), "warning") for warning in result.facts["warnings"]]
    for (brand,), flow in list(result.tables["flow"].group_by("brand", maintain_order=True))[:_DRAWN_BRANDS]:
        title = _("The average batch of “{brand}”", brand=brand) if brand else _("The average batch")
        blocks.append(Chart(title, partial(flow_diagram, flow)))
    alarms = result.tables["batches"].filter("alarm").reverse()
    return [*blocks, _batches(_("Alarms, latest first"), alarms)] if alarms.height else blocks


def _batches(title: str, rows: pl.DataFrame) -> Table:
    reasons = {
        "loss": _("Excess loss"),
        "gain": _("More out than expected: check the weighing"),
        "drift": _("Drift"),
        "weighing": _("The stage next to it shows the opposite: check their shared scale"),
        "record": _("Impossible record"),
        "missing": _("Missing reading"),
    }
    labels = {
        "batch": _("Batch"),
        **({"brand": _("Brand")} if (rows["brand"] != "").any() else {}),
        "stage": _("Stage"),
        "expected": _("Expected (kg)"),
        "actual": _("Weighed (kg)"),
        "unexplained": _("Unexplained loss (kg)"),
        "limit": _("Limit (± kg)"),
        "reason": _("Finding"),
    }
    digits = 1 if (rows["expected"] > 100).any() else 4
    return Table(title, rows.with_columns(pl.col("reason").replace(reasons), pl.col(pl.Float64).round(digits)), labels)


def _models(entries: list[dict[str, Any]]) -> list[Block]:
    brand = {"brand": _("Brand")} if any(entry["brand"] for entry in entries) else {}
    where = brand | {"stage": _("Stage"), "model": _("Model")}
    in_use = [
        _named(entry, entry["learnt"]["model"]["kind"]) | {"verdict": _against_fixed(entry), "state": _state(entry)}
        for entry in entries
    ]
    scores = [
        _named(entry, score["kind"])
        | {key: round(score[key], 3) for key in ("validation", "rmse", "mae", "mape")}
        | {"chosen": "✓" * (score["kind"] == entry["learnt"]["model"]["kind"])}
        for entry in entries
        for score in entry["learnt"]["scores"]
    ]
    errors = {
        "chosen": _("In use"),
        "validation": _("Validation RMSE (kg)"),
        "rmse": _("Test RMSE (kg)"),
        "mae": _("Test MAE (kg)"),
        "mape": _("Test MAPE (%)"),
    }
    how = _(
        "Each model learns from earlier batches and is judged on later ones. The simplest that no other clearly beats "
        "in validation is used. The last tenth of the batches is the test, and takes no part in the choice."
    )
    labels = where | {"verdict": _("Against a fixed yield"), "state": _("Refit")}
    blocks: list[Block] = [Table(_("Models in use"), pl.DataFrame(in_use), labels)] if in_use else []
    if not scores:
        return [*blocks, Text(_("There are too few batches to compare the models on later ones."), "note")]
    return [*blocks, Table(_("The comparison"), pl.DataFrame(scores), where | errors), Text(how, "note")]


def _named(entry: dict[str, Any], kind: str) -> dict[str, str]:
    wet = not (entry["stage"]["inlet_moisture"] or entry["stage"]["outlet_moisture"])
    names = {
        "fixed": _("Fixed yield"),
        "dry": _("Mass balance") if wet else _("Dry-matter balance"),
        "linear": _("Linear"),
        "polynomial": _("Polynomial, degree {n}", n=2),
        "cubic": _("Polynomial, degree {n}", n=3),
        "bp": _("BP network"),
    }
    return {"brand": entry["brand"], "stage": entry["stage"]["name"], "model": names[kind]}


def _against_fixed(entry: dict[str, Any]) -> str:
    rmse = {score["kind"]: score["rmse"] for score in entry["learnt"]["scores"]}
    if not rmse:
        return _("Too few batches to tell")
    own = rmse[entry["learnt"]["model"]["kind"]]
    if own >= rmse["fixed"]:
        return _("No better than a fixed yield")
    return _("Off by {own:.3g} kg, against {fixed:.3g} kg", own=own, fixed=rmse["fixed"])


def _state(entry: dict[str, Any]) -> str:
    new = entry["new_batches"]
    return {
        "first": _("First model, from {n} batches", n=entry["learnt"]["batches"]),
        "waiting": _("Not due yet; new batches: {n}", n=new),
        "held": _("Held back: it would absorb a drift"),
        "kept": _("The refit did not win on {n} new batches", n=new),
        "replaced": _("The refit won on {n} new batches, and took over", n=new),
        "accepted": _("Refitted to the latest level, as you asked"),
    }[entry["outcome"]]
