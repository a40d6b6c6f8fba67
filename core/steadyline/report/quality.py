"""One tag's control charts, capability, batches, and its change at a date."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any

import polars as pl

from steadyline.charts import quality as charts
from steadyline.messages import _
from steadyline.report.document import Block, Chart, Figures, Section, Table, Text, filled
from steadyline.result import Result
from steadyline.spc.options import CAPABLE, NELSON, SPREAD_RULE

_HISTOGRAMS = 4
_INDICES = ("cp", "cpk", "pp", "ppk")


def sections(result: Result) -> list[Section]:
    found = [Section(_("Control chart"), _control(result)), Section(_("Capability"), _capability(result))]
    if "batches" in result.tables:
        found.append(Section(_("By batch"), _batches(result)))
    if "change" in result.tables:
        found.append(Section(_("Before and after"), _change(result)))
    return [*found, Section(_("Alarms"), _alarms(result))]


def _control(result: Result) -> list[Block]:
    facts, points = result.facts, result.tables["points"]
    label, kind, stages = facts["label"], facts["chart"], facts["stages"]
    level_title, spread_title = {
        "i-mr": (_("Readings"), _("Moving range")),
        "xbar-r": (_("Subgroup means"), _("Subgroup range")),
        "xbar-s": (_("Subgroup means"), _("Subgroup SD")),
        "ewma": (_("Weighted moving average (EWMA)"), _("Moving range")),
    }[kind]
    broken, spread_bit = pl.col("rules"), 1 << SPREAD_RULE
    level = points.with_columns(alarm=broken & ~spread_bit > 0)
    if kind != "i-mr":  # a specification is for single readings, and means vary less
        level = level.drop("lower", "upper")
    spread = points.select(
        *("row", "time", "segment", "stage"),
        level="spread",
        centre="spread_centre",
        low="spread_low",
        high="spread_high",
        alarm=broken & spread_bit > 0,
    )
    total, alarms, baseline = (sum(stage[key] for stage in stages) for key in ("points", "alarms", "baseline"))
    caption = _(
        "{alarms:,} of {points:,} points alarmed ({share:.1%}). The first {baseline:,} set the control limits.",
        alarms=alarms,
        points=total,
        share=alarms / total,
        baseline=baseline,
    )
    if len(stages) > 1:
        caption += " " + _("Each brand, and each period of limits, has its own.")
    if any(stage["widened"] for stage in stages):
        caption += " " + _("They allow for each reading resembling the one before.")
    return [
        Chart(level_title, partial(charts.control_chart, level, level_title, label, facts["dated"]), caption),
        Chart(spread_title, partial(charts.control_chart, spread, spread_title, label, facts["dated"], 250)),
    ]


def _capability(result: Result) -> list[Block]:
    stages = result.facts["stages"]
    blocks: list[Block] = []
    for stage in stages[:_HISTOGRAMS]:
        title = str(stage["name"] or _("Histogram"))
        caption = _("Not stable: {reason}.", reason=stage["unstable"]) if stage["unstable"] else _("Stable.")
        blocks += [Chart(title, partial(charts.histogram, stage, result.facts["label"]), caption), _figures(stage)]
    explanation = _(
        "Cp and Cpk use the short-term spread: the best that the process could do. Pp and Ppk use the overall spread: "
        "what it did. Cp and Pp need both limits."
    )
    return [*blocks, _intervals(stages), Text(explanation, "note")] if stages[0]["indices"] else blocks


def _figures(stage: Mapping[str, Any]) -> Figures:
    figures = {_("Mean"): f"{stage['mean']:.6g}", _("Overall SD"): f"{stage['overall']:.3g}"}
    if indices := stage["indices"]:
        figures |= {
            _("Cpk (within)"): f"{indices['cpk']['value']:.2f}",
            _("Ppk (overall)"): f"{indices['ppk']['value']:.2f}",
            _("Outside the limits"): f"{stage['outside']:.2%}",
        }
    return Figures(figures)


def _intervals(stages: list[dict[str, Any]]) -> Table:
    def column(stage: Mapping[str, Any]) -> list[str]:
        indices = [stage["indices"].get(name) for name in _INDICES]
        return [
            *("" if stage[side] is None else f"{stage[side]:g}" for side in ("lower", "upper")),
            f"{stage['count']:,}",
            f"{stage['within']:.4g}",
            f"{stage['overall']:.4g}",
            *(_("{value:.2f} ({low:.2f} to {high:.2f})", **index) if index else "" for index in indices),
            "" if stage["expected"] is None else f"{1e6 * stage['expected']:,.0f}",
            _("no") if stage["unstable"] else _("yes"),
        ]

    rows = [_("Lower limit"), _("Upper limit"), _("Readings"), _("Short-term SD"), _("Overall SD")]
    rows += [*(name.capitalize() for name in _INDICES), _("Expected outside, per million"), _("Stable")]
    frame = pl.DataFrame([[str(stage["name"] or ""), *column(stage)] for stage in stages], orient="row")
    labels = dict(zip(frame.columns, [_("Brand and period"), *rows], strict=True))
    if len(stages) > _HISTOGRAMS:
        return Table(_("Capability, with 95 % intervals"), frame, labels)
    turned = {_("Measure"): rows} | {str(stage["name"] or _("Value")): column(stage) for stage in stages}
    return Table(_("Capability, with 95 % intervals"), pl.DataFrame(turned))


def _batches(result: Result) -> list[Block]:
    batches, at = result.tables["batches"], _change_at(result)
    sd = _("SD of {label}", label=result.facts["label"])
    blocks: list[Block] = [Chart(_("SD of each batch"), partial(charts.by_batch, batches, {"sd": _("SD")}, sd, at))]
    indices = {"ppk": _("Ppk (overall)"), "cpk": _("Cpk (within)")}
    if batches["ppk"].count():
        draw = partial(charts.by_batch, batches, indices, _("Capability"), at, CAPABLE)
        blocks.append(Chart(_("Capability of each batch"), draw, _("The dashed line is the usual aim of 1.33.")))
    labels = {"batch": _("Batch"), "brand": _("Brand"), "time": _("Time"), "count": _("Readings"), "mean": _("Mean")}
    labels |= {"sd": _("SD"), **indices, "outside": _("Outside the limits (%)")}
    return [
        *blocks,
        Table(_("Batches"), batches.with_columns(pl.col("cpk", "ppk", "outside").round(2)), filled(batches, labels)),
    ]


def _change(result: Result) -> list[Block]:
    change = result.tables["change"]
    names = {"sd": _("SD"), "cpk": _("Cpk (within)"), "ppk": _("Ppk (overall)")}
    blocks: list[Block] = []
    for row in change.iter_rows(named=True):
        told = row | {"measure": names[row["measure"]]}
        if row["low"] <= 0 <= row["high"]:
            blocks.append(Text(_("{measure} went from {before:.3g} to {after:.3g}, which could be chance.", **told)))
        elif (row["change"] < 0) == (row["measure"] == "sd"):
            blocks.append(Text(_("{measure} improved from {before:.3g} to {after:.3g}.", **told), "good"))
        else:
            blocks.append(Text(_("{measure} worsened from {before:.3g} to {after:.3g}.", **told), "warning"))
    labels = {"measure": _("Measure"), "before": _("Before the date"), "after": _("From the date on")}
    labels |= {"change": _("Change"), "low": _("95 % interval, from"), "high": _("95 % interval, to")}
    shown = change.with_columns(pl.col("measure").replace(names), pl.col(pl.Float64).round_sig_figs(3))
    title = _("Before and after {date}", date=f"{_change_at(result):%Y-%m-%d %H:%M}")
    note = _(
        "Each reading counts from its own brand's mean and limits. A change at this date need not be caused by it."
    )
    return [*blocks, Table(title, shown, labels), Text(note, "note")]


def _alarms(result: Result) -> list[Block]:
    alarms = result.tables["alarms"]
    if alarms.is_empty():
        return [Text(_("No point raised an alarm."))]
    labels = {"time": _("Time"), "row": _("Row"), "batch": _("Batch"), "brand": _("Brand"), "value": _("Value")}
    labels |= {"low": _("Lower control limit"), "high": _("Upper control limit"), "rules": _("Nelson rules broken")}
    labels |= {"spread_alarm": _("Spread outside its limits")}
    met = set(" ".join(alarms["rules"].unique()).split())
    key = [Text(str(text), "note") for rule, text in NELSON.items() if str(rule) in met]
    return [Table("", alarms, filled(alarms, labels)), *key]


def _change_at(result: Result) -> datetime | None:
    stored = result.settings["change_at"]
    return datetime.fromisoformat(stored).replace(tzinfo=None) if stored else None
