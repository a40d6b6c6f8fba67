"""Files written by released versions. Never rewrite them: a format changes only with a migration."""

import re
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import steadyline
from steadyline.languages import speaking
from steadyline.models.registry import families
from steadyline.project import Project
from steadyline.report.formats import render

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
MODELS = sorted(path.stem for path in FIXTURES.glob("models/*.zip"))


@pytest.mark.parametrize("name", MODELS)
def test_a_model_file_opens_and_scores_alike(name):
    scored = steadyline.load_model(FIXTURES / "models" / f"{name}.zip").predict(steadyline.read(FIXTURES / "plant.csv"))
    expected = pl.read_parquet(FIXTURES / "expected.parquet").filter(model=name)
    for column in ("y", "y_low", "y_high"):
        np.testing.assert_allclose(scored[column], expected[column], atol=2e-4)


def test_every_family_has_a_released_model_file():
    assert set(MODELS) >= set(families())


def test_a_project_opens_whole(home):
    shutil.copytree(FIXTURES / "project", home / "20270101-000000-000000-0000")
    (project,) = Project.all()
    assert (len(project.raw()), project.data().with_role("target")) == (600, ["y"])
    assert "ab" in project.data()
    results = [run.load() for run in project.runs()]
    assert {result.kind for result in results} >= {"compare", "rank", "network", "quality"}
    assert all(str(result.verdict)[:10].encode() in render([result], "html") for result in results)
    with speaking("zh"):
        assert not any(re.search(r"[a-z]+ [a-z]+ [a-z]+", str(result.verdict)) for result in results)
    (compared,) = project.runs("compare")
    assert len(steadyline.load_model(compared.load().files["model.zip"]).predict(project.raw())) == 600
