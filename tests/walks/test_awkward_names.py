"""Column names that are also Markdown, HTML, a regular expression or a formula stay text, on every page and export."""

import csv
import io
import re
import zipfile
from pathlib import Path

import docx
import polars as pl
import pytest

from steadyline import load_model
from steadyline.dataset import Dataset
from steadyline.paths import ASSETS
from steadyline.project import Project
from steadyline.report.formats import render
from steadyline.sources.files import read_files
from tests.support.pages import click, open_page, wait_for_jobs

FILE = Path(__file__).parents[1] / "inputs" / "awkward-names.csv"
TARGET, FORMULA, SCRIPT, BATCH = "*T*", "=1+1", "</script>", "![lot](x)"
MARKUP = (TARGET, SCRIPT, BATCH, "^T$")
READ_AS_MARKDOWN = {"markdown", "caption", "success", "warning", "info", "header", "subheader", "metric"}
BUTTONS = {
    "rank": "Rank the inputs",
    "models": "Train",
    "network": "Learn the network",
    "optimise": "Find the settings",
    "startup": "Draw the reference",
    "balance": "Check the balance",
    "quality": "Check quality",
}


@pytest.fixture
def project():
    """The file's names on rows in which the target depends on two of them, in 60 batches."""
    read = read_files([FILE])
    target = 2 * read.col(FORMULA) - read.col(SCRIPT) + read.col("y") / 10 + 100
    rows = read.with_column(TARGET, target).to_frame()
    rows = pl.concat([rows.sample(fraction=1, shuffle=True, seed=seed) for seed in range(6)])
    labels = {BATCH: [f"=B{i // 6}" for i in range(len(rows))], "box": [f"=X{i}" for i in range(len(rows))]}
    data = Dataset.from_frame(rows.hstack(pl.DataFrame(labels)))
    stage = {"name": SCRIPT, "inlet": "^T$", "outlet": TARGET, "added": [FORMULA]}
    return Project.create(
        BATCH,
        data.arranged(None, BATCH),
        roles={TARGET: "target", FORMULA: "adjustable", SCRIPT: "adjustable", "box": "ignored"},
        models=["linear", "tree"],
        **{
            "balance.line": {"batch": "box", "stage": [stage]},
            "startup.settings": {"signals": [TARGET], "steps": 4, "batch": BATCH},
        },
    )


def check_page(app):
    assert not app.exception and not app.error, [each.value for each in (*app.exception, *app.error)]
    for element in app.main:
        texts = [getattr(element, "label", ""), element.value if element.type in READ_AS_MARKDOWN else ""]
        assert not [text for text in texts for name in MARKUP if name in str(text)]


def check_tabs(app, key):
    for label in [tab.label for tab in app.tabs]:
        app.session_state[key] = label
        check_page(app.run())


def check_file(name, content):
    match Path(name).suffix:
        case ".html":
            assert content.count(b"<script") == content.count(SCRIPT.encode())
        case ".xlsx":
            book = zipfile.ZipFile(io.BytesIO(content))
            formulas = [each for part in book.namelist() for each in re.findall(rb"<f>(.*?)</f>", book.read(part))]
            assert not [each for each in formulas if name != "formula.xlsx" or each.startswith(b"1+1")], name
        case ".docx":
            assert any(
                TARGET in part.text or BATCH in part.text for part in docx.Document(io.BytesIO(content)).paragraphs
            )
        case ".csv":
            cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
            assert not [cell for cell in cells if cell.startswith("=")], name
        case ".zip":
            assert zipfile.ZipFile(io.BytesIO(content)).testzip() is None


def test_user_takes_awkward_names_through_every_page_and_every_export(project):
    for page, button in BUTTONS.items():
        check_page(app := open_page(page, project))
        click(app, button)
        assert wait_for_jobs(project).error is None, page
        check_tabs(app.run(), f"tabs.{project.runs()[0].id}")
    assert [run.kind for run in project.runs()][::-1] == ["rank", "compare", *list(BUTTONS)[2:]]

    for page in {path.stem for path in ASSETS.glob("pages/*.py")} - set(BUTTONS):
        check_page(open_page(page, project))
    check_tabs(open_page("explore", project), "explore.view")
    check_tabs(app := open_page("library", project), "library.tab")

    app.session_state["library.tab"] = "Score a new file"
    app.run().file_uploader[0].set_value((FILE.name, FILE.read_bytes(), "text/csv"))
    app.session_state["library.tab"] = "Score a new file"
    click(app, "Predict")
    assert wait_for_jobs(project).error is None
    assert project.runs()[0].kind == "score"

    results = [run.load() for run in project.runs()]
    for format in ("html", "docx", "xlsx"):
        check_file(f"report.{format}", render(results, format, project.name))
    for result in results:
        for name, content in result.files.items():
            check_file(name, content)
    assert TARGET in load_model(project.runs("compare")[0].path / "files" / "model.zip").targets
