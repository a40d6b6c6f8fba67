from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sample_data.signals import clock
from sample_data.startups import GAIN, startups
from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.report.startup import guides
from steadyline.startup import averages, findings, propose
from steadyline.startup.batches import cut, from_start
from steadyline.startup.guide import Curve, Guide, Score
from steadyline.workflow import execute
from steadyline.workflow.startup import Settings

QUICK = Settings(("Temperature",), 15, learners=())


def dataset(frame):
    return Dataset.from_frame(frame).arranged("Time" if "Time" in frame.columns else None, "Batch")


def run(frame, **changes):
    return execute(dataset(frame), replace(QUICK, **changes))


def split(frame, count):
    """The first `count` batches, and the later ones as `Batches`."""
    early = pl.col("Batch").rle_id() < count
    return frame.filter(early), cut(dataset(frame.filter(~early)), "Batch")


def rmse(errors):
    return np.sqrt(np.nanmean(np.square(errors)))


def held(curves, reference):
    return np.mean((curves >= reference["low"].to_numpy()) & (curves <= reference["high"].to_numpy()))


def test_the_adapted_curve_halves_the_error_of_the_mean_curve():
    early, later = split(startups(160), 60)
    (guide,) = guides(run(early))
    (condition,) = guide.adapted.conditions
    assert condition.name == "Inlet moisture"
    assert condition.slope[-1] == pytest.approx(GAIN, rel=0.15)
    curves = later.curves("Temperature", 15)
    references = [guide.reference({condition.name: value}) for value in later.initial(condition.name)]
    assert rmse(curves - [each["value"] for each in references]) < 0.5 * rmse(curves - guide.general.value)
    assert 0.85 <= np.mean([held(*pair) for pair in zip(curves, references, strict=True)]) <= 0.95


def test_conditions_that_do_not_matter_are_not_used():
    assert guides(run(startups(gain=0)))[0].adapted is None


def test_without_the_conditions_the_band_still_holds_nine_in_ten():
    shares = []
    for seed in range(5):
        early, later = split(startups(90, seed), 40)
        shares.append(held(later.curves("Temperature", 15), run(early).tables["reference"]))
    assert 0.85 <= np.mean(shares) <= 0.95


def test_drift_between_batches_is_followed():
    early, later = split(startups(45, gain=0, drift=0.2), 40)
    curves, plain = later.curves("Temperature", 15), cut(dataset(early), "Batch").curves("Temperature", 15).mean(0)
    assert rmse(curves - run(early).tables["reference"]["value"].to_numpy()) < 0.5 * rmse(curves - plain)


def test_all_methods_are_compared_and_the_test_batches_do_not_pick_the_winner():
    frame = startups(20)
    spoilt = frame.with_columns(pl.col("Temperature") * pl.when(pl.col("Batch") > "S016").then(1000).otherwise(1))
    one, two = (guides(run(each, learners=Settings.learners))[0] for each in (frame, spoilt))
    assert {"mean", "recent", "lstm", "holt-winters", "seq2seq"} <= {score.method for score in one.scores}
    assert one.score("lstm").rmse < 1.3 * one.score("mean").rmse
    assert one.best.method == two.best.method
    assert [score.validation for score in one.scores] == pytest.approx([score.validation for score in two.scores])


def test_the_lstm_wins_where_batches_alternate():
    frame = startups(50, gain=0)
    frame = frame.with_columns(pl.col("Temperature") + pl.col("Batch").rle_id() % 2 * 6)
    result = execute(dataset(frame.filter(pl.col("Batch") <= "S018")), replace(QUICK, learners=("lstm",)))
    assert guides(result)[0].best.method == "lstm"
    assert result.tables["reference"]["value"][-1] == pytest.approx(119, abs=1.5)  # the mean curve ends at 122


@given(st.integers(0, 1000), st.integers(2, 12))
def test_an_average_never_reads_its_own_batch_or_later_ones(seed, batch):
    curves = np.random.default_rng(seed).normal(size=(12, 4)).cumsum(0)
    for method in (averages.recent, averages.weighted, lambda values: averages.median(values, 0)):
        assert method(curves)[batch] == pytest.approx(method(curves[:batch])[-1])


def test_the_same_ramp_sixty_seconds_later_is_aligned_and_raises_no_alarm():
    ramp = np.minimum(np.arange(40), 20) * 2.0 + 80
    late = np.r_[np.full(6, 80.0), ramp]
    frame = pl.DataFrame(
        {"Time": clock(np.r_[0:40, 500:546], 10), "Batch": [1] * 40 + [2] * 46, "Temperature": np.r_[ramp, late]}
    )
    result = run(frame, start_tag="Temperature")
    assert not result.tables["curves"]["outside"].any()
    assert np.diff(result.tables["reference"]["value"]) == pytest.approx(2)
    assert "too few batches" in str(result.verdict)


def test_starts_are_detected_and_a_batch_that_never_ran_is_named():
    frame = startups(10, idle=8).with_columns(pl.col("Flow") * (pl.col("Batch") != "S004"))
    batches = from_start(cut(dataset(frame), "Batch"), "Flow")
    assert (batches.initial("Flow") > 3000).all()
    assert np.abs(batches.initial("Temperature") - 85).max() < 2
    assert "S004" in str(batches.notes[-1])


