"""Tabs of which only the open one is drawn."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    from streamlit.elements.lib.mutable_tab_container import TabContainer


def lazy_tabs(titles: Sequence[str], key: str) -> Sequence["TabContainer"]:
    """Streamlit knows the open tab by its title, so its place is carried over a change of language."""
    before, opened = st.session_state.get(f"{key}.titles", ()), st.session_state.get(key)
    if opened in before and tuple(titles) != before and len(before) == len(titles):
        st.session_state[key] = titles[before.index(opened)]
    st.session_state[f"{key}.titles"] = tuple(titles)
    return st.tabs(titles, key=key, on_change="rerun")
