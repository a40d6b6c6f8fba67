"""The process network, drawn stage by stage; a node's influences; and the test across a change of standard."""

import math
from graphlib import TopologicalSorter

import altair as alt
import numpy as np
import polars as pl

from steadyline.charts.downsample import extremes
from steadyline.charts.style import GREY, HEIGHT, INK, ORANGE, TEAL, colours, plant_time, time_axis, value_axis
from steadyline.messages import _

PICK = "node"  # the selection that a click on a node makes
_ROW, _MOST_COLUMNS = 23, 7  # pixels a row
_LETTERS_ACROSS = 105  # that the nodes of one row hold together
_BOX = 0.32  # half a node's width, in columns
_STAGGER = [0.0, -0.8, 0.8, -0.3, 0.5, -0.6, 0.2]  # by column, so that a level link does not run through a node
_ALONG = np.linspace(0, 1, 15)


def graph(nodes: pl.DataFrame, edges: pl.DataFrame, picked: str | None = None) -> alt.LayerChart:
    """Causes lie to the left of their effects, and stages run downwards. Edges away from `picked` fade."""
    placed = _layout(nodes, edges)
    columns, rows = (int(placed[axis].to_numpy().max() + 0.99) + 1 for axis in ("x", "y"))
    x = alt.X(
        field="x", type="quantitative", axis=None, scale=alt.Scale(domain=[-_BOX - 0.03, columns - 0.45], nice=False)
    )
    y = alt.Y(field="y", type="quantitative", axis=None, scale=alt.Scale(domain=[rows - 0.3, -0.7], nice=False))
    kinds = {"adjustable": _("Adjustable"), "measured": _("Measured"), "target": _("Key parameter")}
    boxes = placed.with_columns(
        left=pl.col("x") - _BOX,
        right=pl.col("x") + _BOX,
        top=pl.col("y") - 0.42,
        bottom=pl.col("y") + 0.42,
        kind=pl.col("role").replace_strict(kinds),
        picked=pl.col("name") == (picked or ""),
    )
    fill = alt.Scale(domain=list(kinds.values()), range=["#DCEAFB", "#F1F5F9", "#FDE9B8"])
    node = alt.Chart(boxes).encode(
        tooltip=[
            alt.Tooltip("name:N", title=_("Tag")),
            alt.Tooltip("explained:Q", title=_("Explained (%)"), format=".0f"),
        ]
    )
    pick = alt.selection_point(PICK, fields=["name"], toggle=False)
    layers = [
        _bands(placed, x, y),
        *_arrows(placed, edges, picked, x, y),
        node.mark_rect(cornerRadius=4, cursor="pointer")
        .encode(
            x.field("left"),
            y.field("top"),
            x2="right:Q",
            y2="bottom:Q",
            fill=alt.Fill("kind:N", scale=fill, legend=alt.Legend(title=None, orient="top", symbolStrokeWidth=1)),
            stroke=alt.when("datum.picked").then(alt.value(INK)).otherwise(alt.value(GREY)),
        )
        .add_params(pick),
        node.mark_text(
            fontSize=11, color=INK, limit=alt.ExprRef(f"width * {2 * _BOX / columns}"), cursor="pointer"
        ).encode(x, y, text="name:N"),
    ]
    return alt.LayerChart(layer=layers, height=_ROW * rows + 50)


def is_wide(nodes: pl.DataFrame, edges: pl.DataFrame) -> bool:
    """Whether the graph needs the whole width of a page."""
    return len(nodes) > 35 or _layout(nodes, edges)["x"].n_unique() > 3


