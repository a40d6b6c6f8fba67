"""Rows of text cells to a table: its headings are found, and the rows that are not data are left out."""

import re
from collections import Counter
from itertools import zip_longest
from pathlib import Path

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.sources.files import headings
from steadyline.sources.files.options import ReadOptions, check_shape
from steadyline.sources.files.table import Table
from steadyline.sources.files.vocabulary import TAG, TOTAL

SPARE = "spare"  # the column for whatever lies beyond the table's width
_FOOT_ROWS = 10
_SUBTOTAL = r"(?i)^ *((grand |sub)?totals?|[合总小] *计|平均值|最[大小]值|标准偏?差|极差)[:： ]*$"


def empty(path: Path) -> SteadylineError:
    return SteadylineError(
        msg("“{name}” has no rows of data.", name=path.name),
        msg("Export it again, for a period in which there is data."),
    )


class Grid:
    """`rows` are a table's first rows, stripped. With `keep_empty`, empty rows between rows of data stay."""

    def __init__(self, rows: list[list[str]], options: ReadOptions, keep_empty: bool, spaced: bool = False) -> None:
        first = rows[: headings.SEARCHED + (options.header_row or 0)]
        longest = max(map(len, first))
        check_shape(len(rows), longest)
        if spaced and len(first) > 1 and len(first[0]) == len(first[1]) - 1 == longest - 1 > 1:  # R's row names
            first[0] = ["", *first[0]]
        padded = [[*row, *[""] * (longest - len(row))] for row in first]
        self.headings = headings.find(padded, options.header_row)
        named = max((i for i, name in enumerate(self.headings.given, 1) if name), default=0)
        usual = Counter(len(row) for row in first[self.headings.start :] if any(row)).most_common(1)
        self.width = max(named, usual[0][0] if usual else 1)
        self.keep_empty = keep_empty or self.width == 1
        self.table = Table(notes=self.headings.notes)
        self.dropped: Counter[str] = Counter()

    def frame(self, rows: list[list[str]]) -> pl.DataFrame:
        """`rows` under our own keys. A blank line is a row only in a table of one column."""
        cut = [
            [*row[: self.width], "".join(row[self.width :])] if len(row) > self.width else row
            for row in rows
            if row or self.width == 1
        ]
        columns = list(zip_longest(*cut, fillvalue=""))
        columns += [("",) * len(cut)] * (self.width + 1 - len(columns))
        keys = [*map(str, range(self.width)), SPARE]
        frame = pl.DataFrame(dict(zip(keys, columns, strict=True)), schema=dict.fromkeys(keys, pl.String))
        return frame.select(pl.when(pl.all() != "").then(pl.all()))

    def tidy(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Text cells, less the rows that are empty, are totals, repeat the headings or have too many cells."""
        given = [(str(i), name) for i, name in enumerate(self.headings.given[: self.width]) if name]
        faults = {"long": pl.col(SPARE).str.strip_chars() != ""} if SPARE in frame.columns else {}
        if given:
            faults["headings"] = pl.all_horizontal(pl.col(key).str.strip_chars() == name for key, name in given[:3])
        if self.width > 1 and self.headings.given[0] not in TAG:
            faults["foot"] = pl.col("0").str.contains(_SUBTOTAL)
        if not self.keep_empty:
            faults["empty"] = pl.all_horizontal(pl.all().is_null())
        if faults:
            found = frame.select(**faults).fill_null(False)
            self.dropped.update(found.sum().row(0, named=True))
            faulty = found.select(pl.any_horizontal(pl.all())).to_series()
            frame = frame.filter(~faulty) if faulty.any() else frame
        return frame.drop(SPARE, strict=False)

    def needs_tidying(self, frame: pl.DataFrame) -> bool:
        return all(frame.null_count().row(0)) and frame.select(pl.all_horizontal(pl.all().is_null()).any()).item()

    def finished(self, frame: pl.DataFrame) -> Table:
        foot = _foot(frame)
        self.dropped["foot"] += foot
        table = self.table
        for name, given, unit, series in zip_longest(
            self.headings.names, self.headings.given, self.headings.units, frame.head(len(frame) - foot)
        ):
            if series is not None and (given or series.count()):
                table.columns[name] = series
                table.units[name] = unit or ""
        notes = {
            "empty": msg("Empty rows that were left out: {n:,}.", n=self.dropped["empty"]),
            "headings": msg("Repeated rows of column names that were left out: {n:,}.", n=self.dropped["headings"]),
            "foot": msg("Rows of totals or remarks that were left out: {n:,}.", n=self.dropped["foot"]),
            "long": msg("Rows with more cells than the table has columns, left out: {n:,}.", n=self.dropped["long"]),
        }
        table.notes += [note for fault, note in notes.items() if self.dropped[fault]]
        if repeated := [name for name, n in Counter(self.headings.given).items() if name and n > 1]:
            table.notes.append(msg("Column names that occur more than once were numbered: {names}.", names=repeated))
        return table


def _foot(frame: pl.DataFrame) -> int:
    """How many of the last rows are empty, totals, or a remark where a number or a date belongs."""
    rows = [["" if cell is None else str(cell).strip() for cell in row] for row in frame.tail(2 * _FOOT_ROWS).rows()]
    count = 0
    for row in reversed(rows[1:][-_FOOT_ROWS:]):
        filled = [i for i, cell in enumerate(row) if cell]
        if filled and not _is_remark(row, filled, rows):
            break
        count += 1
    return count


def _is_remark(row: list[str], filled: list[int], rows: list[list[str]]) -> bool:
    first, data = filled[0], rows[0]
    if row[first] in TOTAL:  # unless it is a tag of that name
        return data[first] not in TOTAL and sum(other[first] == row[first] for other in rows) == 1
    if re.fullmatch(r"[\w-]*\d[\w-]*", row[first], re.ASCII):  # the code of a batch that has no readings yet
        return False
    alone = len(row) > 1 and not any(headings.kind(row[i]) in ("number", "date") for i in filled)
    return alone and headings.kind(row[first]) == "text" != headings.kind(data[first])
