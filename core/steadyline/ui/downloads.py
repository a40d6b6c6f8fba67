"""The download buttons of a run."""

import streamlit as st

from steadyline.messages import _
from steadyline.project import Run
from steadyline.ui.text import md


def downloads(run: Run) -> None:
    with st.container(horizontal=True):
        for name, content in run.load().files.items():
            model = name == "model.zip"
            st.download_button(
                _("Download model") if model else md(name),
                content,
                name,
                type="primary" if model else "secondary",
                icon=":material/download:",
                on_click="ignore",
                key=f"download.{run.id}.{name}",
            )
