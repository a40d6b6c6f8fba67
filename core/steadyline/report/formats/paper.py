"""Charts and tables cut to fit a printed page. HTML and Word share them."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from steadyline.messages import _
from steadyline.report.cells import decimals
from steadyline.report.document import Chart, Table
from steadyline.report.formats import engine

FONTS = "Segoe UI, Arial, Liberation Sans, Microsoft YaHei, PingFang SC, Noto Sans CJK SC, sans-serif"
PRINTED_ROWS = 100
CHART_WIDTH = 760


@dataclass(frozen=True)
class Grid:
    """A table as text."""

    headings: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    footnote: str


def grid(table: Table) -> Grid:
    frame = table.labelled()
    shown = frame.head(PRINTED_ROWS)
    cut = _("The first {shown:,} of {rows:,} rows. The Excel report has them all.", shown=len(shown), rows=len(frame))
    return Grid(
        frame.columns,
        [dtype.is_numeric() for dtype in frame.dtypes],
        list(zip(*map(_column_text, shown), strict=True)),
        cut if len(shown) < len(frame) else "",
    )


def _column_text(series: pl.Series) -> list[str]:
    places = decimals(series) if series.dtype.is_float() else None
    return [cell_text(value, places) for value in series.to_list()]


def cell_text(value: object, places: int | None = None) -> str:
    match value:
        case None:
            return ""
        case bool():
            return _("yes") if value else _("no")
        case float() if places is not None and value == value:
            return f"{value:z,.{places}f}"
        case float():
            return "" if value != value else f"{value:,.1f}" if 10_000 <= abs(value) < 1e15 else f"{value:.5g}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S}"
        case list() | pl.Series():
            return ", ".join(map(cell_text, value))
    return str(value)


def svg(chart: Chart, number: int) -> str:
    """The chart as an SVG element. `number` keeps its clip paths and gradients apart from other charts' on the page."""
    drawing = engine.draw(_specification(chart), "svg").decode()
    return re.sub(r'( id="|="url\(#)(?=clip|gradient|p_gradient)', rf"\1chart{number}-", drawing)


def png(chart: Chart) -> bytes:
    return engine.draw(_specification(chart), "png")


def _specification(chart: Chart) -> dict[str, Any]:
    from steadyline.charts.style import HEIGHT, INK, PALETTE, TEAL

    quiet = {"labelColor": "#5B6875", "labelFontSize": 11, "titleColor": INK, "titleFontSize": 12}
    look: dict[str, Any] = {
        "font": FONTS,
        "aria": False,
        "view": {"continuousWidth": CHART_WIDTH - 80, "discreteWidth": CHART_WIDTH - 80, "continuousHeight": HEIGHT},
        "axis": quiet | {"gridColor": "#E8EDF0", "domain": False, "tickColor": "#DCE3E7", "titleFontWeight": "normal"},
        "legend": quiet,
        "mark": {"color": TEAL},
        "range": {"category": PALETTE},
    }
    look["view"]["stroke"] = None
    specification = chart.draw().to_dict(validate=False)
    own = {key: value for key, value in specification.get("config", {}).items() if key != "view"}
    specification["config"] = look | own
    if specification.get("width") == "container":
        del specification["width"]
    return specification
