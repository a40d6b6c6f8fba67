"""The swarm comparison as one button."""

from functools import partial
from typing import Any

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task
from steadyline.messages import _
from steadyline.models.families.swarm_bp import SETTINGS
from steadyline.models.registry import family
from steadyline.project import Project
from steadyline.result import Result
from steadyline.storage import parse
from steadyline.ui import results, work
from steadyline.ui.choices import remember
from steadyline.ui.models_compare import train_button
from steadyline.ui.models_workers import scheduler_field
from steadyline.ui.settings_form import setting_field
from steadyline.workflow import compare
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
    if st.button(
        _("Compare the swarms"), type="primary", icon=":material/play_arrow:", disabled=work.busy(project, "swarms")
    ):
        work.launch(project, Settings(task, scheduler=scheduler, **values), data)
    if run := work.follow(project, "swarms"):
        results.say_if_outdated(run, data)
        results.show_run(run, onward=partial(_adopt, project, data, run.load()))


def _adopt(project: Project, data: Dataset, study: Result) -> None:
    """The swarm that helped, or else plain BP."""
    name = study.facts["swarm"] if study.good else "bp"
    asked, declared = parse(Settings, study.settings), {each.name for each in family(name).settings}
    own = {key: getattr(asked, key) for key in SHARED if key in declared} | {"units": study.facts["units"]}
    label = _("Make a model with {name}", name=study.facts["titles"][name])
    train_button(label, project, data, compare.Settings(asked.task, (name,), {name: own}))
