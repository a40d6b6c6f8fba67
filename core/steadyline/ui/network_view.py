"""The graph on the page: picking a node shows what acts on it."""

from typing import Any

import polars as pl
import streamlit as st

from steadyline.charts.network import PICK, graph, is_wide
from steadyline.messages import _
from steadyline.project import Run
from steadyline.report.network import influences, legend
from steadyline.ui import session
from steadyline.ui.results import show_blocks
from steadyline.ui.text import md


def graph_tab(run: Run) -> None:
    result = run.load()
    nodes, edges = result.tables["nodes"], result.tables["edges"]
    picker, chart = f"network.node.{run.id}", f"network.graph.{run.id}"

    def clicked(event: Any) -> None:
        points = event["selection"][PICK]
        st.session_state[picker] = points[0].get("name") if points else None

    picked = st.session_state.get(picker)
    left, right = (st.container(), st.container()) if is_wide(nodes, edges) else st.columns([2, 1])
    with left:
        st.altair_chart(
            graph(nodes, edges, picked), width="stretch", key=chart, on_select=session.with_value(chart, clicked)
        )
        st.caption(legend())
    with right:
        st.selectbox(
            _("Influences on"), nodes["name"].to_list(), None, key=picker, placeholder=_("Click a tag, or choose one")
        )
        if shown := picked or next(iter(nodes.filter(role="target")["name"]), None):
            show_blocks(influences(result, shown))
            if effects := edges.filter(pl.col("from") == shown)["to"].to_list():
                st.caption(md(_("It acts on {names}.", names=effects)))
