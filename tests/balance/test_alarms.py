import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sample_data.balance import simulate
from steadyline.balance.planning import Planner
from steadyline.balance.stages import Stage
from steadyline.balance.trends import find_drift

DRYING = slice(3, 4)
OUT = "Drying out weight"


def alarms(result):
    return set(result.tables["batches"].filter("alarm").select("batch", "stage").rows())


def warnings(result):
    return " ".join(map(str, result.facts["warnings"]))


def entry(result):
    return result.facts["models"][0]


@pytest.mark.parametrize(("seed", "rate"), [(1, 0.01), (2, 0.05), (3, 0.15)])
def test_every_planted_loss_is_found_at_its_stage(balance, seed, rate):
    truth = simulate(seed=seed, loss_rate=rate)
    result = balance(truth.frame)
    assert truth.losses <= alarms(result)
    assert len(alarms(result) - truth.losses) <= 0.01 * (188 * 5 - len(truth.losses))
    assert not warnings(result)


def test_the_dry_matter_balance_beats_a_fixed_yield_and_wins_the_tie(balance):
    learnt = entry(balance(simulate().frame, DRYING))["learnt"]
    rmse = {score["kind"]: score["rmse"] for score in learnt["scores"]}
    assert {"fixed", "dry", "linear", "polynomial", "cubic", "bp"} == rmse.keys()
    assert learnt["model"]["kind"] == "dry"
    assert rmse["dry"] < 0.5 * rmse["fixed"]


@pytest.mark.parametrize(("bend", "kinds"), [(0, {"fixed"}), (0.02, {"polynomial", "cubic", "bp"})])
def test_the_model_is_as_simple_as_the_truth(balance, bend, kinds):
    rng = np.random.default_rng(0)
    inlet = rng.uniform(4000, 6000, 188)
    outlet = inlet * (0.97 - bend * ((inlet - 5000) / 1000) ** 2) * rng.normal(1, 0.0014, 188)
    outlet[[20, 90]] *= 0.99
    frame = pl.DataFrame({"Batch": np.arange(188), "a": inlet, "b": outlet})
    result = balance(frame, stages=(Stage("s", "a", "b"),))
    assert entry(result)["learnt"]["model"]["kind"] in kinds
    assert {("20", "s"), ("90", "s")} <= alarms(result)
    assert len(alarms(result)) <= 4


def test_the_test_batches_do_not_pick_the_winner(balance):
    frame = simulate().frame
    spoilt = frame.with_columns(pl.col(OUT) * np.where(np.arange(188) >= 170, 1.5, 1))
    one, two = (entry(balance(each, DRYING))["learnt"] for each in (frame, spoilt))
    assert one["model"]["kind"] == two["model"]["kind"]
    assert [score["validation"] for score in one["scores"]] == [score["validation"] for score in two["scores"]]


def test_a_drifting_scale_is_named_and_hides_no_loss(balance):
    truth = simulate(seed=4, loss_rate=0.03, drift=0.01)
    result = balance(truth.frame)
    assert "The scale “Cutting out weight” has been drifting" in warnings(result)
    assert truth.losses <= set(result.tables["batches"].filter(reason="loss").select("batch", "stage").rows())
    assert result.tables["batches"].filter(stage="Drying")["unexplained"].tail(5).mean() > 35


def test_one_wrong_weighing_gives_one_alarm(balance):
    frame = simulate(loss_rate=0).frame
    frame[50, OUT] *= 0.98
    rows = balance(frame, slice(3, 5)).tables["batches"].filter(batch="P051")
    assert rows.select("alarm", "reason").rows() == [(True, "weighing"), (False, "weighing")]


def test_unstable_output_is_reported(balance):
    scatter = np.r_[np.ones(150), np.random.default_rng(0).normal(1, 0.007, 38)]
    result = balance(simulate(loss_rate=0).frame.with_columns(pl.col(OUT) * scatter), DRYING)
    assert "was unstable" in warnings(result)
    assert not result.tables["batches"]["unstable"][:130].any()


@given(st.integers(0, 10_000), st.integers(24, 400))
def test_noise_is_not_called_drift(seed, count):
    assert find_drift(np.random.default_rng(seed).normal(0, 0.0014, count)) is None


