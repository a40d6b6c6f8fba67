"""The editable table of stages: the same content as a stages file."""

from collections.abc import Iterable
from dataclasses import asdict, fields
from functools import partial

import polars as pl
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from steadyline.balance.propose import propose_brand, propose_stages
from steadyline.balance.stages import Line, Stage
from steadyline.dataset import Dataset
from steadyline.messages import _
from steadyline.project import Project
from steadyline.ui import choices, session
from steadyline.ui.pickers import optional
from steadyline.ui.text import errors_shown

_STREAMS = ("added", "removed")
_LOADED = "balance.loaded"  # the last stages file; each gets a new table


def stages_editor(project: Project, data: Dataset) -> Line:
    """The line as it now stands in the table. Every change is stored in the project."""
    stored = project.get("balance.line")
    line = Line.from_mapping(stored) if stored else Line(tuple(propose_stages(data)), data.batch, propose_brand(data))
    key, draft = choices.draft(f"balance.table.{st.session_state.get(_LOADED, 0)}", line)
    if not draft.stages:
        st.caption(_("Add one row for each stage, in the order of the line, and choose its columns."))
    elif not stored:
        st.caption(_("These stages are proposed from the column names. Check them; double-click a cell to change it."))
    stages = _table(draft, data, key)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        batch = optional(_("Batch column"), data.names, draft.batch, _("None"), key="balance.batch")
        brand = optional(_("Brand column"), data.names, draft.brand, _("None"), key="balance.brand")
        line = Line(stages, batch, brand)
        st.download_button(
            _("Save stages"), line.to_toml(), "stages.toml", icon=":material/download:", on_click="ignore"
        )
        with st.popover(_("Load stages"), icon=":material/upload:"):
            load = session.with_value("balance.file", partial(_load, project))
            st.file_uploader(_("A stages file"), "toml", key="balance.file", on_change=load)
    if line != (Line.from_mapping(stored) if stored else draft):
        project.put(**{"balance.line": line.to_mapping()})
    return line


def _table(draft: Line, data: Dataset, key: str) -> tuple[Stage, ...]:
    schema = {field.name: pl.List(pl.String) if field.name in _STREAMS else pl.String for field in fields(Stage)}
    rows = [asdict(stage) | {side: list(getattr(stage, side)) for side in _STREAMS} for stage in draft.stages]
    config, tags = st.column_config, data.tags
    edited = st.data_editor(
        pl.DataFrame(rows or [dict.fromkeys(schema)], schema=schema).to_pandas(),
        column_config={
            "name": config.TextColumn(_("Stage")),
            "inlet": config.SelectboxColumn(_("Inlet weight"), options=tags),
            "outlet": config.SelectboxColumn(_("Outlet weight"), options=tags),
            "inlet_moisture": config.SelectboxColumn(_("Inlet moisture (%)"), options=tags),
            "outlet_moisture": config.SelectboxColumn(_("Outlet moisture (%)"), options=tags),
            "added": config.MultiselectColumn(_("Added"), options=tags, color="primary"),
            "removed": config.MultiselectColumn(_("Removed"), options=tags, color="primary"),
        },
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        key=key,
    )
    stages = [_stage(number, row) for number, row in enumerate(edited.to_dict("records"), 1)]
    return tuple(stage for stage in stages if stage.inlet or stage.outlet)


def _stage(number: int, row: dict[str, object]) -> Stage:
    """Empty cells come back as None or NaN."""
    text = {key: value for key, value in row.items() if isinstance(value, str) and value}
    added, removed = (tuple(map(str, cell)) if isinstance(cell := row[key], Iterable) else () for key in _STREAMS)
    return Stage(
        text.get("name") or _("Stage {n}", n=number),
        text.get("inlet", ""),
        text.get("outlet", ""),
        text.get("inlet_moisture"),
        text.get("outlet_moisture"),
        added,
        removed,
    )


def _load(project: Project, upload: UploadedFile | None) -> None:
    if upload:
        with errors_shown():
            project.put(**{"balance.line": Line.from_toml(upload.getvalue()).to_mapping()})
            st.session_state[_LOADED] = upload.file_id
            for key in ("balance.batch", "balance.brand"):
                st.session_state.pop(key, None)
