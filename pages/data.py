"""The Data page: get data in, see what was understood, and say what each column is for."""

from dataclasses import replace

import streamlit as st

from steadyline.messages import _, duration
from steadyline.ui import data_columns, data_opening, data_options, page, session
from steadyline.ui.text import md
from steadyline.workflow import load

page.heading(_("Data"), _("Open an export as it is, check what was understood, and choose what to predict."))
project = session.project()
if data_opening.unfinished(project):
    st.stop()
if project:
    load.propose_roles(project)
raw, data = (project.raw(), project.data()) if project else (None, None)
if project is None or raw is None or data is None:
    data_opening.sources(project)
    st.stop()

with st.expander(
    _("Open other data"), icon=":material/upload_file:", key=f"data.other.{project.id}", on_change="rerun"
):
    data_opening.sources(project)

facts = [_("{rows:,} rows, {columns:,} columns", rows=len(data), columns=len(data.columns))]
if data.step_seconds:
    facts.append(_("a row every {step}", step=duration(data.step_seconds)))
if data.steps:
    facts.append(_("after preparation"))
st.markdown(f"**{md(project.name)}** · {md(' · '.join(facts))}")
data_columns.offer_codes(project, raw)

left, right = st.columns(2)
with left:
    data_columns.choose_role(
        project, data, "target", _("Targets: what to predict or explain"), _("Such as outlet moisture.")
    )
    data_columns.choose_order(project, raw)
with right:
    data_columns.choose_role(
        project, data, "adjustable", _("Adjustable inputs: what operators can set"), _("Advice moves only these.")
    )
    data_columns.choose_role(
        project,
        data,
        "ignored",
        _("Ignored columns"),
        _("No model reads these. All other columns are measured inputs."),
    )

with st.container(horizontal=True, vertical_alignment="center"):
    if st.button(_("Next: build a model"), type="primary", disabled=not data.with_role("target")):
        st.switch_page(session.page_path("models"))
    st.page_link(session.page_path("rank"), label=_("See what moves the target"), icon=":material/sort:")
    st.page_link(session.page_path("prepare"), label=_("Prepare the data first"), icon=":material/cleaning_services:")

source = load.source(project)
titles = [_("Each column"), _("Preview"), _("What was understood ({n})", n=len(raw.notes))]
columns, preview, notes, *reading = st.tabs([*titles, *[_("Reading options")] * bool(source.files)])
with columns:
    data_columns.show_columns(data)
with preview:
    data_columns.show_preview(data)
with notes:
    st.markdown("\n".join(f"- {md(note)}" for note in raw.notes) or _("Nothing had to be guessed or left out."))
for tab in reading:
    with tab:
        if options := data_options.form(source.options, raw, "source"):
            data_opening.start(project, replace(source, options=options))
            st.rerun()
