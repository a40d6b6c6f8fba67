"""The simulator, the sample files and the start page that offers them."""

import io
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sample_data import dryer
from sample_data.__main__ import FOLDER, sample_files
from sample_data.signals import respond
from sample_data.simulator import plant
from steadyline.errors import SteadylineError
from steadyline.languages import speaking
from steadyline.project import Project
from steadyline.workflow.samples import CASES, open_sample
from tests.support.pages import open_page


def test_a_response_waits_its_dead_time_then_covers_63_per_cent_in_a_time_constant():
    response = respond(np.repeat([0.0, 1.0], [10, 90]), delay=7, time_constant=5)
    assert np.flatnonzero(response)[0] == 17
    assert response[21] == pytest.approx(1 - np.exp(-1))


def test_a_plant_repeats_and_obeys_its_own_truth():
    made = plant(5000, 6, seed=1, nonlinear=False)
    assert made.frame.equals(plant(5000, 6, seed=1, nonlinear=False).frame)
    effects = np.array([respond(made.frame[d.name].to_numpy(), d.delay, d.time_constant) for d in made.drivers])
    gains = np.array([driver.gain for driver in made.drivers])
    left = made.frame["y"].to_numpy() - gains / effects.std(axis=1) @ effects
    assert left[100:].std() == pytest.approx(made.noise, rel=0.1)


def test_the_dryer_holds_each_brands_set_point_and_starts_hotter_for_wet_tobacco():
    frame = dryer.with_phases(44, seed=3)
    steady = frame.filter(Phase="steady").group_by("Brand").agg(pl.col("Outlet moisture").mean())
    assert dict(steady.rows()) == pytest.approx(dryer.SET_POINTS, abs=0.05)
    heads = frame.filter(Phase="head").group_by("Batch").agg(pl.col("Inlet moisture", "Gas temperature").mean())
    assert heads.select(pl.corr("Inlet moisture", "Gas temperature")).item() > 0.6


def test_the_files_are_what_the_simulator_writes():
    files = sample_files()
    assert {path.stem for path in files} == set(CASES)
    for path, text in files.items():
        assert_frame_equal(pl.read_csv(path), pl.read_csv(io.StringIO(text)), rel_tol=1e-3)


@pytest.mark.parametrize("name", CASES)
def test_a_sample_opens_with_all_its_names_in_either_language(name):
    english = open_sample(name).data()
    with speaking("zh"):
        project = open_sample(name)
    chinese = project.data()
    assert "simulated" in english.title and "模拟" in project.name
    assert not any(column.isascii() for column in chinese.names)
    assert [(c.unit, c.role) for c in chinese.columns] == [(c.unit, c.role) for c in english.columns]


@pytest.mark.parametrize(("option", "code"), [("--help", 0), ("--mistyped", 2)])
def test_an_option_does_not_rewrite_the_files(option, code):
    before = {path: path.stat().st_mtime_ns for path in FOLDER.glob("*.csv")}
    done = subprocess.run([sys.executable, "-m", "sample_data", option], cwd=FOLDER.parent, capture_output=True)
    assert (done.returncode, b"usage:" in done.stdout + done.stderr) == (code, True)
    assert {path: path.stat().st_mtime_ns for path in before} == before


def test_an_unknown_sample_is_refused():
    with pytest.raises(SteadylineError, match="steam"):
        open_sample("../steam")


def test_pick_an_example_on_the_start_page():
    app = open_page("start")
    app.button(key="case.steam").click().run()
    assert [project.name for project in Project.all()] == ["Distillery steam (simulated)"]
    assert app.header[0].value == "Rank"


def test_the_start_page_draws_without_heavy_libraries():
    script = (
        "import sys; from streamlit.testing.v1 import AppTest; from steadyline.ui.server import shell;"
        "assert len(AppTest.from_file(str(shell()), default_timeout=120).run().button) == 6;"
        "print(sorted({'polars', 'scipy', 'sklearn', 'lightgbm', 'torch', 'statsmodels', 'pgmpy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "[]"
