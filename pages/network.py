"""Network: which tag drives which, stage by stage."""

from dataclasses import replace
from functools import partial

import streamlit as st

from steadyline.messages import _
from steadyline.ui import page, results, session, work
from steadyline.ui.network_form import form

page.heading(_("Network"), _("See what drives each key parameter, stage by stage."))
project, data = page.need_data("line")
if len(data.tags) < 2:
    page.lacks(_("A network needs at least two different numeric tags that vary."), "data", _("Data"))

settings = form(project, data)
actions = st.container(horizontal=True, vertical_alignment="center")
start = actions.button(_("Learn the network"), type="primary", disabled=work.busy(project, "network"))

if start:
    roles = project.get("roles", {}) | settings.roles
    project.put(network=replace(settings, roles={}), roles=roles, unordered=settings.unordered)
    work.launch(project, settings, data)

if run := work.follow(project, "network"):
    from steadyline.ui.network_view import graph_tab

    result = run.load()
    if result.data["fingerprint"] != data.fingerprint:
        st.info(_("The data has changed since this network was learnt."), icon=":material/info:")
    if "model.zip" in result.files:
        actions.page_link(
            session.page_path("optimise"), label=_("Next: find the set-points"), icon=":material/arrow_forward:"
        )
    results.show_run(run, {_("Network"): partial(graph_tab, run)})
