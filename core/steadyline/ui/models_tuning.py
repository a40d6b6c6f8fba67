"""Tuning one model, and turning its best trial into a model."""

from dataclasses import replace
from functools import partial

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task
from steadyline.evaluation.trial import suits
from steadyline.messages import _, duration
from steadyline.models.registry import families
from steadyline.project import Project
from steadyline.result import Result
from steadyline.tuning.searches import tunable
from steadyline.tuning.study import recorded
from steadyline.ui import results, work
from steadyline.ui.choices import remember
from steadyline.ui.models_compare import train_button
from steadyline.ui.models_workers import scheduler_field
from steadyline.workflow.tune import Settings, best_model

_BUDGETS = [30, 60, 120, 300, 900, 3600]


def tuning_panel(project: Project, data: Dataset, task: Task) -> None:
    settings, buttons = _form(project, task), st.container(horizontal=True, vertical_alignment="center")
    coming = _("Tuning tries many settings of one model and keeps the best. “Auto”, under Compare, needs no tuning.")
    run = work.follow(project, "tune", coming)
    with buttons:
        if work.busy(project, "tune"):
            st.caption(_("You can cancel at any time: finished trials are kept."))
        else:
            _actions(project, data, settings, run.load() if run else None)
    if run:
        results.say_if_outdated(run, data)
        results.show_run(run, onward=partial(_adopt, project, data, run.load()))


def _adopt(project: Project, data: Dataset, tuned: Result) -> None:
    train_button(_("Make a model of the best trial"), project, data, best_model(tuned))


def _actions(project: Project, data: Dataset, settings: Settings, shown: Result | None) -> None:
    record = settings.record(data)
    kept = len(recorded(record))
    current = bool(record and shown and shown.facts["record"] == [record.name, kept, list(settings.vary)])
    if not (shown and current and shown.facts["finished"]):
        label = _("Resume tuning") if kept else _("Start tuning")
        if st.button(label, type="secondary" if current else "primary", icon=":material/play_arrow:"):
            _launch(project, settings, data)
    if kept and not current and st.button(_("Show the trials so far")):
        _launch(project, replace(settings, budget=0, scheduler=""), data)
    if record and kept and st.button(_("Start afresh")):
        record.unlink(missing_ok=True)
        _launch(project, settings, data)


def _form(project: Project, task: Task) -> Settings:
    offered = {
        n: each for n, each in families().items() if tunable(each, task) and suits(each, task.horizon, task.unordered)
    }
    titles, stored = {name: str(each.title) for name, each in offered.items()}, project.get("tuning") or {}
    methods = {"search": _("Smart search"), "sweep": _("One setting at a time")}
    times = {seconds: str(duration(seconds)) for seconds in _BUDGETS}
    first, second, third = st.columns([1, 1.6, 1])
    usual = list(offered).index(stored["model"] if stored.get("model") in offered else "gbdt")
    model = first.selectbox(_("Model"), list(offered), usual, titles.__getitem__, key=f"tune.model.{len(offered)}")
    method = second.segmented_control(
        _("Method"),
        list(methods),
        default=stored.get("method", "search"),
        format_func=methods.__getitem__,
        required=True,
        key="tune.method",
        width="stretch",
        help=_("The search (Optuna) finds good settings sooner. One at a time shows what each setting does."),
    )
    usual = _BUDGETS.index(stored.get("budget", _BUDGETS[0]))
    budget = third.selectbox(_("Time allowed"), _BUDGETS, usual, times.__getitem__, key="tune.budget")
    remember(project, {"tuning": {"model": model, "method": method, "budget": budget}})
    with st.expander(_("Expert settings")):
        labels = {each.name: str(each.label) for each in tunable(offered[model], task)}
        vary = st.multiselect(
            _("Settings to tune"), list(labels), None, labels.__getitem__, f"tune.vary.{model}", placeholder=_("All")
        )
        scheduler = scheduler_field(project)
    settings = Settings(task, model, "sweep" if method == "sweep" else "search", budget, vary=tuple(vary))
    return replace(settings, scheduler=scheduler, folder=str(project.path / "studies"))


def _launch(project: Project, settings: Settings, data: Dataset) -> None:
    work.launch(project, settings, data)
    st.rerun()
