"""Start-up: a reference curve for the first minutes of the next batch."""

import streamlit as st

from steadyline.messages import _
from steadyline.ui import page, results, session, work
from steadyline.ui.pickers import optional
from steadyline.ui.startup_form import form
from steadyline.ui.startup_tabs import tabs

page.heading(_("Start-up guide"), _("The curve that the first minutes of the next batch should follow."))
project, data = page.need_data("dryer")
stored = project.get("startup.settings")

batch = None if data.one_row_a_batch else data.batch
if batch is None:
    texts = [name for name in data.names if name != data.time and not data[name].dtype.is_float()]
    batch = optional(_("Batch column"), texts, stored and stored["batch"], _("None"), key="startup.batch")
if batch is None:
    st.info(_("This page needs several batches, each of many rows."), icon=":material/info:")
    with st.container(horizontal=True, vertical_alignment="center"):
        page.sample_button("dryer")
        st.page_link(session.page_path("prepare"), label=_("Find the batches"), icon=":material/arrow_forward:")
    st.stop()

settings = form(data, batch, stored)
if st.button(_("Draw the reference"), type="primary", disabled=not settings.signals or work.busy(project, "startup")):
    project.put(**{"startup.settings": settings})
    work.launch(project, settings, data)

coming = _("You will get a curve with a band for operators to follow, and can check any batch against it.")
if run := work.follow(project, "startup", coming):
    results.say_if_outdated(run, data)
    results.show_run(run, tabs(run.load()))
