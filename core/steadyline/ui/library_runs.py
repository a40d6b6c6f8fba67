"""The list of a project's runs: open, rename, delete, and compare side by side."""

from collections.abc import Sequence

import streamlit as st

from steadyline.messages import _
from steadyline.project import Run
from steadyline.ui import results, scrolling, session
from steadyline.ui.text import md

_OPEN = "library.open"
_LISTED, _UNSCROLLED = 40, 4
_MOST_COMPARED = 4


def browse(runs: Sequence[Run]) -> None:
    opened = next((run for run in runs if run.id == st.session_state.get(_OPEN)), runs[0])
    found = runs
    if len(runs) > _UNSCROLLED:
        label = _("Search names, verdicts and dates")
        words = st.text_input(label, placeholder=label, label_visibility="collapsed", key="library.search", width=380)
        found = [run for run in runs if words.casefold() in f"{run.name} {run.verdict} {run.created}".casefold()]
    with st.container(border=True, height=270 if len(found) > _UNSCROLLED else "content"):
        for run in found[:_LISTED]:
            _row(run, run == opened)
        if len(found) > _LISTED or not found:
            st.caption(
                _("{shown} of {all} runs are listed. Search for the others.", shown=len(found[:_LISTED]), all=len(runs))
            )
    results.show_run(opened)
    if _OPEN in st.session_state:
        scrolling.bring_into_view("result", f"opened.{opened.id}")


def compare(runs: Sequence[Run]) -> None:
    from steadyline.report import side_by_side

    if len(runs) < 2:
        st.info(_("Comparing needs at least two runs."), icon=":material/info:")
        return
    by_id = {run.id: run for run in runs}
    names = {run.id: f"{run.name} · {run.created[5:]}" for run in runs}
    alike = next((same for run in runs if len(same := [r for r in runs if r.kind == run.kind]) > 1), runs)
    chosen = st.multiselect(
        _("Runs to compare"),
        list(names),
        [run.id for run in alike[:2]],
        names.__getitem__,
        max_selections=_MOST_COMPARED,
        placeholder=_("Choose two to four runs"),
        key="library.compared",
    )
    if len(chosen) < 2:
        return
    loaded = {f"({number}) {by_id[key].name}": by_id[key].load() for number, key in enumerate(chosen, 1)}
    results.show_blocks(side_by_side.scores(loaded))
    for column, (name, result) in zip(st.columns(len(loaded), border=True), loaded.items(), strict=True):
        with column:
            st.markdown(f"**{md(name)}**")
            results.show_blocks(side_by_side.glance(result))
    results.show_blocks(side_by_side.differences(loaded))


def _row(run: Run, opened: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        with st.container(gap=None):
            st.markdown(f"**{md(run.name)}** :gray[· {md(run.created[:16])}]")
            st.caption(md(run.verdict))
        st.button(
            _("Open"), key=f"open.{run.id}", disabled=opened, on_click=st.session_state.update, args=({_OPEN: run.id},)
        )
        if st.button(_("Rename"), key=f"rename.{run.id}", type="tertiary", icon=":material/edit:"):
            st.dialog(_("Rename this run"))(session.localised(_rename))(run)
        if st.button(_("Delete"), key=f"delete.{run.id}", type="tertiary", icon=":material/delete:"):
            st.dialog(_("Delete this run?"))(session.localised(_delete))(run)


def _rename(run: Run) -> None:
    with st.form("library.rename", border=False):
        name = st.text_input(_("Name"), str(run.name), max_chars=200, key=f"library.name.{run.id}").strip()
        if st.form_submit_button(_("Save"), type="primary"):
            if name and run.path.exists():  # another tab may have deleted it
                run.rename(name)
            st.rerun()


def _delete(run: Run) -> None:
    if confirmed(_("“{name}” will be deleted for good, with its files and any model.", name=run.name)):
        if run.path.exists():
            run.delete()
        st.rerun()


def confirmed(warning: str) -> bool:
    """The body of a dialog that asks before deleting."""
    st.markdown(md(warning))
    with st.container(horizontal=True):
        delete = st.button(_("Delete for good"), type="primary")
        if st.button(_("Keep it")):
            st.rerun()
    return delete
