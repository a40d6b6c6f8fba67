"""Monitor: replay data or follow InfluxDB, with predictions and alarms."""

import streamlit as st

from steadyline import jobs
from steadyline.messages import _
from steadyline.monitor.service import is_running
from steadyline.monitor.store import Store
from steadyline.ui import monitor_live, monitor_setup, page, session, stored_models, work
from steadyline.ui.text import errors_shown, md, show_error

page.heading(_("Monitor"), _("Watch a model at work on live data, and be warned before quality slips."))
project, data = page.need_data("dryer")
if not (models := stored_models.listed(project.runs())) and not Store.all(project.path):
    page.lacks(_("The monitor needs a model."), "models", _("Train one on the Models page"))


def running() -> bool:
    return work.busy(project, "monitor") or is_running(project.path)


def show_log(was_running: bool) -> None:
    if was_running and not running():
        st.rerun()
    stores = Store.all(project.path)[:1]
    if was_running and not (stores and is_running(project.path)):
        st.info(_("Starting…"), icon=":material/hourglass:")
    elif stores:
        st.caption(md(monitor_live.status(stores[0], was_running)))
        monitor_live.dashboard(stores[0])


job = next(iter(jobs.jobs(project, "monitor")), None)
if active := running():
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(_("Stop"), icon=":material/stop:", disabled=not work.busy(project, "monitor")) and job:
            job.cancel()
            st.rerun()
        st.caption(_("You can leave this page or close the browser; the work goes on."))
else:
    with errors_shown():
        settings = monitor_setup.choices(project, data, models)
        if (
            st.button(_("Start monitoring"), type="primary", icon=":material/play_arrow:", disabled=not settings)
            and settings
        ):
            work.launch(project, settings())
            st.rerun()
    if job and (failure := job.status().error):
        show_error(failure)
st.fragment(session.localised(show_log), run_every=2 if active else None)(active)
