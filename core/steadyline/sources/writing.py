"""Tables out, as CSV that Excel opens correctly and never runs, or as Parquet."""

import codecs
import io
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import IO

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.storage import atomic

_FORMULA = r"^([=@\t\r]|[+-].*[^\d.])"
_FORMATS = (".csv", ".parquet")
_GROUP_ROWS = 65_536
_FLUSH_SECONDS = 0.02


def csv_bytes(frame: pl.DataFrame) -> bytes:
    """A download for Excel: UTF-8 with its mark, and an apostrophe before any text that would be run as a formula."""
    names = _as_text(pl.Series(frame.columns, dtype=pl.String))
    columns = [_as_text(series) if series.dtype in (pl.String, pl.Categorical) else series for series in frame]
    buffer = io.BytesIO()
    buffer.write(codecs.BOM_UTF8)
    _write_csv(pl.DataFrame([series.alias(name) for series, name in zip(columns, names, strict=True)]), buffer)
    return buffer.getvalue()


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise SteadylineError(
            msg("A table cannot be written as “{name}”.", name=path.name), msg("End the name in .csv or .parquet.")
        )


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """A file for programs, whole or not at all: plain UTF-8 CSV or Parquet, with every name and cell as it is."""
    check_format(path)
    with atomic(path) as draft, draft.open("wb") as file, _flushing(file):
        if path.suffix.lower() == ".csv":
            _write_csv(frame, file)
        else:
            frame.write_parquet(file, compression="snappy", statistics=False, row_group_size=_GROUP_ROWS)


@contextmanager
def _flushing(file: IO[bytes]) -> Iterator[None]:
    """Keep the disk busy while the cores encode, so that the last flush finds little left to do."""
    written = Event()

    def flush() -> None:
        while not written.wait(_FLUSH_SECONDS):
            os.fsync(file.fileno())

    with ThreadPoolExecutor(1) as pool:
        flushing = pool.submit(flush)
        try:
            yield
        finally:
            written.set()
        flushing.result()  # the system reports a failed write only once


def _as_text(series: pl.Series) -> pl.Series:
    return series.cast(pl.String).str.replace(_FORMULA, "'${1}")


def _write_csv(frame: pl.DataFrame, file: IO[bytes]) -> None:
    frame.write_csv(file, datetime_format="%Y-%m-%d %H:%M:%S%.f")
