"""Choosing how many inputs a model needs."""

import json

import numpy as np
import polars as pl
import pytest

from sample_data.simulator import plant
from steadyline import workflow
from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.workflow import rank, study


def run(data, model="linear", most=5, **options):
    return workflow.execute(data, study.Settings(rank.Settings("y", **options), model, most))


def test_the_set_is_exactly_the_drivers_whatever_the_test_rows_hold():
    made = plant(3000, 8, seed=2, drivers=3, nonlinear=False)
    result = run(made.dataset())
    assert set(result.facts["chosen"]) == {driver.name for driver in made.drivers}
    assert result.tables["sets"]["rmse"][3] == pytest.approx(made.noise, rel=0.25)
    spoilt = made.frame.with_columns(pl.col("y") * pl.when(pl.int_range(pl.len()) >= 2700).then(1000).otherwise(1))
    assert run(Dataset.from_frame(spoilt, time="time")).facts["chosen"] == result.facts["chosen"]


def test_a_tie_goes_to_the_smaller_set():
    errors = np.random.default_rng(0).standard_normal(500)
    assert study.smallest_as_good([3 * errors, 2 * errors, 1.01 * errors, errors]) == 2
    assert study.smallest_as_good([3 * errors, 2 * errors, 1.07 * errors, errors]) == 3
    assert study.smallest_as_good([9 * errors, 2 * errors, 1.07 * errors, errors]) == 2


def test_noise_keeps_no_input():
    noise = pl.DataFrame(np.random.default_rng(0).standard_normal((400, 4)), list("abcy"))
    result = run(Dataset.from_frame(noise))
    assert not result.good and result.facts["chosen"] == []


def test_a_gru_is_refused_for_unordered_rows():
    with pytest.raises(SteadylineError, match="time order"):
        run(plant(100, 3).dataset(), "gru", unordered=True)


def test_the_command_runs_the_gbdt_to_gru_study(cli, tmp_path):
    made = plant(1200, 4, seed=1, drivers=1, longest_delay=5, copies=0, consequences=0)
    made.frame.write_csv(tmp_path / "plant.csv")
    code, out, _err = cli("study", tmp_path / "plant.csv", "--target", "y", "--most", 1, "--json")
    assert code == 0 and json.loads(out)["chosen"] == [made.drivers[0].name]
