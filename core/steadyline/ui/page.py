"""The top of every page: its heading, and what it says when it lacks something."""

from typing import NoReturn

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.messages import _
from steadyline.project import Project
from steadyline.ui import session
from steadyline.ui.text import md


def heading(title: str, purpose: str) -> None:
    st.header(title, anchor=False)
    st.caption(purpose)


def lacks(what: str, page: str, link: str) -> NoReturn:
    """End the page by saying what is missing and where to get it."""
    st.info(md(what), icon=":material/info:")
    st.page_link(session.page_path(page), label=link, icon=":material/arrow_forward:")
    st.stop()


def sample_button(name: str) -> None:
    """Open the sample that shows this page off, as a project of its own."""
    if st.button(_("Try it on a simulated sample"), icon=":material/science:", key=f"sample.{name}"):
        from steadyline.workflow.samples import open_sample

        session.open_project(open_sample(name))
        st.rerun()


def need_data(sample: str) -> tuple[Project, Dataset]:
    """The tab's project and its prepared data. Without them the page ends, offering `sample` and the Data page."""
    project = session.project()
    data = project.data() if project else None
    if project is None or data is None:
        st.info(_("This page needs data."), icon=":material/info:")
        with st.container(horizontal=True, vertical_alignment="center"):
            sample_button(sample)
            st.page_link(session.page_path("data"), label=_("Open your own data"), icon=":material/arrow_forward:")
        st.stop()
    return project, data
