"""The Delays tab of the Explore page."""

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.explore.views import main_tag
from steadyline.messages import _
from steadyline.project import Project
from steadyline.ui import results, work
from steadyline.ui.explore_choices import one
from steadyline.workflow.delays import Settings
from steadyline.workflow.rank import MOST_LAG


def show_delays(project: Project, data: Dataset) -> None:
    left, middle, right = st.columns([2, 1, 1], vertical_alignment="bottom")
    with left:
        target = one(project, "tag", _("How long does each tag take to move"), data.tags, main_tag(data))
    longest = middle.number_input(
        _("Longest dead time (rows)"), 1, MOST_LAG, Settings.longest_lag, key="explore.longest"
    )
    if right.button(_("Find the delays"), type="primary", disabled=work.busy(project, "delays")):
        work.launch(project, Settings(target, longest), data)
    run = work.follow(project, "delays")
    if run and run.load().data["fingerprint"] == data.fingerprint:
        results.show_run(run)
