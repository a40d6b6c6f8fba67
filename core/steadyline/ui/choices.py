"""Keeping what the user has chosen or typed, before any button is pressed."""

from collections.abc import Mapping
from typing import TypeVar

import streamlit as st

from steadyline.messages import from_json, to_json
from steadyline.project import Project
from steadyline.ui import session

T = TypeVar("T")


def remember(project: Project, choices: Mapping[str, object]) -> None:
    """Store those that have changed in this tab, so that an idle tab does not undo the choices made in another."""
    drawn = st.session_state.setdefault("choices.drawn", {})
    plain = from_json(to_json(choices))
    changed = {
        key: value
        for key, value in plain.items()
        if (value or None) != (project.get(key) or None) and (key not in drawn or value != drawn[key])
    }
    drawn.update(plain)
    if changed:
        project.put(**changed)


def draft(name: str, stored: T) -> tuple[str, T]:
    """The key and the content for a table that rows can be added to.

    Such a table holds its edits as changes to the content that it opened with, and drops them if its headings change.
    So the content stays fixed while the table is shown, and is `stored` again whenever the table is new.
    """
    key, content = f"{name}.{session.language()}", f"{name}.draft"
    if key not in st.session_state or content not in st.session_state:
        st.session_state[content] = stored
    return key, st.session_state[content]
