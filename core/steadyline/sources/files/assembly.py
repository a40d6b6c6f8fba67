"""A table that has been read, as a dataset with its proposals and the record of how it was read."""

from dataclasses import asdict, replace
from typing import Any

import polars as pl

from steadyline.dataset import ROW, Column, Dataset
from steadyline.messages import Message, msg
from steadyline.sources.files import clock, numbers, proposals
from steadyline.sources.files.options import ReadOptions
from steadyline.sources.files.table import Table

_LISTED = 30


def dataset(table: Table, options: ReadOptions, title: str) -> Dataset:
    rows = clock.sort(table)
    time = options.time or table.time
    batch = proposals.batch(table) if options.batch is None else options.batch or None
    if batch is not None:
        table.columns[batch] = numbers.whole(table.column(batch))
    codes = _apply_codes(table, options, batch)
    ignored = [name for name in proposals.unusable(table) if name != batch]
    columns = tuple(
        Column(f"c{i}", name, table.units.get(name, "") * (name != time), "ignored" if name in ignored else "measured")
        for i, name in enumerate(table.columns)
    )
    data = Dataset(
        pl.DataFrame({column.id: table.columns[column.name] for column in columns} | {ROW: rows}),
        columns,
        time=table.time,
        batch=batch,
        title=title,
        notes=(*table.notes, *_proposal_notes(batch if options.batch is None else None, ignored, codes)),
        reading=_reading(table, replace(options, time=time or "", batch=batch or ""), codes),
    )
    return data if time == table.time else data.arranged(time, batch)


def _apply_codes(table: Table, options: ReadOptions, batch: str | None) -> dict[float, int]:
    """Make gaps of the confirmed codes for no reading, and return those that are still only suspected."""
    readings = [name for name, series in table.columns.items() if series.dtype.is_numeric() and name != batch]
    if codes := [float(code) for code in options.missing]:
        count = 0
        for name in readings:
            hits = table.columns[name].cast(pl.Float64).is_in(codes).fill_null(False)
            table.columns[name] = table.columns[name].set(hits, None)
            count += int(hits.sum())
        table.notes.append(msg("Cells that hold {codes}, now gaps: {n:,}.", codes=[f"{c:g}" for c in codes], n=count))
    return proposals.missing_codes([table.columns[name] for name in readings])


def _proposal_notes(batch: str | None, ignored: list[str], codes: dict[float, int]) -> list[Message]:
    notes = [msg("“{name}” is taken as the batch.", name=batch)] if batch else []
    if ignored:
        notes.append(msg("Not used as inputs, being empty, dates, or names of rows: {names}.", names=ignored[:_LISTED]))
    for code, count in codes.items():
        notes.append(
            msg(
                "{code:g} is in {n:,} cells and may mean no reading. It stays until confirmed (--missing={code:g}).",
                code=code,
                n=count,
            )
        )
    return notes


def _reading(table: Table, options: ReadOptions, codes: dict[float, int]) -> dict[str, Any]:
    settled = {name: table.found.get(name, getattr(options, name)) for name in ("day_first", "decimal", "sheet")}
    kinds = {
        name: "text" if series.dtype == pl.String else "number"
        for name, series in table.columns.items()
        if series.count() and not series.dtype.is_temporal()
    }
    found = table.found | {"missing": [[code, count] for code, count in codes.items()]}
    lists = {"missing": list(options.missing), "kinds": kinds, "names": list(table.columns), "found": found}
    return asdict(options) | settled | lists
