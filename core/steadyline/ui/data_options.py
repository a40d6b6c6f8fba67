"""The form in which every guess of the reader can be overridden."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any
from zoneinfo import available_timezones

import streamlit as st

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import _, msg
from steadyline.sources.files import ReadOptions
from steadyline.ui.text import errors_shown

_ENCODINGS = ("utf-8", "gb18030", "utf-16", "cp1252", "big5", "shift_jis", "cp1250", "cp1251")


def form(options: ReadOptions, raw: Dataset | None, key: str) -> ReadOptions | None:
    """The new options, once the button is pressed. `raw` is what `options` gave, if they worked."""
    reading = raw.reading if raw else {}
    found = reading.get("found", {})
    names = [name for name in raw.names if name != raw.time] if raw else []
    lists: dict[str, tuple[str, Mapping[Any, str]]] = {
        "day_first": (_("Dates such as 04/06/2019"), {True: _("Day first"), False: _("Month first")}),
        "decimal": (_("Numbers such as 1,234"), {",": _("Decimal comma"), ".": _("Decimal point")}),
        "separator": (_("Separator"), {",": ",", ";": ";", "|": "|", "\t": _("Tab"), " ": _("Spaces")}),
        "encoding": (_("Encoding"), {name: name.upper() for name in _ENCODINGS}),
        "layout": (_("Layout"), {"wide": _("One column a tag"), "long": _("One reading a row")}),
        "zone": (_("Plant time zone, for UTC times"), _zones()),
    }
    if sheets := found.get("sheets"):
        del lists["separator"], lists["encoding"]
        lists = {"sheet": (_("Sheet"), {name: name for name in sheets})} | lists
    key = f"form.{key}.{options}"
    with st.form(key, border=False), errors_shown():
        cells = (cell for _row in range(4) for cell in st.columns(4))
        chosen: dict[str, Any] = {}
        for name, (label, labels) in lists.items():
            with next(cells):
                chosen[name] = _choice(label, labels, getattr(options, name), found.get(name), f"{key}.{name}")
        automatic = _("Automatic")
        chosen["header_row"] = next(cells).number_input(
            _("Row of column names (0: none)"),
            0,
            100_000,
            options.header_row,
            placeholder=automatic,
            key=f"{key}.header_row",
        )
        texts = {
            "time_format": (_("Time format"), "%y/%m/%d %H:%M:%S"),
            "tag": (_("Tag column of a long table"), found.get("tag", automatic)),
            "value": (_("Value column of a long table"), found.get("value", automatic)),
        }
        for name, (label, example) in texts.items():
            chosen[name] = (
                next(cells).text_input(label, getattr(options, name), placeholder=example, key=f"{key}.{name}") or None
            )
        codes = next(cells).text_input(
            _("Numbers that mean no reading"), " ".join(f"{c:.15g}" for c in options.missing), key=f"{key}.codes"
        )
        kinds: dict[str, Any] = {}
        for kind, label in (("number", _("Read as numbers")), ("text", _("Read as text"))):
            before = [name for name in names if options.kinds.get(name) == kind]
            kinds |= dict.fromkeys(
                next(cells).multiselect(label, names, before, placeholder=automatic, key=f"{key}.{kind}"), kind
            )
        if st.form_submit_button(_("Read again")):
            if chosen.get("sheet") != options.sheet or chosen["header_row"] != options.header_row:
                chosen |= {"time": None, "batch": None}
            return replace(options, **chosen, kinds=kinds, missing=_numbers(codes))
    return None


def _choice(label: str, labels: Mapping[Any, str], given: object, found: object, key: str) -> Any:
    values = [None, *labels]
    automatic = _("Automatic: {value}", value=labels[found]) if found in labels else _("Automatic")
    index = values.index(given) if given in values else 0
    return st.selectbox(label, values, index, lambda value: labels.get(value, automatic), f"{key}.{automatic}")


@cache
def _zones() -> dict[str, str]:
    return {name: name for name in ["Asia/Shanghai", *sorted(available_timezones())] if "/" in name}


def _numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, re.findall(r"[^\s,;，；]+", text)))
    except ValueError:
        raise SteadylineError(
            msg("“{text}” is not a list of numbers.", text=text), msg("Type them like this: -200 -9999")
        ) from None
