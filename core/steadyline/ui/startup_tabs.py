"""Using a finished start-up guide: one batch against its band, and the curve for the next batch's conditions."""

from collections.abc import Callable
from functools import partial

import polars as pl
import streamlit as st

from steadyline.charts.startup import reference_chart
from steadyline.messages import _
from steadyline.report.document import Chart, Text
from steadyline.report.startup import guides, since_start
from steadyline.result import Result
from steadyline.sources.writing import csv_bytes
from steadyline.ui.results import show_blocks
from steadyline.ui.text import md


def tabs(result: Result) -> dict[str, Callable[[], None]]:
    adapts = any(guide["adapted"] for guide in result.facts["guides"])
    more: dict[str, Callable[[], None]] = {_("Check a batch"): partial(_check_batch, result)}
    return more | ({_("Next batch"): partial(_next_batch, result)} if adapts else {})


def _check_batch(result: Result) -> None:
    curves = result.tables["curves"]
    batch = st.selectbox(
        _("Batch"), curves["batch"].unique(maintain_order=True).reverse().to_list(), width=240, key="startup.checked"
    )
    for guide in guides(result):
        own = curves.filter(signal=guide.signal, batch=batch)
        left_at, outside, read = own["left_at"][0], int(own["outside"].sum()), own["actual"].count()
        counted = _("Readings outside: {n} of {total}.", n=outside, total=read)
        if left_at is not None:
            said = _("“{name}” left the band at {time}.", name=guide.signal, time=since_start(result, left_at))
        else:
            said = _("“{name}” was never outside the band for 3 readings in a row.", name=guide.signal)
        chart = partial(reference_chart, own, guide.label, result.data["step_seconds"], batch=own)
        show_blocks([Text(f"{said} {counted}", "good" if left_at is None and read else "warning"), Chart("", chart)])


def _next_batch(result: Result) -> None:
    found = guides(result)
    conditions = {each.name: each for guide in found for each in guide.best.conditions}
    given = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, each in conditions.items():
            step = float(f"{(each.high - each.low) / 20:.1g}")
            given[name] = st.number_input(
                md(each.label),
                None,
                None,
                float(f"{each.usual:.4g}"),
                step,
                "%g",
                width=220,
                key=f"startup.given.{name}",
            )
        table = pl.concat(guide.table(given) for guide in found)
        st.download_button(
            _("Download this curve"), csv_bytes(table), "reference.csv", icon=":material/download:", on_click="ignore"
        )
    show_blocks(Text(str(note), "warning") for guide in found for note in guide.unfamiliar(given))
    for guide in found:
        past = result.tables["curves"].filter(signal=guide.signal, used=True)
        chart = partial(reference_chart, guide.reference(given), guide.label, result.data["step_seconds"], past)
        show_blocks([Chart("", chart)])
