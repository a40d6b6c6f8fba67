"""A line's flows in kilograms, each stage's unexplained loss, and a plan."""

import math

import altair as alt
import numpy as np
import polars as pl

from steadyline.charts.downsample import extremes
from steadyline.charts.style import GREY, INK, ORANGE, RED, TEAL, colours, value_axis
from steadyline.messages import _

_BOX = 0.26  # half a stage's box, in stages
_MARKED = 300


def decimals_for(weight: float) -> int:
    """For the figures of a batch of about this weight, be it tonnes or a laboratory's grams."""
    return min(max(3 - math.floor(math.log10(weight)), 1), 6) if weight > 0 else 1


def flow_diagram(flow: pl.DataFrame) -> alt.LayerChart:
    """Boxes joined by bands as thick as their weight, with what enters above and what leaves below."""
    stages = flow.rows(named=True)
    thickness = 1 / max(max(stage["inlet"], stage["actual"]) for stage in stages)
    boxes, bands, labels = [], [], []
    for at, stage in enumerate(stages):
        boxes.append({"x": at - _BOX, "x2": at + _BOX, "y": -1.25, "y2": 1.25, "at": at, "text": stage["stage"]})
        for side, kg in ((-1, stage["inlet"]), (1, stage["actual"])):
            end = at + side * (0.5 if 0 <= at + side < len(stages) else 0.75)
            bands.append({"x": at + side * _BOX, "x2": end, "y": -kg * thickness, "y2": kg * thickness})
        joined = at > 0 and _kg(stages[at - 1]["actual"]) == _kg(stage["inlet"])
        if not joined:
            labels.append((at - 0.5, -0.35 if at else 0.0, f"{'→ ' * (at > 0)}{_kg(stage['inlet'])}", INK))
        apart = at + 1 < len(stages) and _kg(stages[at + 1]["inlet"]) != _kg(stage["actual"])
        labels.append((at + 0.5, 0.35 if apart else 0.0, _kg(stage["actual"]), INK))
        if stage["added"]:
            labels.append((at, 1.75, "↓ " + _("Added {kg}", kg=_kg(stage["added"])), TEAL))
        usual = _kg(abs(stage["usual"]))
        lost, gained = "↓ " + _("Water, usual loss {kg}", kg=usual), "↑ " + _("Water taken up {kg}", kg=usual)
        below = [("↓ " + _("Removed {kg}", kg=_kg(stage["removed"])), INK)] if stage["removed"] else []
        below += [
            (lost if stage["usual"] >= 0 else gained, INK),
            (_("Unexplained {kg}", kg=f"{stage['unexplained']:z,.{decimals_for(stage['inlet'])}f} kg"), RED),
        ]
        labels += [(at, -1.75 - 0.6 * line, text, ink) for line, (text, ink) in enumerate(below)]
    x_scale = alt.Scale(domain=[-0.75, len(stages) - 0.25], nice=False)
    x, y = (
        alt.X("x:Q", axis=None, scale=x_scale),
        alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[-3.3, 2.1], nice=False)),
    )
    texts = pl.DataFrame(
        labels, schema={"x": pl.Float64, "y": pl.Float64, "text": pl.String, "ink": pl.String}, orient="row"
    )
    named = alt.Chart(pl.DataFrame(boxes).with_columns(middle=0.0))
    size = 12 if len(stages) <= 6 else 9
    return alt.LayerChart(
        layer=[
            alt.Chart(pl.DataFrame(bands)).mark_rect(color=TEAL, opacity=0.18).encode(x, y, x2="x2", y2="y2"),
            named.mark_rect(color=TEAL, cornerRadius=6).encode(
                x, y, x2="x2", y2="y2", tooltip=alt.Tooltip("text:N", title=_("Stage"))
            ),
            named.mark_text(color="white", fontSize=size, fontWeight="bold", limit=480 // len(stages)).encode(
                alt.X("at:Q", axis=None), alt.Y("middle:Q", axis=None), text="text:N"
            ),
            alt.Chart(texts).mark_text(fontSize=size).encode(x, y, alt.Color("ink:N", scale=None), text="text:N"),
        ],
        height=200,
    )


def _kg(value: float) -> str:
    return f"{value:,.0f} kg" if abs(value) >= 100 else f"{value:.3g} kg"


def loss_chart(rows: pl.DataFrame) -> alt.LayerChart:
    """One stage's batches. The limits follow a drift, so that a single loss still stands out from it."""
    rows = rows.drop_nulls("unexplained")
    alarms = np.flatnonzero(rows["alarm"].to_numpy())[-_MARKED:]
    kinds = [_("Ordinary"), _("Alarm"), _("Drift or unstable")]
    shown = rows[np.union1d(extremes(rows["unexplained"].to_numpy(), points=600), alarms)].select(
        "batch",
        "unexplained",
        "drift",
        number=pl.col("row") + 1,
        low=pl.col("drift") - pl.col("limit"),
        high=pl.col("drift") + pl.col("limit"),
        kind=pl.when(pl.col("alarm") & (pl.col("reason") != "drift"))
        .then(pl.lit(kinds[1]))
        .when(pl.col("alarm") | pl.col("unstable"))
        .then(pl.lit(kinds[2]))
        .otherwise(pl.lit(kinds[0])),
    )
    title = _("Unexplained loss (kg)")
    base = alt.Chart(shown).encode(alt.X("number:Q", title=_("Batches, in order"), scale=alt.Scale(nice=False)))
    tips = [alt.Tooltip("batch:N", title=_("Batch")), alt.Tooltip("unexplained:Q", title=title, format=",.4~r")]
    return alt.LayerChart(
        layer=[
            base.mark_area(color=TEAL, opacity=0.12).encode(value_axis("low", title), y2="high"),
            base.mark_line(color=GREY, strokeWidth=1.5).encode(y="drift:Q"),
            base.mark_circle(opacity=0.9).encode(
                colours("kind", kinds, [TEAL, RED, ORANGE]),
                y="unexplained:Q",
                size=alt.when(alt.datum.kind == kinds[1]).then(alt.value(80)).otherwise(alt.value(22)),
                tooltip=tips,
            ),
        ],
        height=260,
    )


def plan_chart(plan: pl.DataFrame) -> alt.LayerChart:
    title = _("Output (kg)")
    base = alt.Chart(plan).encode(alt.Y("stage:N", sort=None, title=None))
    return alt.LayerChart(
        layer=[
            base.mark_bar(color=TEAL, opacity=0.3, size=14).encode(
                alt.X("low:Q", title=title, scale=alt.Scale(zero=False)), x2="high"
            ),
            base.mark_tick(color=TEAL, thickness=3, size=18).encode(
                x="value:Q", tooltip=alt.Tooltip("value:Q", title=title, format=",.5~r")
            ),
        ],
        height=60 + 30 * plan.height,
    )
