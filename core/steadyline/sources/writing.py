"""Tables out, as CSV that Excel opens correctly and never runs, or as Parquet."""

import codecs
import io
from pathlib import Path
from typing import IO

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.storage import atomic

_FORMULA = r"^([=@\t\r]|[+-].*[^\d.])"
_FORMATS = (".csv", ".parquet")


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
    with atomic(path) as draft, draft.open("wb") as file:
        if path.suffix.lower() == ".csv":
            _write_csv(frame, file)
        else:
            frame.write_parquet(file, compression="snappy", statistics=False)


def _as_text(series: pl.Series) -> pl.Series:
    return series.cast(pl.String).str.replace(_FORMULA, "'${1}")


def _write_csv(frame: pl.DataFrame, file: IO[bytes]) -> None:
    frame.write_csv(file, datetime_format="%Y-%m-%d %H:%M:%S%.f")
