"""A stored run on a page: the verdict, its downloads, then the report's own sections as tabs."""

from collections.abc import Callable, Iterable, Mapping

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.messages import _
from steadyline.project import Run
from steadyline.report.document import Block, Chart, Figures, Table, Text, sections, verdict
from steadyline.ui import scrolling
from steadyline.ui.downloads import downloads
from steadyline.ui.tables import show_table
from steadyline.ui.tabs import lazy_tabs
from steadyline.ui.text import md


def show_run(
    run: Run, more: Mapping[str, Callable[[], None]] | None = None, onward: Callable[[], None] | None = None
) -> None:
    """`more` adds or replaces tabs, by title, with widgets of their own. `onward` draws the way to the next step."""
    result = run.load()
    with st.container(key="result"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.caption(md(f"{run.created[:16]} · {run.name}"), width="stretch", wrap=False)
            downloads(run)
            if onward:
                onward()
        show_blocks([verdict(result)])
        _show_tabs(run, more or {})
        if (started := st.session_state.get(f"job.{run.kind}")) and run.id >= started:  # ids sort by age
            scrolling.bring_into_view("result", run.id)


def say_if_outdated(run: Run, data: Dataset) -> None:
    if run.load().data["fingerprint"] != data.fingerprint:
        st.info(_("The data has changed since the result below was made."), icon=":material/info:")


def _show_tabs(run: Run, more: Mapping[str, Callable[[], None]]) -> None:
    """Only the open tab is drawn."""
    result = run.load()
    parts = {section.title: section.blocks for section in sections(result)}
    notes = {_("Notes"): [Text(str(note)) for note in result.notes]} if result.notes else {}
    titles = list(dict.fromkeys([*parts, *more, *notes]))
    for title, tab in zip(titles, lazy_tabs([md(title) for title in titles], f"tabs.{run.id}"), strict=True):
        if tab.open:
            with tab:
                if title in more:
                    more[title]()
                else:
                    show_blocks(notes.get(title) or parts[title])


def show_blocks(blocks: Iterable[Block]) -> None:
    for block in blocks:
        match block:
            case Text(text, "good"):
                st.success(md(text), icon=":material/check_circle:")
            case Text(text, "warning"):
                st.warning(md(text), icon=":material/warning:")
            case Text(text, "note"):
                st.caption(md(text))
            case Text(text, "code"):
                st.code(text, language=None, wrap_lines=True)
            case Text(text):
                st.markdown(md(text))
            case Figures(values):
                with st.container(horizontal=True):
                    for label, value in values.items():
                        st.metric(md(label), md(value), border=True)
            case Table(title):
                _title(title)
                show_table(block.labelled())
            case Chart(title, draw, caption):
                _title(title)
                st.altair_chart(draw(), width="stretch")
                if caption:
                    st.caption(md(caption))


def _title(title: str) -> None:
    if title:
        st.markdown(f"##### {md(title)}", anchors=False)
