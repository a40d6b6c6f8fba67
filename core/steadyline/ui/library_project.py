"""The project as a whole: its report, its name, and deleting it."""

from collections.abc import Sequence

import streamlit as st

from steadyline import jobs
from steadyline.messages import _
from steadyline.project import Project, Run
from steadyline.ui import session
from steadyline.ui.downloads import report_button
from steadyline.ui.library_runs import confirmed
from steadyline.ui.text import md


def manage(project: Project, runs: Sequence[Run]) -> None:
    if runs:
        st.markdown(f"##### {_('One report of every run')}", anchors=False)
        with st.container(horizontal=True):
            report_button(runs[::-1], "html", _("Download report"), "project", project.name)
            report_button(runs[::-1], "docx", _("Report for Word"), "project", project.name)
            report_button(runs[::-1], "xlsx", _("Tables for Excel"), "project", project.name)
        st.divider()
    with st.form("library.project", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(_("Project name"), project.name, max_chars=100, width=380, key="form.project.name").strip()
        if st.form_submit_button(_("Rename")) and name:
            project.put(name=name)
            st.rerun()
    st.caption(md(_("The project is the folder {path}. Copy it to back it up.", path=str(project.path))))
    st.divider()
    if st.button(_("Delete this project"), icon=":material/delete:"):
        st.dialog(_("Delete this project?"))(session.localised(_delete))(project, project.name, len(runs))


def _delete(project: Project, name: str, runs: int) -> None:
    if confirmed(_("“{name}” will be deleted for good, with its data and all its runs ({n}).", name=name, n=runs)):
        for job in jobs.jobs(project):
            job.cancel()
        if project.path.exists():
            project.delete()
        if remaining := Project.all():
            session.open_project(remaining[0])
        st.rerun()
