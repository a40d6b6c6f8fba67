"""The T² and SPE charts, and the tags behind their alarms."""

from functools import partial

import polars as pl

from steadyline.charts.quality import blame_chart, distance_chart
from steadyline.messages import _
from steadyline.report.document import Block, Chart, Section, Table, Text, filled
from steadyline.result import Result


def sections(result: Result) -> list[Section]:
    facts = result.facts
    t2, spe = (
        partial(distance_chart, result.tables["points"], field, limit, title, facts["dated"])
        for field, limit, title in zip(("t2", "spe"), facts["limits"], (_("T² ÷ limit"), _("SPE ÷ limit")), strict=True)
    )
    method = _(
        "{components} principal components hold {explained:.0%} of the variation in {baseline:,} baseline rows. "
        "Tags: {tags}.",
        **facts,
    )
    charts: list[Block] = [
        Chart(_("T²: unusually far along the usual patterns"), t2),
        Chart(_("SPE: the tags no longer move together as usual"), spe),
        Text(method, "note"),
    ]
    return [Section(_("Charts"), charts), Section(_("Tags behind the alarms"), _alarms(result))]


def _alarms(result: Result) -> list[Block]:
    alarms = result.tables["alarms"].with_columns(pl.col("peak").round(1))
    if alarms.is_empty():
        return [Text(_("No point raised an alarm."))]
    first, last = ("time", "last_time") if result.facts["dated"] else ("row", "last_row")
    labels = {first: _("From"), last: _("To"), "batch": _("Batch"), "count": _("Rows")}
    labels |= {"peak": _("Peak ÷ limit"), "tags": _("Tags behind it")}
    caption = _("These tags moved most against their usual pattern. The cause may lie upstream of them.")
    return [
        Chart(_("The gravest alarm"), partial(blame_chart, result.tables["blame"]), caption),
        Table(_("Alarms, the gravest first"), alarms, filled(alarms, labels)),
    ]
