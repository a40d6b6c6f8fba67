"""The InfluxDB form: connect, browse, preview and load; or send the open export to the server."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Any, TypeVar
from zoneinfo import available_timezones

import streamlit as st

from steadyline.messages import _, duration
from steadyline.sources import influx_read
from steadyline.sources.influx import Client, Connection
from steadyline.sources.influx_query import Aggregate, Selection
from steadyline.sources.influx_write import proposed_tags
from steadyline.ui import pickers, session, work
from steadyline.ui.databases_loading import PREVIEW_ROWS, preview_or_load, remembered
from steadyline.ui.text import md
from steadyline.workflow import read_influx, write_influx

T = TypeVar("T")
_CONNECTION, _SEEN = "keep.influx.connection", "keep.influx.seen"
_INTERVALS = (0, 1, 10, 30, 60, 300, 900, 3600, 86400)
_FILTERS = 6


def form() -> None:
    if (server := connect()) is None:
        return
    ways = {"browse": _("Browse"), "query": _("Type a query"), "write": _("Send this project's data")}
    way = pickers.view("InfluxDB", ways, "influx.way")
    if way == "write":
        _write(server)
        return
    row = st.container(horizontal=True)
    with row:
        connection = pick_database(server)
    if connection is None:
        return
    if way == "query":
        example = 'SELECT mean(*) FROM "dryer" WHERE time > now() - 7d GROUP BY time(1m)'
        selection = Selection(query=st.text_area(_("Query"), placeholder=example, key="influx.query") or " ")
    else:
        with row:
            chosen = pick_measurement(connection)
        if chosen is None:
            return
        selection = _narrow(connection, chosen)
    preview_or_load(
        selection.measurement or connection.database,
        read_influx.Settings(connection, selection),
        lambda: influx_read.read(Client(connection), selection, limit=PREVIEW_ROWS).to_frame(),
    )


def connect() -> Connection | None:
    """The server that this tab has signed in to. The password stays in memory."""
    known: Connection | None = st.session_state.get(_CONNECTION)
    before = known or Connection(**remembered("influx"))
    title = _("Connected to {url}", url=known.url.partition("//")[2]) if known else _("Connect to InfluxDB")
    with st.expander(md(title), expanded=known is None), st.form("influx", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            url = st.text_input(_("Address"), before.url, key="form.influx.url")
            user = st.text_input(_("User"), before.user, key="form.influx.user")
            password = st.text_input(_("Password or token"), type="password", key="form.influx.password")
            zones = _once(("zones",), lambda: sorted({*available_timezones(), before.zone}))
            zone = st.selectbox(_("Plant time zone"), zones, zones.index(before.zone), key="form.influx.zone")
            pressed = st.form_submit_button(
                _("Connect"), type="secondary" if known else "primary", key="influx.connect"
            )
        st.caption(_("The password is never stored."))
    if pressed:
        st.session_state[_SEEN] = {}
        wanted = Connection(url.strip(), before.database, user, password, zone)
        _once(("databases",), Client(wanted).databases)
        st.session_state[_CONNECTION] = wanted
        st.rerun()
    return known


def pick_database(server: Connection) -> Connection | None:
    names = _once(("databases",), lambda: Client(server).databases())
    first = names.index(server.database) if server.database in names else 0
    name = st.selectbox(
        _("Database"), names, first, placeholder=_("None"), accept_new_options=True, key="influx.database"
    )
    return replace(server, database=name) if name else None


def pick_measurement(connection: Connection) -> Selection | None:
    """A measurement, and the tag values to keep."""
    names = _once((connection.database,), lambda: Client(connection).measurements())
    before = remembered("influx_selection").get("measurement")
    name = st.selectbox(
        _("Measurement"),
        names,
        names.index(before) if before in names else 0,
        placeholder=_("None"),
        key="influx.measurement",
    )
    if name is None:
        return None

    def tag_values() -> dict[str, list[str]]:
        client = Client(connection)
        return {tag: client.tag_values(name, tag) for tag in client.tags(name)[:_FILTERS]}

    filters = {
        tag: st.multiselect(md(tag), values, placeholder=_("All"), key=f"influx.tag.{name}.{tag}")
        for tag, values in _once((connection.database, name, "tags"), tag_values).items()
    }
    return Selection(name, filters={tag: values for tag, values in filters.items() if values})


def _narrow(connection: Connection, chosen: Selection) -> Selection:
    key = connection.database, chosen.measurement
    fields = _once((*key, "fields"), lambda: list(Client(connection).fields(chosen.measurement)))
    span = _once((*key, "span"), lambda: influx_read.span(Client(connection), Selection(chosen.measurement)))
    first, last = span or (datetime.now(), datetime.now())
    picked = st.multiselect(_("Fields"), fields, placeholder=_("All"), key=f"influx.fields.{key}")
    aggregates: dict[Aggregate, str] = {
        "mean": _("Mean"),
        "median": _("Median"),
        "min": _("Minimum"),
        "max": _("Maximum"),
        "last": _("Last in the interval"),
        "sum": _("Sum"),
    }
    intervals = {seconds: str(duration(seconds)) if seconds else _("Every point") for seconds in _INTERVALS}
    with st.container(horizontal=True):
        start = st.datetime_input(_("From"), datetime.combine(first, time()), key=f"influx.from.{key}")
        end = st.datetime_input(
            _("Until"), datetime.combine(last, time()) + timedelta(days=1), key=f"influx.until.{key}"
        )
        every = st.selectbox(_("One row every"), _INTERVALS, format_func=intervals.__getitem__, key="influx.every")
        how = st.selectbox(
            _("Aggregation"), list(aggregates), format_func=aggregates.__getitem__, disabled=not every, key="influx.how"
        )
    return replace(chosen, fields=tuple(picked), start=start, end=end, every_seconds=every, aggregate=how)


def _write(server: Connection) -> None:
    project = session.project()
    data = project.raw() if project else None
    if project is None or data is None:
        st.info(_("Open an export first; it can then be sent to InfluxDB."), icon=":material/info:")
        return
    with st.container(horizontal=True):
        database = st.text_input(
            _("Database"), server.database or "plant", help=_("It is created if need be."), key="influx.write.database"
        )
        measurement = st.text_input(_("Measurement"), data.title or project.name, key="influx.write.measurement")
        names = [name for name in data.names if name != data.time]
        tags = st.multiselect(
            _("Stored as tags, to filter by"),
            names,
            proposed_tags(data),
            placeholder=_("None"),
            key="influx.write.tags",
        )
    if st.button(_("Send {n:,} rows", n=len(data)), type="primary", icon=":material/upload:"):
        work.launch(project, write_influx.Settings(replace(server, database=database), measurement, tuple(tags)))
    work.follow(project, "write_influx")
    if not work.busy(project, "write_influx") and (notes := project.get("influx_written")):
        st.session_state[_SEEN] = {}
        st.success(md(" ".join(map(str, notes))), icon=":material/check_circle:")


def _once(key: tuple[str, ...], ask: Callable[[], T]) -> T:
    """Ask the server once a connection, not on every click. Kept by tab, so that no visitor sees another's lists."""
    seen: dict[tuple[str, ...], Any] = st.session_state.setdefault(_SEEN, {})
    if key not in seen:
        seen[key] = ask()
    found: T = seen[key]
    return found
