"""Starting a job from a page, and following it."""

import streamlit as st

from steadyline import jobs
from steadyline.dataset import Dataset
from steadyline.messages import _
from steadyline.project import Project, Run
from steadyline.ui import scrolling, session
from steadyline.ui.text import md, show_error


def launch(project: Project, settings: object, data: Dataset | None = None) -> None:
    """Start the job for `settings`. `follow`, further down the page, shows it."""
    job = jobs.start(project, settings, data)
    st.session_state[f"job.{job.kind}"] = job.id


def follow(project: Project, kind: str, coming: str = "") -> Run | None:
    """Show the progress or failure of this tab's job of `kind`, or else of the project's latest.

    Returns the run to show: that job's, or the latest of the kind; None while the job is running.
    Until there is one, `coming` tells a newcomer what the button will give.
    """
    recent = jobs.jobs(project, kind)
    own = [job for job in recent if job.id == st.session_state.get(f"job.{kind}")]
    for job in (own or recent)[:1]:
        status = job.status()
        if status.state == "running":
            st.session_state[f"job.{kind}"] = job.id
            st.fragment(session.localised(_watch), run_every=0.5)(job)
            return None
        if status.error:
            show_error(status.error)
        elif status.state == "cancelled" and own:
            st.info(_("Cancelled."), icon=":material/cancel:")
        elif run := job.run():
            return run
    run = next(iter(project.runs(kind)), None)
    if coming and not (run or recent):
        st.caption(f":material/lightbulb: {md(coming)}")
    return run


def busy(project: Project, kind: str) -> bool:
    return any(job.status().state == "running" for job in jobs.jobs(project, kind))


def _watch(job: jobs.Job) -> None:
    status = job.status()
    if status.state != "running":
        st.rerun()
    with st.container(border=True, key=f"progress-{job.kind}"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress(status.fraction, md(status.doing or _("Starting…")))
            if st.button(_("Cancel"), key=f"cancel.{job.id}"):
                job.cancel()
                st.rerun()
        st.caption(_("You can leave this page or close the browser; the work goes on."))
        if status.curves:
            from steadyline.charts.curves import curves

            lines = {str(name): points for name, points in status.curves}
            st.altair_chart(curves(lines, _("Round"), _("Error"), log=True), width="stretch")
        scrolling.bring_into_view(f"progress-{job.kind}", f"{job.id}.{bool(status.curves)}")
