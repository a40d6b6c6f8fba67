"""A tag's specification limits. They are kept in the project, by tag, brand and effective date."""

from dataclasses import astuple
from typing import Any

import polars as pl
import streamlit as st

from steadyline.dataset import Dataset
from steadyline.messages import _
from steadyline.project import Project
from steadyline.spc.options import MAX_BRANDS, Limit
from steadyline.storage import parse
from steadyline.ui.choices import draft

KEY = "quality.limits"
_SCHEMA = pl.Schema({"lower": pl.Float64(), "upper": pl.Float64(), "brand": pl.String(), "since": pl.Datetime("us")})


def stored(project: Project, column: str) -> tuple[Limit, ...]:
    return tuple(parse(Limit, limit) for limit in project.get(KEY, {}).get(column, []))


def keep(project: Project, column: str, limits: tuple[Limit, ...]) -> None:
    if limits != stored(project, column):
        project.put(**{KEY: project.get(KEY, {}) | {column: limits}})


def number_box(label: str, value: float | None, key: str, empty: str, **options: Any) -> float | None:
    """A box that can be emptied. Streamlit allows that only where the widget's own default is None."""
    st.session_state.setdefault(key, value)
    entered: float | None = st.number_input(label, value=None, format="%g", placeholder=empty, key=key, **options)
    return entered


def general_limits(column: str, limits: tuple[Limit, ...]) -> tuple[Limit, ...]:
    """Two boxes, for the limits that hold where no others do."""
    general = next((limit for limit in limits if not _special(limit)), Limit())
    lower = number_box(_("Lower limit"), general.lower, f"quality.lower.{column}", _("None"), step=0.1, width=150)
    upper = number_box(_("Upper limit"), general.upper, f"quality.upper.{column}", _("None"), step=0.1, width=150)
    return () if lower is None and upper is None else (Limit(lower, upper),)


def special_limits(data: Dataset, column: str, brand: str | None, limits: tuple[Limit, ...]) -> tuple[Limit, ...]:
    """A table, for the limits of one brand or from one date."""
    key, rows = draft(f"quality.table.{column}.{brand}", [astuple(limit) for limit in limits if _special(limit)])
    found = data[brand].drop_nulls().unique().head(MAX_BRANDS).cast(pl.String).to_list() if brand else []
    brands = sorted({*found, *(limit.brand for limit in limits if limit.brand)})
    st.caption(_("A row holds from its date until a later row replaces it. A brand's own limits beat general ones."))
    config = st.column_config
    edited = st.data_editor(
        pl.DataFrame(rows or [astuple(Limit())], _SCHEMA, orient="row").to_pandas(),
        column_order=["brand", "since", "lower", "upper"],
        column_config={
            "brand": config.SelectboxColumn(_("Brand"), options=brands),
            "since": config.DatetimeColumn(_("In force from"), format="YYYY-MM-DD HH:mm", step=60),
            "lower": config.NumberColumn(_("Lower limit")),
            "upper": config.NumberColumn(_("Upper limit")),
        },
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        key=key,
    )
    entered = [Limit(*row) for row in pl.from_pandas(edited).cast(_SCHEMA).iter_rows()]
    return tuple(limit for limit in entered if limit.lower is not None or limit.upper is not None)


def special_summary(limits: tuple[Limit, ...]) -> str:
    """The table in one line, for when it is folded away."""
    told = [
        " ".join(filter(None, [limit.brand, f"{limit.since:%Y-%m-%d}" if limit.since else None]))
        + ": "
        + " … ".join("" if side is None else f"{side:g}" for side in (limit.lower, limit.upper))
        for limit in limits
        if _special(limit)
    ]
    return _("Limits by brand or date also apply: {limits}", limits=told) if told else ""


def _special(limit: Limit) -> bool:
    return bool(limit.brand or limit.since)
