"""Rows that arrive from a database in pieces, to one table."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import msg

MAX_CELLS = 250_000_000  # 2 GB of numbers


def frame_of(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> pl.DataFrame:
    """A column that mixes whole numbers and decimals becomes decimals; one that mixes in text becomes text."""
    return pl.DataFrame([_series(name, cells) for name, cells in zip(names, zip(*rows, strict=True), strict=True)])


def _series(name: str, cells: Sequence[Any]) -> pl.Series:
    kinds = {kind.__name__ for kind in set(map(type, cells))} - {"NoneType"}
    if kinds <= {"int", "float", "Decimal"} and kinds - {"int"}:
        return pl.Series(name, cells, pl.Float64)
    if kinds == {"datetime"}:  # a time with a zone keeps the clock reading that the server gave
        return pl.Series(name, [cell.replace(tzinfo=None) if cell and cell.tzinfo else cell for cell in cells])
    if len(kinds) <= 1 and kinds <= {"int", "bool", "str", "date"}:
        return pl.Series(name, cells)
    return pl.Series(name, [None if cell is None else str(cell) for cell in cells], pl.String)


def gather(frames: Iterable[pl.DataFrame], limit: int | None = None) -> pl.DataFrame:
    """Append pieces until there are `limit` rows, refusing as soon as the table is too large."""
    pieces, rows, cells = [], 0, 0
    for frame in frames:
        pieces.append(frame)
        rows, cells = rows + frame.height, cells + frame.height * frame.width
        if cells > MAX_CELLS:
            raise SteadylineError(
                msg("The result has more than {n:,} cells.", n=MAX_CELLS),
                msg("Choose fewer columns or a shorter range, or average over time."),
            )
        if limit is not None and rows >= limit:
            break
    return pl.concat(pieces, how="diagonal_relaxed")[:limit] if pieces else pl.DataFrame()


def check_not_empty(frame: pl.DataFrame) -> None:
    if frame.is_empty():
        raise SteadylineError(msg("The query found no rows."), msg("Widen the time range, or remove a filter."))
