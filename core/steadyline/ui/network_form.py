"""What the user knows of the process: stages, roles and rules for edges."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import polars as pl
import streamlit as st

from steadyline.dataset import Dataset, Role
from steadyline.messages import _
from steadyline.project import Project
from steadyline.storage import parse
from steadyline.ui.choices import draft, remember
from steadyline.ui.text import md
from steadyline.workflow.network import MOST_RESAMPLES, Settings

_MOST_STAGES = 12


def form(project: Project, data: Dataset) -> Settings:
    """The key parameters, and the folded choices. Every change is stored in the project."""
    saved = parse(Settings, project.get("network", {}))
    keys = _with_role(data, "target", _("Key parameters: the quality to hold"))
    with st.expander(_("Stages, roles and known links")):
        tabs = st.tabs([_("Stages"), _("Roles"), _("Known links"), _("Change of standard"), _("Expert settings")])
        with tabs[1]:
            adjustable = _with_role(data, "adjustable", _("Adjustable: what an operator can set"))
            ignored = _with_role(data, "ignored", _("Left out"))
        measured: dict[str, Role] = dict.fromkeys(data.tags, "measured")
        roles = measured | ignored | adjustable | keys
        tags = [name for name in data.tags if roles[name] != "ignored"]
        with tabs[0]:
            stages = _stages(saved, tags)
        with tabs[2]:
            required, forbidden = _links(saved, tags)
        settings = Settings(stages, roles, required, forbidden)
        with tabs[3]:
            settings = _standard(saved, settings, data)
        with tabs[4]:
            settings = _expert(saved, settings, project)
    remember(project, {"network": replace(settings, roles={}), "unordered": settings.unordered})
    if changed := {name: role for name, role in roles.items() if role != data.column(name).role}:
        project.put(roles=project.get("roles", {}) | changed)
    return settings


def _with_role(data: Dataset, role: Role, label: str) -> dict[str, Role]:
    usual = [name for name in data.with_role(role) if name in data.tags]
    return dict.fromkeys(
        st.multiselect(label, data.tags, usual, placeholder=_("Choose tags"), key=f"network.{role}"), role
    )


def _stages(saved: Settings, tags: list[str]) -> dict[str, list[str]]:
    st.caption(_("List the stages in process order. Nothing can then act on an earlier stage."))
    earlier = list(saved.stages.items())
    count = st.number_input(
        _("Number of stages"), 0, max(_MOST_STAGES, len(earlier)), len(earlier), width=200, key="network.stages"
    )
    stages: dict[str, list[str]] = {}
    for i in range(count):
        title, members = earlier[i] if i < len(earlier) else (_("Stage {n}", n=i + 1), [])
        left, right = st.columns([1, 4])
        title = left.text_input(_("Stage {n}", n=i + 1), title, key=f"network.stage.{i}").strip() or str(i + 1)
        usual = [name for name in members if name in tags]
        chosen = right.multiselect(
            _("Its tags"), tags, usual, placeholder=_("Choose tags"), key=f"network.tags.{i}", wrap=True
        )
        stages.setdefault(title, []).extend(chosen)
    return stages


def _links(saved: Settings, tags: list[str]) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    st.caption(_("Add a row for each link that you are sure of, or sure is impossible."))
    rules = {"required": _("Required"), "forbidden": _("Forbidden")}
    known = [(*edge, rule) for rule in rules for edge in getattr(saved, rule) if set(edge) <= set(tags)]
    key, rows = draft(f"network.links.{tags}", known)
    edited = st.data_editor(
        pl.DataFrame(rows, schema=dict.fromkeys(("cause", "effect", "rule"), pl.String), orient="row"),
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        column_config={
            "cause": st.column_config.SelectboxColumn(_("Cause"), options=tags, required=True),
            "effect": st.column_config.SelectboxColumn(_("Effect"), options=tags, required=True),
            "rule": st.column_config.SelectboxColumn(
                _("Rule"),
                options=list(rules),
                format_func=lambda rule: rules[str(rule)],
                default="required",
                required=True,
            ),
        },
        key=key,
    ).drop_nulls()
    required, forbidden = ([(a, b) for a, b, rule in edited.rows() if rule == kind] for kind in rules)
    return required, forbidden


def _standard(saved: Settings, settings: Settings, data: Dataset) -> Settings:
    st.caption(_("The network is trained before the change and tested after it. Left empty, the change is looked for."))
    left, right = st.columns(2)
    change: Any
    if data.time:
        usual = datetime.fromisoformat(saved.change) if saved.change and not saved.change.isdigit() else None
        first, last = data.table.select(first=data.col(data.time).min(), last=data.col(data.time).max()).row(0)
        change = left.date_input(
            _("The new standard began on"),
            usual if usual and first <= usual <= last else None,
            first,
            last,
            format="YYYY-MM-DD",
            key="network.began",
        )
    else:
        row = int(saved.change) if saved.change and saved.change.isdigit() else None
        change = left.number_input(_("The new standard began at row"), 1, None, row, key="network.began_at_row")
    texts = [name for name in data.names if name not in (data.time, data.batch, *data.tags)]
    group = right.selectbox(
        _("Brand column"),
        texts,
        texts.index(saved.group) if saved.group in texts else None,
        placeholder=_("None"),
        help=_("Mixing brands makes unrelated tags move together. Each brand is given its own mean."),
        key="network.group",
    )
    setpoints = {}
    with st.container(horizontal=True):
        for name in (name for name, role in settings.roles.items() if role == "target"):
            label = md(_("Set-point of {name}", name=name))
            value = st.number_input(
                label, value=saved.setpoints.get(name), format="%g", width=260, key=f"network.setpoint.{name}"
            )
            if value is not None:
                setpoints[name] = value
    return replace(settings, change=None if change is None else str(change), group=group, setpoints=setpoints)


def _expert(saved: Settings, settings: Settings, project: Project) -> Settings:
    titles = {"orders": _("Most accurate"), "mmhc": _("Distance covariance, then MMHC")}
    method: Any = st.radio(
        _("Search"),
        list(titles),
        list(titles).index(saved.method),
        titles.__getitem__,
        horizontal=True,
        key="network.method",
    )
    bootstrap = st.number_input(
        _("Resamples for each link's strength"),
        0,
        MOST_RESAMPLES,
        saved.bootstrap,
        50,
        width=260,
        key="network.bootstrap",
    )
    unordered = st.checkbox(_("The rows have no order"), project.get("unordered", False), key="network.unordered")
    return replace(settings, method=method, bootstrap=bootstrap, unordered=unordered)
