"""The choices of the Start-up page."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import polars as pl
import streamlit as st

from steadyline.balance.propose import propose_brand
from steadyline.dataset import Dataset
from steadyline.messages import _, duration
from steadyline.report.startup import rule_names
from steadyline.startup import propose
from steadyline.startup.batches import cut
from steadyline.storage import parse
from steadyline.ui.pickers import optional
from steadyline.ui.text import md
from steadyline.workflow.startup import MAX_SIGNALS, MAX_STEPS, Settings

_STEPS = 15
_BEST = 20


def form(data: Dataset, batch: str, stored: dict[str, Any] | None) -> Settings:
    """Opens with the last choices, or with proposals where those do not fit the data."""
    old = parse(Settings, stored) if stored else None
    if old is None or not set(old.signals) <= set(data.tags):
        old = _proposed(data, batch)
    tags, brand_column = propose.usable_tags(data), old.brand[0] if old.brand else propose_brand(data)
    top, more = st.container(horizontal=True), st.expander(_("Which batches to learn from, and other settings"))
    with more:
        ranking, expert = st.container(), st.container(horizontal=True)
    with expert:
        texts = [name for name in data.names if name not in (batch, data.time) and not data[name].dtype.is_float()]
        brand_column = optional(_("Brand column"), texts, brand_column, _("None"), key="startup.brands")
    with top:
        signals = st.multiselect(
            _("Signals"),
            tags,
            [name for name in old.signals if name in tags],
            max_selections=MAX_SIGNALS,
            placeholder=_("Choose a tag"),
            key="startup.signals",
        )
        brand = None
        if brand_column:
            brands = data[brand_column].drop_nulls().cast(pl.String).unique().sort().head(500).to_list()
            value = optional(
                _("Brand"),
                brands,
                old.brand[1] if old.brand else None,
                _("All brands"),
                150,
                key=f"startup.brand.{brand_column}",
            )
            brand = None if value is None else (brand_column, value)
        start_tag = optional(
            _("Start detected from"), tags, old.start_tag, _("Each batch's first row"), key="startup.start"
        )
        each = (
            _("Length (rows of {time})", time=duration(data.step_seconds)) if data.step_seconds else _("Length (rows)")
        )
        steps = st.number_input(md(each), 2, MAX_STEPS, old.steps, width=170, key="startup.steps")
    with expert:
        level = st.number_input(
            _("Start level"),
            value=old.start_level,
            format="%g",
            placeholder=_("Automatic"),
            disabled=not start_tag,
            width=150,
            key="startup.level",
        )
        conditions = st.multiselect(
            _("Initial conditions"),
            tags,
            [name for name in old.conditions or () if name in tags],
            placeholder=_("Automatic"),
            help=_("Tags whose reading at the start may shape the curve. They are used only if they help."),
            key="startup.conditions",
        )
    chosen = Settings(tuple(signals), steps, batch, brand, start_tag, level, conditions=tuple(conditions) or None)
    with ranking:
        return _which_batches(data, batch, old, chosen)


def _which_batches(data: Dataset, batch: str, old: Settings, chosen: Settings) -> Settings:
    ways = {"all": _("All batches"), "best": _("The best"), "picked": _("Picked by hand")}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        before = "picked" if old.picked else "best" if old.best else "all"
        way = st.segmented_control(
            _("Learn from"), list(ways), default=before, required=True, format_func=ways.__getitem__, key="startup.way"
        )
        if way == "best":
            chosen = replace(
                chosen, best=st.number_input(_("How many"), 2, 10_000, old.best or _BEST, width=150, key="startup.best")
            )
        elif way == "picked":
            names = cut(data, batch, chosen.brand).names
            kept = [name for name in old.picked if name in names]
            picked = st.multiselect(_("Batches"), names, kept, placeholder=_("Choose batches"), key="startup.picked")
            chosen = replace(chosen, picked=tuple(picked))
    with st.container(horizontal=True):
        rules = rule_names()
        rule: Any = st.selectbox(
            _("Rank by"), list(rules), list(rules).index(old.rule), rules.__getitem__, width=230, key="startup.rule"
        )
        judged_on = optional(_("Of the tag"), data.tags, old.judged_on, _("The first signal"), key="startup.judged")
        low, high = (
            st.number_input(
                label, value=value, format="%g", placeholder=_("Automatic"), width=150, key=f"startup.{key}"
            )
            for key, label, value in (("low", _("Lower limit"), old.low), ("high", _("Upper limit"), old.high))
        )
    return replace(chosen, rule=rule, judged_on=judged_on, low=low, high=high)


@lru_cache(maxsize=2)
def _proposed(data: Dataset, batch: str) -> Settings:
    """The latest brand, and the tag that a start-up moves most."""
    column = propose_brand(data)
    latest = data[column].cast(pl.String).drop_nulls()[-1:].to_list() if column else []
    brand = (column, latest[0]) if column and latest else None
    batches = cut(data, batch, brand)
    start = propose.start_tag(batches)
    signal = propose.signal(batches, _STEPS, start)
    judged_on = next((name for name in data.with_role("target") if name in data.tags), None)
    return Settings((signal,) if signal else (), _STEPS, batch, brand, start, judged_on=judged_on)
