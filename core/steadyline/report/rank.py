"""A ranking: importance, dead times, the full table and the sweep."""

from typing import Any

import polars as pl

from steadyline.charts import rank as charts
from steadyline.charts.curves import curves
from steadyline.dataset import Column
from steadyline.messages import _, duration
from steadyline.report.document import Block, Chart, Section, Table, Text
from steadyline.result import Result

_BARS, _PANELS = 15, 18


def sections(result: Result) -> list[Section]:
    ranking = remarked(result)
    found = [Section(_("Importance"), _importance(result, ranking))]
    if result.tables["curves"].height:
        found.append(Section(_("Dead times"), _dead_times(result, ranking)))
    found.append(Section(_("All inputs"), [table(ranking)]))
    if "sweep" in result.tables:
        found.append(Section(_("Tree settings"), _sweep(result)))
    return found


def remarked(result: Result) -> pl.DataFrame:
    """The ranking, with each input's timing and kin in words."""
    ranking, step = result.tables["ranking"], result.data.get("step_seconds")
    if not result.tables["curves"].height:  # no lag was tried, so nothing is known of timing
        ranking = ranking.with_columns(relation=pl.lit("none"))
    rows = ranking.to_dicts()
    return ranking.with_columns(
        timing=pl.Series([_timing(row, step) for row in rows], dtype=pl.String),
        remark=pl.Series([_remark(row, step) for row in rows], dtype=pl.String),
    )


def table(ranking: pl.DataFrame) -> Table:
    timed = pl.when(pl.col("relation") == "acts")
    shown = ranking.with_columns(
        (pl.col("importance", "gain") * 100).round(1),
        timed.then(pl.col("lag", "lag_seconds", "time_constant", "time_constant_seconds").round(1)),
        pl.when(pl.col("remark") != pl.col("timing")).then("remark"),
    )
    labels = {"column": _("Input"), "importance": _("Importance (%)"), "gain": _("Gain (%)")}
    if shown["lag_seconds"].count():
        labels |= {"lag_seconds": _("Dead time (s)"), "lag": _("Dead time (rows)")}
        labels |= {"time_constant_seconds": _("Time constant (s)")}
    elif shown["lag"].count():
        labels |= {"lag": _("Dead time (rows)"), "time_constant": _("Time constant (rows)")}
    return Table("", shown, labels | {"remark": _("Remark")})


def error_title(result: Result) -> str:
    return Column("", "RMSE", result.facts["unit"]).label


def _span(rows: int, step: float | None) -> str:
    count = _("1 row") if rows == 1 else _("{n} rows", n=rows)
    return _("{time} ({rows})", time=duration(rows * step), rows=count) if step else count


def _timing(row: dict[str, Any], step: float | None) -> str:
    if row["relation"] == "follows":
        return _("follows by {span}", span=_span(abs(row["peak"]), step))
    if row["relation"] == "acts":
        return _("acts after {span}", span=_span(row["lag"], step)) if row["lag"] else _("acts at once")
    return ""


def _remark(row: dict[str, Any], step: float | None) -> str:
    if row["copy_of"] is not None:
        return _("near copy of {name}", name=row["copy_of"])
    if row["relation"] == "follows":
        return _("likely a consequence: {timing}", timing=_timing(row, step))
    return _timing(row, step)


def _importance(result: Result, ranking: pl.DataFrame) -> list[Block]:
    caption = _(
        "Importance is how much worse the estimate gets on held-out rows when an input is shuffled. "
        "Gain is how much the trees used it in training. Neither proves a cause."
    )
    shown = ranking.head(_BARS).select("column", "importance", "gain", "remark")
    blocks: list[Block] = [Chart("", lambda: charts.importance(shown), caption)]
    if ranking.height > _BARS:
        blocks.append(Text(_("The top {shown} of {n} inputs.", shown=_BARS, n=ranking.height), "note"))
    groups = ranking.drop_nulls("copy_of").group_by("copy_of", maintain_order=True).agg("column")
    for leader, copies in groups.head(_BARS).iter_rows():
        text = _("{name} stands for its near copies, which add little to it: {names}.", name=leader, names=copies)
        blocks.append(Text(text))
    if following := ranking.filter(relation="follows")["column"].to_list():
        text = _(
            "These move after {target} does, so they look like consequences, and setting them will not steer it: "
            "{names}.",
            target=result.facts["target"],
            names=following,
        )
        blocks.append(Text(text))
    held_out = _(
        "Learnt on {train:,} rows and checked on {validation:,}. The {test:,} test rows were not used.",
        **result.facts["rows"],
    )
    return [*blocks, Text(held_out, "note")]


def _dead_times(result: Result, ranking: pl.DataFrame) -> list[Block]:
    clear = ranking.filter(pl.col("relation") != "none").head(_PANELS)
    if not clear.height:
        return [Text(_("No input shows a clear dead time, so each was taken as it is at the same moment."))]
    titles = [_("{name}: {timing}", name=name, timing=timing) for name, timing in clear["column", "timing"].iter_rows()]
    panels = clear.select("column", "peak", title=pl.Series(titles))
    lines = panels.join(result.tables["curves"], on="column", maintain_order="left_right").drop("column")
    caption = _(
        "Each curve shows how well the tag, shifted by that delay, matches what the other tags leave unexplained. "
        "A sharp peak is a sure dead time. Tags with no clear peak are not shown."
    )
    return [Chart("", lambda: charts.delay_panels(lines, result.data.get("step_seconds")), caption)]


def _sweep(result: Result) -> list[Block]:
    sweep = result.tables["sweep"]
    lines = {
        _("rate {rate}, depth {depth}", rate=rate, depth=depth): part.select("trees", "rmse").rows()
        for (rate, depth), part in sweep.group_by("rate", "depth", maintain_order=True)
    }
    best = _(
        "The ranking used the best: learning rate {learning_rate}, depth {depth}, up to {count} trees.",
        **result.facts["trees"],
    )
    labels = {"rate": _("Learning rate"), "depth": _("Depth"), "trees": _("Trees"), "rmse": _("Validation RMSE")}
    return [
        Chart(_("Validation RMSE"), lambda: curves(lines, _("Trees"), error_title(result), points=True), best),
        Table("", sweep.sort("rmse"), labels),
    ]
