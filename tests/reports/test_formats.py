"""HTML, Word and Excel reports: their order, their language, and names that must stay text."""

import io
import json
import zipfile
from html.parser import HTMLParser
from xml.etree import ElementTree

import docx
import numpy as np
import polars as pl
import pytest

from steadyline.dataset import Dataset
from steadyline.languages import speaking
from steadyline.messages import msg
from steadyline.report.document import Section, Table, Text
from steadyline.report.formats import render, write_folder, xlsx
from steadyline.report.formats.outline import Chapter, Outline
from steadyline.spc.options import Limit
from steadyline.workflow import execute
from steadyline.workflow.quality import Settings

NAME = '</svg><script>x</script> =SUM(A1) 水分 "a" & [b]'


@pytest.fixture(scope="module")
def result():
    values = np.random.default_rng(0).normal(size=60)
    frame = pl.DataFrame({NAME: values, "lot": np.repeat(["=1+1", "{=2}", "<r>x</r>"], 20)})
    data = Dataset.from_frame(frame, batch="lot", title="lab.csv").noted(msg("Cancelled."))
    return execute(data, Settings(NAME, (Limit(-5, 5),)))


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(content.decode())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name.endswith(("src", "href"))]

    def handle_data(self, data):
        self.texts.append(data.strip())


def workbook(content):
    """Every string of a workbook, and its sheets' XML."""
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        strings = ["".join(item.itertext()) for item in ElementTree.fromstring(book.read("xl/sharedStrings.xml"))]
        return strings, "".join(book.read(name).decode() for name in book.namelist() if "worksheets/sheet" in name)


def test_html_stands_alone_and_gives_the_verdict_first(result):
    page = Page(render([result], "html"))
    assert page.tags.count("svg") == 5 and "script" not in page.tags and not page.links
    wanted = [str(result.verdict), "Source: lab.csv", "Cancelled.", "Control chart", "Settings to repeat it"]
    places = [page.texts.index(text) for text in wanted]
    assert places == sorted(places)
    assert page.texts.count(NAME) >= 3


def test_a_project_report_opens_with_every_verdict_in_the_reader_s_language(result):
    with speaking("zh"):
        page, verdict = Page(render([result, result], "html", "Line 2")), str(result.verdict)
    assert page.texts[: page.texts.index("控制图")].count(verdict) == 3
    assert page.links == ["#run1", "#run2"] and "Line 2" in page.texts and "稳定" in verdict


def test_word_holds_the_charts_as_pictures_and_names_a_chinese_font(result):
    document = docx.Document(io.BytesIO(render([result], "docx")))
    assert document.paragraphs[2].text == str(result.verdict)
    assert len(document.inline_shapes) == 5
    assert "=1+1" in [cell.text for table in document.tables for cell in table.columns[0].cells]
    assert 'w:eastAsia="Microsoft YaHei"' in document.styles["Normal"].element.xml


def test_excel_keeps_numbers_as_numbers_and_never_makes_a_formula(result):
    content = render([result], "xlsx")
    strings, sheets = workbook(content)
    assert {NAME, "=1+1", "{=2}", "<r>x</r>"} <= set(strings) and "<f>" not in sheets and "<f " not in sheets
    batches = pl.read_excel(content, sheet_name="Batches")
    assert batches["SD"].to_numpy() == pytest.approx(result.tables["batches"]["sd"].to_numpy())


def test_any_table_title_makes_a_valid_sheet_name():
    titles = ["a/b: [c]?", "A B C", "History", "'", "x" * 40, "x" * 41]
    tables = [Table(title, pl.DataFrame({"v": [float("nan"), float("inf"), 1.0]})) for title in titles]
    content = xlsx.write(Outline("t", "", [Chapter("t", Text("v"), [Section("s", tables)])]))
    assert len(pl.read_excel(content, sheet_id=0)) == 1 + len(titles)


def test_a_folder_gets_the_files_the_settings_and_the_report(result, tmp_path):
    write_folder(result, tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {*result.files, "settings.json", "report.html"}
    assert (tmp_path / "out" / "alarms.csv").read_text(encoding="utf-8").startswith("row,")
    assert json.loads((tmp_path / "out" / "settings.json").read_bytes())["settings"]["column"] == NAME
