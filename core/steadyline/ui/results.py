"""A stored run on a page: the verdict, its downloads, then the report's own sections as tabs."""

from collections.abc import Callable, Iterable, Mapping

import polars as pl
import streamlit as st

from steadyline.messages import _
from steadyline.project import Run
from steadyline.report.document import Block, Chart, Figures, Table, Text, sections
from steadyline.ui import scrolling
from steadyline.ui.downloads import downloads
from steadyline.ui.text import md

_TABLE_ROWS = 5000


def show_run(
    run: Run, more: Mapping[str, Callable[[], None]] | None = None, onward: Callable[[], None] | None = None
) -> None:
    """`more` adds or replaces tabs, by title, with widgets of their own. `onward` draws the way to the next step."""
    result = run.load()
    with st.container(key="result"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(md(f"{run.name} · {run.created[:16]}"), width="stretch")
            downloads(run)
            if onward:
                onward()
        show_blocks([Text(str(result.verdict), "good" if result.good else "warning")])
        _show_tabs(run, more or {})
        if (started := st.session_state.get(f"job.{run.kind}")) and run.id >= started:  # ids sort by age
            scrolling.bring_into_view("result", run.id)


def _show_tabs(run: Run, more: Mapping[str, Callable[[], None]]) -> None:
    """Only the open tab is drawn."""
    result = run.load()
    parts = {section.title: section.blocks for section in sections(result)}
    if result.notes:
        parts[_("Notes")] = [Text(str(note)) for note in result.notes]
    titles = list(dict.fromkeys([*parts, *more]))
    for title, tab in zip(
        titles, st.tabs([md(t) for t in titles], key=f"tabs.{run.id}", on_change="rerun"), strict=True
    ):
        if tab.open:
            with tab:
                if title in more:
                    more[title]()
                else:
                    show_blocks(parts[title])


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


def show_table(frame: pl.DataFrame) -> None:
    shown = frame.head(_TABLE_ROWS)
    floats = [series for series in shown if series.dtype.is_float()]
    formats = {series.name: st.column_config.NumberColumn(format=_number_format(series)) for series in floats}
    st.dataframe(shown, hide_index=True, column_config=formats, placeholder="")
    if frame.height > _TABLE_ROWS:
        st.caption(_("The first {shown:,} of {rows:,} rows.", shown=_TABLE_ROWS, rows=frame.height))


def _number_format(series: pl.Series) -> str:
    largest = series.abs().max()
    return "%.1f" if isinstance(largest, float) and largest >= 10_000 else "%.5g"


def _title(title: str) -> None:
    if title:
        st.markdown(f"##### {md(title)}", anchors=False)
