import re

import numpy as np
import polars as pl
import pytest

import steadyline
from steadyline.models.least_squares import exact


@pytest.mark.parametrize(("name", "model"), [("Longley", "linear"), ("Norris", "linear"), ("Pontius", "polynomial")])
def test_the_shown_equation_has_nists_certified_coefficients(public_data, name, model):
    text = (public_data / "reference" / f"{name}.dat").read_text(encoding="ascii")
    certified = [float(value) for value in re.findall(r"^\s+B\d+\s+(\S+)", text, re.MULTILINE)]
    header, *rows = (line.split() for line in text.rpartition("Data:")[2].splitlines() if line.strip())
    frame = pl.DataFrame(np.array(rows, dtype=float), schema=header)
    (equation,) = steadyline.compare(frame, "y", models=model).result.facts["models"][model]["equations"]
    summands = equation.partition("=")[2].replace("−", "-").replace(" ", "").splitlines()
    assert [float(each.partition("×")[0]) for each in summands] == pytest.approx(certified, rel=1e-7)


def test_many_rows_give_the_same_solution_as_few():
    random = np.random.default_rng(0)
    x = random.normal(size=(50_000, 3))
    y = x @ [[1.0], [2.0], [-3.0]] + random.normal(size=(50_000, 1))
    np.testing.assert_allclose(exact(x, y), np.linalg.lstsq(x, y)[0], rtol=1e-10)
