"""The order of the work on each file: cells, then times, then shape, then numbers."""

import glob
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.progress import SILENT, Progress
from steadyline.sources.files import appending, assembly, clock, formats, grid, numbers, shapes
from steadyline.sources.files.options import Question, ReadOptions, check_size
from steadyline.sources.files.table import Table
from steadyline.storage import parse

Paths = Sequence[Path | str]
_SPELLING = ("sheet", "header_row", "encoding", "separator", "time_format", "layout", "tag", "value")


def read_files(paths: Paths, options: ReadOptions | None = None, progress: Progress = SILENT) -> Dataset:
    """The files as one table in time order. Raises `Question` where only the user can know how to read them.

    The dataset's `reading` holds the options, with what was settled filled in, and under "found" the other guesses.
    """
    options, files = options or ReadOptions(), _files(paths)
    return assembly.dataset(_read_all(files, options, progress), options, files[0].stem)


def read_like(paths: Paths, reading: Mapping[str, Any]) -> Dataset:
    """Another export, with the names, types and settled doubts of the one that gave `reading`.

    It may be spelled another way: options on spelling are dropped where more columns are found without them.
    """
    files, known = _files(paths), {field.name for field in fields(ReadOptions)}
    stored = parse(ReadOptions, {key: value for key, value in reading.items() if key in known})
    names = list(reading.get("names", ()))
    told = replace(stored, batch="")
    free = replace(told, **dict.fromkeys(_SPELLING))  # type: ignore[arg-type]
    tables = []
    if told != free:
        with suppress(SteadylineError):
            tables.append(_read_all(files, told, SILENT, names))
    if not (tables and set(names) <= tables[0].columns.keys()):
        try:
            tables.append(_read_all(files, free, SILENT, names))
        except SteadylineError:
            if not tables:
                raise
    table = max(tables, key=lambda table: (len(table.columns.keys() & set(names)), table.time is not None))
    time = table.time or (
        stored.time if stored.time in table.columns and table.columns[stored.time].dtype.is_numeric() else ""
    )
    batch = stored.batch if stored.batch is None or stored.batch in table.columns else ""
    return assembly.dataset(table, replace(stored, time=time, batch=batch), files[0].stem)


def _files(paths: Paths) -> list[Path]:
    """With `*` and `?` filled in, which a Windows shell leaves to the program."""
    files = [file for path in map(Path, paths) for file in _matching(path) or [path]]
    if not files:
        raise SteadylineError(msg("No file was given."), msg("Choose at least one file."))
    check_size(sum(path.stat().st_size for path in files))
    return files


def _matching(path: Path) -> list[Path]:
    """Excel keeps a hidden `~$` file beside each workbook that is open."""
    if not {"*", "?"} & set(str(path)) or path.exists():
        return []
    found = map(Path, glob.glob(str(path).replace("[", "[[]")))  # noqa: PTH207  (the pattern may be absolute)
    return sorted(file for file in found if not file.name.startswith("~$"))


def _read_all(files: list[Path], options: ReadOptions, progress: Progress, names: list[str] | None = None) -> Table:
    """`names` are the columns of an earlier export. A file's doubt is settled by the others, where they can."""
    if len(files) == 1:
        return _read_one(files[0], options, progress, names)
    tables: dict[int, Table] = {}
    for i, path in enumerate(files):
        part = progress.part(i / len(files), (i + 1) / len(files))
        with suppress(Question):
            tables[i] = _read_one(path, options, part, names)
    for name in ("day_first", "decimal"):
        settled = {table.found[name] for table in tables.values() if name in table.found}
        if len(settled) == 1 and getattr(options, name) is None:
            options = replace(options, **{name: settled.pop()})
    ordered = [tables[i] if i in tables else _read_one(path, options, SILENT, names) for i, path in enumerate(files)]
    return appending.append(ordered, files)


def _read_one(path: Path, options: ReadOptions, progress: Progress, names: list[str] | None) -> Table:
    progress(0, msg("Reading {name}", name=path.name))
    table = formats.read_cells(path, options, names is not None and options.time == "", progress.part(0, 0.85))
    if names is not None:
        table.spell_as(names)
    clock.read_times(
        table, replace(options, time=None) if options.time and options.time not in table.columns else options
    )
    if table.time and options.time and options.time not in table.columns and names is not None:
        table.rename({table.time: options.time})
    mark = table.found.get("decimal") or numbers.file_mark(
        table.columns.values(), options, table.found.get("separator")
    )
    shapes.widen(table, options)
    if names is not None:
        table.spell_as(names)
    clock.drop_untimed(table)
    if not len(table):
        raise grid.empty(path)
    _count_non_finite(table)
    numbers.convert(table, options, mark)
    if table.found.get("decimal") == ",":
        table.notes.append(msg("A comma is read as the decimal mark."))
    if table.time and 2 * sum(series.count() for series in table.columns.values()) < len(table) * len(table.columns):
        table.notes.append(
            msg("Most cells are empty. If tags were logged at different times, use a time grid in Prepare.")
        )
    table.notes += numbers.gap_notes(table.words)
    progress(1)
    return table


def _count_non_finite(table: Table) -> None:
    for name, series in table.columns.items():
        if series.dtype.is_float() and not numbers.all_readings(series):
            bad = ~numbers.is_reading(series).fill_null(True)
            table.words[name].update(map(str, series.filter(bad)))
            table.columns[name] = series.set(bad, None)
