"""A form for each kind of step. It returns the step, or None while something is still to be chosen."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from steadyline.charts.explore import value_names
from steadyline.dataset import STOP_STEPS, Dataset
from steadyline.errors import SteadylineError
from steadyline.explore import guess
from steadyline.explore.views import group_columns, labels, main_tag
from steadyline.messages import _, msg
from steadyline.prepare.batches import BatchColumn, BatchGaps, Stops
from steadyline.prepare.fill import Fill
from steadyline.prepare.filters import Drop, Range, Values
from steadyline.prepare.flags import Frozen, Limits, Spikes
from steadyline.prepare.formula import FUNCTIONS, WINDOWS, Formula
from steadyline.prepare.grid import Aggregate, Grid
from steadyline.prepare.phases import STEADY, Phases, phase_column
from steadyline.prepare.step import Step, free_name
from steadyline.prepare.summary import Summary
from steadyline.prepare.syntax import quoted
from steadyline.ui import prepare_fields as fields
from steadyline.ui import session
from steadyline.ui.explore_trends import period_form
from steadyline.ui.prepare_joins import batch_table_form, lab_form
from steadyline.ui.text import md

_LISTED_VALUES = 2000


def forms() -> dict[str, tuple[str, Callable[[Dataset], Step | None]]]:
    return {
        "grid": (_("Put tags on a common time grid"), _grid),
        "aggregate": (_("Average over longer intervals"), _aggregate),
        "fill": (_("Fill short gaps"), _fill),
        "batches": (_("Find batches and stops"), _batches),
        "phases": (_("Label head, steady and tail"), _phases),
        "values": (_("Filter by brand, phase or batch"), _values),
        "range": (_("Filter by a tag's range"), _range),
        "period": (_("Filter by a period on the chart"), period_form),
        "spikes": (_("Flag spikes"), _spikes),
        "frozen": (_("Flag frozen sensors"), _frozen),
        "limits": (_("Flag out-of-range values"), _limits),
        "join_batches": (_("Join a batch table"), batch_table_form),
        "join_lab": (_("Join lab results"), lab_form),
        "summary": (_("Summarise to one row a batch"), _summary),
        "formula": (_("Derive a tag from a formula"), _formula),
        "drop": (_("Remove columns"), _drop),
    }


def _grid(data: Dataset) -> Step:
    fields.need_time(data)
    st.caption(_("For tags logged at different times. Each holds its last reading until the next is due."))
    seconds = fields.seconds(_("One row every"), guess.grid_seconds(data))
    sparse = guess.sparse_tags(data, seconds)
    unfilled = st.multiselect(
        _("Never fill in (lab results, targets)"),
        data.tags,
        sparse,
        placeholder=_("None"),
        key=fields.key("unfilled", sparse),
    )
    return Grid(seconds=seconds, unfilled=unfilled)


def _aggregate(data: Dataset) -> Step:
    fields.need_time(data)
    st.caption(_("Fewer, calmer rows. Each is stamped with the end of its interval."))
    longer = next((size for size in (60, 600, 3600) if size > (data.step_seconds or 0)), 86400)
    return Aggregate(seconds=fields.seconds(_("One row every"), longer), how=fields.statistic())


def _fill(data: Dataset) -> Step:
    st.caption(_("Repeats the last reading, never across a stop. Targets and lab results are not filled."))
    sparse = [name for name in data.tags if data[name].null_count() > len(data) / 2]
    chosen = st.multiselect(_("Tags"), data.tags, placeholder=_("All but the sparse ones"), key=fields.key("tags"))
    rows = st.number_input(_("Fill at most this many rows"), 1, 100_000, Fill.rows, key=fields.key("rows"))
    return Fill(columns=chosen or [name for name in data.tags if name not in sparse], rows=rows)


def _batches(data: Dataset) -> Step:
    flow, name = guess.flow_tag(data), free_name(data, _("Batch"))
    ways = {"flow": _("A flow"), "column": _("A column")} | ({"gaps": _("Pauses in time")} if data.time else {})
    way = st.radio(
        _("Tell them by"),
        list(ways),
        0 if flow else len(ways) - 1,
        ways.__getitem__,
        horizontal=True,
        key=fields.key("way"),
    )
    if way == "column":
        options = sorted((n for n in data.names if n != data.time), key=data.tags.__contains__)
        return BatchColumn(column=st.selectbox(_("Batch column"), options, key=fields.key("column")))
    if way == "gaps":
        pause = fields.seconds(_("A new batch after a pause of over"), STOP_STEPS * (data.step_seconds or 60))
        return BatchGaps(seconds=pause, name=name)
    column = fields.tag(_("Flow tag"), data, flow[0] if flow else None)
    threshold = st.number_input(
        _("The line runs above"), value=guess.running_level(data, column), format="%g", key=fields.key("level", column)
    )
    if not st.checkbox(_("Start a new batch after each stop"), data.batch is None, key=fields.key("new", data.batch)):
        return Stops(column=column, threshold=threshold)
    pause = st.number_input(
        _("Only if the stop lasts this many rows"), 1, 100_000, Stops.pause, key=fields.key("pause")
    )
    return Stops(column=column, threshold=threshold, name=name, pause=pause)


def _phases(data: Dataset) -> Step:
    if data.batch is None:
        st.caption(_("No batches are known, so each stretch between stops counts as one."))
    signal = fields.tag(_("Propose the lengths from"), data, main_tag(data))
    (head, tail), name = guess.head_and_tail(data, signal), phase_column(data) or free_name(data, _("Phase"))
    if data.time:
        head, tail = fields.seconds(_("Head"), head, 0.0), fields.seconds(_("Tail"), tail, 0.0, name="tail")
        return Phases(head=head, tail=tail, name=name)
    head, tail = (
        st.number_input(_("Head (rows)"), 0, value=int(head), key=fields.key("head", head)),
        st.number_input(_("Tail (rows)"), 0, value=int(tail), key=fields.key("tail", tail)),
    )
    return Phases(head=head, tail=tail, unit="rows", name=name)


def _leave_out() -> bool:
    return fields.either(_("What to do with them"), _("Keep only these"), _("Leave these out"))


def _always(default: bool) -> bool:
    return st.checkbox(
        _("Filter the data that a model scores, too"),
        default,
        help=_(
            "Ticked, a model gives no value for the other rows. Unticked, this only chooses the rows to learn from."
        ),
        key=fields.key("always", default),
    )


def _values(data: Dataset) -> Step | None:
    options = list(dict.fromkeys([*group_columns(data)[::-1], *sorted(data.names, key=data.tags.__contains__)]))
    column = st.selectbox(
        _("Column"), [name for name in options if name != data.time], key=fields.key("column", options[:1])
    )
    found, names = labels(data, column), value_names()
    values = st.multiselect(
        _("Values"),
        found[:_LISTED_VALUES],
        [STEADY] if STEADY in found[:3] else [],
        lambda value: names.get(value, value),
        placeholder=_("Choose one or more"),
        accept_new_options=len(found) > _LISTED_VALUES,
        key=fields.key("values", column),
    )
    exclude, always = _leave_out(), _always(column in group_columns(data) and column != data.batch)
    return Values(column=column, values=values, exclude=exclude, always=always) if values else None


def _usual_bounds(data: Dataset, column: str) -> tuple[float | None, float | None]:
    values = guess.sample(data, column)
    low, high = (float(f"{v:.6g}") for v in np.quantile(values, [0.005, 0.995])) if len(values) else (None, None)
    return fields.bounds(low, high)


def _range(data: Dataset) -> Step:
    column = fields.tag(_("Tag"), data, main_tag(data))
    low, high = _usual_bounds(data, column)
    exclude = _leave_out()
    always = data.column(column).role != "target" and _always(False)
    return Range(column=column, low=low, high=high, exclude=exclude, always=always)


def _mark(data: Dataset, name: str) -> str | None:
    marking = fields.either(_("What to do with them"), _("Empty those cells"), _("Only mark the rows"))
    return free_name(data, name) if marking else None


def _measured(data: Dataset) -> list[str]:
    return fields.tags_or_all([n for n in data.tags if data.column(n).role != "adjustable"], _("All but set-points"))


def _spikes(data: Dataset) -> Step:
    st.caption(_("Judged from the past alone, so the first three rows of a real, sudden step are flagged too."))
    columns = _measured(data)
    times = st.slider(
        _("A jump of this many times the tag's noise"), 3.0, 30.0, Spikes.times, 1.0, "%g", key=fields.key("times")
    )
    return Spikes(columns=columns, times=times, mark=_mark(data, _("Spike")))


def _frozen(data: Dataset) -> Step:
    columns = _measured(data)
    rows = st.number_input(_("The same value for this many rows"), 2, 100_000, Frozen.rows, key=fields.key("rows"))
    return Frozen(columns=columns, rows=rows, mark=_mark(data, _("Frozen")))


def _limits(data: Dataset) -> Step:
    column = fields.tag(_("Tag"), data, main_tag(data))
    low, high = _usual_bounds(data, column)
    return Limits(columns=[column], low=low, high=high, mark=_mark(data, _("Out of range")))


def _summary(data: Dataset) -> Step:
    if data.batch is None:
        raise SteadylineError(msg("No batches are known."), msg("Find the batches first."))
    how, names = fields.statistic(), fields.statistics()
    others = [key for key in names if key != how]
    more = st.multiselect(
        _("Also add"), others, format_func=names.__getitem__, placeholder=_("None"), key=fields.key("more")
    )
    return Summary(how=how, more=more, length=_("Batch length"))


def _formula(data: Dataset) -> Step | None:
    left, right = st.columns([3, 1])
    name, unit = (
        left.text_input(
            _("Name of the new tag"), free_name(data, _("New tag")), key=fields.key("name", len(data.names))
        ).strip(),
        right.text_input(_("Unit"), key=fields.key("unit")),
    )
    example = " - ".join(map(quoted, data.tags[:2]))
    formula = st.text_input(_("Formula"), key="prepare.formula", placeholder=example)
    st.selectbox(
        _("Insert a tag"),
        data.tags,
        None,
        key="prepare.insert",
        on_change=session.with_value("prepare.insert", _insert),
        placeholder=_("Insert a tag"),
        label_visibility="collapsed",
    )
    st.caption(md(_("As in Excel: + - * / ^ and {names}.", names=[known.upper() for known in (*FUNCTIONS, *WINDOWS)])))
    if name in data:
        st.caption(md(_("This replaces the values of “{name}”.", name=name)))
    return Formula(name=name or free_name(data, _("New tag")), formula=formula, unit=unit.strip())


def _insert(chosen: str | None) -> None:
    if chosen:
        st.session_state["prepare.formula"] += quoted(chosen)
    st.session_state["prepare.insert"] = None


def _drop(data: Dataset) -> Step | None:
    options = [name for name in data.names if name not in (data.time, data.batch)]
    columns = st.multiselect(_("Columns"), options, placeholder=_("Choose one or more"), key=fields.key("columns"))
    return Drop(columns=columns) if columns else None
