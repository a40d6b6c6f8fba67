"""Bringing progress or a new result into view, where the form above it fills a small screen."""

import json

import streamlit as st

_SHOWN = "scrolling.shown"
_SCRIPT = """<script>/* %s */ setTimeout(() => {
  const part = document.querySelector(%s);
  if (part && part.getBoundingClientRect().top > 0.35 * innerHeight) part.scrollIntoView();
}, 200)</script>"""


def bring_into_view(key: str, occasion: str) -> None:
    """Scroll to the container with this `key`, once for each `occasion`, unless it begins high in the window."""
    shown = st.session_state.setdefault(_SHOWN, set())
    if (key, occasion) not in shown:
        shown.add((key, occasion))
        st.html(_SCRIPT % (occasion, json.dumps(f".st-key-{key}")), unsafe_allow_javascript=True)
