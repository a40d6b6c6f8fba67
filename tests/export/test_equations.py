"""The Excel formula and the structured text are worked out here from their own text, and must match the model."""

import io
import re
import zipfile
from collections import defaultdict
from xml.etree import ElementTree

import numpy as np
import pytest

import steadyline
from tests.support.plants import small_plant

FRAME = small_plant().drop("batch").drop_nulls().rename({"b": "=b*) (*"})
X = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"


@pytest.fixture(scope="module", params=[("linear", 0), ("polynomial", 0), ("polynomial", 2)])
def comparison(request):
    return steadyline.compare(FRAME, "y", models=request.param[0], horizon=request.param[1])


def test_the_excel_formula_gives_the_models_value(comparison):
    book = zipfile.ZipFile(io.BytesIO(comparison.result.files["formula.xlsx"]))
    cells = {c.get("r"): c for c in ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml")).iter(f"{X}c")}
    strings = [text.text for text in ElementTree.fromstring(book.read("xl/sharedStrings.xml")).iter(f"{X}t")]

    def value(name):
        formula, stored = cells[name].findtext(f"{X}f"), cells[name].findtext(f"{X}v")
        if formula is None:
            return strings[int(stored)] if cells[name].get("t") == "s" else float(stored)
        assert len(formula) < 8192
        return eval(re.sub(r"\b([A-Z]{1,3}\d+)\b", r"value('\1')", formula), {"value": value, "EXACT": str.__eq__})

    assert value("A1") == "=b*) (*"
    last = max(int(name[1:]) for name in cells if re.fullmatch(r"A\d+", name))
    result = value(f"{'ABCDEFG'[len(comparison.model.inputs)]}{last}")
    assert result == pytest.approx(comparison.model.predict(FRAME)["y"][-1 - comparison.model.horizon], abs=1e-8)


def test_the_structured_text_gives_the_models_values(comparison):
    text = re.sub(r"\(\*.*?\*\)", "", comparison.result.files["formula.st"].decode())
    assert "=b" not in text
    body = text.rpartition("END_VAR\n")[2].replace("\n  + ", " + ").replace("END_FUNCTION_BLOCK", "")
    for pattern, python in (
        (r"FOR k := 0 TO (\d+) DO", r"for k in range(\1 + 1):"),
        (r"FOR k := (\d+) TO 1 BY -1 DO", r"for k in range(\1, 0, -1):"),
        (r"IF restart OR NOT started THEN", "if restart or not started:"),
        (r"END_\w+;|;", ""),
        (":=", "="),
    ):
        body = re.sub(pattern, python, body)
    block, results = {"z": {}, "past": defaultdict(float), "restart": False, "started": False, "TRUE": True}, []
    model = comparison.model
    for row in model.signals(model.prepare(FRAME[:30])).x:
        block |= {f"x{i}": value for i, value in enumerate(row, 1)}
        exec(body, block)
        results.append(block["y1"])
    np.testing.assert_allclose(results, model.predict(FRAME[:30])["y"], atol=1e-8)
