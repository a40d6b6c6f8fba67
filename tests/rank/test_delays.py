"""Dead times against the simulator's truth."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sample_data import dryer, steam
from sample_data.signals import respond, wander
from sample_data.simulator import plant
from steadyline.dataset import Dataset
from steadyline.ranking.delays import delay_curves


def found(data, target="y"):
    return {d.column: d for d in delay_curves(data, target, [name for name in data.tags if name != target])}


def tags(seed, rows=3000, count=25, memory=0.97):
    rng = np.random.default_rng(seed)
    return rng, {f"x{i}": wander(rng, rows, memory) for i in range(count)}


def table(columns, **known):
    return Dataset.from_frame(pl.DataFrame(columns), **known)


def lags(delays):
    return {name: delay.lag for name, delay in delays.items() if delay.relation == "acts"}


@settings(max_examples=6)
@given(st.integers(0, 10**6), st.booleans())
def test_every_driver_is_timed_within_one_row(seed, inertia):
    made = plant(4000, 28, seed, drivers=5, inertia=inertia)
    delays = found(made.dataset())
    assert lags(delays).keys() - made.copies.keys() == {driver.name for driver in made.drivers}
    for driver in made.drivers:
        assert abs(delays[driver.name].lag - driver.delay) <= 1
        assert delays[driver.name].time_constant == pytest.approx(driver.time_constant, rel=0.3, abs=1)
    assert [name for name, delay in delays.items() if delay.relation == "follows"] == list(made.consequences)


def test_a_curve_after_the_inertia_and_an_unmeasured_upset():
    rng, x = tags(1)
    y = respond(x["x0"], 60, 8) ** 2 + np.cos(2 * respond(x["x1"], 17)) + 0.5 * wander(rng, 3000, 0.99)
    assert lags(found(table(x | {"y": y}))) == pytest.approx({"x0": 60, "x1": 17}, abs=1)


def test_two_tags_that_act_only_as_a_product():
    rng, x = tags(2)
    y = respond(x["x3"], 41) * respond(x["x7"], 12) + 0.1 * rng.standard_normal(3000)
    assert lags(found(table(x | {"y": y}))) == pytest.approx({"x3": 41, "x7": 12}, abs=1)


def test_unrelated_slow_signals_show_nothing():
    rng, x = tags(3, memory=0.995)
    assert {delay.relation for delay in found(table(x | {"y": wander(rng, 3000, 0.995)})).values()} == {"none"}


def test_gaps_wild_readings_and_a_sparse_target():
    rng, x = tags(4, rows=8000, count=8)
    y = respond(x["x0"], 33) + 0.1 * rng.standard_normal(8000)
    y[rng.random(8000) > 0.05] = np.nan
    x["x0"][rng.random(8000) < 0.05] = np.nan
    x["x0"][::997] = -9999
    delays = delay_curves(table(x | {"y": y}), "y", list(x), rows=np.flatnonzero(~np.isnan(y)))
    assert lags({delay.column: delay for delay in delays}) == pytest.approx({"x0": 33}, abs=1)


def test_no_lag_reaches_into_the_batch_before():
    rng, x = tags(5, count=3, memory=0.5)
    columns = x | {"batch": np.arange(3000) // 20, "y": respond(x["x0"], 25) + 0.1 * rng.standard_normal(3000)}
    assert lags(found(table(columns))) == {"x0": 25}
    assert lags(found(table(columns, batch="batch"))) == {}


def test_the_dryer_is_timed_inside_its_control_loop():
    steady = dryer.with_phases(44, seed=8).filter(Phase="steady").drop("Phase")
    delays = found(Dataset.from_frame(steady, time="Time", batch="Batch"), "Outlet moisture")
    assert lags(delays) == pytest.approx(dryer.DELAYS, abs=1)


def test_a_slow_noisy_consequence_is_marked_unless_the_user_sets_it():
    data = Dataset.from_frame(steam.sample())
    assert found(data, "Steam state")["Condensate flow"].peak < -15
    assert (
        found(data.with_roles({"Condensate flow": "adjustable"}), "Steam state")["Condensate flow"].relation == "none"
    )


@pytest.mark.parametrize("y", [[1.0, 2.0, 3.0], [None] * 50, [7.0] * 50, []])
def test_too_little_to_go_on_gives_empty_curves(y):
    data = table({"x": np.arange(len(y), dtype=float), "y": pl.Series(y, dtype=pl.Float64)})
    assert found(data)["x"].lags.size == 0
