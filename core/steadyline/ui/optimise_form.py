"""The question for the adviser: which model, what to reach, and what may be moved."""

from dataclasses import asdict
from functools import lru_cache
from typing import Any, Literal

import polars as pl
import streamlit as st

from steadyline.dataset import Dataset
from steadyline.export.modelfile import load_model
from steadyline.messages import _
from steadyline.optimise.question import MOST_SETTINGS, Aim, Setting
from steadyline.optimise.response import choices
from steadyline.project import Project
from steadyline.runtime.model import Model
from steadyline.workflow.optimise import Settings

stored_model = lru_cache(maxsize=2)(load_model)  # a run's files never change


def form(project: Project, data: Dataset, model: Model, path: str, folded: bool) -> Settings:
    places = {name: place for place, name in enumerate(data.names)}
    aimable, movable = (sorted(names, key=lambda name: places.get(name, len(places))) for names in choices(model))
    saved_aims, saved_limits = project.get("aims", {}), project.get("adjust", {})
    aimed = [name for name in saved_aims if name in aimable] or model.targets
    moved = [name for name in saved_limits or data.with_role("adjustable") if name in movable][:MOST_SETTINGS]
    with st.expander(_("Targets and limits"), expanded=not (folded and moved)):
        targets = st.multiselect(_("Aim at"), aimable, aimed, placeholder=_("Choose tags"), key=f"aims.{path}")
        aims = _aims(targets, saved_aims, data)
        movable = [name for name in movable if name not in targets]
        names = st.multiselect(
            _("By adjusting"),
            movable,
            [name for name in moved if name in movable],
            placeholder=_("Choose what an operator can set"),
            key=f"adjust.{path}",
        )
    settings, today = [Setting(name) for name in names], {}
    if aims and names:
        with st.expander(_("Bounds, known directions and today's conditions")):
            settings = _settings(names, targets, saved_limits)
            today = _today([name for name in movable if name in data], data)
    return Settings(path, aims, settings, today)


def remember(project: Project, settings: Settings) -> None:
    aims, adjust = ({each.name: asdict(each) for each in chosen} for chosen in (settings.aims, settings.adjust))
    project.put(aims=aims, adjust=adjust)


def _edit(rows: list[dict[str, Any]], labels: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """A table of numbers beside fixed names. Its key holds the names, so that an edit never moves to another row.

    What was typed is kept by name, and so outlasts a change of the rows and a visit to another page.
    """
    typed = st.session_state.setdefault(f"optimise.typed.{key}", {})
    rows = [row | typed.get(row["name"], {}) for row in rows]
    schema = {
        field: pl.Float64 if isinstance(label, str) and field != "name" else pl.String
        for field, label in labels.items()
    }
    config = {
        field: st.column_config.NumberColumn(label, format="%.6g") if schema[field] == pl.Float64 else label
        for field, label in labels.items()
    }
    edited: pl.DataFrame = st.data_editor(
        pl.DataFrame(rows, schema=schema),
        hide_index=True,
        disabled=["name", "last"],
        column_config=config,
        placeholder="",
        row_height=28,
        key=f"optimise.{key}.{[row['name'] for row in rows]}.{list(labels)}",
    )
    for before, row in zip(rows, edited.to_dicts(), strict=True):
        typed.setdefault(row["name"], {}).update({k: value for k, value in row.items() if value != before.get(k)})
    return edited.to_dicts()


def _aims(targets: list[str], saved: dict[str, Any], data: Dataset) -> list[Aim]:
    """A new aim opens at the tag's median."""
    if not targets:
        return []
    rows = [
        {"name": name, "last": _last(data, name)} | saved.get(name, {"value": _usual(data, name)}) for name in targets
    ]
    labels = {
        "name": _("Key parameter"),
        "last": _("Last reading"),
        "value": _("Target"),
        "low": _("Lower limit"),
        "high": _("Upper limit"),
    }
    return [Aim(row["name"], row["value"], row["low"], row["high"]) for row in _edit(rows, labels, "aims")]


def _settings(names: list[str], targets: list[str], saved: dict[str, Any]) -> list[Setting]:
    st.caption(_("Empty bounds mean the range of the data. If you know what raising a setting does, say so."))
    signs: dict[str, Literal[-1, 1]] = {"raises": 1, "lowers": -1}
    shown = {"raises": _("Raises"), "lowers": _("Lowers")}
    words = {sign: word for word, sign in signs.items()}
    fields = {f"sign{i}": target for i, target in enumerate(targets)}
    labels: dict[str, Any] = {
        "name": _("Setting"),
        "low": _("Lowest"),
        "high": _("Highest"),
        "largest_move": _("Largest move"),
    }
    labels |= {
        field: st.column_config.SelectboxColumn(
            _("Effect on {name}", name=target), options=list(signs), format_func=lambda sign: shown[str(sign)]
        )
        for field, target in fields.items()
    }
    rows = []
    for name in names:
        earlier = saved.get(name, {"name": name, "signs": {}})
        rows.append(earlier | {field: words.get(earlier["signs"].get(target)) for field, target in fields.items()})
    return [
        Setting(
            row["name"],
            row["low"],
            row["high"],
            row["largest_move"],
            {target: signs[row[field]] for field, target in fields.items() if row[field] in signs},
        )
        for row in _edit(rows, labels, f"settings.{targets}")
    ]


def _today(names: list[str], data: Dataset) -> dict[str, float]:
    st.caption(_("Today's conditions are those of the data's last row. Type over any that differ."))
    rows = [{"name": name, "last": _last(data, name)} for name in names]
    edited = _edit(rows, {"name": _("Tag"), "last": _("Last reading"), "value": _("Today")}, "today")
    return {row["name"]: row["value"] for row in edited if row["value"] is not None}


def _last(data: Dataset, name: str) -> Any:
    return data[name].cast(pl.Float64, strict=False).last(ignore_nulls=True) if name in data else None


def _usual(data: Dataset, name: str) -> float | None:
    median = data[name].median() if name in data else None
    return float(f"{median:.4g}") if isinstance(median, float) else None
