"""Importance, the curves behind dead times, and error against the number of inputs."""

import altair as alt
import polars as pl

from steadyline.charts.style import GREY, HEIGHT, INK, ORANGE, TEAL, AnyChart, colours
from steadyline.messages import _


def importance(frame: pl.DataFrame) -> AnyChart:
    """`frame` has column, importance, gain and remark, best first."""
    shuffled, gain = _("Importance on held-out rows"), _("Gain in the trees")
    measures = {"importance": shuffled, "gain": gain}
    long = frame.unpivot(list(measures), index="column").with_columns(pl.col("variable").replace(measures))
    names = alt.Y("column:N", sort=frame["column"].to_list(), title=None, axis=alt.Axis(labelLimit=240))
    longest = frame.with_columns(value=pl.max_horizontal(list(measures)))
    room = alt.Scale(domain=[0, 1.45 * max([*longest["value"], 0.01])], nice=False)
    share = alt.X("value:Q", title=_("Share of the total"), scale=room, axis=alt.Axis(format="%", tickCount=6))
    bars = (
        alt.Chart(long)
        .mark_bar()
        .encode(
            share,
            names,
            colours("variable", [shuffled, gain], [TEAL, GREY]),
            yOffset=alt.YOffset("variable:N", sort=[shuffled, gain]),
            tooltip=[alt.Tooltip("column:N", title=_("Input")), alt.Tooltip("value:Q", title=_("Share"), format=".1%")],
        )
    )
    remarks = (
        alt.Chart(longest.select("column", "value", "remark"))
        .mark_text(align="left", dx=8, color=INK, fontSize=12)
        .encode(share, names, text="remark:N")
    )
    return alt.layer(bars, remarks).properties(height=110 + 28 * frame.height)


def delay_panels(curves: pl.DataFrame, step_seconds: float | None) -> AnyChart:
    """A panel for each `title` in `curves`, which also has lag, match and the `peak` to mark."""
    per_row, axis = _lag_axis(step_seconds, curves["lag"].abs().to_numpy().max())
    base = alt.Chart(width=240, height=110).encode(
        alt.X("time:Q", title=axis, scale=alt.Scale(nice=False), axis=alt.Axis(tickCount=5)),
        alt.Y("match:Q", title=_("Match"), axis=alt.Axis(tickCount=3)),
        tooltip=[alt.Tooltip("lag:Q", title=_("Delay (rows)")), alt.Tooltip("match:Q", title=_("Match"), format=".2f")],
    )
    peak = base.mark_circle(color=ORANGE, size=70, opacity=1).transform_filter("datum.lag == datum.peak")
    header = alt.Header(labelFontSize=13, labelColor=INK, labelLimit=290)
    panel = alt.Facet("title:N", sort=curves["title"].unique(maintain_order=True).to_list(), title=None, header=header)
    chart: alt.FacetChart = (
        alt.layer(base.mark_line(color=TEAL), peak, data=curves.with_columns(time=pl.col("lag") * per_row))
        .facet(panel, columns=3)
        .resolve_scale(x="independent", y="independent")
    )
    return chart


def error_by_set(sets: pl.DataFrame, chosen: int, error_title: str) -> AnyChart:
    """`sets` has k, label, validation_rmse and rmse."""
    parts = {"validation_rmse": _("Validation rows, which choose"), "rmse": _("Test rows")}
    long = sets.unpivot(list(parts), index=["k", "label"]).with_columns(pl.col("variable").replace(parts))
    axis = alt.Axis(labelAngle=0 if sets.height < 6 else -25, labelLimit=170, labelOverlap=False)
    base = alt.Chart(long).encode(
        alt.X("label:N", sort=sets["label"].to_list(), title=_("Inputs, added in order of rank"), axis=axis),
        alt.Y("value:Q", title=error_title),
        tooltip=[alt.Tooltip("label:N", title=_("Input")), alt.Tooltip("value:Q", title=error_title, format=".4~g")],
    )
    lines = base.mark_line(point=True).encode(colours("variable", list(parts.values()), [TEAL, GREY]))
    ring = base.mark_point(size=320, color=ORANGE, strokeWidth=2.5, opacity=1).transform_filter(
        alt.FieldEqualPredicate(field="k", equal=chosen),
        alt.FieldEqualPredicate(field="variable", equal=parts["validation_rmse"]),
    )
    return alt.layer(lines, ring).properties(height=HEIGHT + 70)


def _lag_axis(step_seconds: float | None, longest: int) -> tuple[float, str]:
    """What one row is on the axis, and the axis's title."""
    if step_seconds is None:
        return 1, _("Delay (rows)")
    if step_seconds * longest > 5 * 3600:
        return step_seconds / 3600, _("Delay (h)")
    return (step_seconds / 60, _("Delay (min)")) if step_seconds * longest > 900 else (step_seconds, _("Delay (s)"))
