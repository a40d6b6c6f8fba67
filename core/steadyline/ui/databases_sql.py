"""The SQL form: connect, pick a table or type a query, preview and load."""

import streamlit as st

from steadyline.messages import _
from steadyline.sources import sql
from steadyline.ui.databases_loading import PREVIEW_ROWS, preview_or_load, remembered
from steadyline.ui.pickers import date_order
from steadyline.workflow.read_sql import Settings


def form() -> None:
    before = remembered("sql")
    with st.form("sql", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input(
            _("Database address"),
            before.get("url", ""),
            placeholder="postgresql://user@server/mes",
            help=_("A SQLAlchemy URL. For a SQLite file: `sqlite:///C:/data/mes.db`"),
            key="form.sql.url",
        )
        password = st.text_input(_("Password"), type="password", width=220, key="form.sql.password")
        connected = "sql.connected" in st.session_state
        if st.form_submit_button(_("Connect"), type="secondary" if connected else "primary", key="sql.connect"):
            st.session_state.pop("sql.connected", None)
            st.session_state["sql.connected"] = text, password, sql.tables(sql.address(text, password))
            st.rerun()
    if not connected:
        st.caption(_("Steadyline only reads from the database, and never stores the password."))
        return
    text, password, tables = st.session_state["sql.connected"]
    url = sql.address(text, password)
    with st.container(horizontal=True):
        table = st.selectbox(_("Table"), list(tables), placeholder=_("None"), key="sql.table")
        day_first = date_order(_("Dates kept as text"), _("Work it out"), "sql.day_first")
    earlier = (
        before.get("query") if before.get("url") == sql.public(url) and table == next(iter(tables), None) else None
    )
    query = st.text_area(_("Query"), earlier or tables.get(table, ""), key=f"sql.query.{table}")
    preview_or_load(
        table or "SQL",
        Settings(text, query, password, day_first),
        lambda: sql.query_frame(url, query, limit=PREVIEW_ROWS),
    )
