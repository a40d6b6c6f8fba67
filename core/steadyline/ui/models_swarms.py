"""The swarm comparison as one button."""

from typing import Any

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task
from steadyline.messages import _
from steadyline.models.families.swarm_bp import SETTINGS
from steadyline.project import Project
from steadyline.ui import results, work
from steadyline.ui.models_task import remember
from steadyline.ui.models_workers import scheduler_field
from steadyline.ui.settings_form import setting_field
from steadyline.workflow.swarms import FEWEST_SEEDS, MOST_SEEDS, SHARED, Settings


def swarm_panel(project: Project, data: Dataset, task: Task) -> None:
    st.caption(
        _(
            "Does a swarm search for starting weights make a better BP network? This trains SSA-BP, Tent-SSA-BP, "
            "GA-BP and PSO-BP several times each, beside plain BP and random restarts."
        )
    )
    stored = project.get("swarms") or {}
    with st.expander(_("Expert settings")):
        first, *others = st.columns(1 + len(SHARED))
        seeds = stored.get("seeds", Settings.seeds)
        values: dict[str, Any] = {
            "seeds": first.number_input(_("Seeds"), FEWEST_SEEDS, MOST_SEEDS, seeds, key="swarms.seeds")
        }
        for column, setting in zip(others, (each for each in SETTINGS if each.name in SHARED), strict=True):
            with column:
                value = stored.get(setting.name, setting.default)
                values[setting.name] = setting_field(setting, value, f"swarms.{setting.name}")
        scheduler = scheduler_field(project)
    remember(project, {"swarms": values})
    if st.button(_("Compare the swarms"), type="primary", icon=":material/play_arrow:"):
        work.launch(project, Settings(task, scheduler=scheduler, **values), data)
    if run := work.follow(project, "swarms"):
        results.show_run(run)
