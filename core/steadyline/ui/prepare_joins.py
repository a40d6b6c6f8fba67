"""The forms that join a second file."""

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.explore.views import labels
from steadyline.messages import _
from steadyline.prepare.joins import join_batches, join_lab
from steadyline.prepare.step import Step
from steadyline.ui import prepare_fields as fields
from steadyline.ui.pickers import DAY_FIRST, date_order
from steadyline.ui.text import md
from steadyline.ui.uploads import saved

_MEGABYTES = 50


def _other_table(label: str) -> Dataset | None:
    from steadyline.sources.files import ReadOptions, read_files

    upload = st.file_uploader(label, max_upload_size=_MEGABYTES, key=fields.key("file"))
    if upload is None:
        return None
    order = DAY_FIRST[st.session_state.get("prepare.day_first", "")]
    try:
        if st.session_state.get("prepare.read") != (upload.file_id, order):
            with saved(upload) as paths:
                table = read_files(paths, ReadOptions(day_first=order))
            st.session_state.update({"prepare.read": (upload.file_id, order), "prepare.table": table})
    except SteadylineError:
        date_order(_("Dates in this file"), _("Work it out"), "prepare.day_first")
        raise
    other: Dataset = st.session_state["prepare.table"]
    with st.expander(_("{rows:,} rows were read", rows=len(other))):
        date_order(_("Dates in this file"), _("Work it out"), "prepare.day_first")
        st.dataframe(other.with_table(other.table.head(5)).to_frame(), hide_index=True, placeholder="")
        for note in other.notes:
            st.caption(md(note))
    return other


def _columns(options: list[str]) -> list[str]:
    return st.multiselect(_("Columns to add"), options, placeholder=_("All"), key=fields.key("columns")) or options


def batch_table_form(data: Dataset) -> Step | None:
    other = _other_table(_("A table with one row for each batch"))
    if other is None:
        return None
    own = data.names
    default = data.batch or next((name for name in other.names if name in data), own[0])
    left, right = st.columns(2)
    column = left.selectbox(_("Batch column here"), own, own.index(default), key=fields.key("here", default))
    known = set(labels(data, column)[:5000])
    best = max(other.names, key=lambda name: len(known.intersection(labels(other, name))))
    key = right.selectbox(_("Batch column there"), other.names, other.names.index(best), key=fields.key("there", best))
    return join_batches(data, column, other, key, _columns([name for name in other.names if name != key]))


def lab_form(data: Dataset) -> Step | None:
    fields.need_time(data)
    lab = _other_table(_("Lab results, each with its date and time"))
    if lab is None:
        return None
    names = _columns(lab.tags)
    why = _("From the moment that the material passed to the time in the lab file. 0 if that is the sampling time.")
    return join_lab(data, lab, names, fields.seconds(_("Delay of the lab's times"), 0, 0.0, why))
