"""Linked trends. Zooming fetches the rows of the new window, so detail appears as it is needed."""

import math
from datetime import datetime, timedelta

import streamlit as st

from steadyline.charts.explore import BRUSH, trends
from steadyline.charts.explore_traces import Window, trace
from steadyline.dataset import Dataset
from steadyline.explore.memo import remembered
from steadyline.explore.views import clock, main_tag
from steadyline.messages import _
from steadyline.prepare.filters import Filter, Period, RowRange
from steadyline.project import Project
from steadyline.ui import prepare_change, prepare_fields
from steadyline.ui.explore_choices import several
from steadyline.ui.text import md

_EPOCH = datetime(1970, 1, 1)
_MAX_STRIPS = 8


@remembered
def _whole(data: Dataset) -> Window:
    return float(clock(data).min()), float(clock(data).max())


def _brushed(data: Dataset, names: list[str], window: Window | None, key: str, height: int = 280) -> Window | None:
    """Draw the trends, and give the stretch that the user dragged across."""
    points = min(1200, 4800 // len(names))
    traces = {data.column(name).label: trace(data, name, window, points) for name in names}
    chart = trends(traces, data.time is not None, height)
    event = st.altair_chart(chart, width="stretch", key=key, on_select="rerun", selection_mode=BRUSH)
    ends = event["selection"].get(BRUSH, {}).get("x")
    return (float(min(ends)), float(max(ends))) if ends and ends[0] != ends[-1] else None


def _moment(milliseconds: float) -> datetime:
    return _EPOCH + timedelta(milliseconds=milliseconds)


def _filter(data: Dataset, window: Window, exclude: bool) -> Filter:
    if data.time is None:
        return RowRange(first=math.ceil(window[0]), last=math.floor(window[1]), exclude=exclude)
    start, end = _moment(math.floor(window[0] / 1000) * 1000), _moment(math.ceil(window[1] / 1000) * 1000)
    return Period(start=str(start), end=str(end), exclude=exclude)


def _zoom_out(zooms: list[Window]) -> None:
    del zooms[-1:]


def show_trends(project: Project, data: Dataset, busy: bool) -> None:
    first = list(dict.fromkeys([main_tag(data) or "", *data.tags]))[:3]
    names = several(project, "trends", _("Tags"), data.tags, first, _MAX_STRIPS)
    if not names:
        return
    zooms: list[Window] = st.session_state.setdefault(f"explore.zooms.{data.fingerprint}", [])
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        if not zooms:
            st.caption(_("Drag across a trend to zoom in. Every spike is kept, however many rows there are."))
        else:
            st.button(_("Zoom out"), icon=":material/zoom_out:", on_click=_zoom_out, args=(zooms,))
            st.button(_("Show all"), icon=":material/fit_screen:", on_click=zooms.clear)
            leaving = _filter(data, zooms[-1], exclude=True)
            if st.button(_("Leave this period out"), icon=":material/content_cut:", disabled=busy):
                prepare_change.add(project, data, leaving)
            st.caption(md(leaving.condition()))
    drags = st.session_state.setdefault("explore.drags", 0)  # a new key gives a chart without the old selection
    if window := _brushed(data, names, zooms[-1] if zooms else None, f"explore.trend.{drags}"):
        zooms.append(window)
        st.session_state["explore.drags"] += 1
        st.rerun()


def period_form(data: Dataset) -> Filter:
    name = prepare_fields.tag(_("Drag across the chart of"), data, main_tag(data))
    window = _brushed(data, [name], None, f"prepare.brush.{data.fingerprint}", 110) or _whole(data)
    left, right = st.columns(2)
    if data.time is None:
        window = (
            left.number_input(_("From row"), value=round(window[0]), key=prepare_fields.key("first", window)),
            right.number_input(_("To row"), value=round(window[1]), key=prepare_fields.key("last", window)),
        )
    else:
        start = left.text_input(
            _("From"), str(_moment(window[0] // 1000 * 1000)), key=prepare_fields.key("from", window)
        )
        end = right.text_input(
            _("To"), str(_moment(-(-window[1] // 1000) * 1000)), key=prepare_fields.key("to", window)
        )
    exclude = not prepare_fields.either(_("What to do with them"), _("Leave these out"), _("Keep only these"))
    return (
        Period(start=start.strip(), end=end.strip(), exclude=exclude) if data.time else _filter(data, window, exclude)
    )
