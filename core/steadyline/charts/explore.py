"""The charts of the Explore and Prepare pages."""

from collections.abc import Mapping, Sequence

import altair as alt
import polars as pl

from steadyline.charts.style import (
    GREY,
    HEIGHT,
    INK,
    ORANGE,
    PALETTE,
    TEAL,
    colours,
    time_axis,
    time_tooltip,
    value_axis,
)
from steadyline.dataset import Floats
from steadyline.explore.views import Histogram, Scatter
from steadyline.messages import _
from steadyline.prepare.phases import HEAD, STEADY, TAIL

BRUSH = "brush"
_FEW_POINTS = 150


def value_names() -> dict[str, str]:
    """Our own cell values, in the reader's language."""
    return {HEAD: _("head"), STEADY: _("steady"), TAIL: _("tail")}


def _x(dated: bool, titled: bool = True) -> alt.X:
    return time_axis("x", (_("Time") if dated else _("Row")) if titled else None, dated)


def _tips(label: str, dated: bool) -> list[alt.Tooltip]:
    return [time_tooltip("x", _("Time") if dated else _("Row"), dated), alt.Tooltip("y:Q", title=label, format=".6~g")]


def trends(traces: Mapping[str, pl.DataFrame], dated: bool, height: int) -> alt.VConcatChart:
    """One strip a tag, by label, on a shared time axis. Dragging across any of them makes the selection `BRUSH`."""
    brush = alt.selection_interval(BRUSH, encodings=["x"])
    strips = []
    for i, (label, frame) in enumerate(traces.items()):
        x = _x(dated, titled=i == len(traces) - 1)
        title = alt.Title(label, anchor="start", fontSize=12, offset=2, color=INK, frame="group")
        colour = PALETTE[i % len(PALETTE)]
        dots = alt.OverlayMarkDef(size=18, color=colour) if frame.height < _FEW_POINTS else False
        line = alt.Chart(frame, title=title, height=max(80, height // len(traces))).mark_line(
            strokeWidth=1.2, strokeCap="round", color=colour, point=dots
        )
        y = alt.Y("y:Q", title=None, scale=alt.Scale(zero=False), axis=alt.Axis(minExtent=48, tickCount=4))
        strips.append(line.encode(x, y, detail="part:N", tooltip=_tips(label, dated)).add_params(brush))
    chart: alt.VConcatChart = alt.vconcat(*strips, spacing=6).resolve_scale(x="shared")
    return chart


def before_after(frame: pl.DataFrame, label: str, dated: bool) -> alt.LayerChart:
    """`frame` has a trace for each `series`: "before", then "after" or one for each phase."""
    names = {"before": _("Before the step"), "after": _("After the step")} | value_names()
    palette = {"before": GREY, "after": TEAL, HEAD: ORANGE, STEADY: TEAL, TAIL: PALETTE[2]}
    series = frame.get_column("series").unique(maintain_order=True).to_list()
    colour = colours("series", [names[key] for key in series], [palette[key] for key in series])
    layers = []
    for (key,), own in frame.group_by("series", maintain_order=True):
        chart = alt.Chart(own.with_columns(series=pl.lit(names[key])))
        dots = key in value_names() or own.height < _FEW_POINTS
        mark = (
            chart.mark_circle(size=16, opacity=0.9, clip=True) if dots else chart.mark_line(strokeWidth=1.2, clip=True)
        )
        layers.append(
            mark.encode(_x(dated), value_axis("y", label), colour, detail="part:N", tooltip=_tips(label, dated))
        )
    layers[0] = layers[0].add_params(alt.selection_interval("zoom", bind="scales", encodings=["x"]))
    return alt.LayerChart(layer=layers, height=HEIGHT)


def overlay(frame: pl.DataFrame, chosen: Sequence[str], label: str, dated: bool) -> alt.LayerChart:
    x = alt.X("x:Q", title=_("Minutes from the start of the batch") if dated else _("Rows from the start of the batch"))
    tips = [alt.Tooltip("batch:N", title=_("Batch")), alt.Tooltip("y:Q", title=label, format=".6~g")]
    others, picked = (
        alt.Chart(frame.filter(pl.col("batch").is_in(list(chosen)) == wanted)).encode(
            x, value_axis("y", label), detail=["batch:N", "part:N"], tooltip=tips
        )
        for wanted in (False, True)
    )
    layers = [others.mark_line(color=GREY, opacity=0.55, strokeWidth=1, clip=True).interactive(name="zoom")]
    if chosen:
        layers.append(picked.mark_line(strokeWidth=2, clip=True).encode(colours("batch", chosen)))
    return alt.LayerChart(layer=layers, height=380)


def _by_group(frame: pl.DataFrame) -> tuple[pl.DataFrame, alt.Color | alt.ColorValue]:
    frame = frame.with_columns(pl.col("group").replace(value_names()))
    groups = frame.get_column("group").unique().sort().to_list()
    return frame, colours("group", groups) if len(groups) > 1 else alt.ColorValue(TEAL)


def bars(histogram: Histogram, label: str) -> alt.Chart:
    frame, colour = _by_group(histogram.bars)
    chart: alt.Chart = (
        alt.Chart(frame, height=HEIGHT)
        .mark_rect(opacity=0.9 if histogram.summary.height == 1 else 0.55, stroke="white", strokeWidth=0.5)
        .encode(
            alt.X("low:Q", title=label, scale=alt.Scale(zero=False)),
            alt.X2("high"),
            alt.Y("rows:Q", title=_("Rows")),
            y2=alt.datum(0),
            color=colour,
            tooltip=[alt.Tooltip("low:Q", title=label, format=".5~g"), alt.Tooltip("rows:Q", title=_("Rows"))],
        )
    )
    return chart


def cloud(scatter: Scatter, x: str, y: str) -> alt.Chart:
    frame, colour = _by_group(scatter.points)
    tips = [alt.Tooltip("x:Q", title=x, format=".6~g"), alt.Tooltip("y:Q", title=y, format=".6~g")]
    chart: alt.Chart = (
        alt.Chart(frame, height=380)
        .mark_circle(size=22, opacity=0.5)
        .encode(alt.X("x:Q", title=x, scale=alt.Scale(zero=False)), value_axis("y", y), color=colour, tooltip=tips)
        .interactive()
    )
    return chart


def correlation_map(names: Sequence[str], r: Floats) -> alt.LayerChart:
    n = len(names)
    cells = {"a": [a for a in names for _b in names], "b": list(names) * n, "r": r.ravel()}
    frame = pl.DataFrame(cells, nan_to_null=True).drop_nulls()
    axis, order = {"labelLimit": 170, "labelOverlap": False}, list(names)
    base = alt.Chart(frame).encode(
        alt.X("b:N", title=None, sort=order, axis=alt.Axis(labelAngle=-35, **axis)),  # type: ignore[arg-type]
        alt.Y("a:N", title=None, sort=order, axis=alt.Axis(**axis)),  # type: ignore[arg-type]
        tooltip=[
            alt.Tooltip("a:N", title=_("Tag")),
            alt.Tooltip("b:N", title=_("With")),
            alt.Tooltip("r:Q", format=".2f"),
        ],
    )
    scale = alt.Scale(domain=[-1, 0, 1], range=[ORANGE, "#FFFFFF", TEAL], interpolate="rgb")
    layers = [base.mark_rect(stroke="white").encode(alt.Color("r:Q", scale=scale, title="r"))]
    if n <= 20:
        ink = alt.condition("abs(datum.r) > 0.7", alt.value("white"), alt.value(INK))
        layers.append(base.mark_text(fontSize=11).encode(text=alt.Text("r:Q", format=".2f"), color=ink))
    return alt.LayerChart(layer=layers, height=max(400, 20 * n + 120))
