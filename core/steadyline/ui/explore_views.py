"""The tabs of the Explore page, other than trends and delays."""

import numpy as np
import polars as pl
import streamlit as st

from steadyline.charts import explore as charts
from steadyline.charts.explore_traces import MAX_BATCHES, batch_traces
from steadyline.dataset import Dataset
from steadyline.explore import health, views
from steadyline.messages import _
from steadyline.project import Project
from steadyline.report.document import Table
from steadyline.ui import session
from steadyline.ui.explore_choices import one, one_or_none, several
from steadyline.ui.prepare_change import show_findings
from steadyline.ui.results import show_blocks
from steadyline.ui.text import md

_MAP_TAGS = 30
_OFFERED_BATCHES = 1000
_COMPARED_TAGS = 500


def show_batches(project: Project, data: Dataset) -> None:
    if data.batch is None or data.one_row_a_batch or not views.labels(data, data.batch):
        st.info(_("To lay batches over each other, the data needs batches of several rows."), icon=":material/info:")
        st.page_link(session.page_path("prepare"), label=_("Find batches and stops"), icon=":material/arrow_forward:")
        return
    batches = views.labels(data, data.batch)
    left, right = st.columns([1, 2])
    with left:
        name = one(project, "tag", _("Tag"), data.tags, views.main_tag(data))
    with right:
        newest = batches[::-1][:_OFFERED_BATCHES]
        chosen = several(project, "batches", _("Highlight"), newest, newest[:1], 8)
    frame = batch_traces(data, name, tuple(chosen))
    st.altair_chart(charts.overlay(frame, chosen, data.column(name).label, data.time is not None), width="stretch")
    if len(batches) > MAX_BATCHES:
        st.caption(_("The grey lines are an even sample of the {n:,} batches.", n=len(batches)))


def show_histogram(project: Project, data: Dataset) -> None:
    left, right = st.columns(2)
    with left:
        name = one(project, "tag", _("Tag"), data.tags, views.main_tag(data))
    with right:
        by = one_or_none(project, "by", _("Colour by"), views.group_columns(data))
    histogram = views.histogram(data, name, by)
    st.altair_chart(charts.bars(histogram, data.column(name).label), width="stretch")
    labels = {"rows": _("Rows"), "mean": _("Average"), "sd": _("Standard deviation")}
    labels |= {"min": _("Minimum"), "median": _("Median"), "max": _("Maximum")}
    summary = histogram.summary.with_columns(pl.col("group").replace(charts.value_names()))
    show_blocks([Table("", summary, ({"group": _("Group")} if by else {}) | labels)])


def show_scatter(project: Project, data: Dataset) -> None:
    left, middle, right = st.columns(3)
    with middle:
        y = one(project, "tag", _("Up the side"), data.tags, views.main_tag(data))
    with left:
        x = one(project, "x", _("Along the bottom"), data.tags, (_most_related(data, y, 2) or [y])[-1])
    with right:
        by = one_or_none(project, "by", _("Colour by"), views.group_columns(data))
    scatter = views.scatter(data, x, y, by)
    if not scatter.rows:
        st.info(_("No row has both tags. Put them on a common time grid, on the Prepare page."), icon=":material/info:")
        return
    st.altair_chart(charts.cloud(scatter, data.column(x).label, data.column(y).label), width="stretch")
    if scatter.correlation is not None:
        shown = min(scatter.rows, views.SCATTER_POINTS)
        text = _(
            "r = {r:.2f} over {rows:,} rows, of which {shown:,} are drawn.",
            r=scatter.correlation,
            rows=scatter.rows,
            shown=shown,
        )
        st.caption(md(text))


def show_correlations(project: Project, data: Dataset) -> None:
    names = data.tags
    if len(names) > _MAP_TAGS:
        label = _("Show the {n} tags most related to", n=_MAP_TAGS)
        names = _most_related(data, one(project, "tag", label, names, views.main_tag(data)), _MAP_TAGS)
    st.altair_chart(charts.correlation_map(names, views.correlations(data, tuple(names))), width="stretch")
    st.caption(_("This compares readings of the same moment, so it misses an effect that comes later: see Delays."))


def _most_related(data: Dataset, name: str, count: int) -> list[str]:
    """`name` itself, then the tags that move most with it."""
    names = data.tags[:_COMPARED_TAGS]
    names += [] if name in names else [name]
    strength = np.nan_to_num(np.abs(views.correlations(data, tuple(names))[names.index(name)]))
    return list(dict.fromkeys([name, *(names[i] for i in np.argsort(-strength))]))[:count]


def show_health(project: Project, data: Dataset, busy: bool) -> None:
    findings = health.findings(data)
    if not findings:
        st.success(_("No gaps, spikes, frozen sensors or stops were found."), icon=":material/check_circle:")
    show_findings(project, data, findings, busy)
    rows = [(t.name, 100 * t.gaps / len(data), t.spikes, t.frozen, t.far) for t in health.tag_health(data)]
    labels = {"name": _("Tag"), "gaps": _("Empty (%)"), "spikes": _("Spikes")}
    labels |= {"frozen": _("Frozen rows"), "far": _("Far-out values")}
    table = pl.DataFrame(rows, schema=list(labels), orient="row").with_columns(pl.col("gaps").round(2))
    show_blocks([Table(_("Every tag, worst first"), table, labels)])
