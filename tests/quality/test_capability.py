"""Capability, limits by brand and date, batches, and before and after."""

import json
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sample_data import dryer
from sample_data.signals import wander
from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.spc.options import Limit
from steadyline.spc.steady import steady_rows
from steadyline.spc.study import change, study
from steadyline.workflow import execute
from steadyline.workflow.quality import Settings

START = datetime(2026, 1, 1)


def minutes(values, **columns):
    times = pl.datetime_range(START, START + timedelta(minutes=len(values) - 1), "1m", eager=True)
    return Dataset.from_frame(pl.DataFrame({"t": times, "x": values, **columns}), time="t")


def indices(values, limit, **plan):
    return study(minutes(values), Settings("x", (limit,), **plan)).stages[0].capability.indices


@pytest.mark.parametrize("limits", [("--lsl", 11, "--usl", 14), ("--usl", 14)])
def test_a_process_that_stepped_has_a_high_cpk_a_low_ppk_and_is_flagged(cli, tmp_path, limits):
    (tmp_path / "x.csv").write_text("x\n12.0\n12.1\n12.0\n12.1\n13.0\n13.1\n13.0\n13.1\n", encoding="utf-8")
    code, out, _ = cli("capability", tmp_path / "x.csv", "--column", "x", *limits, "--json")
    found = json.loads(out)
    assert (code, round(found["cpk"], 2), round(found["ppk"], 2), found["stable"]) == (0, 2.54, 0.90, False)
    assert (found["cp"] is None) == (found["pp"] is None) == (len(limits) == 2)


def test_the_piston_rings_match_the_published_values(cli, tmp_path, public_data):
    lines = (public_data / "reference" / "pistonrings.txt").read_text(encoding="utf-8").splitlines()[:126]
    (tmp_path / "rings.csv").write_text("\n".join(",".join(line.split()) for line in lines), encoding="utf-8")
    options = ["--column", "diameter", "--subgroup", "sample", "--lsl", 73.95, "--usl", 74.05, "--json"]
    found = json.loads(cli("capability", tmp_path / "rings.csv", *options)[1])
    assert (round(found["cp"], 2), round(found["cpk"], 2), found["stable"]) == (1.70, 1.66, True)


@given(st.floats(-1e6, 1e6), st.floats(0.01, 1e3))
def test_indices_do_not_depend_on_the_unit(zero, scale):
    values = np.random.default_rng(0).normal(size=60)
    plain, scaled = (
        indices(values, Limit(-3, 5)),
        indices(zero + scale * values, Limit(zero - 3 * scale, zero + 5 * scale)),
    )
    assert all(scaled[name].value == pytest.approx(plain[name].value, rel=1e-5) for name in plain)


@pytest.mark.parametrize(("memory", "names"), [(0.0, ["cp", "cpk", "pp", "ppk"]), (0.9, ["pp", "ppk"])])
def test_intervals_hold_the_truth_about_95_times_in_100(memory, names):
    truth = {"cp": 8 / 6, "pp": 8 / 6, "cpk": 1.0, "ppk": 1.0}
    found = [indices(wander(np.random.default_rng(seed), 600, memory), Limit(-3, 5)) for seed in range(100)]
    for name in names:
        assert 0.88 <= np.mean([each[name].low <= truth[name] <= each[name].high for each in found]) < 1


