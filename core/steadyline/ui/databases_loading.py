"""What the database forms share: earlier choices, and a job that fills a new project."""

from collections.abc import Callable
from typing import Any

import polars as pl
import streamlit as st

from steadyline import jobs
from steadyline.messages import _
from steadyline.project import Project
from steadyline.ui import session, work
from steadyline.ui.tables import show_table
from steadyline.ui.text import errors_shown, show_error
from steadyline.workflow import kind_of

PREVIEW_ROWS = 200


def remembered(key: str) -> dict[str, Any]:
    """The choices under `key` in this tab's project, or else in the newest that has them."""
    projects = [*filter(None, [session.project()]), *Project.all()]
    return next((found for project in projects if (found := project.get(key))), {})


def preview_or_load(name: str, settings: object, preview: Callable[[], pl.DataFrame]) -> None:
    """The two buttons that end a form, and what they lead to."""
    kind = kind_of(settings)
    key = f"keep.{kind}.loading"
    with st.container(horizontal=True):
        loading = st.button(
            _("Load"), type="primary", icon=":material/download:", key=f"{kind}.load", disabled=key in st.session_state
        )
        previewing = st.button(_("Preview"), icon=":material/visibility:", key=f"{kind}.preview")
    if loading:
        project = Project.create(name)
        try:
            st.session_state[key] = jobs.start(project, settings)
        except OSError:
            project.delete()
            raise
    if key in st.session_state:
        _follow(key)
    elif failure := st.session_state.pop(f"{kind}.failure", None):
        show_error(failure)
    if previewing:
        with errors_shown():
            show_table(preview())
            st.caption(_("A preview of the first rows."))


def _follow(key: str) -> None:
    job: jobs.Job = st.session_state[key]
    status = job.status()
    if status.state == "running":
        work.follow(job.project, job.kind)
        return
    del st.session_state[key]
    if status.state == "done":
        session.open_project(job.project)
    else:
        st.session_state[f"{job.kind}.failure"] = status.error
        job.project.delete()
    st.rerun()
