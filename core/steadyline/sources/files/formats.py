"""A file's cells, by what its first bytes say it is. Exports often have the wrong extension."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.progress import Progress
from steadyline.sources.files import delimited, grid, workbook
from steadyline.sources.files.options import ReadOptions, check_shape, check_size
from steadyline.sources.files.table import Table, unique_names
from steadyline.sources.files.text import Text

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"Rar!", b"7z\xbc\xaf", b"SQLite format", b"\x7fELF")
_JSON = re.compile(rb'(\s*(//|#|```).*\n)*\s*(\[\s*)?\{\s*"')
_REMARK = re.compile(rb"(?m)^(//|#|```).*")
_NOT_FINITE = re.compile(rb'(?<=[^\\]":) ?(NaN|-?Infinity)(?=\s*[,}])')  # as Python writes them
_MARKUP = re.compile(rb"(?i)\s*<(!doctype|html|table|\?xml|meta|head|style|div)\b")


def read_cells(path: Path, options: ReadOptions, keep_empty: bool, progress: Progress) -> Table:
    with path.open("rb") as file:
        start = file.read(4096)
    plain = start.replace(b"\0", b"").lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16)
    if start.startswith(_OTHER) or (b"\0\0\0" in start and not start.startswith((b"PAR1", *_WORKBOOK))):
        raise SteadylineError(
            msg("“{name}” is not a table.", name=path.name), msg("Open a CSV, text, Excel, Parquet or JSON Lines file.")
        )
    if start.startswith(_WORKBOOK) or _JSON.match(plain) or _MARKUP.match(plain):
        check_size(path.stat().st_size, parsed_whole=True)
    if start.startswith(_WORKBOOK):
        table = workbook.read(path, options, keep_empty)
    elif start.startswith(b"PAR1\x15") or _JSON.match(plain):
        table = _typed(path, options, parquet=start.startswith(b"PAR1"))
    elif _MARKUP.match(plain):
        table = workbook.read_page(b"".join(Text(path, options.encoding).blocks()).decode(), path, options, keep_empty)
    else:
        table = delimited.read(path, options, keep_empty, progress)
    if not len(table):
        raise grid.empty(path)
    return table


def _typed(path: Path, options: ReadOptions, parquet: bool) -> Table:
    try:
        if parquet:
            scan = pl.scan_parquet(path, glob=False)
            check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
            frame = scan.collect()
        else:
            content = b"".join(Text(path, options.encoding).blocks())
            content = _NOT_FINITE.sub(rb'"\1"', _REMARK.sub(b"", content)).strip()
            reader = pl.read_json if content.startswith(b"[") else pl.read_ndjson
            frame = reader(content, infer_schema_length=None)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise SteadylineError(
            msg("“{name}” is damaged or cut short: {detail}", name=path.name, detail=str(error).splitlines()[0][:200]),
            msg("Export or copy it again."),
        ) from None
    found = [column for series in frame for column in _flat(series.name.strip(), series.alias(""))]
    columns = dict(zip(unique_names(name for name, _series in found), (series for _name, series in found), strict=True))
    table = Table({name: series for name, series in columns.items() if series is not None})
    if unused := [name for name in columns if name not in table.columns]:
        table.notes.append(msg("Columns that were left out: {names}.", names=unused))
    return table


def _flat(name: str, series: pl.Series) -> Iterator[tuple[str, pl.Series | None]]:
    """Numbers, times and text. A record's fields become columns; lists and bytes give None."""
    dtype = series.dtype
    if isinstance(dtype, pl.Struct):
        for field in series.struct.unnest():
            yield from _flat(f"{name}.{field.name}", field.alias(""))
    elif dtype.is_nested() or dtype in (pl.Binary, pl.Object):
        yield name, None
    elif dtype == pl.Duration:
        yield name, series.dt.total_microseconds() / 1e6
    elif dtype in (pl.Boolean, pl.Null, pl.Decimal):
        yield name, series.cast(pl.Float64)
    else:
        yield name, series if dtype.is_numeric() or dtype in (pl.Datetime, pl.Date) else series.cast(pl.String)
