"""Pickers that remember their choice in the project."""

from typing import Any

import streamlit as st

from steadyline.messages import _
from steadyline.project import Project
from steadyline.ui import session


def _remembering(project: Project, name: str) -> dict[str, Any]:
    key = f"explore.{name}"
    return {"key": key, "on_change": session.with_value(key, lambda value: project.put(**{key: value}))}


def one(project: Project, name: str, label: str, options: list[str], default: str | None) -> str:
    stored = project.get(f"explore.{name}")
    index = next((options.index(each) for each in (stored, default) if each in options), 0)
    chosen: str = st.selectbox(label, options, index, **_remembering(project, name))
    return chosen


def one_or_none(project: Project, name: str, label: str, options: list[str]) -> str | None:
    if not options:
        return None
    return (
        st.selectbox(
            label,
            ["", *options],
            ["", *options].index(stored) if (stored := project.get(f"explore.{name}")) in options else 0,
            lambda option: option or _("None"),
            **_remembering(project, name),
        )
        or None
    )


def several(project: Project, name: str, label: str, options: list[str], default: list[str], most: int) -> list[str]:
    stored = [each for each in project.get(f"explore.{name}", []) if each in options]
    return st.multiselect(
        label,
        options,
        stored or default,
        max_selections=most,
        placeholder=_("Choose one or more"),
        **_remembering(project, name),
    )
