"""Streamlit's own words are English only, so a style covers them with ours."""

import streamlit as st

from steadyline.messages import _


def translate() -> None:
    words = {
        '[data-testid="stFileUploaderDropzone"] button p': _("Choose files"),
        '[data-testid="stFileUploaderDropzoneInstructions"] span': _("or drop them here"),
        '[data-key="__select_all__"] > div': _("Select all"),
        '[data-key="__select_matches__"] > div': _("Select all that match"),
        '[role="listbox"][data-empty] span': _("Nothing matches"),
    }
    rules = (
        f'{part} {{ font-size: 0; }} {part}::after {{ content: "{text}"; font-size: 0.9rem; }}'
        for part, text in words.items()
    )
    st.html(f"<style>{' '.join(rules)}</style>")
