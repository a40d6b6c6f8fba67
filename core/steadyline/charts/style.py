"""One look for every chart. Fields are our own keys; users' names appear only as titles and as cell values."""

from collections.abc import Sequence
from typing import TypeAlias

import altair as alt
import polars as pl

AnyChart: TypeAlias = (
    alt.Chart | alt.LayerChart | alt.VConcatChart | alt.HConcatChart | alt.ConcatChart | alt.FacetChart
)

TEAL, ORANGE, INK, GREY, RED, GREEN = "#0F766E", "#E07B1A", "#26323F", "#94A3B8", "#C62F3B", "#3F8F4F"
PALETTE = [TEAL, ORANGE, "#3B6FD4", "#9B59B6", RED, GREEN, "#8C6D31", "#D6609A", "#4AA8C7", GREY]
HEIGHT = 320

alt.data_transformers.disable_max_rows()


def plant_time(frame: pl.DataFrame) -> pl.DataFrame:
    """Turn datetimes into epoch milliseconds. With `time_axis` they show as plant time in a browser of any zone."""
    return frame.with_columns(pl.col(pl.Datetime).dt.epoch("ms"))


def time_axis(field: str, title: str | None, dated: bool = True) -> alt.X:
    """The x axis for a `plant_time` field or, with `dated` false, for a row number."""
    if not dated:
        return alt.X(
            f"{field}:Q",
            title=title,
            scale=alt.Scale(zero=False, nice=False),
            axis=alt.Axis(format=",d", tickCount=10, tickMinStep=1),
        )
    label = (
        "utcFormat(datum.value, utcseconds(datum.value) ? '%H:%M:%S'"
        " : utchours(datum.value) || utcminutes(datum.value) ? '%m-%d %H:%M' : '%Y-%m-%d')"
    )
    axis = alt.Axis(labelExpr=label, tickCount=7, labelSeparation=12, labelOverlap=True)
    return alt.X(f"{field}:T", title=title, scale=alt.Scale(type="utc"), axis=axis)


def time_tooltip(field: str, title: str, dated: bool = True) -> alt.Tooltip:
    if not dated:
        return alt.Tooltip(f"{field}:Q", title=title)
    return alt.Tooltip(f"{field}:T", title=title, format="%Y-%m-%d %H:%M:%S", formatType="utc")


def value_axis(field: str, title: str | None) -> alt.Y:
    return alt.Y(f"{field}:Q", title=title, scale=alt.Scale(zero=False))


def colours(field: str, names: Sequence[str], palette: Sequence[str] = PALETTE) -> alt.Color:
    """Colour by `field`, with a legend on top in the order of `names`."""
    scale = alt.Scale(domain=list(names), range=list(palette))
    return alt.Color(f"{field}:N", scale=scale, legend=alt.Legend(title=None, orient="top", labelLimit=260))