def test_a_missing_row_leaves_a_gap_and_shifts_nothing():
    frame = startups(6)
    whole, holed = (
        cut(dataset(each), "Batch").curves("Temperature", 15) for each in (frame, frame[:4].vstack(frame[6:]))
    )
    assert np.isnan(holed[0, 4:6]).all()
    assert holed[0, 6:] == pytest.approx(whole[0, 6:])


def test_gaps_and_short_batches_leave_a_whole_reference():
    frame = startups(14).drop("Time")
    frame = frame.with_columns(pl.when(pl.int_range(pl.len()) % 7 > 0).then("Temperature"))
    result = run(frame, steps=52, learners=Settings.learners)
    reference = result.tables["reference"]
    assert reference.height == 52
    assert (reference["low"] < reference["value"]).all()
    assert reference["high"].is_between(80, 145).all()


def test_a_wild_reading_is_counted_and_left_out():
    frame = startups(20)
    frame[5, "Temperature"] = -9999
    result = run(frame)
    assert result.tables["reference"]["low"].min() > 80
    assert any("far outside its range were left out: 1" in str(note) for note in result.notes)


@pytest.mark.parametrize("rule", ["reach", "off_spec"])
def test_the_best_batches_are_those_that_settle_first(rule):
    speeds = {"slow": 9, "fast": 2, "fair": 5, "quick": 3}
    frame = pl.concat(
        pl.DataFrame({"Batch": name, "Temperature": 100 - 20 * np.exp(-np.arange(60) / speed)})
        for name, speed in speeds.items()
    )
    ranking = run(frame, best=2, rule=rule, low=99, high=101).tables["ranking"].sort("rank")
    assert ranking.select("batch", "used").rows() == [("fast", True), ("quick", True), ("fair", False), ("slow", False)]
    assert ranking["reach"][0] == 6


def test_a_batch_is_shown_where_it_left_the_band():
    fault = (pl.col("Batch") == "S030") & (pl.int_range(pl.len()).over("Batch") >= 8)
    result = run(
        startups(30).with_columns(pl.col("Temperature") + fault * 10), picked=tuple(f"S{n:03}" for n in range(1, 30))
    )
    assert result.tables["curves"].filter(batch="S030")["left_at"][0] in (7, 8)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"steps": 500}, "No two batches"),
        ({"batch": "Time"}, "only one row"),
        ({"brand": ("Batch", "S001")}, "at least 2"),
        ({"picked": ("nope",)}, "nope"),
        ({"signals": ("Time",)}, "not numbers"),
        ({"low": 2, "high": 1}, "lower limit"),
    ],
)
def test_what_cannot_be_done_is_explained(changes, said):
    with pytest.raises(SteadylineError, match=said):
        run(startups(5), **changes)


@pytest.mark.parametrize(("name", "signal"), [("batch_dryer.csv", "DryerTemp"), ("film_coating.csv", "INLET_AIR_TEMP")])
def test_on_public_batches_it_is_no_worse_than_the_mean_curve(public_data, name, signal):
    frame = pl.read_csv(public_data / "raw" / name, infer_schema_length=None)
    frame = frame.rename({frame.columns[0]: "Batch"})
    early, later = split(frame, int(0.7 * frame["Batch"].n_unique()))
    reference = run(early, signals=(signal,), steps=60).tables["reference"]
    curves, plain = later.curves(signal, 60), cut(dataset(early), "Batch").curves(signal, 60).mean(0)
    assert rmse(curves - reference["value"].to_numpy()) <= 1.001 * rmse(curves - plain)
    assert 0.85 <= held(curves, reference) <= 0.95


@pytest.mark.parametrize("setting", ["HeaterSP", "TIC101.B"])
def test_a_measurement_is_proposed_and_not_its_set_point(setting):
    step, noise = np.tile(np.arange(30), 8), np.random.default_rng(0).normal(size=240)
    values = step * 2.0 if setting == "HeaterSP" else np.where(step < 7, 20.0, 80.0)  # a ramp, or a single step
    frame = pl.DataFrame({"Batch": np.repeat(np.arange(8), 30), setting: values, "Heater": step * 2 + 3 * noise})
    assert propose.signal(cut(dataset(frame).with_roles({setting: "adjustable"}), "Batch"), 15, None) == "Heater"


@pytest.mark.parametrize(
    ("rmse", "held", "sound", "said"),
    [
        (0.7, 0.9, True, "30% less"),
        (0.96, 0.85, True, "about the same"),
        (1.2, 0.9, False, "no better"),
        (0.7, 0.6, False, "too narrow"),
    ],
)
def test_a_reference_is_good_only_if_its_band_held_and_it_is_no_worse_than_the_mean(rmse, held, sound, said):
    scores = [Score("recent", None, rmse, rmse, held, 0, None), Score("mean", None, 1, 1, 0.9, 0, None)]
    guide = Guide("T", "T", "", Curve("recent", [0], [1]), None, scores, tested=10)
    assert findings.is_sound(guide) == sound
    assert said in str(findings.verdict(guide))
