"""The download buttons of a run, and of a report on several. Reports are written only when asked for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from steadyline.messages import Message, _
from steadyline.project import Run
from steadyline.report.formats import SETTINGS_FILE, Format, render, settings_file
from steadyline.ui import session
from steadyline.ui.text import md

_SENT_AT_ONCE = 1_000_000  # bytes; a larger file would be hashed on every click of the page
_ICON = ":material/download:"


def downloads(run: Run) -> None:
    """One row: the run's first file, its report, and a menu of the rest."""
    result = run.load()
    files = result.files | ({SETTINGS_FILE: settings_file(result)} if result.settings else {})
    main = "model.zip" if "model.zip" in files else next(iter(result.files), None)
    with st.container(horizontal=True, width="content"):
        if main:
            _file_button(run, main, files.pop(main))
        report_button([run], "html", _("Download report"), key=run.id)
        with st.popover(_("More downloads")):
            report_button([run], "docx", _("Report for Word"), key=run.id)
            report_button([run], "xlsx", _("Tables for Excel"), key=run.id)
            for name, content in files.items():
                _file_button(run, name, content)


def report_button(runs: Sequence[Run], format: Format, label: str, key: str, title: str | None = None) -> None:
    stem = f"{runs[0].kind}-{runs[0].id[:15]}" if len(runs) == 1 else "project"
    st.download_button(
        label,
        session.localised(partial(_report, runs, format, title)),
        f"report-{stem}.{format}",
        icon=_ICON,
        on_click="ignore",
        key=f"report.{key}.{format}",
    )


def _report(runs: Sequence[Run], format: Format, title: str | None) -> bytes:
    named = [replace(run.load(), title=Message("{name}", {"name": run.name})) for run in runs]
    return render(named, format, title)


def _file_button(run: Run, name: str, content: bytes) -> None:
    st.download_button(
        _label(name),
        content if len(content) < _SENT_AT_ONCE else lambda: content,
        name,
        type="primary" if name == "predictions.csv" or (name == "model.zip" and run.load().good) else "secondary",
        icon=_ICON,
        on_click="ignore",
        key=f"download.{run.id}.{name}",
    )


def _label(name: str) -> str:
    return {
        "model.zip": _("Download model"),
        "leaderboard.csv": _("Leaderboard (CSV)"),
        "edges.csv": _("Links (CSV)"),
        "setpoints.csv": _("Set-point sheet (CSV)"),
        "network.pgmpy.json": _("Network for pgmpy"),
        "reference.csv": _("Reference curve (CSV)"),
        "batches.csv": _("Batches (CSV)"),
        "batch_quality.csv": _("Batches (CSV)"),
        "predictions.csv": _("Download predictions"),
        "formula.xlsx": _("Formula for Excel"),
        "formula.st": _("Formula for a PLC (structured text)"),
        "trials.csv": _("Trials (CSV)"),
        "scores.csv": _("Scores (CSV)"),
        "stages.toml": _("Stages file"),
        "alarms.csv": _("Alarms (CSV)"),
        SETTINGS_FILE: _("Settings, to repeat this run"),
    }.get(name, md(name))
