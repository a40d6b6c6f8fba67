"""Balance: which batches lost more than they should, and at which stage."""

from functools import partial

import streamlit as st

from steadyline.messages import _
from steadyline.ui import page, results, work
from steadyline.ui.balance_plan import plan_ahead
from steadyline.ui.balance_stages import stages_editor
from steadyline.ui.text import errors_shown
from steadyline.workflow.balance import Settings

page.heading(_("Material balance"), _("Which batches lost more than they should, and at which stage."))
project, data = page.need_data("balance")
earlier = project.runs("balance")

with st.expander(_("Stages"), expanded=not earlier):
    line = stages_editor(project, data)

with st.container(horizontal=True, vertical_alignment="center"):
    go = st.button(_("Check the balance"), type="primary", disabled=not line.stages or work.busy(project, "balance"))
    with st.popover(_("Refitting"), icon=":material/tune:"):
        st.caption(_("Once you add batches on the Data page, they are checked against the models in use."))
        refit_after = st.number_input(
            _("Refit after this many new batches"),
            10,
            10_000,
            project.get("balance.refit_after", Settings.refit_after),
            key="balance.refit",
        )
        accept_shift = st.checkbox(
            _("Accept the latest level: the scale was calibrated, or the process changed"), key="balance.accept"
        )
        afresh = st.checkbox(_("Learn afresh, without the models in use"), key="balance.afresh")
    if not line.stages:
        page.sample_button("balance")

if go:
    with errors_shown():
        line.check()
        project.put(**{"balance.refit_after": refit_after})
        models = earlier[0].load().facts["models"] if earlier and not afresh else []
        work.launch(project, Settings(line.stages, line.batch, line.brand, models, refit_after, accept_shift), data)

if run := work.follow(project, "balance"):
    results.say_if_outdated(run, data)
    results.show_run(run, {_("Plan ahead"): partial(plan_ahead, run)})
