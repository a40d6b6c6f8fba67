"""Dead times: the curve behind each, and a table in seconds and rows."""

import polars as pl

from steadyline.charts.rank import delay_panels
from steadyline.messages import _, duration
from steadyline.report.document import Chart, Section, Table
from steadyline.result import Result

_PANELS = 18


def sections(result: Result) -> list[Section]:
    delays, step = result.tables["delays"], result.data.get("step_seconds")
    words = {"acts": _("acts on it"), "follows": _("follows it"), "none": _("no clear delay")}
    rows = pl.when(pl.col("relation") != "none").then("peak")
    table = delays.select("column", pl.col("relation").replace(words), rows=rows, seconds=rows * (step or 0))
    labels = {"column": _("Tag"), "relation": _("Relation")} | ({"seconds": _("Delay (s)")} if step else {})
    listed = Section(_("All tags"), [Table("", table, labels | {"rows": _("Delay (rows)")})])
    clear = delays.filter(pl.col("relation") != "none").head(_PANELS)
    if not clear.height:
        return [listed]
    titles = [_title(name, peak, step) for name, peak in clear["column", "peak"].iter_rows()]
    curves = clear.select("peak", "lag", "match", title=pl.Series(titles)).explode("lag", "match")
    caption = _(
        "A sharp peak is a sure delay. At a negative delay the tag moves after the target, as a consequence does."
    )
    return [Section(_("Curves"), [Chart("", lambda: delay_panels(curves, step), caption)]), listed]


def _title(name: str, rows: int, step: float | None) -> str:
    count = _("{n:g} rows", n=rows)
    return f"{name}: {'-' * (rows < 0)}{duration(abs(rows) * step)} ({count})" if step else f"{name}: {count}"
