"""How well a model predicts: over time, against the truth, and what is left over."""

from collections.abc import Mapping, Sequence

import altair as alt
import polars as pl

from steadyline.charts.style import (
    GREY,
    HEIGHT,
    INK,
    ORANGE,
    TEAL,
    AnyChart,
    colours,
    plant_time,
    time_axis,
    time_tooltip,
    value_axis,
)
from steadyline.messages import _

_MOST_STRETCHES = 100


def over_time(trace: pl.DataFrame, label: str, ordered: bool = True) -> AnyChart:
    """Actual and predicted, with the range. Where stops would leave the chart mostly empty, rows are counted."""
    if trace["stretch"].n_unique() > _MOST_STRETCHES:  # too short to see, one by one
        trace = trace.with_columns(stretch=pl.lit(0))
    dated = _dated(trace) and trace["stretch"].n_unique() <= 12 and ordered
    if not ordered:
        trace = trace.sort("actual").with_columns(row=pl.int_range(1, pl.len() + 1))
    title = _("Time") if dated else _("Row") if ordered else _("Test rows, from lowest to highest")
    base = alt.Chart(plant_time(trace.drop("model", "target")), height=HEIGHT + 60).encode(
        time_axis("at" if dated else "row", title, dated), detail="stretch:N"
    )
    band = base.mark_area(color=ORANGE, opacity=0.18, clip=True).encode(value_axis("low", label), alt.Y2("high"))
    names = [_("Actual"), _("Predicted")]
    tips = [time_tooltip("at", _("Time") if _dated(trace) else _("Row"), _dated(trace))]
    tips += [alt.Tooltip(f"{key}:Q", title=name, format=".5~g") for key, name in zip(_PAIR, names, strict=True)]
    lines = [
        base.transform_calculate(name=repr(name))
        .mark_line(strokeWidth=1.4, point=len(trace) <= 60, clip=True)
        .encode(value_axis(key, label), colours("name", names, [INK, ORANGE]), tooltip=tips)
        for key, name in zip(_PAIR, names, strict=True)
    ]
    return alt.layer(band, *lines).interactive(bind_y=False)


_PAIR = ("actual", "predicted")


def parity(sample: pl.DataFrame, label: str) -> AnyChart:
    both = pl.concat([sample["actual"], sample["predicted"]])
    ends = pl.DataFrame({"actual": [both.min(), both.max()], "predicted": [both.min(), both.max()]})
    x = alt.X("actual:Q", title=_("Actual {name}", name=label), scale=alt.Scale(zero=False))
    y = value_axis("predicted", _("Predicted"))
    points = alt.Chart(sample.select(_PAIR), height=HEIGHT).mark_circle(color=TEAL, opacity=0.45, size=26)
    return alt.layer(alt.Chart(ends).mark_line(color=GREY, strokeDash=[5, 4]).encode(x, y), points.encode(x, y))


def residuals(sample: pl.DataFrame, label: str) -> AnyChart:
    frame = sample.select("predicted", error=pl.col("predicted") - pl.col("actual"))
    x = alt.X("predicted:Q", title=_("Predicted {name}", name=label), scale=alt.Scale(zero=False))
    points = alt.Chart(frame, height=HEIGHT).mark_circle(color=TEAL, opacity=0.45, size=26)
    zero = alt.Chart(pl.DataFrame({"error": [0]})).mark_rule(color=GREY).encode(y="error:Q")
    return alt.layer(points.encode(x, alt.Y("error:Q", title=_("Predicted minus actual"))), zero)


def error_bars(names: Sequence[str], errors: Sequence[float], kinds: Sequence[str], title: str) -> AnyChart:
    """A bar for each name, coloured by its kind: "recommended", "baseline" or any other."""
    frame = pl.DataFrame({"name": names, "error": errors, "kind": kinds})
    shade = alt.when(kind="recommended").then(alt.value(TEAL)).when(kind="baseline").then(alt.value(GREY))
    room = alt.Scale(domain=[0, 1.08 * max(errors) or 1], nice=False)  # for the figure after the longest bar
    base = alt.Chart(frame, height=alt.Step(26)).encode(
        alt.X("error:Q", title=title, axis=alt.Axis(tickCount=6), scale=room),
        alt.Y("name:N", title=None, sort=None, axis=alt.Axis(labelLimit=280)),
    )
    bars = base.mark_bar(cornerRadiusEnd=3).encode(color=shade.otherwise(alt.value("#7CC0B8")))
    return alt.layer(bars, base.mark_text(align="left", dx=4, color=INK).encode(alt.Text("error:Q", format=".3~r")))


def fan(frame: pl.DataFrame, label: str) -> AnyChart:
    dated = _dated(frame)
    base = alt.Chart(plant_time(frame.drop("target")), height=HEIGHT).encode(
        time_axis("at", _("Time") if dated else _("Row"), dated), detail="origin:N"
    )
    names = [_("Actual"), _("Forecast")]
    colour = colours("name", names, [INK, ORANGE])
    happened = base.transform_filter("datum.origin == 0").transform_calculate(name=repr(names[0]))
    ahead = base.transform_filter("datum.origin > 0").transform_calculate(name=repr(names[1]))
    return alt.layer(
        ahead.mark_area(color=ORANGE, opacity=0.2).encode(value_axis("low", label), alt.Y2("high")),
        happened.mark_line(strokeWidth=1.4).encode(value_axis("actual", label), colour),
        ahead.mark_line(point=True).encode(value_axis("predicted", label), colour),
    )


def attention_map(attention: Mapping[str, Sequence[Sequence[float]] | Sequence[int]]) -> AnyChart:
    frame = pl.DataFrame({"step": attention["steps"], "weight": attention["weights"]})
    frame = frame.with_columns(back=pl.int_ranges(1 - pl.col("weight").list.len().cast(pl.Int64), 1))
    chart: alt.Chart = (
        alt.Chart(frame.explode("weight", "back"), height=200)
        .mark_rect()
        .encode(
            alt.X("back:O", title=_("Row read (0 is now)"), axis=alt.Axis(labelAngle=0, labelOverlap=True)),
            alt.Y("step:O", title=_("Rows ahead")),
            alt.Color("weight:Q", title=_("Attention"), scale=alt.Scale(scheme="teals")),
        )
    )
    return chart


def _dated(frame: pl.DataFrame) -> bool:
    return frame["at"].dtype.is_temporal()
