"""The monitor's charts: a target with its estimates and limits, and a start-up against its band."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from steadyline.charts.style import (
    INK,
    ORANGE,
    RED,
    TEAL,
    AnyChart,
    colours,
    plant_time,
    time_axis,
    time_tooltip,
    value_axis,
)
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
    base = alt.Chart().encode(x, _legend(list(lines), [INK, TEAL, ORANGE]), detail="stretch:N")
    tips = [time_tooltip("at", _("Time"), dated), alt.Tooltip("value:Q", title=label, format=".5~g")]
    scale = alt.Scale(domain=_domain(frame, limits), nice=False)
    curve = base.encode(alt.Y("value:Q", title=label, scale=scale), tooltip=tips)
    own, estimated = curve.transform_filter(alt.datum.name == name), alt.datum.name != name
    layers = [
        base.transform_filter(estimated)
        .mark_area(opacity=0.16, clip=True)
        .encode(value_axis("low", label), y2="high:Q"),
        curve.transform_filter(estimated).mark_line(strokeWidth=1.6, clip=True),
        own.mark_circle(size=45, opacity=1, clip=True) if sparse else own.mark_line(strokeWidth=1.1, clip=True),
    ]
    rules = alt.Chart(pl.DataFrame({"limit": limits}, {"limit": pl.Float64})).encode(value_axis("limit", label))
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
    x, y = alt.X("step:Q", title=_("Steps from the start")), value_axis("value", about["signal"])
    reference = alt.Chart(band.with_columns(name=pl.lit(names[1]))).encode(x, _legend(names, [INK, TEAL]))
    return alt.layer(
        reference.mark_area(opacity=0.16).encode(value_axis("low", about["signal"]), y2="high:Q"),
        reference.mark_line().encode(y),
        reference.properties(data=own.with_columns(name=pl.lit(names[0]))).mark_line(point=True).encode(y),
        height=220,
    )


def _legend(names: Sequence[str], palette: Sequence[str]) -> alt.Color:
    return colours("name", names, palette).legend(title=None, orient="top", labelLimit=260, symbolOpacity=1)


def _domain(frame: pl.DataFrame, limits: Sequence[float]) -> list[float]:
    """The limits, most of the values and all the latest. A head or a tail runs off the chart rather than flatten it."""
    values = frame.sort("at")["value"].drop_nulls().to_numpy()
    ranges = frame.select("low", "high").median().row(0)
    shown = [*np.quantile(values, [0.1, 0.9]), *values[-15:], *ranges, *limits]
    margin = 0.2 * (max(shown) - min(shown)) or 1.0
    return [float(min(shown) - margin), float(max(shown) + margin)]


def _with_breaks(frame: pl.DataFrame) -> pl.DataFrame:
    """Number the stretches between stops, so that no line is drawn across one."""
    gap = pl.col("at").to_physical().diff()
    return frame.with_columns(stretch=(gap > STOP_STEPS * gap.median()).fill_null(False).cum_sum())
