"""Choices that may be left empty."""

from collections.abc import Sequence

import streamlit as st


def optional(
    label: str, names: Sequence[str], chosen: str | None, without: str, width: int = 210, key: str | None = None
) -> str | None:
    """A select box whose first entry, shown as `without`, gives None."""
    options = ["", *names]
    index = options.index(chosen) if chosen in options else 0
    return st.selectbox(label, options, index, lambda name: name or without, key, width=width) or None
