"""The choices that start a monitor. All have defaults, so that one click replays the project's data."""

import math
import zipfile
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Any

import polars as pl
import streamlit as st

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import _, from_json, msg
from steadyline.monitor.head import Band
from steadyline.monitor.plan import RULE_TITLES, Limits, Plan, Rule, RuleName
from steadyline.project import Project
from steadyline.storage import parse
from steadyline.ui import databases_influx, quality_limits, session, uploads
from steadyline.workflow.monitor import Follow, Replay, Settings

_REPLAYED_SHARE, _MOST_REPLAYED = 0.2, 5000
_REPLAY_SECONDS = 120


def choices(project: Project, data: Dataset, models: dict[str, str]) -> Callable[[], Settings] | None:
    """Draw the form. Returns what makes the settings, or None while the source is not yet chosen."""
    sources = {
        "project": _("Replay this project's data"),
        "file": _("Replay another file"),
        "influx": _("Follow InfluxDB"),
    }
    with st.container(horizontal=True):
        before = list(sources).index(project.get("monitor_source", "project"))
        kind = st.selectbox(
            _("Data source"), list(sources), before, format_func=sources.__getitem__, key="monitor.source"
        )
        paths = [path for forecast in (False, True) if (path := _pick_model(models, forecast))]
    manifests = [_manifest(path) for path in paths]
    upload = st.file_uploader(_("An export with the same tags"), key="monitor.file") if kind == "file" else None
    follow = _follow(project) if kind == "influx" else None
    band = next((Band.from_result(run.load()) for run in project.runs("startup")), None)
    earlier = parse(Plan, project.get("monitor_plan") or {"head_rows": band.steps if band else 0})
    proposed = _proposed_limits(project, data, manifests)
    with st.expander(_("Limits, alarm rules and retraining")):
        titles = [_("Limits"), _("Alarm rules"), _("Correction and retraining")]
        tabs = st.tabs(titles if kind == "influx" else [*titles, _("Replay")])
        with tabs[0]:
            limits = _limits(dict.fromkeys([*proposed, *data.tags], Limits()) | proposed | earlier.limits)
            label = _("Limits do not apply to a batch's first rows")
            head_rows = st.number_input(label, 0, 10_000, earlier.head_rows, width=340, key="monitor.head_rows")
        with tabs[1]:
            rules, webhook = _rules(earlier), _webhook()
        with tabs[2]:
            plan = Plan(limits, rules, head_rows, *_upkeep(earlier, data))
        with tabs[-1]:
            speed, every = _pace() if kind != "influx" else (None, 1)
    if project.get("monitor_webhook") and not webhook:
        st.warning(_("The webhook's address is not stored. Type it again under the alarm rules, or nothing is sent."))

    def settings() -> Settings:
        own = {tag: each for tag, each in limits.items() if each != proposed.get(tag, Limits())}
        project.put(monitor_plan=replace(plan, limits=own), monitor_source=kind, monitor_webhook=bool(webhook))
        if follow:
            server = follow.connection.public()
            project.put(influx=server, influx_selection=follow.selection, monitor_write=follow.write_to)
        source = follow or _replay(project, manifests, upload, speed, every)
        watched = replace(plan, limits={tag: each for tag, each in limits.items() if each != Limits()})
        return Settings(tuple(paths), source, watched, band, webhook, session.language(), afresh=not follow)

    return settings if paths and (kind == "project" or upload or follow) else None


@lru_cache(maxsize=64)
def _manifest(path: str) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        return dict(from_json(archive.read("manifest.json")), sample=None)


def _pick_model(models: dict[str, str], forecast: bool) -> str:
    fitting = {path: title for path, title in models.items() if bool(_manifest(path)["steps"][-1]) == forecast}
    names = fitting | {"": _("None")}
    label = _("Forecast") if forecast else _("Soft sensor")
    return st.selectbox(
        label, list(names), format_func=names.__getitem__, disabled=not fitting, key=f"monitor.model.{forecast}"
    )


def _follow(project: Project) -> Follow | None:
    if (server := databases_influx.connect()) is None:
        return None
    with st.container(horizontal=True):
        connection = databases_influx.pick_database(server)
        selection = databases_influx.pick_measurement(connection) if connection else None
        write_to = st.text_input(
            _("Write predictions to"),
            project.get("monitor_write", ""),
            placeholder=_("Nowhere"),
            help=_("A measurement in the same database, for Grafana to show."),
            key="monitor.write",
        )
    if connection is None or selection is None:
        return None
    loaded = project.get("influx_selection", {})  # live rows are aggregated as the training rows were
    if loaded.get("measurement") == selection.measurement:
        selection = replace(selection, every_seconds=loaded["every_seconds"], aggregate=loaded["aggregate"])
    return Follow(connection, selection, write_to.strip())


