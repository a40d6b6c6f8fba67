"""Models: train, compare and tune."""

from dataclasses import replace

import streamlit as st

from steadyline.messages import _
from steadyline.ui import page
from steadyline.ui.models_compare import compare_panel
from steadyline.ui.models_task import inputs_form, task_form

page.heading(_("Models"), _("Train a model that predicts a tag, and see how far it can be trusted."))
project, data = page.need_data("steam")

modes = {"compare": _("Compare"), "tune": _("Tune"), "swarms": _("Swarm study")}
if wanted := st.session_state.pop("models.next_mode", None):
    st.session_state["models.mode"] = wanted
st.session_state.setdefault("models.mode", "compare")

task = task_form(project, data)
left, right = st.columns([3, 1.6], vertical_alignment="bottom")
with left:
    task = replace(task, inputs=inputs_form(project, data, task))
mode = right.segmented_control(
    _("What to do"),
    list(modes),
    format_func=modes.__getitem__,
    key="models.mode",
    required=True,
    label_visibility="collapsed",
    width="stretch",
)

if mode == "tune":
    from steadyline.ui.models_tuning import tuning_panel

    tuning_panel(project, data, task)
elif mode == "swarms":
    from steadyline.ui.models_swarms import swarm_panel

    swarm_panel(project, data, task)
else:
    compare_panel(project, data, task)
