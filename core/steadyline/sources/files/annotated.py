"""InfluxDB's annotated CSV: several tables, each under its own annotations and headings."""

import re

import polars as pl

from steadyline.messages import msg
from steadyline.sources.files.table import Table

_ANNOTATION = re.compile(rb"(?m)^#.*\n")
_HEADINGS = re.compile(rb"(?m)^(?=,result,table,)")
_BOOKKEEPING = ("", "result", "table", "_start", "_stop")


def recognises(head: str) -> bool:
    return re.match(r"(#.*\n|\s*\n)*,result,table,", head) is not None


def read(content: bytes) -> Table:
    """A point that several results of one query repeat is kept once."""
    parts = _HEADINGS.split(_ANNOTATION.sub(b"", content))[1:]
    frames = [pl.read_csv(part.rstrip(), infer_schema=False, truncate_ragged_lines=True) for part in parts]
    names = [
        name for name in dict.fromkeys(name for frame in frames for name in frame.columns) if name not in _BOOKKEEPING
    ]
    keys = {name: str(i) for i, name in enumerate(names)}
    frame = pl.concat(
        [pl.DataFrame([series.alias(keys[series.name]) for series in f if series.name in keys]) for f in frames],
        how="diagonal",
    )
    points = frame.unique(maintain_order=True)
    table = Table(
        {name: points[key] for name, key in keys.items()}, notes=[msg("The file is an InfluxDB query result.")]
    )
    if len(points) < len(frame):
        table.notes.append(msg("Repeated rows that were left out: {n:,}.", n=len(frame) - len(points)))
    return table
