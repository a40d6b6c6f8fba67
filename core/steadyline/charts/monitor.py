"""The monitor's charts: a target with its estimates and limits, and a start-up against its band."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import polars as pl

from steadyline.charts.style import INK, ORANGE, RED, TEAL, AnyChart, colours, plant_time, time_axis, time_tooltip
from steadyline.dataset import STOP_STEPS
from steadyline.messages import _


def live(
    measured: pl.DataFrame, estimates: Mapping[str, pl.DataFrame], limits: Sequence[float], label: str
) -> AnyChart:
    """`measured` has `at` and `value`; each estimate has `at`, `value`, `low` and `high`."""
    dated, name = measured["at"].dtype == pl.Datetime, _("Measured")
    sparse = measured["value"].count() * 2 < measured.height
    lines = {name: measured.drop_nulls() if sparse else measured, **estimates}
    frame = pl.concat([_with_breaks(part).with_columns(name=pl.lit(n)) for n, part in lines.items()], how="diagonal")
    x = time_axis("at", _("Time") if dated else _("Row"), dated)
    base = alt.Chart().encode(x, colours("name", list(lines), [INK, TEAL, ORANGE]), detail="stretch:N")
    tips = [time_tooltip("at", _("Time"), dated), alt.Tooltip("value:Q", title=label, format=".5~g")]
    curve = base.encode(_axis("value", label), tooltip=tips)
    own = curve.transform_filter(alt.datum.name == name)
    layers = [
        base.transform_filter(alt.datum.name != name).mark_area(opacity=0.16).encode(_axis("low", label), y2="high:Q"),
        curve.transform_filter(alt.datum.name != name).mark_line(strokeWidth=1.6),
        own.mark_circle(size=45, opacity=1) if sparse else own.mark_line(strokeWidth=1.1),
    ]
    rules = alt.Chart(pl.DataFrame({"limit": limits}, {"limit": pl.Float64})).encode(_axis("limit", label))
    layers += [
        rules.mark_rule(color=RED, strokeDash=[6, 4]),
        rules.mark_text(color=RED, align="left", x=4, dy=-7).encode(text=alt.Text("limit:Q", format=".5~g")),
    ]
    return alt.layer(*layers, data=plant_time(frame), height=340)


def head(about: Mapping[str, Any]) -> AnyChart:
    """The batch so far, over the band of good start-ups."""
    band = pl.DataFrame({key: about[key] for key in ("low", "value", "high")}).with_row_index("step")
    own = pl.DataFrame({"value": about["values"]}, {"value": pl.Float64}).with_row_index("step")
    names = [_("This batch"), _("Reference")]
    x, y = alt.X("step:Q", title=_("Steps from the start")), _axis("value", about["signal"])
    reference = alt.Chart(band.with_columns(name=pl.lit(names[1]))).encode(x, colours("name", names, [INK, TEAL]))
    return alt.layer(
        reference.mark_area(opacity=0.16).encode(_axis("low", about["signal"]), y2="high:Q"),
        reference.mark_line().encode(y),
        reference.properties(data=own.with_columns(name=pl.lit(names[0]))).mark_line(point=True).encode(y),
        height=220,
    )


def _axis(field: str, title: str) -> alt.Y:
    return alt.Y(f"{field}:Q", title=title, scale=alt.Scale(zero=False, padding=10))


def _with_breaks(frame: pl.DataFrame) -> pl.DataFrame:
    """Number the stretches between stops, so that no line is drawn across one."""
    gap = pl.col("at").to_physical().diff()
    return frame.with_columns(stretch=(gap > STOP_STEPS * gap.median()).fill_null(False).cum_sum())
