"""A reference curve and its band over past batches."""

import altair as alt
import polars as pl

from steadyline.charts.style import GREY, ORANGE, RED, TEAL, colours, value_axis
from steadyline.messages import _

_PAST_POINTS = 3000


def reference_chart(
    reference: pl.DataFrame,
    label: str,
    step_seconds: float | None,
    past: pl.DataFrame | None = None,
    batch: pl.DataFrame | None = None,
) -> alt.LayerChart:
    """`past` (batch, step, actual) is drawn in grey; `batch` (step, actual, outside) on top of all."""
    minutes = step_seconds is not None and step_seconds * reference.height > 600
    size = (step_seconds or 1) / (60 if minutes else 1)
    timed = _("Minutes from the start") if minutes else _("Seconds from the start")
    x = alt.X(
        "at:Q",
        title=timed if step_seconds else _("Steps from the start"),
        scale=alt.Scale(nice=False),
        axis=alt.Axis(tickCount=10),
    )
    names = {_("Reference, with 90 % band"): TEAL}
    if past is not None:
        names[_("Past batches")] = GREY
    if batch is not None:
        names |= {_("This batch"): ORANGE, _("Outside the band"): RED}
    legend = colours("kind", list(names), list(names.values())).legend(title=None, orient="top", symbolOpacity=1)

    def layer(frame: pl.DataFrame, kind: str, y: str) -> alt.Chart:
        drawn: alt.Chart = alt.Chart(frame.with_columns(at=pl.col("step") * size, kind=pl.lit(kind)))
        return drawn.encode(x, value_axis(y, label), legend)

    curve = layer(reference.select("step", "value", "low", "high"), next(iter(names)), "value")
    tips = {"value": _("Reference"), "low": _("Low"), "high": _("High")}
    layers = [curve.mark_area(opacity=0.16).encode(value_axis("low", label), y2="high")]
    if past is not None:
        stride = -(-reference.height // 150)
        thin = past.filter(pl.col("step") % stride == 0).select("batch", "step", "actual")
        whole = _PAST_POINTS - _PAST_POINTS % len(range(0, reference.height, stride))
        lines = layer(thin.tail(whole), _("Past batches"), "actual").mark_line(strokeWidth=1, opacity=0.45)
        layers.append(lines.encode(detail="batch:N", tooltip=alt.Tooltip("batch:N", title=_("Batch"))))
    layers += [
        curve.mark_line(strokeWidth=1.2, strokeDash=[5, 3]).encode(value_axis(edge, label)) for edge in ("low", "high")
    ]
    layers.append(
        curve.mark_line(strokeWidth=3, point=reference.height <= 40).encode(
            tooltip=[alt.Tooltip(f"{key}:Q", title=title, format=".4~g") for key, title in tips.items()]
        )
    )
    if batch is not None:
        own = batch.select("step", "actual", "outside")
        layers.append(layer(own, _("This batch"), "actual").mark_line(strokeWidth=2.5))
        layers.append(layer(own.filter("outside"), _("Outside the band"), "actual").mark_circle(size=70, opacity=1))
    return alt.LayerChart(layer=layers, height=380)
