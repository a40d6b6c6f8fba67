"""A project's columns: which orders the rows, which names the batch, the part that each plays, and a look at all."""

from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl
import streamlit as st

from steadyline.dataset import Dataset, Role
from steadyline.messages import _
from steadyline.project import Project
from steadyline.sources.overview import Summary, summarise
from steadyline.ui import data_opening, session
from steadyline.ui.text import md
from steadyline.workflow import load

_PREVIEW_ROWS = 200


def choose_order(project: Project, raw: Dataset) -> None:
    """A change reads the files again, since their own order may be needed."""
    schema = raw.table.schema
    dated = [c.name for c in raw.columns if schema[c.id].is_temporal()]
    lists = {
        "time": (_("Time"), _("None: keep the file's order"), [*dated, *raw.names], raw.time or raw.counter),
        "batch": (_("Batch"), _("None"), [name for name in raw.names if name != raw.time], raw.batch),
    }
    for (option, (label, none, names, current)), cell in zip(lists.items(), st.columns(2), strict=True):
        labels = {"": none} | {name: name for name in names}
        key = f"data.{option}"
        st.session_state[key] = current or ""
        cell.selectbox(
            label,
            list(labels),
            format_func=labels.__getitem__,
            key=key,
            on_change=session.with_value(key, partial(_reorder, project, option)),
        )


def _reorder(project: Project, option: str, name: Any) -> None:
    settings = load.source(project)
    data_opening.start(project, replace(settings, options=replace(settings.options, **{option: name})))


def choose_role(project: Project, data: Dataset, role: Role, label: str, hint: str) -> None:
    names = data.tags if role in ("target", "adjustable") else data.names
    names = [name for name in names if name not in (data.time, data.batch)]
    key = f"data.role.{role}"
    st.session_state[key] = [name for name in data.with_role(role) if name in names]
    assign = session.with_value(key, partial(_assign, project, data, role))
    st.multiselect(label, names, key=key, help=hint, placeholder=_("None"), on_change=assign)


def _assign(project: Project, data: Dataset, role: Role, names: list[str]) -> None:
    released = dict.fromkeys(data.with_role(role), "measured")
    project.put(roles=project.get("roles", {}) | released | dict.fromkeys(names, role))


def offer_codes(project: Project, raw: Dataset) -> None:
    """Ask about each number that seems to stand for no reading, until the user has answered."""
    settings, kept = load.source(project), project.get("real_numbers", [])
    for code, count in raw.reading.get("found", {}).get("missing", []):
        if code in kept or not settings.files:
            continue
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            question = _(
                "{code:g} is in {n:,} cells, far from the other values. Does it mean no reading?", code=code, n=count
            )
            st.markdown(f":orange[:material/help:] {md(question)}", width="stretch")
            if st.button(_("Yes, make them gaps"), key=f"data.code.{code}"):
                options = replace(settings.options, missing=(*settings.options.missing, code))
                data_opening.start(project, replace(settings, options=options))
                st.rerun()
            if st.button(_("No, it is a real value"), key=f"data.real.{code}"):
                project.put(real_numbers=[*kept, code])
                st.rerun()


@st.cache_resource(max_entries=4, show_spinner=False)
def _summaries(fingerprint: str, _data: Dataset) -> dict[str, Summary]:
    return summarise(_data)


def show_columns(data: Dataset) -> None:
    roles = {
        "target": _("Target"),
        "adjustable": _("Adjustable input"),
        "measured": _("Measured input"),
        "ignored": _("Ignored"),
    }
    special = {data.time or data.counter: _("Time"), data.batch: _("Batch")}
    kinds = {"number": _("Number"), "time": _("Date and time")}
    summaries = _summaries(data.fingerprint, data)
    rows = [
        {
            "name": column.label,
            "role": special.get(column.name, roles[column.role]),
            "kind": kinds.get(summary.kind) or _("Text, {n:,} different", n=summary.distinct),
            "gaps": f"{summary.gaps:,} ({summary.gaps / len(data):.1%})" if summary.gaps else "0",
            "span": summary.span,
            "course": summary.course,
        }
        for column, summary in zip(data.columns, summaries.values(), strict=True)
    ]
    headings: dict[str, Any] = {
        "role": _("Role"),
        "kind": st.column_config.TextColumn(_("Type"), width=135),
        "gaps": _("Gaps"),
    }
    course = st.column_config.LineChartColumn(_("Trend"), width="medium")
    frame = pl.DataFrame(rows, schema_overrides={"course": pl.List(pl.Float64)})
    span = st.column_config.TextColumn(_("Values"), width=250)
    config = headings | {"name": st.column_config.TextColumn(_("Column"), width=190), "span": span, "course": course}
    st.dataframe(frame, hide_index=True, column_config=config, placeholder="")


def show_preview(data: Dataset) -> None:
    frame = data.table.head(_PREVIEW_ROWS).select(column.id for column in data.columns)
    st.dataframe(frame, hide_index=True, column_config={c.id: c.label for c in data.columns}, placeholder="")
    if len(data) > _PREVIEW_ROWS:
        st.caption(_("The first {shown:,} of {rows:,} rows.", shown=_PREVIEW_ROWS, rows=len(data)))
