"""The list of a project's steps: what each did, and how to undo, save and reuse them."""

from typing import Any

import polars as pl
import streamlit as st

from steadyline.charts.explore import before_after
from steadyline.dataset import Dataset
from steadyline.messages import _, to_json
from steadyline.prepare import replay
from steadyline.project import Project
from steadyline.sources.writing import csv_bytes
from steadyline.ui.prepare_change import change
from steadyline.ui.text import errors_shown, md
from steadyline.workflow.prepare import Settings, effect

_UNDONE = "prepare.undone"


def show_steps(project: Project, raw: Dataset, data: Dataset, busy: bool) -> None:
    steps = [dict(step) for step in data.steps]
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.markdown(
            f"**{md(_('{before:,} rows as read, {after:,} now', before=len(raw), after=len(data)))}**", width="stretch"
        )
        _undo_and_redo(project, steps, busy)
        with st.popover(_("Save or reuse")):
            _save_or_reuse(project, data, busy)
    if not steps:
        st.caption(_("No steps yet. The data can be used as it is; whatever you add here can be undone."))
    for i, step in enumerate(replay.load(steps)):
        last = i == len(steps) - 1
        panel = st.expander(md(f"{i + 1}. {step.title()}"), last, key=f"step.{i}.{len(steps)}", on_change="rerun")
        if panel.open:
            with panel:
                _show_effect(project, raw, steps, i, busy)
                if not last and st.button(_("Remove this step"), key=f"remove.{i}", disabled=busy):
                    change(project, Settings(steps[:i], steps[i + 1 :]))


def warn_of_filled_targets(project: Project, data: Dataset, busy: bool) -> None:
    """A column may be made the target after it was filled."""
    filled = {name for step in replay.load(data.steps) for name in step.fills()}
    if names := [name for name in data.with_role("target") if name in filled]:
        st.warning(md(_("{names} became a target after its gaps were filled, which flatters a model.", names=names)))
        if st.button(_("Redo the steps without filling it"), disabled=busy):
            change(project, Settings(new=[dict(step) for step in data.steps]))


def _undo_and_redo(project: Project, steps: list[dict[str, Any]], busy: bool) -> None:
    undone = st.session_state.get(_UNDONE, [])  # all the steps, as they were before the first undo
    redoable = len(undone) > len(steps) and undone[: len(steps)] == steps
    if st.button(_("Undo"), icon=":material/undo:", disabled=busy or not steps):
        st.session_state[_UNDONE] = undone if redoable else steps
        change(project, Settings(steps[:-1]))
    if st.button(_("Redo"), icon=":material/redo:", disabled=busy or not redoable):
        change(project, Settings(undone[: len(steps) + 1]))


def _show_effect(project: Project, raw: Dataset, steps: list[dict[str, Any]], i: int, busy: bool) -> None:
    done = effect(project, raw, steps[: i + 1])
    if done is None:
        if st.button(_("Show before and after"), key=f"effect.{i}", disabled=busy):
            change(project, Settings(steps))
        return
    counts = _(
        "Rows before: {before:,} · after: {after:,} · touched: {touched:,}",
        before=done.rows_before,
        after=done.rows_after,
        touched=done.touched,
    )
    st.caption(f"{md(done.note)}  \n{md(counts)}")
    if done.traces.get("x"):
        st.altair_chart(before_after(pl.DataFrame(done.traces), done.label, done.dated), width="stretch")


def _save_or_reuse(project: Project, data: Dataset, busy: bool) -> None:
    st.caption(_("The steps are saved with the project, and travel inside every model that is trained here."))
    with st.container(horizontal=True):
        st.download_button(_("Download the steps"), lambda: to_json(data.steps), "steps.json", on_click="ignore")
        st.download_button(
            _("Download the prepared table"), lambda: csv_bytes(data.to_frame()), "prepared.csv", on_click="ignore"
        )
    upload = st.file_uploader(_("Use steps from another project"), "json", max_upload_size=50, key="prepare.steps_file")
    if upload and st.button(_("Replace the steps with these"), disabled=busy):
        with errors_shown():
            change(project, Settings(replay.from_file(upload.getvalue())))
