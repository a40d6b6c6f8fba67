"""Where the data begins among a table's first rows, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.sources.files.table import unique_names
from steadyline.sources.files.times import is_date
from steadyline.sources.files.vocabulary import BATCH, COUNTER, STATUS, TIME, UNIT, UNIT_CELL

Row = Sequence[str]
SEARCHED = 200  # rows in which the headings are looked for
_BODY = 20  # rows from which each column's kind is judged
_HEADING_ROWS = 4
_COUNT = "Number of Values:"  # PI DataLink puts this between a tag's name and its readings
_NUMBER = re.compile(rf"[(+−-]?[$¥€£]?[.,]?\d[\d.,:' ]*([eE][+-]?\d+)?[)-]? ?({UNIT}|[AP]M)?")


@dataclass
class Headings:
    start: int  # the first row of data
    given: list[str]  # as written; "" where a column has no heading
    units: list[str] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return unique_names(self.given)


def kind(cell: str) -> str:
    if not cell:
        return ""
    if is_date(cell):
        return "date"
    if _NUMBER.fullmatch(cell):
        return "number"
    return "status" if cell in STATUS else "text"


def find(rows: Sequence[Row], header_row: int | None) -> Headings:
    """`rows` are stripped and of one length. `header_row` counts from 1, with 0 for none and None to work it out."""
    rows = rows[: SEARCHED + (header_row or 0)]
    shape = _Shape([row for row in rows if any(row)])
    if header_row is None:
        start = shape.data_start(rows)
        above = [i for i in range(start) if not shape.is_title(rows[i])]
        block = [i for i in above if not any(shape.ends_preamble(rows[j]) for j in range(i, above[-1]))]
        block = block[-_HEADING_ROWS:]
    elif not 0 <= header_row <= len(rows):
        raise SteadylineError(
            msg("The file has no row {n}.", n=header_row), msg("Choose the row with the column names.")
        )
    else:
        block = [header_row - 1] if header_row else []
        if block and header_row < len(rows) and _is_units(rows[header_row]):
            block.append(header_row)
        start = block[-1] + 1 if block else 0
    headings = _named(rows, block, start)
    if skipped := sum(any(rows[i]) for i in range(start) if i not in block):
        headings.notes.insert(0, msg("Rows above the table that were skipped: {n}.", n=skipped))
    return headings


class _Shape:
    """What a row of data looks like, judged from the later rows."""

    def __init__(self, rows: Sequence[Row]) -> None:
        body = rows[len(rows) // 2 :][-_BODY:]
        counts = [Counter(map(kind, cells)) for cells in zip(*body, strict=True)]
        self.dates = [i for i, seen in enumerate(counts) if seen["date"] > seen["text"] + seen["number"]]
        self.values = [i for i, seen in enumerate(counts) if seen["date"] + seen["number"] >= max(seen["text"], 1)]
        self.width = max(map(_filled, body), default=0)

    def is_title(self, row: Row) -> bool:
        if _COUNT in row:
            return True
        return _filled(row) < min(self.width, 2) or (row[0].startswith("# ") and _filled(row) < self.width)

    def ends_preamble(self, row: Row) -> bool:
        return not any(row) or row[0].endswith((":", "：")) or set(row[0]) == {"="}

    def is_data(self, row: Row, headed: bool) -> bool:
        if any(kind(row[i]) == "date" for i in self.dates):
            return True
        kinds = Counter(kind(row[i]) for i in self.values)
        if not headed:
            labelled = row[0] in TIME or row[0] in BATCH or row[0] in COUNTER
            return kinds["number"] > 0 and not (kinds["text"] or labelled or self.dates)
        if self.dates and (any(kind(row[i]) not in ("", "status") for i in self.dates) or not kinds["number"]):
            return False
        return any(row) and not _is_units(row) and kinds["text"] <= kinds["number"] + kinds["status"]

    def data_start(self, rows: Sequence[Row]) -> int:
        """The first row of data after the first full row of headings, unless full rows of data come before that."""
        early = []
        for i, row in enumerate(rows):
            if self.is_data(row, headed=False):
                early.append(i)
                if sum(_filled(rows[j]) == self.width for j in early) > 2:
                    break
            elif not self.is_title(row) and 2 * _filled(row) > self.width and not self.ends_preamble(row):
                if early and not any(kind(row[j]) == "text" for j in self.values):
                    continue
                following = (j for j in range(i + 1, len(rows)) if self._is_later_data(rows, j))
                return next(following, i + 1)
        return early[0] if early else 0

    def _is_later_data(self, rows: Sequence[Row], i: int) -> bool:
        """Export details, such as `Interval,10`, can look like data. They are short, and headings follow them."""
        if not self.is_data(rows[i], headed=True):
            return False
        if self.dates or _filled(rows[i]) == self.width:
            return True
        return (
            not any(
                _filled(row) >= self.width and all(kind(row[j]) == "text" for j in self.values)
                for row in rows[i : i + 20]
            )
            or not self.values
        )


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _is_units(row: Row) -> bool:
    cells = [cell for cell in row if cell]
    return bool(cells) and 2 * sum(cell in UNIT_CELL for cell in cells) >= len(cells) + (len(cells) < 3)


def _named(rows: Sequence[Row], block: list[int], start: int) -> Headings:
    if not block:
        note = msg("There is no row of column names, so the columns are numbered.")
        return Headings(start, [""] * len(rows[0]), notes=[note])
    units_at = block[-1] if len(block) > 1 and _is_units(rows[block[-1]]) else None
    if units_at is None and block[-1] + 1 < start and _is_units(rows[block[-1] + 1]):
        units_at = block[-1] + 1
        block.append(units_at)
    named = [rows[i] for i in block if i != units_at]
    headings = Headings(start, _names(named))
    if len(named) > 1:
        headings.notes.append(msg("The column names are taken from {n} rows of headings.", n=len(named)))
    if units_at is not None:
        headings.units = [re.sub(r"^[(\[（]|[)\]）]$|^[-/]+$", "", cell) for cell in rows[units_at]]
        headings.notes.append(msg("Row {n} gives the units.", n=units_at + 1))
    return headings


def _names(rows: list[Row]) -> list[str]:
    """The row that tells the columns apart best. If it repeats a name, the group names above it go in front."""

    def merit(i: int) -> tuple[bool, int, int]:
        texts = [cell for cell in rows[i] if kind(cell) == "text"]
        return 2 * _filled(rows[i]) > len(rows[i]), len(set(texts)), -i if len(rows[i]) > 2 else i

    best = max(range(len(rows)), key=merit)
    if best + 1 < len(rows) and _filled(rows[best + 1]) > _filled(rows[best]):
        best += 1
    names = list(rows[best])
    if best and len(set(filter(None, names))) < _filled(names):
        groups: Iterator[str] = accumulate(rows[best - 1], lambda left, cell: cell or left)
        names = [f"{group} {name}".strip() if name else "" for group, name in zip(groups, names, strict=True)]
    names = [name or next(filter(None, (row[i] for row in rows)), "") for i, name in enumerate(names)]
    return [re.sub(r"\s*[\r\n]\s*", " ", name) for name in names]
