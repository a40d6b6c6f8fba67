"""Excel and OpenDocument workbooks, and the web pages that some systems save under the name .xls."""

import re
from html.parser import HTMLParser
from pathlib import Path

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.sources.files import grid, headings
from steadyline.sources.files.options import MAX_COLUMNS, ReadOptions
from steadyline.sources.files.table import Table


def read(path: Path, options: ReadOptions, keep_empty: bool) -> Table:
    import fastexcel

    try:
        book = fastexcel.read_excel(path.read_bytes())
        names = book.sheet_names
        if options.sheet is not None and options.sheet not in names:
            raise SteadylineError(
                msg("“{name}” has no sheet “{sheet}”.", name=path.name, sheet=options.sheet),
                msg("Choose one of: {names}.", names=names),
            )
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in ([options.sheet] if options.sheet else names)
        ]
        sizes = [sheet.height * sheet.width * (sheet.visible == "visible") for sheet in sheets]
        sheet = next(sheet for sheet, size in zip(sheets, sizes, strict=True) if 2 * size >= max(sizes))
        texts = sheet.to_polars()
        values = book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    except fastexcel.FastExcelError:
        raise SteadylineError(
            msg(
                "“{name}” cannot be opened as a workbook: it is damaged, locked by a password, or an archive.",
                name=path.name,
            ),
            msg("Unpack it, or open it in Excel and save it as .xlsx or CSV."),
        ) from None
    cells = pl.DataFrame(
        [_exact(text, value).alias(str(i)) for i, (text, value) in enumerate(zip(texts, values, strict=True))]
    )
    if not any(series.count() for series in cells):
        raise grid.empty(path)
    first = cells.head(headings.SEARCHED + (options.header_row or 0)).fill_null("").rows()
    found = grid.Grid([list(row) for row in first], options, keep_empty)
    table = found.finished(found.tidy(cells.slice(found.headings.start)))
    table.found |= {"sheet": sheet.name, "sheets": names}
    if len(names) > 1:
        table.notes.insert(
            0, msg("The sheet “{sheet}” was read. The workbook has: {names}.", sheet=sheet.name, names=names)
        )
    return table


def _exact(text: pl.Series, value: pl.Series) -> pl.Series:
    """fastexcel rounds numbers to nine decimals when it gives them as text. These get their digits back."""
    text = text.cast(pl.String).str.strip_chars().replace("", None)
    rounded = (text.cast(pl.Float64, strict=False) != value).fill_null(False)
    return value.cast(pl.String).zip_with(rounded, text)


def read_page(page: str, path: Path, options: ReadOptions, keep_empty: bool) -> Table:
    parser = _Cells()
    parser.feed(page)
    rows = [[" ".join(cell.split()) for cell in row] for row in parser.rows]
    if not any(map(any, rows)):
        raise grid.empty(path)
    found = grid.Grid(rows, options, keep_empty)
    return found.finished(found.tidy(found.frame(rows[found.headings.start :])))


class _Cells(HTMLParser):
    """The rows of an HTML table or of Excel 2003 XML. A merged cell's text goes in its first place."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = []
        self.covered: set[tuple[int, int]] = set()
        self.inside = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("tr", "row"):
            self.rows.append([])
        elif tag in ("td", "th", "cell") and self.rows:
            sizes = {
                key: min(int(text), MAX_COLUMNS) for key, text in attrs if text and re.fullmatch(r"[0-9]{1,6}", text)
            }
            row, top = self.rows[-1], len(self.rows)
            while (top, len(row)) in self.covered or len(row) + 1 < sizes.get("ss:index", 0):
                row.append("")
            across = sizes.get("colspan", sizes.get("ss:mergeacross", 0) + 1)
            down = min(sizes.get("rowspan", 1), headings.SEARCHED)
            self.covered |= {(top + i, len(row) + j) for i in range(down) for j in range(across) if i or j}
            row.append("")
            self.inside = True

    def handle_endtag(self, tag: str) -> None:
        self.inside &= tag not in ("td", "th", "cell", "tr", "row")

    def handle_data(self, data: str) -> None:
        if self.inside and self.rows[-1]:
            self.rows[-1][-1] += data
