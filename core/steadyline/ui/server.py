"""The web server around the app. `streamlit run app.py` and `steadyline` both come through here."""

import tomllib
from pathlib import Path
from typing import Any

import streamlit as st

from steadyline.paths import ASSETS, PACKAGE
from steadyline.ui.shell import on_error


def shell() -> Path:
    return PACKAGE / "ui" / "shell.py"


def options() -> dict[str, Any]:
    """The arguments of `st.App`. Streamlit finds an app only where the script itself calls `st.App`."""
    return {"on_script_error": on_error}


def serve(host: str, port: int | None, browser: bool) -> None:
    tables = tomllib.loads((ASSETS / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    config = _dotted(tables) | {"server.address": host, "server.headless": not browser}
    st.App(shell(), **options()).run(config=config | ({"server.port": port} if port else {}))


def _dotted(table: dict[str, object], prefix: str = "") -> dict[str, object]:
    flat: dict[str, object] = {}
    for key, value in table.items():
        flat |= _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
