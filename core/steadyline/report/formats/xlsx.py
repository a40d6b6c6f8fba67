"""An Excel workbook: a summary sheet, then a sheet for each table. Text is only ever written as text."""

import math
import re
from datetime import date
from io import BytesIO
from typing import Any

import polars as pl
from xlsxwriter import Workbook

from steadyline.messages import _
from steadyline.report.cells import text_width
from steadyline.report.document import Chart, Figures, Table, Text
from steadyline.report.formats.outline import Outline
from steadyline.report.formats.paper import cell_text

MAX_ROWS = 1_048_575  # Excel's limit, below the headings
_SUMMARY_WIDTH = 130


def write(report: Outline) -> bytes:
    content = BytesIO()
    with Workbook(content, {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        summary = _Summary(book)
        summary.line(report.title, bold=True, font_size=15)
        summary.line(report.byline, font_color="#5B6875")
        for number, chapter in enumerate(report.chapters, 1):
            prefix = f"{number}. " if report.several else ""
            if report.several:
                summary.line("")
                summary.line(prefix + chapter.title, bold=True, font_size=13)
            summary.line(chapter.verdict.text, bg_color="#EAF6F0" if chapter.verdict.tone == "good" else "#FDF4E3")
            for section in chapter.sections:
                summary.line(section.title, bold=True, font_color="#0F766E", bottom=1)
                for block in section.blocks:
                    match block:
                        case Text(text):
                            for line in text.splitlines():
                                summary.line(line)
                        case Chart(title, caption=caption) if caption:
                            summary.line(f"{title} · {caption}", font_color="#5B6875")
                        case Figures(values):
                            for label, value in values.items():
                                summary.pair(label, value)
                        case Table(title, frame):
                            name = _sheet_name(book, prefix + (title or section.title))
                            _sheet(book, name, block.labelled().head(MAX_ROWS))
                            summary.link(title or section.title, name)
                            if len(frame) > MAX_ROWS:
                                summary.line(
                                    _("The first {shown:,} of {rows:,} rows.", shown=MAX_ROWS, rows=len(frame))
                                )
    return content.getvalue()


class _Summary:
    """The first sheet, written from the top down."""

    def __init__(self, book: Any) -> None:
        self.book, self.sheet, self.row = book, book.add_worksheet(_("Summary")), 0
        self.sheet.set_column(0, 0, 60)
        self.sheet.set_column(1, 1, _SUMMARY_WIDTH - 60)
        self.sheet.hide_gridlines(2)
        self.sheet.fit_to_pages(1, 0)

    def line(self, text: str, **look: Any) -> None:
        style = self.book.add_format({"text_wrap": True, "valign": "vcenter"} | look)
        self.sheet.merge_range(self.row, 0, self.row, 1, "", style)
        lines = text_width(text) // _SUMMARY_WIDTH + 1
        self.sheet.set_row(self.row, lines * (look.get("font_size", 11) + 4) + 3)
        _text(self.sheet, self.row, 0, text, style)
        self.row += 1

    def pair(self, label: str, value: str) -> None:
        _text(self.sheet, self.row, 0, label)
        _text(self.sheet, self.row, 1, value)
        self.row += 1

    def link(self, label: str, sheet_name: str) -> None:
        _text(self.sheet, self.row, 0, label)
        self.sheet.write_url(self.row, 1, f"internal:'{sheet_name}'!A1", string=_("Sheet “{name}”", name=sheet_name))
        self.row += 1


def _sheet(book: Any, name: str, frame: pl.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "bg_color": "#0F766E", "font_color": "white"})
    for column, series in enumerate(frame):
        _text(sheet, 0, column, series.name, heading)
        widest = max(map(text_width, [series.name, *map(cell_text, series.head(200).to_list())]))
        sheet.set_column(column, column, min(max(widest, 9) + 3, 70))
        for row, value in enumerate(series.to_list(), 1):
            if isinstance(value, date):
                sheet.write_datetime(row, column, value)
            elif isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
                sheet.write_number(row, column, value)
            elif text := cell_text(value):
                _text(sheet, row, column, text)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(frame), max(frame.width - 1, 0))
    sheet.fit_to_pages(1, 0)


def _text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if text.startswith("<r>"):  # XlsxWriter would copy such a string into the file as XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)


def _sheet_name(book: Any, title: str) -> str:
    """A name that Excel accepts and the workbook does not have yet."""
    stem = " ".join(re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", title).split()) or "-"
    taken = {"history", *(sheet.name.lower() for sheet in book.worksheets())}
    names = [stem[:31].strip(), *(f"{stem[:25]} ({n})" for n in range(2, len(taken) + 2))]
    return next(name for name in names if name.lower() not in taken)
