"""Prepare: a list of steps that turns the table as read into one fit for modelling."""

import streamlit as st

from steadyline.explore.health import findings
from steadyline.messages import _
from steadyline.ui import page, prepare_change, session
from steadyline.ui.prepare_forms import forms
from steadyline.ui.prepare_steps import show_steps, warn_of_filled_targets
from steadyline.ui.text import errors_shown

SUGGESTIONS = 3

page.heading(_("Prepare"), _("Clean and shape the data step by step. The table as read is never changed."))
project, data = page.need_data("dryer")
busy = prepare_change.follow(project)
warn_of_filled_targets(project, data, busy)

suggestions = st.container()
adding, done = st.columns([2, 3], gap="medium")
with adding, st.container(border=True), errors_shown():
    choices = forms()
    first = list(choices).index("phases" if data.batch and not data.one_row_a_batch else "range")
    kind = st.selectbox(_("Add a step"), list(choices), first, lambda key: choices[key][0], key="prepare.kind")
    step = choices[kind][1](data)
    if st.button(_("Apply step"), type="primary", disabled=busy or step is None) and step is not None:
        prepare_change.add(project, data, step)
with done:
    show_steps(project, project.raw() or data, data, busy)
    with st.container(horizontal=True):
        st.page_link(session.page_path("models"), label=_("Next: build a model"), icon=":material/arrow_forward:")
        st.page_link(session.page_path("rank"), label=_("See what moves the target"), icon=":material/sort:")
with suggestions, st.spinner(_("Checking the data…")):
    curable = [finding for finding in findings(data) if finding.cure][:SUGGESTIONS]
if curable:
    with suggestions, st.container(border=True, gap="xsmall"):
        prepare_change.show_findings(project, data, curable, busy)