def test_brands_get_their_own_yields_and_a_rare_one_no_alarms(balance):
    brand = np.array(["A", "B"] * 93 + ["C"] * 2)
    frame = simulate(loss_rate=0).frame.with_columns(pl.col(OUT) * np.where(brand == "A", 1, 0.97), Brand=brand)
    result = balance(frame, DRYING, brand="Brand")
    assert len(alarms(result)) <= 2
    assert "“C” has under 5 batches" in warnings(result)
    assert result.facts["planned"] == ["A", "B"]


def test_a_dozen_batches_are_enough_for_a_large_loss(balance):
    frame = simulate(12, loss_rate=0).frame
    frame[4, OUT] *= 0.97
    assert alarms(balance(frame, DRYING)) == {("P005", "Drying")}


def test_a_refit_waits_and_then_must_win(balance):
    frame = simulate(260, loss_rate=0).frame
    first = balance(frame[:188], DRYING)
    for end, outcome in ((200, "waiting"), (260, "kept")):
        later = entry(balance(frame[:end], DRYING, models=first.facts["models"]))
        assert (later["outcome"], later["learnt"]) == (outcome, entry(first)["learnt"])


def test_a_better_refit_takes_over_and_the_old_model_stays(balance):
    frame = simulate(260, loss_rate=0).frame
    stuck = frame[:100].with_columns(
        pl.lit(20.0).alias("Cutting out moisture"), pl.lit(12.8).alias("Drying out moisture")
    )
    first = balance(stuck, DRYING)
    later = entry(balance(frame, DRYING, models=first.facts["models"]))
    assert (later["outcome"], later["retired"]) == ("replaced", entry(first)["learnt"])


@pytest.mark.parametrize("first_row", [0, 188])
def test_a_refit_does_not_absorb_a_shifted_scale_until_told_to(balance, first_row):
    frame = simulate(260, loss_rate=0).frame.with_columns(pl.col(OUT) * np.where(np.arange(260) >= 188, 0.996, 1))
    models = balance(frame[:188], DRYING).facts["models"]
    held = balance(frame[first_row:], DRYING, models=models)
    assert entry(held)["outcome"] == "held"
    assert "has drifted by -0.4" in warnings(held) or "has drifted by -0.3" in warnings(held)
    accepted = balance(frame[first_row:], DRYING, models=models, accept_shift=True)
    assert entry(accepted)["outcome"] == "accepted"
    assert not warnings(accepted)
    assert abs(accepted.tables["batches"]["unexplained"].tail(50).mean()) < 4


def test_the_plan_holds_nine_in_ten_new_batches_and_runs_backwards(balance):
    planner = Planner.of(balance(simulate().frame))
    fresh = simulate(2000, seed=99, loss_rate=0).frame
    plan = planner.outputs(5000)
    for stage, low, high in plan.select("stage", "low", "high").rows():
        output = fresh[f"{stage} out weight"] / fresh["Feed weight"] * 5000
        assert 0.84 <= output.is_between(low, high).mean() <= 0.96
    assert planner.feed_for(plan["value"][-1]) == pytest.approx(5000, abs=0.01)
    assert planner.outputs(planner.feed_for(9000, 0.95))["low"][-1] == pytest.approx(9000)


def test_a_loss_that_both_scales_half_hide_is_found_from_the_stages_beside_it(balance):
    truth = simulate(seed=5032, loss_rate=0.03)
    table = balance(truth.frame).tables["batches"]
    hidden = table.filter(batch="P178", stage="Cutting").row(0, named=True)
    assert ("P178", "Cutting") in truth.losses
    assert hidden["unexplained"] < hidden["limit"]
    assert table.filter("alarm", batch="P178")["stage", "reason"].rows() == [("Cutting", "loss")]


def test_thousands_of_batches_are_screened_as_well_from_a_sample(balance):
    truth = simulate(6000, loss_rate=0.05)
    found, planted = alarms(balance(truth.frame, DRYING)), {each for each in truth.losses if each[1] == "Drying"}
    assert len(planted - found) <= 1
    assert len(found - planted) <= 0.004 * 6000
