"""Several files as one table."""

from pathlib import Path

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.sources.files import clock, numbers, shapes
from steadyline.sources.files.table import Table


def append(tables: list[Table], paths: list[Path]) -> Table:
    """One file under another, matched by column name. Files of different tags go side by side, matched by time."""
    first = tables[0]
    whole = Table(time=first.time)
    for table, path in zip(tables, paths, strict=True):
        table.spell_as(list(first.columns))
        if bool(table.time) != bool(first.time) or not (first.time or table.columns.keys() & first.columns.keys()):
            raise SteadylineError(
                msg("“{name}” does not have the same columns as “{first}”.", name=path.name, first=paths[0].name),
                msg("Open them one at a time. Prepare can join a batch table or lab results."),
            )
        if table.time and first.time:
            table.rename({table.time: first.time})
            clock.oldest_first(table)
        whole.notes += [msg("{file}: {note}", file=path.name, note=note) for note in table.notes]
        whole.units = {name: unit for name, unit in table.units.items() if unit} | whole.units
        whole.found = table.found | whole.found
    names = list(dict.fromkeys(name for table in tables for name in table.columns))
    if whole.time and len(names) - 1 == sum(len(table.columns) - 1 for table in tables):
        whole.columns = shapes.align(tables, whole.time)
        whole.notes.append(msg("{n} files hold different tags. They were lined up by time.", n=len(tables)))
        return whole
    whole.notes.append(msg("{n} files were appended.", n=len(tables)))
    if partial := [name for name in names if not all(name in table.columns for table in tables)]:
        whole.notes.append(msg("Columns that only some files have, with gaps for the others: {names}.", names=partial))
    whole.columns = {name: _stacked(name, tables) for name in names}
    if whole.time:
        _drop_overlap(whole, [len(table) for table in tables])
    return whole


def _stacked(name: str, tables: list[Table]) -> pl.Series:
    present = {
        i: table.columns[name]
        for i, table in enumerate(tables)
        if name in table.columns and table.columns[name].count()
    }
    kinds = {series.dtype for series in present.values()}
    dtype = (
        next(iter(kinds)) if len(kinds) == 1 else pl.Float64() if all(k.is_numeric() for k in kinds) else pl.String()
    )
    parts = [present.get(i, pl.Series().extend_constant(None, len(table))) for i, table in enumerate(tables)]
    return pl.concat([(numbers.whole(part) if dtype == pl.String else part).cast(dtype).alias("") for part in parts])


def _drop_overlap(table: Table, lengths: list[int]) -> None:
    """Exports of periods that overlap hold some rows twice."""
    rows = table.columns[str(table.time)].is_duplicated().arg_true()
    if rows.is_empty():
        return
    files = pl.concat([pl.repeat(i, length, eager=True) for i, length in enumerate(lengths)]).gather(rows)
    cells = pl.DataFrame({str(i): series.gather(rows) for i, series in enumerate(table.columns.values())})
    repeats = rows.filter(
        cells.with_columns(file=files).select(pl.col("file") > pl.col("file").min().over(cells.columns)).to_series()
    )
    if len(repeats):
        table.keep(pl.repeat(True, len(table), eager=True).scatter(repeats, False))
        table.notes.append(msg("Repeated rows that were left out: {n:,}.", n=len(repeats)))
