"""Small choices that several pages offer."""

from collections.abc import Mapping, Sequence
from typing import Literal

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


def view(label: str, titles: Mapping[str, str], key: str, persist: Literal["session"] | None = None) -> str:
    """A switch between views, which opens on the first. Only a screen reader gets `label`."""
    return st.segmented_control(
        label,
        list(titles),
        default=next(iter(titles)),
        required=True,
        format_func=titles.__getitem__,
        key=key,
        label_visibility="collapsed",
        persist_state=persist,
    )


def date_order(label: str, unsaid: str, key: str) -> bool | None:
    """Whether the day comes first in a date. None, shown as `unsaid`, leaves it to the reader."""
    orders = {"": unsaid, "day": _("Day first"), "month": _("Month first")}
    return DAY_FIRST[st.selectbox(label, list(orders), 0, orders.__getitem__, key, width=260)]