def _replay(project: Project, manifests: list[dict[str, Any]], upload: Any, speed: float | None, every: int) -> Replay:
    from steadyline.sources.files import read_like

    if upload:
        with uploads.saved(upload) as files:
            data = read_like(files, manifests[0]["data"]["recipe"]["reading"])
        key, rows, first = project.store(data), len(data), 0
    elif (raw := project.raw()) is not None:
        key, rows = project.get("raw"), len(raw)
        first = rows - min(round(rows * _REPLAYED_SHARE), _MOST_REPLAYED)
    else:
        raise SteadylineError(msg("The project has no data."), msg("Open an export on the Data page first."))
    return Replay(key, first, speed or max((rows - first) / _REPLAY_SECONDS, 2), every)


def _proposed_limits(project: Project, data: Dataset, manifests: list[dict[str, Any]]) -> dict[str, Limits]:
    proposed = {}
    for target in (target for manifest in manifests for target in manifest["targets"] if target["sd"] > 0):
        digits = 1 - math.floor(math.log10(target["sd"]))
        proposed[target["name"]] = Limits(*(round(target["mean"] + k * target["sd"], digits) for k in (-3, 3)))
    for tag in project.get(quality_limits.KEY, {}).keys() & data.tags:
        if general := [limit for limit in quality_limits.stored(project, tag) if not limit.brand]:
            newest = max(general, key=lambda limit: limit.since or datetime.min)
            proposed[tag] = Limits(newest.lower, newest.upper)
    return proposed


def _limits(known: dict[str, Limits]) -> dict[str, Limits]:
    st.caption(_("Limits come from the Quality page, or for a target are its mean ± 3 SD. Type your own over them."))
    edited = st.data_editor(
        pl.DataFrame(
            [(tag, each.low, each.high) for tag, each in known.items()],
            {"tag": pl.String, "low": pl.Float64, "high": pl.Float64},
            orient="row",
        ),
        column_config={"tag": _("Tag"), "low": _("Lower limit"), "high": _("Upper limit")},
        disabled=["tag"],
        hide_index=True,
        placeholder="",
        key=f"monitor.limits.{list(known)}",
    )
    return {tag: Limits(low, high) for tag, low, high in edited.rows()}


def _webhook() -> str:
    return st.text_input(
        _("Webhook"),
        type="password",
        placeholder="https://",
        help=_("Each alarm is posted here as JSON. The address may hold a token, so it is never stored."),
        key="monitor.webhook",
        persist_state="session",
    ).strip()


def _rules(earlier: Plan) -> dict[RuleName, Rule]:
    shown = {name: earlier.rule(name) for name in RULE_TITLES}
    rows = [(str(RULE_TITLES[n]), r.enabled, r.delay, r.clear_after, r.deadband * 100.0) for n, r in shown.items()]
    number = st.column_config.NumberColumn
    edited = st.data_editor(
        pl.DataFrame(rows, ["rule", "on", "delay", "clear", "deadband"], orient="row"),
        column_config={
            "rule": _("Rule"),
            "on": _("On"),
            "delay": number(_("Raise after (readings)"), min_value=1, max_value=1000, required=True),
            "clear": number(_("Clear after (readings)"), min_value=1, max_value=1000, required=True),
            "deadband": number(_("Deadband (%)"), min_value=0, max_value=49, required=True),
        },
        disabled=["rule"],
        hide_index=True,
        key="monitor.rules",
    )
    return {name: Rule(row[1], row[2], row[3], row[4] / 100) for name, row in zip(shown, edited.rows(), strict=True)}


def _upkeep(earlier: Plan, data: Dataset) -> tuple[bool, int, bool]:
    correct = st.checkbox(
        _("Correct the bias and the ranges as measured values arrive"), earlier.correct, key="monitor.correct"
    )
    on_drift = st.checkbox(_("Retrain when the model's error drifts"), earlier.retrain_on_drift, key="monitor.on_drift")
    label = _("Retrain after this many batches (0 for never)")
    batches = st.number_input(
        label, 0, value=earlier.retrain_batches, disabled=data.batch is None, width=340, key="monitor.batches"
    )
    st.caption(_("A retrained model takes over only if it does better on newer rows, and it can be rolled back."))
    return correct, batches, on_drift


def _pace() -> tuple[float | None, int]:
    with st.container(horizontal=True):
        speed = st.number_input(
            _("Rows a second"), 0.1, value=None, placeholder=_("So that it takes two minutes"), key="monitor.speed"
        )
        every = st.number_input(_("Show the soft sensor one measured value in every"), 1, key="monitor.every")
    return speed, every
