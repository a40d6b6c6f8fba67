"""Ticking models, training them, and looking at each."""

from dataclasses import replace
from functools import partial

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task
from steadyline.evaluation.trial import suits
from steadyline.messages import _
from steadyline.models.registry import families
from steadyline.project import Project, Run
from steadyline.report import compare as report
from steadyline.storage import parse
from steadyline.ui import results, session, work
from steadyline.ui.choices import remember
from steadyline.ui.settings_form import settings_form
from steadyline.workflow.compare import DEFAULT_BUDGET, Settings


def compare_panel(project: Project, data: Dataset, task: Task) -> None:
    offered = {name: each for name, each in families().items() if suits(each, task.horizon, task.unordered)}
    titles = {name: str(each.title) for name, each in offered.items()}
    names = st.pills(
        _("Models to compare"),
        list(offered),
        selection_mode="multi",
        default=[name for name in project.get("models") or ["auto"] if name in offered],
        format_func=titles.__getitem__,
        key=f"models.names.{len(offered)}",
        help="  \n".join(f"**{each.title}**: {each.about}" for each in offered.values()),
    )
    own = project.get("model_settings") or {}
    with st.expander(_("Expert settings")):
        first, second, third, fourth = st.columns(4)
        budget = first.number_input(_("Seconds for Auto"), 5, 3600, int(DEFAULT_BUDGET), 5, key="models.budget")
        shares = second.selectbox(
            _("Training : validation : test"),
            [(7, 2, 1), (6, 2, 2), (8, 1, 1), (5, 2, 3)],
            format_func=lambda parts: " : ".join(map(str, parts)),
            key="models.shares",
        )
        seed = third.number_input(_("Random seed"), 0, 10**6, 0, key="models.seed")
        setpoint = fourth.selectbox(
            _("Set-point column, as a baseline"), data.tags, None, placeholder=_("None"), key="models.setpoint"
        )
        adjustable = [name for name in names if offered[name].settings]
        for name, tab in zip(adjustable, st.tabs([titles[n] for n in adjustable]) if adjustable else [], strict=True):
            with tab:
                own = own | {name: settings_form(offered[name], own.get(name, {}))}
    own = {name: values for name, values in own.items() if values}
    remember(project, {"models": names, "model_settings": own})
    if st.button(_("Train"), type="primary", icon=":material/play_arrow:", disabled=not (names and task.targets)):
        task = replace(task, shares=(shares[0] / 10, shares[1] / 10, shares[2] / 10), seed=seed)
        task = replace(task, delays=task.delays and names != ["auto"])  # Auto finds them itself
        settings = {name: own.get(name, {}) for name in names}
        work.launch(project, Settings(task, tuple(names), settings, None, setpoint, auto_seconds=budget), data)
    coming = _(
        "If in doubt, keep “Auto”: it tries many models and blends the best. "
        "You will get a verdict, scores on rows that no model saw, and a model to download."
    )
    if run := work.follow(project, "compare", coming):
        several = len(run.load().facts["models"]) > 1
        more = {_("Other models"): partial(_other_model, project, data, run)} if several else None
        results.say_if_outdated(run, data)
        results.show_run(run, more, _to_scoring)


def train_button(label: str, project: Project, data: Dataset, settings: Settings) -> None:
    """The way from a study's finding to a model."""
    about = _("Trains it, scores it on the test rows, and gives you the model file.")
    if st.button(label, type="primary", icon=":material/arrow_forward:", help=about):
        st.session_state["models.next_mode"] = "compare"
        work.launch(project, settings, data)
        st.rerun()


def _to_scoring() -> None:
    if st.button(_("Score a new file"), icon=":material/arrow_forward:", type="tertiary"):
        st.session_state["library.tab"] = _("Score a new file")
        st.switch_page(session.page_path("library"))


def _other_model(project: Project, data: Dataset, run: Run) -> None:
    result = run.load()
    titles = {name: report.title_of(result, name) for name in result.facts["models"]}
    del titles[result.facts["recommended"]]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            _("Model"), list(titles), format_func=titles.__getitem__, width=260, key=f"models.other.{run.id}"
        )
        if st.button(_("Use this model instead"), help=_("Refits it on all rows, so that you can download it.")):
            settings = replace(parse(Settings, result.settings), models=(name,))
            if data.fingerprint == result.data["fingerprint"]:
                settings = replace(settings, chosen={name: result.facts["models"][name]["chosen"]})
            work.launch(project, settings, data)
            st.rerun()
    results.show_blocks(
        [
            *report.timelines(result, name),
            *report.errors(result, name),
            *report.workings(result, name),
            *report.equations(result, [name]),
        ]
    )
