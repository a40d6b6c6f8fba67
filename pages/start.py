"""The start page: what do you want to do? It draws without polars or any model library."""

import streamlit as st

from steadyline.messages import _
from steadyline.sources.cases import CASES
from steadyline.ui import session
from steadyline.ui.text import md

st.header(_("What do you want to do?"), anchor=False)
st.caption(_("From a plant export to a model, a set-point and a report. Your data stays on this computer."))

wishes = {
    "steam": (":material/sort:", _("Find what moves a quality value")),
    "redrying": (":material/model_training:", _("Predict a quality value")),
    "line": (":material/account_tree:", _("See how settings act along a line")),
    "balance": (":material/balance:", _("Find material losses")),
    "dryer": (":material/rocket_launch:", _("Start every batch the same way")),
}
cells = (cell for _row in range(2) for cell in st.columns(3, border=True))

with next(cells):
    st.markdown(f"##### :primary[:material/upload_file:] {_('Work on my own data')}", anchors=False)
    with st.container(height="stretch"):
        st.markdown(_("A CSV or Excel export from the historian or the MES, as it is, or a database."))
    if st.button(_("Open your own data"), type="primary", width="stretch"):
        session.to_new_data()

for (name, case), cell in zip(CASES.items(), cells, strict=True):
    icon, wish = wishes[name]
    with cell:
        st.markdown(f"##### :primary[{icon}] {wish}", anchors=False)
        with st.container(height="stretch"):
            st.markdown(md(case.description))
        if st.button(md(case.title), icon=":material/science:", key=f"case.{name}", width="stretch"):
            from steadyline.workflow.samples import open_sample

            session.open_project(open_sample(name))
            st.switch_page(session.page_path(case.page))

st.caption(_("Each example opens as a project of its own, with its choices made: press the green button there."))
