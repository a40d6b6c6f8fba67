"""The main job against cases whose right answer is known."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import steadyline
from sample_data.signals import clock, respond, wander
from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.models.registry import families
from tests.support.plants import noise, small_plant

INPUTS = Path(__file__).parents[1] / "inputs"


def checks(comparison):
    return {check["name"] for check in comparison.result.facts["checks"]}


def test_a_clear_relation_gets_its_equation_a_verdict_and_an_honest_range():
    frame = noise(3000, 2).with_columns(y=3 + 2 * pl.col("x0") + 0.5 * pl.col("y"))
    comparison = steadyline.compare(frame[:2000], "y", models=["tree", "polynomial", "linear"])
    assert comparison.leaderboard["model"][0] == "linear"
    assert comparison.leaderboard.filter(model="polynomial")["standing"].item() == "tie"
    assert "of simply using the average" in comparison.verdict
    assert not checks(comparison)
    scored = comparison.model.predict(frame[2000:])
    assert frame["y"][2000:].is_between(scored["y_low"], scored["y_high"]).mean() == pytest.approx(0.9, abs=0.04)
    assert comparison.model.predict(pl.DataFrame({"x0": [0, 9], "x1": [0, 0]}))["outside"].to_list() == [False, True]


def test_any_family_can_allow_for_dead_time_and_inertia():
    random = np.random.default_rng(0)
    gas, water = wander(random, 1500, 0.8), wander(random, 1500, 0.8)
    y = 2 * respond(gas, 14) + respond(water, 3, 4.0) + random.normal(0, 0.1, 1500)
    brand = ["A"] * 1400 + ["B"] * 100  # a level that only the refit sees moves the other signals along
    frame = pl.DataFrame({"brand": brand, "gas": gas, "water": water, "y": y})
    present, delayed = (steadyline.compare(frame, "y", models=["linear", "gbdt"], delays=d) for d in (False, True))
    assert delayed.leaderboard.filter(model="gbdt")["rmse"].item() < 0.5 < 1.5 < present.leaderboard["rmse"].min()
    assert "“gas” acts after 14 rows." in map(str, delayed.result.notes)
    assert (delayed.model.predict(frame)["y"] - y)[30:].std() < 0.2


def test_the_input_that_has_left_its_range_is_named():
    frame = noise(600, 3).with_columns(pl.col("x1") + 10.0 * (pl.int_range(600) > 540))
    found = steadyline.compare(frame, "y", models="linear").result.facts["checks"]
    assert any(str(check["finding"]).endswith("Mostly: x1.") for check in found)


def test_unrelated_constants_in_twenty_batches_claim_no_skill():
    frame = noise(20, 1).with_row_index("batch")[np.repeat(np.arange(20), 50)]
    comparison = steadyline.compare(Dataset.from_frame(frame, batch="batch"), "y", models=["gbdt", "tree"])
    assert not comparison.result.good
    assert "Too few test batches to tell (2)" in comparison.verdict


@pytest.mark.parametrize("seed", range(3))
def test_sixty_rows_of_noise_have_no_skill(seed):
    comparison = steadyline.compare(noise(60, 500, seed), "y", models=["linear", "pls", "gbdt"])
    assert comparison.verdict.startswith("No skill")
    assert "no-skill" in checks(comparison)


def test_a_random_walk_is_no_better_than_the_last_value_and_is_drawn_when_it_is_due():
    frame = pl.DataFrame({"t": clock(np.arange(1000), 60), "y": noise(1000, 0)["y"].cum_sum()})
    comparison = steadyline.compare(frame, "y", models="linear", horizon=3)
    assert "no better than the last reading" in comparison.verdict
    assert "lag" in checks(comparison)
    trace = comparison.tables["trace"]
    assert trace.select("at", "actual").rows() == frame.tail(len(trace)).rows()


def test_test_rows_a_thousand_times_larger_change_no_choice():
    frame = small_plant().drop("batch")
    late = pl.int_range(pl.len()) >= 540
    wild = frame.with_columns(pl.when(late).then(pl.col(c) * 1000).otherwise(c).alias(c) for c in ("a", "b", "y"))
    first, second = (steadyline.compare(each, "y", models=["pls", "gbdt", "svr"]) for each in (frame, wild))
    assert first.result.facts["recommended"] == second.result.facts["recommended"]
    boards = [each.leaderboard.sort("model")["validation_rmse"].to_list() for each in (first, second)]
    assert boards[0] == boards[1]


def test_a_sparse_target_is_scored_only_where_it_was_measured_and_against_the_last_lab_value():
    frame = noise(2000, 1).with_columns(y=pl.when(pl.int_range(2000) % 20 == 0).then(pl.col("x0")))
    comparison = steadyline.compare(frame, "y", models="linear")
    assert [part["rows"] for part in comparison.result.facts["split"]] == [70, 20, 10]
    assert "last-value" in comparison.leaderboard["model"]


def test_a_copy_of_the_target_a_drift_and_memorising_are_each_named():
    base = noise(600, 3)
    assert "copy" in checks(steadyline.compare(base.with_columns(x0=pl.col("y") * 2), "y", models="linear"))
    drifting = base.with_columns(y=pl.col("x0") + 2.0 * (pl.int_range(600) > 500))
    assert "drift" in checks(steadyline.compare(drifting, "y", models="linear"))
    deep = {"tree": {"depth": 30, "leaf": 1}}
    assert "overfit" in checks(steadyline.compare(base, "y", models="tree", settings=deep))


def test_errors_break_down_by_brand():
    frame = noise(2000, 1).with_columns(brand=pl.Series(["A", "B"] * 1000))
    frame = frame.with_columns(y=pl.col("x0") + pl.col("y") * pl.when(brand="B").then(1.0).otherwise(0.1))
    groups = steadyline.compare(frame, "y", models="linear").tables["groups"].filter(by="brand").sort("group")
    assert groups["rmse"].to_list() == pytest.approx([0.1, 1.0], rel=0.2)


def test_one_failing_model_does_not_sink_the_rest(monkeypatch):
    monkeypatch.setitem(families(), "tree", replace(families()["tree"], learn=lambda *_: 1 / 0))
    comparison = steadyline.compare(small_plant(), "y", models=["tree", "linear"])
    assert comparison.leaderboard["model"].to_list() == ["linear", "mean"]
    assert any("“Decision tree” was left out" in str(note) for note in comparison.result.notes)


@pytest.mark.parametrize(
    ("frame", "options", "said"),
    [
        (noise(50, 1).with_columns(y=pl.lit("ok")), {}, "holds text"),
        (noise(50, 1).with_columns(y=pl.lit(1.0)), {}, "never changes"),
        (noise(5, 1), {}, "Only 5 rows"),
        (noise(50, 0), {}, "No input varies"),
        (noise(50, 1).rename({"y": "y "}), {}, "Did you mean"),
        (noise(50, 1), {"horizon": 45}, "too short to forecast"),
        (noise(50, 1), {"models": "gru", "unordered": True}, "time order"),
        (noise(50, 1), {"models": "xgboost"}, "no model called"),
        (noise(50, 1), {"settings": {"linear": {"shrinkage": -1}}}, "from 0 to 100"),
    ],
)
def test_bad_input_names_its_cause(frame, options, said):
    with pytest.raises(SteadylineError, match=said):
        steadyline.compare(frame, "y", **{"models": "linear"} | options)


def test_the_command_line_scores_rows_in_the_order_of_their_file(cli, tmp_path):
    x = wander(np.random.default_rng(0), 300, 0.8)
    frame = pl.DataFrame({"t": clock(np.arange(300), 10), "x": x, "y": np.append(x[0], x[:-1])})
    frame.write_csv(tmp_path / "train.csv")
    frame.drop("y").reverse().write_csv(tmp_path / "newest-first.csv")
    options = "--target", "y", "--models", "linear", "--set", "linear.memory=2", "--out", tmp_path / "run"
    assert cli("compare", tmp_path / "train.csv", *options)[0] == 0
    assert {"leaderboard.csv", "report.html", "model.zip"} <= {path.name for path in (tmp_path / "run").iterdir()}
    assert pl.read_csv(tmp_path / "run" / "leaderboard.csv").columns[:5] == ["model", "rmse", "mae", "mape", "r2"]
    assert (
        cli("predict", tmp_path / "run/model.zip", tmp_path / "newest-first.csv", "--out", tmp_path / "p.csv")[0] == 0
    )
    scored = pl.read_csv(tmp_path / "p.csv")
    assert scored.columns == ["t", "y", "y_low", "y_high", "outside"]
    np.testing.assert_allclose(scored["y"], frame["y"].reverse(), atol=1e-3)


def test_scoring_names_a_missing_column_and_another_sampling_interval(cli, tmp_path):
    frame = small_plant().drop("batch").with_columns(t=clock(np.arange(600), 10))
    comparison = steadyline.compare(frame, "y", models="linear", settings={"linear": {"memory": 3}})
    comparison.save(tmp_path)
    for table, said in ((frame.drop("a"), "lacks: a."), (frame.gather_every(6), "one every 60 s")):
        table.write_csv(tmp_path / "new.csv")
        code, _, error = cli("predict", tmp_path / "model.zip", tmp_path / "new.csv", "--out", tmp_path / "p.csv")
        assert (code, said in error, "Traceback" in error) == (1, True, False)
    assert not (tmp_path / "p.csv").exists()


def test_awkward_names_rank_train_report_and_score_as_typed(cli):
    data = steadyline.read(INPUTS / "awkward-names.csv")
    ranked = json.loads(cli("rank", INPUTS / "awkward-names.csv", "--target", "y", "--json")[1])["ranking"]
    assert {row["column"] for row in ranked} == set(data.names) - {"y"}
    comparison = steadyline.compare(data, ["^T$", "</script>"], models=["linear", "gbdt"])
    assert comparison.model.predict(data).columns[::3] == ["^T$", "</script>", "outside"]
    assert b"&lt;/script&gt;" in comparison.report()


@pytest.mark.parametrize(("file", "target"), [("gt_2014.csv", "NOX"), ("kamyr-digester.csv", "Y-Kappa")])
def test_real_plant_files_go_from_export_to_predictions(cli, public_data, tmp_path, file, target):
    source = public_data / "raw" / file
    assert cli("compare", source, "--target", target, "--models", "pls,gbdt", "--out", tmp_path)[0] == 0
    assert cli("predict", tmp_path / "model.zip", source, "--out", tmp_path / "p.csv")[0] == 0
    assert np.corrcoef(pl.read_csv(tmp_path / "p.csv")[target], steadyline.read(source)[target])[0, 1] > 0.6
