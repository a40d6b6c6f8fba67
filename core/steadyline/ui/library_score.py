"""Scoring a new file with a stored or an uploaded model."""

from collections.abc import Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from steadyline.messages import _
from steadyline.project import Project, Run, new_id
from steadyline.storage import DRAFT
from steadyline.ui import results, stored_models, uploads, work
from steadyline.ui.pickers import date_order
from steadyline.workflow.score import Settings


def score_form(project: Project | None, runs: Sequence[Run]) -> None:
    """Without a project, as on a PC that only uses a model, scoring starts one to keep the predictions in."""
    models = stored_models.listed(runs)
    models[""] = _("A model file from elsewhere")
    left, right = st.columns(2)
    stored = left.selectbox(_("Model"), list(models), format_func=models.__getitem__, key="library.model")
    model = stored or left.file_uploader(_("The model file (model.zip)"), "zip", key="library.model_file")
    files = right.file_uploader(_("The new data"), accept_multiple_files=True, key="library.files")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        busy = project is not None and work.busy(project, "score")
        pressed = st.button(_("Predict"), type="primary", icon=":material/play_arrow:", disabled=busy)
        with st.popover(_("Date order"), type="tertiary"):
            day_first = date_order(_("How to read 04/06/2026"), _("As in the model's own data"), "library.day_first")
    if pressed and model and files:
        _start(project or _new_project(), model, files, day_first)
        st.rerun()
    elif pressed:
        st.warning(_("Choose a model and a data file first."), icon=":material/warning:")
    if project and (run := work.follow(project, "score")):
        results.show_run(run)


def _new_project() -> Project:
    project = Project.create(_("Predictions"))
    st.session_state["project"] = project.id
    return project


def _start(project: Project, model: str | UploadedFile, files: Sequence[UploadedFile], day_first: bool | None) -> None:
    folder = project.path / "data" / f"{DRAFT}{new_id()}"
    path = model if isinstance(model, str) else str(uploads.save([model], folder / "model")[0])
    work.launch(project, Settings(str(folder), path, tuple(map(str, uploads.save(files, folder))), day_first))
