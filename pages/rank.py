"""Rank: which inputs move the target, after how long, and how many of them a model needs."""

from dataclasses import asdict

import streamlit as st

from steadyline.messages import _
from steadyline.ui import page, results, work
from steadyline.ui.rank_next import study_tab, take_top
from steadyline.workflow.rank import MOST_LAG, Settings

page.heading(_("Rank"), _("Find which inputs move a target, and how long each takes to act."))
project, data = page.need_data("steam")
if not data.tags:
    page.lacks(_("The data has no numeric column to explain."), "data", _("Data"))

saved = Settings(**project.get("rank", {"target": ""}))
targets = [name for name in data.with_role("target") if name in data.tags]
usual = saved.target if saved.target in (targets or data.tags) else next(iter(targets), None)

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    target = st.selectbox(
        _("Target"),
        data.tags,
        None if usual is None else data.tags.index(usual),
        placeholder=_("Choose the value to explain"),
        width=270,
        key="rank.target",
    )
    start = st.button(_("Rank the inputs"), type="primary", disabled=target is None or work.busy(project, "rank"))
    with st.popover(_("Expert settings")):
        unordered = st.checkbox(
            _("The rows have no order"),
            project.get("unordered", False),
            help=_("Tick this for separate trials or samples. No dead times are then looked for."),
            key="rank.unordered",
        )
        longest = st.number_input(
            _("Longest dead time (rows)"), 0, MOST_LAG, saved.longest_lag, disabled=unordered, key="rank.longest"
        )
        sweep = st.checkbox(
            _("Try several learning rates, tree counts and depths first"), saved.sweep, key="rank.sweep"
        )

if start and target is not None:
    settings = Settings(target, unordered=unordered, longest_lag=longest, sweep=sweep)
    project.put(rank=asdict(settings), unordered=unordered)
    work.launch(project, settings, data)

coming = _("You will get the inputs in order of influence, each with its dead time. It takes a few seconds.")
if run := work.follow(project, "rank", coming):
    result = run.load()
    if result.data["fingerprint"] == data.fingerprint:
        with controls:
            take_top(project, data, result)
        results.show_run(run, {_("How many inputs?"): lambda: study_tab(project, data, result)})
    else:
        st.info(_("The data has changed since this ranking. Rank the inputs again."), icon=":material/info:")
        results.show_run(run)
