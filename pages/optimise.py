"""Optimise: what to set so that the key parameters meet their aims."""

import streamlit as st

from steadyline.messages import _, from_json, to_json
from steadyline.ui import page, pickers, results, session, stored_models, work

page.heading(_("Optimise"), _("Find the smallest change of the settings that puts the key parameters on target."))
project, data = page.need_data("line")
models = stored_models.listed(project.runs())
if not models:
    st.info(_("This page needs a model. Learn a network, or train any other model."), icon=":material/info:")
    st.page_link(session.page_path("network"), label=_("Learn the network"), icon=":material/arrow_forward:")
    st.page_link(session.page_path("models"), label=_("Train a model"), icon=":material/arrow_forward:")
    st.stop()

from steadyline.ui.optimise_form import form, remember, stored_model  # noqa: E402 (loads ONNX Runtime)

top = st.container(horizontal=True, vertical_alignment="bottom")
path = top.selectbox(_("Model"), list(models), format_func=models.__getitem__, key="optimise.model", width=420)
with top:
    mode = pickers.view(_("View"), {"advice": _("Advice"), "whatif": _("What if")}, "optimise.view")
model = stored_model(path)
settings = form(project, data, model, path, folded=mode == "whatif" or bool(project.runs("optimise")))
ready = bool(settings.aims and settings.adjust)
if mode == "advice" and top.button(
    _("Find the settings"), type="primary", disabled=not ready or work.busy(project, "optimise")
):
    remember(project, settings)
    work.launch(project, settings, data)

if not settings.aims:
    st.info(_("Under “Aim at”, choose the tags to bring on target."), icon=":material/info:")
elif not settings.adjust:
    st.info(_("Under “By adjusting”, choose the tags that an operator can set."), icon=":material/info:")
elif mode == "whatif":
    from steadyline.ui.optimise_whatif import what_if

    what_if(model, data, settings)
elif run := work.follow(project, "optimise"):
    asked = run.load()
    if asked.settings != from_json(to_json(settings)) or asked.data["fingerprint"] != data.fingerprint:
        st.info(_("The advice below is for an earlier question. Find the settings again."), icon=":material/info:")
    results.show_run(run)
