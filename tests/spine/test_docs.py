import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def test_every_link_leads_to_a_file():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^:#)]+)[#)]", page.read_text("utf-8"))]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_api_examples_run(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text("utf-8"), re.DOTALL):
        exec(example, names)
    assert len(names["predictions"]) == len(names["data"])
    assert len(names["edges"]) > 10


def test_every_link_to_a_heading_finds_it():
    for page in PAGES:
        for link, anchor in re.findall(r"\]\(([^:#)]+)#([^)]+)\)", page.read_text("utf-8")):
            headings = re.findall(r"^#+ (.*)", (page.parent / link).read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], (page.name, link)


@pytest.mark.parametrize(
    ("constant", "unit"),
    [
        ("sources.files.options.MAX_COLUMNS", "columns"),
        ("prepare.replay.MAX_STEPS", "steps"),
        ("prepare.joins.MAX_CELLS", "cells"),
        ("evaluation.task.MOST_INPUTS", "inputs"),
        ("workflow.tune.MOST_TRIALS", "trials"),
        ("network.observations.MOST_TAGS", "tags"),
        ("optimise.question.MOST_SETTINGS", "settings"),
        ("workflow.startup.MAX_POINTS", "points"),
        ("balance.audit.MAX_BATCHES", "batches"),
        ("spc.watch.MAX_TAGS", "tags"),
        ("serve.app.MAX_ROWS", "rows"),
    ],
)
def test_the_stated_limits_are_those_of_the_code(constant, unit):
    module, _, name = f"steadyline.{constant}".rpartition(".")
    assert f" {getattr(import_module(module), name):,} {unit}" in (ROOT / "docs" / "limits.md").read_text("utf-8")
