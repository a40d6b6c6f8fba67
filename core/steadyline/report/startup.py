"""The start-up guide in a report."""

from dataclasses import asdict
from functools import partial

import polars as pl

from steadyline.charts.startup import reference_chart
from steadyline.messages import _, duration
from steadyline.report.document import Block, Chart, Section, Table, Text
from steadyline.result import Result
from steadyline.startup import findings
from steadyline.startup.guide import Guide
from steadyline.storage import parse


def guides(result: Result) -> list[Guide]:
    return parse(list[Guide], result.facts["guides"])


def method_names() -> dict[str, str]:
    return {
        "mean": _("Plain mean curve"),
        "recent": _("Recency-weighted mean curve"),
        "median": _("Median curve"),
        "adapted": _("Adapted mean curve"),
        "lstm": _("LSTM"),
        "holt-winters": _("Holt-Winters"),
        "seq2seq": _("Seq2Seq"),
    }


def rule_names() -> dict[str, str]:
    return {"reach": _("Time to reach the limits"), "off_spec": _("Off-spec amount"), "sd": _("SD")}


def since_start(result: Result, step: int) -> str:
    seconds = result.data.get("step_seconds")
    return str(duration(step * seconds)) if seconds else _("step {n}", n=step)


def sections(result: Result) -> list[Section]:
    found = guides(result)
    return [
        Section(_("Reference"), [block for guide in found for block in _reference(result, guide, guide is found[0])]),
        Section(_("Methods"), [*map(_methods, found), Text(_how(found[0]), "note")]),
        Section(_("Batches"), _batches(result)),
    ]


def _reference(result: Result, guide: Guide, first: bool) -> list[Block]:
    given = result.settings.get("given", {})
    past = result.tables["curves"].filter(signal=guide.signal, used=True)
    chart = partial(reference_chart, guide.best.at(given), guide.label, result.data.get("step_seconds"), past)
    caption = _("Method: {method}.", method=method_names()[guide.best.method])
    if values := [f"{each.label} = {given.get(each.name, each.usual):.4g}" for each in guide.best.conditions]:
        caption += " " + _("Drawn for {values}; batches that began otherwise have a band of their own.", values=values)
    said = Text(str(findings.verdict(guide)), "good" if findings.is_sound(guide) else "warning")
    return [*([] if first else [said]), Chart("", chart, caption)]


def _methods(guide: Guide) -> Table:
    names = method_names()
    rows = [
        asdict(score) | {"method": names[score.method], "chosen": "✓" * (score.method == guide.best.method)}
        for score in guide.scores
    ]
    labels = {
        "method": _("Method"),
        "chosen": _("In use"),
        "validation": _("Validation RMSE"),
        "rmse": _("Test RMSE"),
        "mae": _("Test MAE"),
        "held": _("In the band (%)"),
        "fit_seconds": _("Training (s)"),
        "predict_seconds": _("Prediction (s)"),
    }
    frame = pl.DataFrame(rows or {key: [] for key in labels}, schema_overrides={"held": pl.Float64})
    frame = frame.with_columns(pl.col("held") * 100).with_columns(pl.col(pl.Float64).round_sig_figs(3))
    return Table(guide.label, frame.with_columns(pl.col("^.*_seconds$").cast(pl.Float64).round(4)), labels)


def _how(guide: Guide) -> str:
    return _(
        "Every method predicts later batches from earlier ones. The recency-weighted mean is used unless another "
        "clearly beats it in validation. The last {n} batches are the test, and take no part in the choice.",
        n=guide.tested,
    )


def _batches(result: Result) -> list[Block]:
    seconds = result.data.get("step_seconds")
    left = (
        result.tables["curves"]
        .group_by("batch")
        .agg(pl.col("left_at").min(), outside=(pl.col("outside").sum() / pl.col("actual").count() * 100).round())
    )
    table = result.tables["ranking"].join(left, on="batch", how="left").sort("rank")
    table = table.with_columns(pl.col("reach", "left_at") * (seconds or 1), pl.col("off_spec", "sd").round_sig_figs(3))
    unit, rules = "s" if seconds else _("steps"), rule_names()
    labels = {
        "rank": _("Place"),
        "batch": _("Batch"),
        "used": _("Learnt from"),
        "reach": f"{rules['reach']} ({unit})",
        "off_spec": rules["off_spec"],
        "sd": rules["sd"],
        "outside": _("Outside the band (%)"),
        "left_at": _("Left the band at ({unit})", unit=unit),
    }
    low, high = ("–" if limit is None else f"{limit:.4g}" for limit in result.facts["limits"])
    rule = _(
        "Ranked by “{rule}” of “{name}”, with limits {low} to {high}; less is better. The limits count as reached "
        "after 5 readings in a row inside them. The off-spec amount is the mean distance outside them in the start-up.",
        rule=rules[result.settings.get("rule", "reach")],
        name=result.facts["judged_on"],
        low=low,
        high=high,
    )
    return [Text(rule, "note"), Table("", table, labels)]
