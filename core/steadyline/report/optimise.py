"""The set-point sheet: what to set, what to expect, and the trial that confirms it."""

from functools import partial

import polars as pl

from steadyline.charts import optimise as charts
from steadyline.messages import _
from steadyline.report.document import Block, Chart, Section, Table, Text, filled
from steadyline.result import Result

MOST_CURVES = 6


def sections(result: Result) -> list[Section]:
    return [
        Section(_("Set-points"), _advice(result)),
        Section(_("Confirming trial"), _trial(result.tables["trial"])),
        Section(_("Response curves"), _curves(result)),
    ]


def strongest(curves: pl.DataFrame, target: str) -> list[str]:
    """The settings with the most effect on `target` over their ranges."""
    reach = curves.filter(pl.col("target") == target).group_by("setting", maintain_order=True)
    ranked = reach.agg(reach=pl.col("y").max() - pl.col("y").min()).sort("reach", descending=True, maintain_order=True)
    return (
        (ranked.filter(pl.col("reach") > 0) if ranked["reach"].sum() else ranked)["setting"].head(MOST_CURVES).to_list()
    )


def _advice(result: Result) -> list[Block]:
    results = result.tables["results"]
    reasons = {
        "held": _("Not moved: its effect is in doubt"),
        "bound": _("At your bound"),
        "move": _("At your largest move"),
        "region": _("At the edge of the data"),
        "no_effect": _("No effect found"),
    }
    settings = result.tables["settings"].sort(pl.col("moved").abs(), descending=True, maintain_order=True)
    settings = settings.with_columns(
        pl.col("limit").replace_strict(reasons, default=None), pl.col("change").round_sig_figs(3)
    )
    named = {"name": _("Setting"), "unit": _("Unit"), "now": _("Now"), "proposed": _("Proposed"), "change": _("Change")}
    expected = {"name": _("Key parameter"), "unit": _("Unit"), "target": _("Target"), "now": _("Predicted now")}
    expected |= {"predicted": _("Predicted after"), "low": _("Range from"), "high": _("Range to")}
    if results["chance"].is_not_null().any():
        expected |= {"chance_now": _("Chance within limits now (%)"), "chance": _("After (%)")}
    shown = results.with_columns(
        (pl.col("chance_now", "chance") * 100).round(1), pl.col("now", "predicted", "low", "high").round_sig_figs(5)
    )
    return [
        *(Text(str(warning), "warning") for warning in result.facts["warnings"]),
        Chart(
            "",
            partial(charts.outcome, results.to_dicts()),
            _("Bars are 90 % ranges. Orange is the target; red, a limit."),
        ),
        Table(_("What to set"), settings, filled(settings, named | {"limit": _("Remark")})),
        Table(_("What to expect"), shown, filled(shown, expected)),
    ]


def _trial(trial: pl.DataFrame) -> list[Block]:
    if trial.is_empty():
        return [Text(_("Nothing is to be changed, so there is nothing to confirm."))]
    labels = {"name": _("Setting"), "unit": _("Unit"), "now": _("Now"), "step_to": _("Try"), "watch": _("Watch")}
    labels |= {"expected": _("Expected change"), "runs": _("Readings at each value")}
    how = _(
        "Past data can mislead where something unrecorded moved a setting. To be sure, take one line at a time: switch "
        "between the two values with everything else held, let the process settle, and compare the means."
    )
    return [Text(how), Table("", trial.with_columns(pl.col("expected").round_sig_figs(2)), filled(trial, labels))]


def _curves(result: Result) -> list[Block]:
    curves, settings, results = (result.tables[key] for key in ("curves", "settings", "results"))
    proposed = dict(settings["name", "proposed"].rows())
    units = dict([*settings["name", "unit"].rows(), *results["name", "unit"].rows()])
    blocks: list[Block] = [
        Text(_("Each curve moves one setting, with the others as proposed. The band is the 90 % range."), "note")
    ]
    for aim in results.to_dicts():
        at = {name: proposed[name] for name in strongest(curves, aim["name"])}
        blocks.append(Chart(aim["name"], partial(charts.curves, curves, aim, at, units)))
    return blocks
