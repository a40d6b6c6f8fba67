"""Where a study's trials run."""

import streamlit as st

from steadyline.messages import _
from steadyline.project import Project
from steadyline.ui.choices import remember


def scheduler_field(project: Project) -> str:
    address = st.text_input(
        _("Dask scheduler"),
        project.get("scheduler") or "",
        placeholder="tcp://host:8786",
        key="models.scheduler",
        help=_("Leave it empty to use this computer. With an address, the data is sent to that cluster."),
    ).strip()
    remember(project, {"scheduler": address})
    return address
