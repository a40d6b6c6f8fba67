"""Now against proposed, and response curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import polars as pl

from steadyline.charts.style import GREY, INK, ORANGE, RED, TEAL, colours
from steadyline.dataset import Column
from steadyline.messages import _

_ACROSS = 3


def outcome(results: Sequence[Mapping[str, Any]]) -> alt.ConcatChart:
    """For each aim: today's prediction and the proposed one with their ranges, against its target and limits."""
    cases = _("Now"), _("Proposed")
    panels = []
    for row in results:
        margin = row["high"] - row["predicted"]
        frame = pl.DataFrame({"case": cases, "y": [row["now"], row["predicted"]]})
        frame = frame.with_columns(low=pl.col("y") - margin, high=pl.col("y") + margin)
        base = alt.Chart().encode(
            alt.Y("case:N", title=None, sort=None), colours("case", cases, [GREY, TEAL]).legend(None)
        )
        x = alt.X(
            field="low",
            type="quantitative",
            title=labelled(row["name"], row["unit"]),
            scale=alt.Scale(zero=False, padding=12),
            axis=alt.Axis(tickCount=5),
        )
        point = base.mark_point(filled=True, size=110, opacity=1).encode(
            x.field("y"), tooltip=[alt.Tooltip("y:Q", title=_("Predicted"), format=".5~g")]
        )
        aims = [rule.encode(x.field("level")) for rule in _aims(row)]
        panels.append(
            alt.layer(
                *aims, base.mark_rule(strokeWidth=3).encode(x, x2="high:Q"), point, data=frame, width=240, height=56
            )
        )
    return alt.concat(*panels, columns=_ACROSS)


def curves(
    frame: pl.DataFrame,
    aim: Mapping[str, Any],
    at: Mapping[str, float],
    units: Mapping[str, str],
    across: int = _ACROSS,
) -> alt.FacetChart:
    """The response of the key parameter `aim["name"]` to each setting in `at`, which also marks where each stands."""
    labels = {name: labelled(name, units.get(name, "")) for name in at}
    own = frame.filter(pl.col("target") == aim["name"], pl.col("setting").is_in(list(at))).select(
        "x", "y", "low", "high", at=pl.col("setting").replace_strict(at), label=pl.col("setting").replace_strict(labels)
    )
    x = alt.X(field="x", type="quantitative", title=None, scale={"zero": False, "nice": False}, axis={"tickCount": 5})
    title = labelled(aim["name"], units.get(aim["name"], ""))
    y = alt.Y(field="y", type="quantitative", title=title, scale={"zero": False})
    layers = alt.layer(
        alt.Chart().mark_area(color=TEAL, opacity=0.15).encode(x, y.field("low"), y2="high:Q"),
        alt.Chart().mark_line(color=TEAL).encode(x, y),
        alt.Chart().mark_rule(color=INK).encode(x.field("at").aggregate("max")),
        *(rule.encode(y.field("level")) for rule in _aims(aim)),
        data=own,
        width=250,
        height=140,
    )
    header = alt.Header(title=None, labelFontSize=13, labelColor=INK, labelPadding=4, labelLimit=250)
    facet = alt.Facet("label:N", sort=list(labels.values()), header=header)
    chart: alt.FacetChart = layers.facet(facet, columns=across).resolve_scale(x="independent")
    return chart


def labelled(name: str, unit: str) -> str:
    return Column("", name, unit).label


def _aims(aim: Mapping[str, Any]) -> list[alt.Chart]:
    styles = {"target": (ORANGE, [1, 0]), "lower": (RED, [4, 3]), "upper": (RED, [4, 3])}
    return [
        alt.Chart()
        .transform_aggregate(rows="count()")
        .transform_calculate(level=repr(float(aim[key])))
        .mark_rule(color=colour, strokeDash=dash, strokeWidth=1.5)
        for key, (colour, dash) in styles.items()
        if aim.get(key) is not None
    ]
