"""Changing the steps from a page: at once for a small table, as a job for a large one."""

from dataclasses import replace

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.explore.health import Finding
from steadyline.messages import _
from steadyline.prepare.batches import BatchGaps, Stops
from steadyline.prepare.step import Step, free_name
from steadyline.project import Project
from steadyline.ui import work
from steadyline.ui.text import errors_shown, md
from steadyline.workflow.prepare import Settings, perform

KIND = "prepare"
_INSTANT_CELLS = 2_000_000


def change(project: Project, settings: Settings) -> None:
    raw = project.raw()
    with errors_shown():
        if raw is not None and len(raw) * len(raw.columns) > _INSTANT_CELLS:
            work.launch(project, settings)
        else:
            perform(project, settings)
            st.session_state.pop(f"job.{KIND}", None)
        st.rerun()


def add(project: Project, data: Dataset, *steps: Step) -> None:
    change(project, Settings([dict(step) for step in data.steps], [step.to_dict() for step in steps]))


def follow(project: Project) -> bool:
    """Show the job's progress, or the failure of one that this tab started. True while it runs."""
    busy = work.busy(project, KIND)
    if busy or f"job.{KIND}" in st.session_state:
        work.follow(project, KIND)
    return busy


def show_findings(project: Project, data: Dataset, findings: list[Finding], busy: bool) -> None:
    """Each fault on a line, beside the button that cures it."""
    for finding in findings:
        text, button = st.columns([3, 1], vertical_alignment="center")
        icon = ":orange[:material/warning:]" if finding.share >= 0.02 else ":gray[:material/info:]"
        text.markdown(f"{icon} {md(finding.text)}")
        if finding.cure and button.button(md(finding.cure), key=f"cure.{finding.kind}", width="stretch", disabled=busy):
            add(project, data, *(_named(data, step) for step in finding.steps))


def _named(data: Dataset, step: Step) -> Step:
    """A new batch column is named in the user's language."""
    if isinstance(step, BatchGaps | Stops) and step.name is not None:
        return replace(step, name=free_name(data, _("Batch")))
    return step
