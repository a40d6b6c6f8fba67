"""Network: which tag drives which, stage by stage."""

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
if st.button(_("Learn the network"), type="primary", disabled=work.busy(project, "network")):
    work.launch(project, settings, data)


def to_optimise() -> None:
    st.page_link(session.page_path("optimise"), label=_("Next: find the set-points"), icon=":material/arrow_forward:")


coming = _("You will get a map of which tag acts on which, and by how much. Naming the stages makes it surer.")
if run := work.follow(project, "network", coming):
    from steadyline.ui.network_view import graph_tab

    results.say_if_outdated(run, data)
    results.show_run(
        run, {_("Network"): partial(graph_tab, run)}, to_optimise if "model.zip" in run.load().files else None
    )
