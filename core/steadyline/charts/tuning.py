"""Trials of a study: the error by each setting's value, and by method over several seeds."""

from collections.abc import Sequence

import altair as alt
import polars as pl

from steadyline.charts.style import HEIGHT, INK, ORANGE, TEAL, AnyChart, value_axis


def by_value(values: Sequence[str], errors: Sequence[float], x: str, y: str) -> AnyChart:
    """One setting's sweep, with its best value marked."""
    frame = pl.DataFrame({"value": values, "error": errors})
    base = alt.Chart(frame, height=220).encode(
        alt.X("value:N", title=x, sort=None, axis=alt.Axis(labelAngle=0)),
        value_axis("error", y),
        tooltip=[alt.Tooltip("value:N", title=x), alt.Tooltip("error:Q", title=y, format=".4~g")],
    )
    best = base.transform_filter(alt.datum.error == min(errors)).mark_circle(color=ORANGE, size=160, opacity=1)
    return alt.layer(base.mark_line(color=TEAL, point=alt.OverlayMarkDef(color=TEAL)), best)


def by_trial(frame: pl.DataFrame, x: str, y: str) -> AnyChart:
    """Each finished `trial`'s `error`, and the best so far."""
    base = alt.Chart(frame.with_columns(best=pl.col("error").cum_min()), height=HEIGHT).encode(
        alt.X("trial:Q", title=x, axis=alt.Axis(tickMinStep=1, tickCount=10), scale=alt.Scale(nice=False, padding=10))
    )
    tips = [alt.Tooltip("trial:Q", title=x), alt.Tooltip("error:Q", title=y, format=".4~g")]
    return alt.layer(
        base.mark_line(color=ORANGE, interpolate="step-after").encode(value_axis("best", y)),
        base.mark_circle(color=TEAL, size=60).encode(value_axis("error", y), tooltip=tips),
    )


def by_method(frame: pl.DataFrame, title: str) -> AnyChart:
    """A dot for each `method`'s `error` with each seed, and a bar at their mean."""
    base = alt.Chart(frame, height=alt.Step(30)).encode(
        alt.Y("method:N", title=None, sort=frame["method"].unique(maintain_order=True).to_list())
    )
    scale = alt.Scale(zero=False)
    return alt.layer(
        base.mark_circle(color=TEAL, size=70, opacity=0.6).encode(
            alt.X("error:Q", title=title, scale=scale, axis=alt.Axis(tickCount=8))
        ),
        base.mark_tick(color=INK, thickness=2, size=20).encode(alt.X("mean(error):Q", title=title, scale=scale)),
    )
