"""Control charts, the histogram against the limits, quality by batch, and the T² and SPE charts."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from steadyline.charts.downsample import extremes
from steadyline.charts.style import (
    GREY,
    HEIGHT,
    INK,
    ORANGE,
    PALETTE,
    RED,
    TEAL,
    AnyChart,
    colours,
    plant_time,
    time_axis,
    time_tooltip,
    value_axis,
)
from steadyline.messages import _

_DASH = [5, 3]
_MOST_RUNS = 100
_LABELLED_BATCHES = 60
_MULTIPLES = [0, 0.5, 1, 3, *(10**power for power in range(1, 10))]


def control_chart(points: pl.DataFrame, name: str, title: str, dated: bool, height: int = 360) -> AnyChart:
    """`points` has `level`, `centre`, `low`, `high` and `alarm`, and `lower` and `upper` to draw the specification."""
    names = [name, _("Control limits"), _("Alarm"), _("Specification")]
    drawn: list[str] = [side for side in ("lower", "upper") if side in points.columns and points[side].count()]
    colour = colours("key", names if drawn else names[:3], [TEAL, ORANGE, RED, INK])
    points = _placed(points, dated)
    if points["segment"].n_unique() > len(points) / 4:
        points = points.with_columns(segment=pl.col("stage"))
    x, y = _x_axis(dated), value_axis("y", title)

    def layer(frame: pl.DataFrame, name: str) -> alt.Chart:
        chart: alt.Chart = alt.Chart(frame.with_columns(key=pl.lit(name)), height=height).encode(x, y, colour)
        return chart

    def rules(fields: list[str], name: str) -> alt.Chart:
        """Only the points at which a line turns."""
        lines = points.select("x", "stage", *fields).with_columns(run=pl.col("stage").rle_id())
        if lines["run"].n_unique() > _MOST_RUNS:  # each would be a dot, so every brand's lines go right across
            lines = lines.sort("stage", maintain_order=True).with_columns(run=pl.col("stage").rle_id())
        lines = lines.unpivot(fields, index=["x", "run"], value_name="y").drop_nulls("y")
        line = pl.struct("variable", "run").rle_id()
        turn = pl.struct("variable", "run", "y").rle_id()
        return layer(lines.filter(turn.is_first_distinct() | turn.is_last_distinct()).select("x", "y", line=line), name)

    values = points.select("x", "segment", "alarm", y="level").drop_nulls("y")
    tooltip = [time_tooltip("x", _x_title(dated), dated), alt.Tooltip("y:Q", title=title, format=".5~g")]
    layers = [
        layer(values.drop("alarm"), names[0])
        .mark_line(strokeWidth=1, point=len(values) <= 200)
        .encode(detail="segment:N", tooltip=tooltip),
        rules(["centre"], names[1]).mark_line(strokeWidth=1).encode(detail="line:N"),
        rules(["low", "high"], names[1]).mark_line(strokeWidth=1.5, strokeDash=_DASH).encode(detail="line:N"),
        layer(values.filter("alarm"), names[2]).mark_circle(size=45, opacity=1).encode(tooltip=tooltip),
    ]
    if drawn:
        layers.insert(0, rules(drawn, names[3]).mark_line(strokeWidth=1.2).encode(detail="line:N"))
    return alt.layer(*layers)


def histogram(stage: Mapping[str, Any], label: str) -> AnyChart:
    edges, counts = np.array(stage["histogram"]["edges"]), stage["histogram"]["counts"]
    mean, sd = stage["mean"], stage["overall"]
    grid = mean + sd * np.linspace(-4, 4, 81)
    normal = stage["count"] * (edges[1] - edges[0]) * np.exp(-(((grid - mean) / sd) ** 2) / 2) / (sd * 2.5066)
    x = alt.X("x:Q", title=label, scale=alt.Scale(zero=False, padding=40), axis=alt.Axis(tickCount=10))
    y = alt.Y("y:Q", title=_("Readings"))
    sides = {"lower": _("Lower limit"), "upper": _("Upper limit")}
    marks = [(stage[side], f"{name} {stage[side]:g}") for side, name in sides.items() if stage[side] is not None]
    limits = alt.Chart(pl.DataFrame(marks, schema={"x": pl.Float64, "text": pl.String}, orient="row")).encode(x)
    return alt.layer(
        alt.Chart(pl.DataFrame({"x": edges[:-1], "x2": edges[1:], "y": counts}), height=HEIGHT)
        .mark_rect(color=TEAL, opacity=0.75, stroke="white", strokeWidth=0.5)
        .encode(x, y, x2="x2:Q", y2=alt.datum(0)),
        alt.Chart(pl.DataFrame({"x": grid, "y": normal})).mark_line(color=ORANGE).encode(x, y),
        limits.mark_rule(color=INK, strokeWidth=1.5),
        limits.mark_text(color=INK, dy=-8).encode(y=alt.value(0), text="text:N"),
    )


def by_batch(
    batches: pl.DataFrame, series: Mapping[str, str], title: str, change_at: datetime | None, aim: float | None = None
) -> AnyChart:
    """`series` names the columns to draw. The batches stand in the order in which they were made."""
    batches = batches.with_row_index("x", 1)
    shown = batches[extremes(*(batches[key].to_numpy() for key in series), points=1000)]
    long = shown.unpivot(list(series), index=["x", "batch"], variable_name="key", value_name="y")
    long = long.with_columns(pl.col("key").replace(series))
    named = len(batches) <= _LABELLED_BATCHES
    x = (
        alt.X("batch:N", title=_("Batch"), sort=batches["batch"].to_list(), axis=alt.Axis(labelOverlap=True))
        if named
        else time_axis("x", _("Batches, in the order made"), dated=False)
    )
    tooltip = [alt.Tooltip("batch:N", title=_("Batch")), alt.Tooltip("y:Q", title=title, format=".3~g")]
    layers = [
        alt.Chart(long, height=HEIGHT)
        .mark_line(point=len(shown) <= 200)
        .encode(x, alt.Y("y:Q", title=title), colours("key", list(series.values()), PALETTE), tooltip=tooltip)
    ]
    if aim:
        layers.append(alt.Chart(pl.DataFrame({"y": [aim]})).mark_rule(color=GREY, strokeDash=_DASH).encode(y="y:Q"))
    if change_at:
        first = batches.filter(pl.col("time") >= change_at).head(1).select("x", "batch")
        layers.append(alt.Chart(first).mark_rule(color=INK).encode(x))
    return alt.layer(*layers)


def distance_chart(points: pl.DataFrame, field: str, limit: float, title: str, dated: bool) -> AnyChart:
    """T² or SPE as a multiple of its limit, on a scale that turns logarithmic above it."""
    names = [_("Baseline (normal running)"), _("Watched"), _("Alarm")]
    ratio = pl.col(field) / limit
    key = pl.when(ratio > 1).then(2).when("baseline").then(0).otherwise(1)
    frame = _placed(points, dated).select("x", y=ratio, key=key.replace_strict(dict(enumerate(names))))
    y = alt.Y("y:Q", title=title, scale=alt.Scale(type="symlog"), axis=alt.Axis(values=_MULTIPLES, format="~g"))
    tooltip = [time_tooltip("x", _x_title(dated), dated), alt.Tooltip("y:Q", title=title, format=".3~g")]
    return alt.layer(
        alt.Chart(frame, height=HEIGHT)
        .mark_circle(size=12, opacity=0.8)
        .encode(_x_axis(dated), y, colours("key", names, [GREY, TEAL, RED]), tooltip=tooltip),
        alt.Chart(pl.DataFrame({"y": [1.0]})).mark_rule(color=ORANGE, strokeWidth=1.5, strokeDash=_DASH).encode(y),
    )


def blame_chart(blame: pl.DataFrame) -> AnyChart:
    names = [_("Higher than usual"), _("Lower than usual")]
    key = pl.when(pl.col("offset") > 0).then(pl.lit(names[0])).otherwise(pl.lit(names[1]))
    chart: alt.Chart = (
        alt.Chart(blame.head(10).with_columns(key=key), height=alt.Step(24))
        .mark_bar()
        .encode(
            alt.X("share:Q", title=_("Share of the alarm that this tag alone explains (%)")),
            alt.Y("tag:N", title=None, sort=None, axis=alt.Axis(labelLimit=260)),
            colours("key", names, [ORANGE, TEAL]),
            tooltip=[alt.Tooltip("offset:Q", title=_("SDs from usual"), format="+.1f")],
        )
    )
    return chart


def _placed(points: pl.DataFrame, dated: bool) -> pl.DataFrame:
    return plant_time(points.with_columns(x=pl.col("time" if dated else "row")))


def _x_title(dated: bool) -> str:
    return _("Time") if dated else _("Row")


def _x_axis(dated: bool) -> alt.X:
    return time_axis("x", _x_title(dated), dated)
