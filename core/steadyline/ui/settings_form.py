"""A model family's form, drawn from its declared settings."""

from typing import Any

import streamlit as st

from steadyline.models.contract import Family
from steadyline.models.settings import Setting, Values

_ACROSS = 4


def settings_form(family: Family, stored: Values) -> dict[str, Any]:
    """Returns the settings that differ from their defaults."""
    values = {}
    for first in range(0, len(family.settings), _ACROSS):
        for column, setting in zip(st.columns(_ACROSS), family.settings[first : first + _ACROSS], strict=False):
            with column:
                value = setting_field(
                    setting, stored.get(setting.name, setting.default), f"{family.name}.{setting.name}"
                )
            if value != setting.default:
                values[setting.name] = value
    return values


def setting_field(setting: Setting, value: Any, key: str) -> Any:
    label, about = str(setting.label), str(setting.help) if setting.help else None
    if setting.options:
        shown = {name: str(title) for name, title in setting.options.items()}
        return st.selectbox(label, list(shown), list(shown).index(value), shown.__getitem__, key=key, help=about)
    if isinstance(setting.default, int):
        return st.number_input(label, int(setting.low), int(setting.high), int(value), key=key, help=about)
    step = float(setting.default) / 2 or 0.01
    return st.number_input(label, float(setting.low), float(setting.high), float(value), step, "%g", key, about)