def _layout(nodes: pl.DataFrame, edges: pl.DataFrame) -> pl.DataFrame:
    """A node's column is its depth inside its stage, and its row is near those of its causes."""
    stage = dict(nodes["name", "stage"].rows())
    parents: dict[str, list[str]] = {name: [] for name in stage}
    for cause, effect in edges["from", "to"].rows():
        if stage[cause] == stage[effect]:
            parents[effect].append(cause)
    order = list(TopologicalSorter(parents).static_order())
    depth: dict[str, int] = {}
    for name in order:
        depth[name] = max((depth[cause] + 1 for cause in parents[name]), default=0)
    causes = {cause for each in parents.values() for cause in each}
    deepest = max(*depth.values(), 1)
    depth |= {name: deepest for name, role in nodes["name", "role"].rows() if role == "target" and name not in causes}
    letters = max(len(name.encode("gb18030", "replace")) for name in stage)  # a Chinese character counts as two
    fitting = min(max(_LETTERS_ACROSS // max(letters, 1), 4), _MOST_COLUMNS)
    column = {name: math.ceil(each * min(deepest, fitting - 1) / deepest) for name, each in depth.items()}
    rows: dict[str, float] = {}
    top = 0.0
    for title in dict.fromkeys(stage.values()):
        band = [[name for name in stage if (stage[name], column[name]) == (title, c)] for c in range(_MOST_COLUMNS)]
        height = float(max(map(len, band)))
        if deepest > 2:  # room for the links that pass a column
            height = max(1.7 * height, min(1.2 * sum(map(len, band)), 20))
        shifts = _STAGGER if deepest > 2 else [0.0] * _MOST_COLUMNS
        top += bool(title)
        for names, shift in zip(band, shifts, strict=True):
            rows |= _spread(names, top, height, shift)
        for _round in range(4):
            for names, shift in zip(band, shifts, strict=True):
                pull = {name: [*parents[name], *(e for e in parents if name in parents[e])] or [name] for name in names}
                names.sort(key={name: np.mean([rows[other] for other in pull[name]]) for name in names}.__getitem__)
                rows |= _spread(names, top, height, shift)
        top += height + 0.3
    return nodes.with_columns(
        x=pl.Series([float(column[name]) for name in stage]), y=pl.Series([rows[name] for name in stage])
    )


def _spread(names: list[str], top: float, height: float, shift: float) -> dict[str, float]:
    """Evenly over the height, each moved by `shift` times the free room on its side."""
    room = height / max(len(names), 1)
    return {name: top - 0.5 + room * (i + 0.5) + shift * (room - 1) / 2 for i, name in enumerate(names)}


def _bands(placed: pl.DataFrame, x: alt.X, y: alt.Y) -> alt.Chart:
    titles = placed.filter(pl.col("stage") != "").group_by("stage").agg(y=pl.col("y").min() - 0.95, x=pl.lit(-_BOX))
    chart: alt.Chart = alt.Chart(titles).mark_text(align="left", fontWeight="bold", fontSize=13, color=INK)
    return chart.encode(x, y, text="stage:N")


def _arrows(placed: pl.DataFrame, edges: pl.DataFrame, picked: str | None, x: alt.X, y: alt.Y) -> list[alt.Chart]:
    """Curves that leave and arrive level, so that an arrowhead is right at any width of the chart."""
    where = {name: (a, b) for name, a, b in placed["name", "x", "y"].rows()}
    signs, directions = (_("Raises"), _("Lowers")), (_("Direction known"), _("Direction open"))
    t = _ALONG[:: 1 if len(edges) < 300 else 2, None]
    bezier = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    points, heads = [], []
    for i, edge in enumerate(edges.iter_rows(named=True)):
        (x0, y0), (x1, y1) = where[edge["from"]], where[edge["to"]]
        leaves, arrives = (-1 if x1 < x0 else 1), (-1 if x1 > x0 else 1)
        reach = 0.2 * abs(x1 - x0) or min(0.08 + 0.015 * abs(y1 - y0), 0.3)
        start, end = x0 + leaves * _BOX, x1 + arrives * (_BOX + 0.012)
        curve = bezier @ np.array([[start, y0], [start + leaves * reach, y0], [end + arrives * reach, y1], [end, y1]])
        faded = picked is not None and picked not in (edge["from"], edge["to"])
        style = {
            "edge": i,
            "link": f"{edge['from']} {'→' if edge['directed'] else '—'} {edge['to']}",
            "sign": signs[edge["coefficient"] < 0],
            "direction": directions[not edge["directed"]],
            "width": 0.8 + 3.2 * min(abs(edge["standardised"]), 1),
            "shade": 0.08 if faded else 0.2 + 0.7 * (1 if edge["strength"] is None else edge["strength"]),
            "weight": edge["coefficient"],
            "strength": edge["strength"],
        }
        points += [style | {"step": step, "x": a, "y": b} for step, (a, b) in enumerate(curve.tolist())]
        if edge["directed"]:
            heads.append(points[-1] | {"shape": "triangle-right" if arrives < 0 else "triangle-left"})
    if not points:
        return []
    shared = x, y, colours("sign", signs), alt.Opacity("shade:Q", scale=None)
    dashes = alt.Scale(domain=list(directions), range=[[1, 0], [5, 4]])
    lines = (
        alt.Chart(pl.DataFrame(points))
        .mark_line(interpolate="basis")
        .encode(
            *shared,
            alt.Detail("edge:N"),
            alt.Order("step:Q"),
            alt.StrokeWidth("width:Q", scale=None),
            alt.StrokeDash(
                "direction:N",
                scale=dashes,
                legend=alt.Legend(
                    title=None,
                    orient="top",
                    values=[directions[1]],
                    symbolStrokeColor=INK,
                    symbolSize=400,
                    symbolStrokeWidth=1.5,
                ),
            ),
            tooltip=[
                alt.Tooltip("link:N", title=_("Link")),
                alt.Tooltip("weight:Q", title=_("Weight"), format="+.3~g"),
                alt.Tooltip("strength:Q", title=_("Strength"), format=".0%"),
            ],
        )
    )
    if not heads:
        return [lines]
    tips = alt.Chart(pl.DataFrame(heads)).mark_point(filled=True, size=110)
    return [lines, tips.encode(*shared, alt.Shape("shape:N", scale=None))]


def shares(influences: pl.DataFrame) -> alt.LayerChart:
    """One node's causes, by their share of its influence."""
    signs = _("Raises"), _("Lowers")
    frame = influences.select(
        "share",
        cause="from",
        sign=pl.when(pl.col("coefficient") < 0).then(pl.lit(signs[1])).otherwise(pl.lit(signs[0])),
    )
    base = alt.Chart(frame).encode(
        alt.X(
            "share:Q",
            title=_("Share of the influence (%)"),
            scale=alt.Scale(domain=[0, 110], nice=False),
            axis=alt.Axis(values=[0, 25, 50, 75, 100]),
        ),
        alt.Y("cause:N", title=None, sort=None, axis=alt.Axis(labelLimit=180, labelOverlap=False)),
    )
    labels = base.mark_text(align="left", dx=3, color=INK).encode(alt.Text("share:Q", format=".0f"))
    chart: alt.LayerChart = (base.mark_bar().encode(colours("sign", signs)) + labels).properties(height=alt.Step(26))
    return chart


def predictors() -> dict[str, str]:
    return {"network": _("Network"), "setpoint": _("Set-point"), "recent": _("Recent mean")}


def deviations(table: pl.DataFrame) -> alt.Chart:
    names = predictors()
    frame = table.unpivot(list(names), index="key").with_columns(pl.col("variable").replace_strict(names))
    chart: alt.Chart = (
        alt.Chart(frame, height=alt.Step(11))
        .mark_bar()
        .encode(
            alt.X("value:Q", title=_("Mean deviation (%)"), axis=alt.Axis(tickCount=8)),
            alt.Y("key:N", title=None, sort=None, axis=alt.Axis(labelLimit=240)),
            alt.YOffset("variable:N", sort=list(names.values())),
            colours("variable", list(names.values()), [TEAL, ORANGE, GREY]),
            tooltip=[alt.Tooltip("value:Q", title=_("Mean deviation (%)"), format=".2f")],
        )
    )
    return chart


def trace(rows: pl.DataFrame, label: str) -> alt.Chart:
    """One key parameter on the test rows."""
    names = {"actual": _("Actual"), "network": _("Network"), "setpoint": _("Set-point")}
    dated = rows["at"].dtype.is_temporal()
    shown = plant_time(rows[extremes(rows["actual"].to_numpy(), points=600)])
    frame = shown.unpivot(list(names), index="at").with_columns(pl.col("variable").replace_strict(names))
    chart: alt.Chart = (
        alt.Chart(frame, height=HEIGHT - 60)
        .mark_line(strokeWidth=1.2)
        .encode(
            time_axis("at", _("Time") if dated else _("Row"), dated),
            value_axis("value", label),
            colours("variable", list(names.values()), [GREY, TEAL, ORANGE]),
        )
    )
    return chart
