"""Choices that may be left empty."""

from collections.abc import Sequence

import streamlit as st

from steadyline.messages import _

DAY_FIRST = {"": None, "day": True, "month": False}


def optional(
    label: str, names: Sequence[str], chosen: str | None, without: str, width: int = 210, key: str | None = None
) -> str | None:
    """A select box whose first entry, shown as `without`, gives None."""
    options = ["", *names]
    index = options.index(chosen) if chosen in options else 0
    return st.selectbox(label, options, index, lambda name: name or without, key, width=width) or None


def date_order(label: str, unsaid: str, key: str) -> bool | None:
    """Whether the day comes first in a date. None, shown as `unsaid`, leaves it to the reader."""
    orders = {"": unsaid, "day": _("Day first"), "month": _("Month first")}
    return DAY_FIRST[st.selectbox(label, list(orders), 0, orders.__getitem__, key, width=260)]
