"""Named curves on shared axes: losses, convergence, error by horizon."""

from collections.abc import Mapping, Sequence

import altair as alt
import polars as pl

from steadyline.charts.style import HEIGHT, colours


def curves(
    lines: Mapping[str, Sequence[Sequence[float]]], x: str, y: str, *, log: bool = False, points: bool = False
) -> alt.Chart:
    """`lines` gives each curve's (x, y) points by name."""
    rows = [(name, float(a), float(b)) for name, line in lines.items() for a, b in line if b > 0 or not log]
    frame = pl.DataFrame(rows, schema={"name": pl.String, "x": pl.Float64, "y": pl.Float64}, orient="row")
    whole = all(a.is_integer() for _, a, _ in rows)
    chart: alt.Chart = (
        alt.Chart(frame, height=HEIGHT)
        .mark_line(point=points)
        .encode(
            alt.X("x:Q", title=x, scale=alt.Scale(zero=False), axis=alt.Axis(tickMinStep=1 if whole else 0)),
            alt.Y("y:Q", title=y, scale=alt.Scale(type="log") if log else alt.Scale(zero=False)),
            colours("name", list(lines)),
            tooltip=[alt.Tooltip("x:Q", title=x), alt.Tooltip("y:Q", title=y, format=".4~g")],
        )
    )
    return chart
