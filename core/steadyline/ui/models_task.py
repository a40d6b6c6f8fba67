"""The question at the top of the Models page: what to predict, from what, and how far ahead."""

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task
from steadyline.messages import _, duration
from steadyline.project import Project
from steadyline.ui.choices import remember


def task_form(project: Project, data: Dataset) -> Task:
    """Draw the question with the project's last answers, and store any change."""
    tags = data.tags
    left, middle, right = st.columns([3, 3, 2], vertical_alignment="bottom")
    stored_targets = [name for name in data.with_role("target") if name in tags]
    targets = left.multiselect(
        _("What to predict"),
        tags,
        stored_targets or tags[-1:],
        placeholder=_("Choose a target"),
        key="models.targets",
        wrap=True,
    )
    kinds = {"now": _("Now, from other tags"), "ahead": _("Ahead: a forecast"), "unordered": _("Rows with no order")}
    stored_kind = "unordered" if project.get("unordered") else "ahead" if project.get("horizon") else "now"
    kind = middle.selectbox(
        _("When"),
        list(kinds),
        list(kinds).index(stored_kind),
        kinds.__getitem__,
        key="models.kind",
        help=_(
            "A soft sensor estimates the target now, and never reads it. A forecast may read the target's past. "
            "Choose “no order” only for rows such as separate trials."
        ),
    )
    horizon = 0
    if kind == "ahead":
        horizon = st.session_state.get("models.horizon") or project.get("horizon") or 6
        span = f" ({duration(horizon * data.step_seconds)})" if data.step_seconds else ""
        horizon = right.number_input(_("Rows ahead") + span, 1, None, horizon, key="models.horizon")
    delays = kind == "now" and right.checkbox(
        _("Allow for dead times"),
        not project.get("present_only"),
        key="models.delays",
        help=_("Also reads each input from as long ago as it takes to reach the target. Auto always does."),
    )
    if kind == "now":
        remember(project, {"present_only": not delays})
    if targets and stored_targets and targets != stored_targets:
        roles = dict.fromkeys(stored_targets, "measured") | dict.fromkeys(targets, "target")
        project.put(roles=project.get("roles", {}) | roles)
    remember(project, {"horizon": horizon, "unordered": kind == "unordered"})
    return Task(tuple(targets), None, horizon, kind == "unordered", delays=delays)


def inputs_form(project: Project, data: Dataset, task: Task) -> tuple[str, ...]:
    """The inputs: those taken from the Rank page or picked here, or else all that are not ignored."""
    offered = [name for name in data.with_role("measured", "adjustable", "target") if name not in task.targets]
    stored = [name for name in project.get("inputs") or [] if name in offered]
    picked = st.multiselect(
        _("Inputs"), offered, stored, placeholder=_("All tags"), key=f"models.inputs.{task.targets}", wrap=True
    )
    remember(project, {"inputs": picked})
    return tuple(picked or [name for name in offered if data.column(name).role != "target"])
