"""A Word document on A4, with charts as pictures."""

import re
from collections.abc import Sequence
from io import BytesIO

from docx import Document as new_document
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from steadyline.messages import _
from steadyline.report.cells import text_width
from steadyline.report.document import Block, Chart, Figures, Table, Text
from steadyline.report.formats import paper
from steadyline.report.formats.outline import Outline

_WIDTH, _TALLEST = Mm(174), Mm(215)
_FILLS = {"good": "EAF6F0", "warning": "FDF4E3", "code": "F3F6F7"}
_STYLES = {  # points, colour
    "Normal": (10, "26323F"),
    "Title": (22, "26323F"),
    "Heading 1": (17, "26323F"),
    "Heading 2": (13, "0F766E"),
    "Heading 3": (10.5, "26323F"),
    "Caption": (9, "5B6875"),
}
_TABLE_STYLE = "Light List"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(report: Outline) -> bytes:
    document = _blank()
    document.core_properties.title = _printable(report.title)[:255]
    _paragraph(document, report.title, "Title")
    _paragraph(document, report.byline, "Caption")
    if report.several:
        _paragraph(document, _("Verdicts"), "Heading 2")
        for number, chapter in enumerate(report.chapters, 1):
            _paragraph(document, f"{number}. {chapter.title}", "Heading 3")
            _add(document, chapter.verdict)
    for number, chapter in enumerate(report.chapters, 1):
        if report.several:
            _paragraph(document, f"{number}. {chapter.title}", "Heading 1").paragraph_format.page_break_before = True
        _add(document, chapter.verdict)
        for section in chapter.sections:
            _paragraph(document, section.title, "Heading 2")
            for block in section.blocks:
                _add(document, block)
    document.save(content := BytesIO())
    return content.getvalue()


def _blank() -> Document:
    document = new_document()
    document.core_properties.author, document.core_properties.comments = "Steadyline", ""
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(18)
    for name, (points, colour) in _STYLES.items():
        style = document.styles[name]
        style.font.size, style.font.color.rgb = Pt(points), RGBColor.from_string(colour)
        style.paragraph_format.space_after = Pt(5)
        fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()  # the template's theme fonts would win over these
        fonts.attrib.update({qn("w:ascii"): "Arial", qn("w:hAnsi"): "Arial", qn("w:eastAsia"): "Microsoft YaHei"})
    document.styles["Caption"].font.bold = False
    for part in document.styles[_TABLE_STYLE].element.iter():
        for attribute, colour in ((qn("w:fill"), "0F766E"), (qn("w:color"), "DCE3E7")):
            if part.get(attribute) == "000000":
                part.attrib.pop(qn("w:themeFill"), None)
                part.attrib.pop(qn("w:themeColor"), None)
                part.set(attribute, colour)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    return document


def _add(document: Document, block: Block) -> None:
    if isinstance(block, Table | Chart) and block.title:
        _paragraph(document, block.title, "Heading 3")
    match block:
        case Text(text, tone):
            paragraph = _paragraph(document, text, "Caption" if tone == "note" else "Normal")
            if tone in _FILLS:
                shading = OxmlElement("w:shd", {qn("w:val"): "clear", qn("w:fill"): _FILLS[tone]})
                paragraph._p.get_or_add_pPr().append(shading)
                for run in paragraph.runs:
                    run.font.bold, run.font.name = (None, "Consolas") if tone == "code" else (True, None)
        case Figures(values) if values:
            _table(document, paper.Grid(list(values), [False] * len(values), [tuple(values.values())], ""))
        case Table():
            _table(document, paper.grid(block))
        case Chart(caption=caption):
            picture = document.add_picture(BytesIO(paper.png(block)))
            shrink = min(_WIDTH / picture.width, _TALLEST / picture.height)
            picture.width, picture.height = Mm(picture.width.mm * shrink), Mm(picture.height.mm * shrink)
            if caption:
                _paragraph(document, caption, "Caption")


def _table(document: Document, grid: paper.Grid) -> None:
    if not grid.headings:
        return
    lines: list[Sequence[str]] = [grid.headings, *grid.rows]
    table = document.add_table(len(lines), len(grid.headings), _TABLE_STYLE)
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    needs = [_room(heading, cells) for heading, *cells in zip(*lines, strict=True)]
    widths = [Mm(_WIDTH.mm * need / sum(needs)) for need in needs]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    size = Pt(7.5 if sum(needs) > 100 else 9)
    for row, line in zip(table.rows, lines, strict=True):
        for cell, text, numeric, width in zip(row.cells, line, grid.numeric, widths, strict=True):
            cell.width = width
            paragraph = cell.paragraphs[0]
            font = paragraph.add_run(_printable(text)).font
            font.size = size
            if line is grid.headings:
                font.color.rgb = RGBColor(255, 255, 255)
            if numeric:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    _paragraph(document, grid.footnote, "Caption")


def _room(heading: str, cells: list[str]) -> float:
    """The characters that a column needs: its longest word unbroken, and its longest text on two lines."""
    texts = [heading, *cells]
    word = max((text_width(word) for text in texts for word in text.split()), default=0)
    return min(max(word, max(map(text_width, texts)) / 2), 30) + 4


def _paragraph(document: Document, text: str, style: str) -> Paragraph:
    return document.add_paragraph(_printable(text), style)


def _printable(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
