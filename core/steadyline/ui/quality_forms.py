"""The Quality page's two forms. Each returns its settings, and whether its button was pressed."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

import polars as pl
import streamlit as st

from steadyline.balance.propose import propose_brand
from steadyline.dataset import Dataset
from steadyline.messages import _
from steadyline.project import Project
from steadyline.spc.options import CHARTS, EWMA_WEIGHT, MAX_BRANDS, NELSON
from steadyline.ui import quality_limits
from steadyline.ui.choices import remember
from steadyline.ui.text import md
from steadyline.workflow import multivariate, quality

_ICON = ":material/play_arrow:"


def one_tag(project: Project, data: Dataset) -> tuple[quality.Settings, bool]:
    last = project.get("quality", {})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        likely = [last.get("column"), *data.with_role("target"), *multivariate.usual_tags(data, None), *data.tags]
        first = data.tags.index(next(name for name in likely if name in data.tags))
        column = st.selectbox(_("Tag"), data.tags, first, key="quality.column", width=260)
        limits = quality_limits.stored(project, column)
        general = quality_limits.general_limits(column, limits)
        brand_slot = st.container(width="content")
        pressed = st.button(_("Check quality"), type="primary", icon=_ICON)
    summary_slot = st.empty()
    with st.expander(_("Limits by brand and date, chart type, before and after")):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            brand = _brand_column(data, last, "quality")
            change_at = _change_date(last) if data.time else None
            steady = _steady(last, "quality")
        limits = general + quality_limits.special_limits(data, column, brand, limits)
        chart = _chart_options(data, last)
    if summary := quality_limits.special_summary(limits):
        summary_slot.caption(md(summary))
    only_brand = None
    if brand and data[brand].n_unique() <= MAX_BRANDS:
        with brand_slot:
            brands = data[brand].drop_nulls().unique().cast(pl.String).sort().to_list()
            only_brand = _optional(_("Brand"), brands, last.get("only_brand"), _("All"), f"quality.only.{brand}", 150)
    settings = quality.Settings(column, limits, brand, only_brand, steady=steady, change_at=change_at, **chart)
    quality_limits.keep(project, column, limits)
    remember(project, {"quality": asdict(settings) | {"limits": None}})
    return settings, pressed


def all_tags(project: Project, data: Dataset) -> tuple[multivariate.Settings, bool]:
    last, usual = project.get("multivariate", {}), multivariate.Settings()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tags = st.multiselect(
            _("Tags"),
            data.tags,
            [name for name in last.get("tags", []) if name in data.tags],
            placeholder=_("All tags"),
            key="multivariate.tags",
        )
        baseline = st.number_input(
            _("Normal running: the first % of rows"),
            1.0,
            100.0,
            float(last.get("baseline", usual.baseline)),
            5.0,
            "%g",
            key="multivariate.baseline",
            width=260,
        )
        pressed = st.button(_("Check all tags"), type="primary", icon=_ICON)
    with st.expander(_("More settings")), st.container(horizontal=True, vertical_alignment="bottom"):
        brand = _brand_column(data, last, "multivariate")
        explained = st.slider(
            _("Variation that the components hold (%)"),
            50,
            99,
            int(last.get("explained", usual.explained)),
            key="multivariate.explained",
            width=300,
        )
        steady = _steady(last, "multivariate")
    settings = multivariate.Settings(tuple(tags), brand, baseline, explained, steady)
    remember(project, {"multivariate": asdict(settings)})
    return settings, pressed


def _chart_options(data: Dataset, last: Mapping[str, Any]) -> dict[str, Any]:
    chosen: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kinds = list(CHARTS)
        kind = kinds.index(last.get("chart") or kinds[0])
        names = {kind: str(name) for kind, name in CHARTS.items()}
        chosen["chart"] = st.selectbox(_("Chart"), kinds, kind, names.__getitem__, key="quality.chart", width=300)
        if chosen["chart"] in ("xbar-r", "xbar-s"):
            label, none = _("Subgroups"), _("Readings in a row")
            chosen["subgroup"] = _optional(label, data.names, last.get("subgroup"), none, "quality.subgroup")
            if chosen["subgroup"] is None:
                size = last.get("size") or 5
                chosen["size"] = st.number_input(_("Subgroup size"), 2, 1000, size, key="quality.size", width=150)
        if chosen["chart"] == "ewma":
            weight = float(last.get("weight", EWMA_WEIGHT))
            label = _("Weight of the newest reading")
            chosen["weight"] = st.number_input(label, 0.01, 1.0, weight, 0.05, key="quality.weight", width=220)
        label, bounds = _("Control limits from the first % of points"), {"min_value": 1.0, "max_value": 100.0}
        chosen["baseline"] = quality_limits.number_box(
            label, last.get("baseline"), "quality.baseline", _("Automatic"), step=5.0, width=280, **bounds
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if chosen["chart"] != "ewma":
            texts = {rule: str(text) for rule, text in NELSON.items()}
            rules = st.multiselect(
                _("Nelson rules"),
                list(texts),
                last.get("rules"),
                texts.__getitem__,
                placeholder=_("Automatic"),
                key="quality.rules",
            )
            chosen["rules"] = tuple(sorted(rules)) or None
        chosen["textbook"] = st.toggle(
            _("Textbook limits"),
            last.get("textbook", False),
            key="quality.textbook",
            help=_("Do not widen the limits where each reading resembles the one before. Expect many false alarms."),
        )
    return chosen


def _change_date(last: Mapping[str, Any]) -> datetime | None:
    stored = last.get("change_at")
    st.session_state.setdefault("quality.change_at", datetime.fromisoformat(stored) if stored else None)
    return st.datetime_input(
        _("Compare before and after"),
        None,
        datetime(1970, 1, 1),
        datetime(2100, 1, 1),
        format="YYYY-MM-DD",
        key="quality.change_at",
        width=260,
    )


def _brand_column(data: Dataset, last: Mapping[str, Any], form: str) -> str | None:
    chosen = last["brand"] if "brand" in last else propose_brand(data)
    names = [name for name in data.names if name != data.time]
    return _optional(_("Brand column"), names, chosen, _("None"), f"{form}.brand")


def _steady(last: Mapping[str, Any], form: str) -> bool:
    return st.toggle(_("Leave out each batch's head and tail"), last.get("steady", True), key=f"{form}.steady")


def _optional(
    label: str, names: Sequence[str], chosen: str | None, none: str, key: str, width: int = 220
) -> str | None:
    if key not in st.session_state:
        st.session_state[key] = chosen if chosen in names else None
    return st.selectbox(label, names, None, placeholder=none, key=key, width=width)
