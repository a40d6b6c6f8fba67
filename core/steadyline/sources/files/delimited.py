"""CSV, TSV and white-space tables.

The first block is read cell by cell, to find the headings and the columns of plain numbers. Polars parses those
columns in the later blocks directly, and a block in which that fails is read as text and converted with care.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from pathlib import Path

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.progress import Progress
from steadyline.sources.files import annotated, grid, headings, numbers
from steadyline.sources.files.options import ReadOptions, check_shape
from steadyline.sources.files.table import Table
from steadyline.sources.files.text import Text, separator_of
from steadyline.sources.files.vocabulary import BATCH, LABEL, TAG, TIME, VALUE

_NOT_DATA = re.compile(r"(?m)^(```.*|\x1a)\n?")
_DATE_THEN_CLOCK = r"(\d[-/.]\d{1,4}) +(\d\d?:\d\d)"
_GLUE = "\u00a0"  # holds a date and its time together where spaces separate the cells


def read(path: Path, options: ReadOptions, keep_empty: bool, progress: Progress) -> Table:
    text = Text(path, options.encoding)
    blocks = text.blocks()
    head = _NOT_DATA.sub("", next(blocks, b"").decode().replace("\r\n", "\n").replace("\0", ""))
    if annotated.recognises(head):
        return annotated.read(b"".join([head.encode(), *blocks]))
    declared = re.match(r'"?sep=(.)"?[,;\t]*\n', head)
    head = "\n" + head[declared.end() :] if declared else head
    lines = [line for line in head.split("\n") if line.strip(" \t,;")][: headings.SEARCHED]
    if not lines:
        raise grid.empty(path)
    dialect = _Dialect(options.separator or (declared[1] if declared else separator_of(lines)), lines)
    rows = dialect.rows(dialect.mend(head.encode()).decode())
    cells = grid.Grid(rows, options, keep_empty, dialect.written == " ")
    table = cells.table
    table.found |= {"separator": dialect.written}
    body = [cells.tidy(cells.frame(rows[cells.headings.start :]))]
    if (second := next(blocks, None)) is not None:
        reader = _Blocks(dialect, cells, body[0], options)
        body[0] = reader.converted(body[0])
        for frame in reader.read(map(dialect.mend, chain([second], blocks))):
            body.append(frame)
            progress(text.done)
    table.found["encoding"] = text.encoding or "utf-8"
    if table.found["encoding"] != "utf-8":
        table.notes.insert(0, msg("The text is read as {encoding}.", encoding=table.found["encoding"].upper()))
    return cells.finished(pl.concat(body))


class _Dialect:
    """The separator, and the repairs after which one character separates the cells of every line."""

    def __init__(self, written: str, lines: list[str]) -> None:
        if len(written) != 1 or written in '"\r\n':
            raise SteadylineError(msg("“{text}” cannot separate cells.", text=written), msg("Give one character."))
        self.written = self.separator = written
        self.repairs: list[tuple[str, str]] = []
        if written == " ":
            self._for_spaces(lines)
        elif not written.isascii():
            self.separator, self.repairs = "\t", [(re.escape(written), "\t")]
        elif written != "," and any(line.endswith(",,") for line in lines):  # left by saving as CSV a second time
            self.repairs = [(r"(?m),+\r?$", "")]

    def _for_spaces(self, lines: list[str]) -> None:
        self.separator = "\t"
        counts = [len(line.split()) for line in lines]
        width = Counter(counts[len(counts) // 2 :]).most_common(1)[0][0]
        if width == 1:
            return
        dated = len(re.findall(_DATE_THEN_CLOCK, lines[-1]))
        worded = [line for line in lines if not re.search(r"(^|\s)-?\d[\d.,:/-]*(\s|$)", line)]
        if dated and not any(len(line.split()) == width for line in worded):
            self.repairs += [(_DATE_THEN_CLOCK, f"${{1}}{_GLUE}${{2}}"), (r"(:\d\d) ([AP]M)\b", f"${{1}}{_GLUE}${{2}}")]
            width -= dated
        aligned = any(len(re.split(r"\s{2,}", line.strip())) == width < len(line.split()) for line in worded)
        runs = r"[ \t]{2,}" if aligned and len(re.split(r"\s{2,}", lines[-1].strip())) == width else r"[ \t]+"
        self.repairs += [
            (r"(?m)^[ \t]+|[ \t]+\r?$", ""),
            (rf'("[^"\n]*")?{runs}|("[^"\n]*"\r?\n)', "${1}${2}\t"),
            ("\n\t", "\n"),
        ]

    def mend(self, block: bytes) -> bytes:
        if not self.repairs:
            return block
        text = pl.Series([block.decode()])
        for pattern, replacement in self.repairs:
            text = text.str.replace_all(pattern, replacement)
        return str(text.item()).replace(_GLUE, " ").encode()

    def rows(self, text: str) -> list[list[str]]:
        """A quotation mark that is never closed would swallow the lines after it, so it is then plain text."""
        lines = io.StringIO(text, newline=None).readlines()
        try:
            rows = list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True))
        except csv.Error:
            rows = []
        if not rows or (text.count('"') % 2 and "\n" in "".join(rows[-1][-1:])):
            rows = [[cell.strip().strip('"') for cell in line.split(self.separator)] for line in lines]
        return [[cell.strip() for cell in row] if len(row) != 1 or row[0].strip() else [] for row in rows]


class _Blocks:
    def __init__(self, dialect: _Dialect, cells: grid.Grid, head: pl.DataFrame, options: ReadOptions) -> None:
        self.dialect, self.cells = dialect, cells
        self.names = dict(zip(head.columns, cells.headings.names, strict=False))
        self.mark = numbers.file_mark(head, options, dialect.written)
        self.plain = self._plain_numbers(head, options)
        self.schema = {key: pl.Float64 if key in self.plain else pl.String for key in head.columns}
        self.clean = True  # whether the latest block held nothing but numbers in the plain columns

    def _plain_numbers(self, head: pl.DataFrame, options: ReadOptions) -> list[str]:
        """Columns that are mostly numbers, and have the same decimal mark however the rest of the file goes on."""
        whole_so_far = not any(series.str.contains(r"^-?[0-9]+[.,][0-9]+([eE].*)?$").any() for series in head)
        if whole_so_far and self.dialect.written != ",":
            return []
        self.cells.table.found["decimal"] = self.mark
        plain = []
        for key, name in self.names.items():
            special = any(name in words for words in (BATCH, LABEL, TAG, TIME, VALUE))
            if (
                special
                or options.kinds.get(name) == "text"
                or name in (options.time, options.batch, options.tag, options.value)
            ):
                continue
            text = head[key] if self.mark == "." else head[key].str.replace_many([".", ","], ["x", "."])
            if text.cast(pl.Float64, strict=False).count() > 0.8 * text.count():
                plain.append(key)
        return plain

    def read(self, blocks: Iterable[bytes]) -> Iterator[pl.DataFrame]:
        """Each block is fetched and begun before the one ahead of it is done, so that no core waits in between."""
        rows = 0
        with ThreadPoolExecutor(2) as pool:
            begun = ((block, pool.submit(self._direct, block) if self.clean else None) for block in blocks)
            for (block, parsing), _next in pairwise(chain(begun, [(b"", None)])):
                if parsing is None or (frame := parsing.result()) is None:
                    frame = self.converted(self.cells.tidy(self._as_text(block)))
                rows += len(frame)
                check_shape(rows, frame.width)
                yield frame

    def converted(self, frame: pl.DataFrame) -> pl.DataFrame:
        self.clean = True
        columns = frame.to_dict()
        for key in self.plain:
            parsed = numbers.parse(frame[key], self.mark)
            columns[key] = parsed.values
            self.cells.table.words[self.names[key]] += parsed.words
            self.clean &= not parsed.words
        return pl.DataFrame(columns)

    def _direct(self, block: bytes) -> pl.DataFrame | None:
        if not self.plain or (self.mark == "," and self.dialect.separator == ","):
            return None
        try:
            frame = pl.read_csv(
                block,
                has_header=False,
                separator=self.dialect.separator,
                schema=self.schema,
                decimal_comma=self.mark == ",",
            )
        except pl.exceptions.PolarsError:
            return None
        if self.mark == ",":  # polars would take the point in 1.234 for a decimal mark too
            points = sum(series.str.count_matches(".", literal=True).sum() for series in frame.drop(self.plain))
            if points != block.count(b"."):
                return None
        return None if self.cells.needs_tidying(frame) else frame

    def _as_text(self, block: bytes) -> pl.DataFrame:
        """The block's cells, with one column more for lines that are too long."""
        if len(self.schema) > 1:
            block = re.sub(rb"\n[ \r\n]*\n", b"\n", block).lstrip(b"\r\n")
        schema = dict.fromkeys([*self.schema, grid.SPARE], pl.String)
        try:
            return pl.read_csv(
                block.replace(b"\0", b""),
                has_header=False,
                separator=self.dialect.separator,
                schema=schema,
                truncate_ragged_lines=True,
                missing_columns="insert",
                extra_columns="ignore",
            )
        except pl.exceptions.PolarsError:
            return self.cells.frame(self.dialect.rows(block.decode()))
