"""The ways in which data gets into a project, and a reading that is under way or waits for an answer."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from steadyline import jobs
from steadyline.errors import SteadylineError
from steadyline.messages import _
from steadyline.project import Project
from steadyline.sources.cases import CASES
from steadyline.sources.files.options import check_size
from steadyline.storage import parse, remove
from steadyline.ui import data_options, databases, session, uploads, work
from steadyline.ui.tabs import lazy_tabs
from steadyline.ui.text import errors_shown, md, show_error
from steadyline.workflow import load

_ERROR = "keep.data.error"
_UPLOADS = "keep.data.uploads"  # a count in the uploader's key, which empties it after each use
_FAILURES = (SteadylineError, OSError, MemoryError, pl.exceptions.PolarsError)  # Polars meets a full disk too


def start(project: Project, settings: load.Settings) -> None:
    """Read small files at once, and large ones as a job. A failure is shown on the page's next run."""
    try:
        if load.is_quick(project, settings):
            load.perform(project, settings)
        else:
            project.put(pending={"settings": settings})
            work.launch(project, settings)
    except _FAILURES as error:
        _fail(project, error)


def _fail(project: Project, error: Exception) -> None:
    st.session_state[_ERROR] = error
    with suppress(OSError):  # on a full disk; Go back is then offered
        _give_up(project)


def sources(project: Project | None) -> None:
    tabs = lazy_tabs([_("Upload files"), _("Samples"), "InfluxDB", "SQL"], "data.source")
    forms: list[Callable[[], None]] = [partial(_upload, project), _samples, databases.influx_form, databases.sql_form]
    for tab, form in zip(tabs, forms, strict=True):
        if tab.open:
            with tab, errors_shown():
                form()


def _upload(project: Project | None) -> None:
    appendable = project is not None and bool(load.source(project).files)
    append = appendable and st.toggle(
        _("Append to this project's data, instead of starting a new project"), key="data.append"
    )
    count = st.session_state.get(_UPLOADS, 0)
    chosen = st.file_uploader(
        _("Drop the export here as it is, or several files of the same table together"),
        accept_multiple_files=True,
        key=f"data.upload.{count}",
    )
    st.caption(
        _("CSV, text, Excel, Parquet or JSON Lines, up to 4 GB. Titles, units and words such as Bad Input can stay.")
    )
    if chosen:
        st.session_state[_UPLOADS] = count + 1
        _take(chosen, project, append)
        st.rerun()


def _take(chosen: list[UploadedFile], current: Project | None, append: bool) -> None:
    """A bad file or a full disk leaves the tab's own project in place, and nothing of the upload."""
    check_size(sum(upload.size for upload in chosen))
    project = current if current and append else Project.create(Path(chosen[0].name).stem)
    folder = load.new_folder(project)
    with st.spinner(_("Reading…")):
        try:
            start(project, load.adding(project, uploads.save(chosen, folder)))
        except OSError as error:
            _fail(project, error)
    if _ERROR in st.session_state:
        remove(folder)
    elif project != current:
        session.open_project(project)
        if current and current.get("pending"):
            _give_up(current)


def _samples() -> None:
    for name, case in CASES.items():
        button, description = st.columns([1, 2], vertical_alignment="center")
        description.markdown(md(case.description))
        if button.button(md(case.title), icon=":material/science:", key=f"data.sample.{name}", width="stretch"):
            from steadyline.workflow.samples import open_sample

            session.open_project(open_sample(name))
            st.rerun()


def unfinished(project: Project | None) -> bool:
    """Show the reading that is under way, has failed or needs an answer. Returns whether the page must wait for it."""
    if error := st.session_state.pop(_ERROR, None):
        show_error(error)
    if project is None or not (pending := project.get("pending")):
        return False
    if (running := work.busy(project, "load")) or not pending.get("question"):
        work.follow(project, "load")
    if running:
        return True
    settings = parse(load.Settings, pending["settings"])
    if question := pending.get("question"):
        _ask(project, settings, question)
    else:
        _offer_again(project, settings)
    if st.button(_("Go back"), icon=":material/undo:", type="tertiary"):
        _give_up(project)
        st.rerun()
    return bool(question)


def _offer_again(project: Project, settings: load.Settings) -> None:
    """A job tells of its own failure. A reading inside the app leaves none when the app is killed."""
    if not any(job.status().error for job in jobs.jobs(project, "load")[:1]):
        st.warning(
            _("The last reading was stopped before it finished. Nothing was changed."), icon=":material/warning:"
        )
    if st.button(_("Try again"), icon=":material/refresh:", type="primary"):
        start(project, settings)
        st.rerun()
    if settings.files and settings.files != load.source(project).files:
        with st.expander(_("Reading options")):
            if options := data_options.form(settings.options, None, "pending"):
                start(project, replace(settings, options=options))
                st.rerun()


def _ask(project: Project, settings: load.Settings, question: dict[str, Any]) -> None:
    with st.container(border=True):
        st.markdown(f"**{md(question['cause'])}** {_('Which is right?')}")
        with st.container(horizontal=True):
            for value, label in question["answers"]:
                if st.button(md(label), type="primary"):
                    start(project, replace(settings, options=replace(settings.options, **{question["option"]: value})))
                    st.rerun()


def _give_up(project: Project) -> None:
    if project.raw() is None:
        project.delete()
    else:
        load.give_up(project)