def test_subgroups_of_unequal_size_may_take_turns_or_come_back():
    values = np.random.default_rng(4).normal(size=599)
    for labels, count in ((np.arange(599) % 100, 100), (np.arange(599) // 6 % 3, 100)):
        stage = study(minutes(values, g=labels), Settings("x", subgroup="g")).stages[0]
        assert len(stage.points) == count
        assert stage.capability.within == pytest.approx(1, abs=0.1)


def test_each_brand_and_period_is_held_to_its_own_limits():
    brands = np.tile(np.repeat(["A", "B"], 100), 4)
    values = np.random.default_rng(5).normal(size=800) + 50 * (brands == "B")
    later = START + timedelta(minutes=400)
    limits = (Limit(-2, 2, since=later), Limit(44, 56, "B"), Limit(-6, 6))
    result = execute(minutes(values, brand=brands), Settings("x", limits, "brand"))
    found = {(s["lower"], s["count"]): s["indices"]["pp"]["value"] for s in result.facts["stages"]}
    assert found == pytest.approx({(-2, 200): 2 / 3, (44, 400): 2, (-6, 200): 2}, rel=0.12)
    assert "Brand A, limits of 2026-01-01 06:40" in str(result.verdict) and not result.good


def test_heads_and_tails_are_found_and_left_out_of_each_batch_s_figures():
    frame = dryer.with_phases(12, seed=8)
    data = Dataset.from_frame(frame.drop("Phase"), time="Time", batch="Batch")
    keep, steady = steady_rows(data, ["Outlet moisture"])[0], (frame["Phase"] == "steady").to_numpy()
    assert steady[keep].mean() > 0.97 and keep[steady].mean() > 0.9
    result = execute(data, Settings("Outlet moisture", (Limit(upper=14),), "Brand"))
    moisture = pl.col("Outlet moisture")
    truth = frame.filter(keep).group_by("Batch", maintain_order=True).agg(sd=moisture.std(), room=14 - moisture.mean())
    assert result.tables["batches"]["sd"].to_numpy() == pytest.approx(truth["sd"].to_numpy())
    assert result.tables["batches"]["ppk"].to_numpy() == pytest.approx((truth["room"] / truth["sd"] / 3).to_numpy())
    assert "head and tail" in str(result.notes[0])


def test_batches_that_start_settled_lose_no_rows():
    frame = pl.DataFrame({"b": np.arange(1000) // 100, "x": np.random.default_rng(6).normal(size=1000)})
    assert steady_rows(Dataset.from_frame(frame, batch="b"), ["x"])[0].all()


def test_the_interval_on_a_change_holds_the_true_change_despite_autocorrelation():
    held, seen = [], []
    for seed in range(50):
        data = minutes(wander(np.random.default_rng(seed), 4000, 0.9) * np.repeat([0.35, 0.25], 2000))
        readings = study(data, Settings("x", (Limit(-1, 2),))).readings()
        sd, _, ppk = change(data, readings, START + timedelta(minutes=2000)).iter_rows(named=True)
        held += [sd["low"] <= -0.1 <= sd["high"], ppk["low"] <= 1 / 0.75 - 1 / 1.05 <= ppk["high"]]
        seen.append(sd["high"] < 0)
    assert np.mean(held) >= 0.88 and np.mean(seen) >= 0.9


@pytest.mark.parametrize(
    ("values", "plan", "told"),
    [
        ([1.0] * 20, {}, "never changes"),
        ([1.0, 2.0, None], {}, "too few readings"),
        (["a", "b"] * 5, {}, "not numbers"),
        ([1.0, 2.0] * 10, {"limits": (Limit(3, 1),)}, "not below"),
        ([1.0, 2.0] * 10, {"limits": (Limit(float("nan")),)}, "must be a number"),
        ([1.0, 2.0] * 10, {"limits": (Limit(1, 2, "A"),)}, "no brand column"),
        ([1.0, 2.0] * 10, {"limits": (Limit(1, 2), Limit(0, 3))}, "same brand and date"),
        ([1.0, 2.0] * 10, {"change_at": START}, "0 readings before"),
        ([1.0, 2.0] * 10, {"rules": (10,)}, "1 to 9"),
        ([1.0, 2.0] * 10, {"only_brand": "A"}, "no brand column"),
        ([1.0, 1.0, 2.0, 2.0] * 5, {"size": 2}, "does not vary inside"),
    ],
)
def test_bad_input_is_named(values, plan, told):
    with pytest.raises(SteadylineError, match=told):
        execute(minutes(values), Settings("x", **plan))
