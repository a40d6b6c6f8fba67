"""The fields that several steps' forms share."""

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import _, msg
from steadyline.prepare.grid import Statistic


def key(*parts: object) -> str:
    """A field's key in the open form. A field whose default is among the `parts` follows that default."""
    return ".".join(map(str, ("prepare", st.session_state.get("prepare.kind"), *parts)))


def need_time(data: Dataset) -> None:
    if data.time is None:
        raise SteadylineError(msg("This step needs a time column."), msg("Choose one on the Data page."))


def tag(label: str, data: Dataset, default: str | None) -> str:
    tags = data.tags
    if not tags:
        raise SteadylineError(msg("The data has no numeric columns."), msg("Check how it was read on the Data page."))
    return st.selectbox(label, tags, tags.index(default) if default in tags else 0, key=key("tag", default))


def tags_or_all(options: list[str], everything: str) -> list[str]:
    return st.multiselect(_("Tags"), options, placeholder=everything, key=key("tags")) or options


def seconds(label: str, default: float, least: float = 0.001, help: str | None = None, name: str = "time") -> float:
    """A length of time, typed in the unit that suits it."""
    units = {1: _("seconds"), 60: _("minutes"), 3600: _("hours"), 86400: _("days")}
    fitting = max(size for size in units if size == 1 or (default >= size and default % size == 0))
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    number = left.number_input(
        label, least, 1e6, max(float(default / fitting), least), 1.0, "%g", help=help, key=key(name, default)
    )
    size = right.selectbox(
        label,
        list(units),
        list(units).index(fitting),
        units.__getitem__,
        label_visibility="collapsed",
        key=key(name, "unit", default),
    )
    return number * size


def bounds(low: float | None, high: float | None) -> tuple[float | None, float | None]:
    left, right = st.columns(2)
    lowest = left.number_input(
        _("Lowest allowed"), value=low, format="%g", placeholder=_("No limit"), key=key("low", low)
    )
    highest = right.number_input(
        _("Highest allowed"), value=high, format="%g", placeholder=_("No limit"), key=key("high", high)
    )
    if lowest is not None and highest is not None and lowest > highest:
        raise SteadylineError(msg("The lowest value is above the highest."), msg("Swap the two."))
    return lowest, highest


def statistics() -> dict[Statistic, str]:
    return {
        "mean": _("Average"),
        "median": _("Median"),
        "last": _("Last value"),
        "first": _("First value"),
        "min": _("Minimum"),
        "max": _("Maximum"),
        "sum": _("Sum"),
        "std": _("Standard deviation"),
    }


def statistic() -> Statistic:
    names = statistics()
    return st.selectbox(_("Combine the readings by"), list(names), format_func=names.__getitem__, key=key("statistic"))


def either(label: str, no: str, yes: str) -> bool:
    return bool(
        st.radio(label, [0, 1], 0, [no, yes].__getitem__, key("either"), horizontal=True, label_visibility="collapsed")
    )
