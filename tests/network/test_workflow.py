"""From a table to a network, with the faults of plant data."""

import io
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from sample_data import line
from sample_data.graphs import random_network
from sample_data.signals import clock, wander
from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.export.modelfile import load_model, unproven
from steadyline.optimise.response import network_of
from steadyline.report.formats import render
from steadyline.sources.samples import read_sample
from steadyline.workflow import execute
from steadyline.workflow.network import Settings


def run(columns, **settings):
    return execute(Dataset.from_frame(pl.DataFrame(columns)), Settings(**{"bootstrap": 0} | settings))


def edges(result):
    return {(a, b) if directed else frozenset((a, b)) for a, b, directed in result.tables["edges"][:, :3].rows()}


def notes(result):
    return " ".join(map(str, result.notes))


def chain(rows=400):
    a, b, c = np.random.default_rng(0).normal(size=(3, rows)).cumsum(0)
    return {"a": a, "b": b, "c": c}


@pytest.fixture(scope="module")
def sample():
    data, state = read_sample("line")
    return data, execute(data, Settings(**state["network"], bootstrap=10))


def test_the_sample_lines_true_gains_are_found(sample):
    found = {(a, b): weight for a, b, weight in sample[1].tables["edges"]["from", "to", "coefficient"].rows()}
    true = {(cause, key): gain for key, (*_about, gains) in line.KEYS.items() for cause, gain in gains.items()}
    assert {edge: weight for edge, weight in found.items() if edge[1] in line.KEYS} == pytest.approx(true, rel=0.15)


def test_shares_add_up_and_name_the_stage_before(sample):
    into = sample[1].tables["edges"].filter(pl.col("to") == "Casing 1 moisture")
    assert into["share"].sum() == pytest.approx(100)
    assert into.filter("earlier_stage")["from"].to_list() == ["Conditioner moisture"]


def test_the_change_of_standard_is_found_and_the_network_beats_both_baselines_after_it(sample):
    result = sample[1]
    assert abs(result.tables["traces"]["row"].min() - line.NEW_STANDARD * 1431) < 3
    off = result.tables["deviations"]
    assert (off["network"] < 0.6 * off["setpoint"]).all()
    assert (off["network"] < 0.6 * off["recent"]).all()
    assert result.good
    assert "are off by" in str(result.verdict)


def test_a_network_that_was_not_tested_is_not_called_good():
    result = run(chain())
    assert edges(result) and not result.good
    assert "untested" in str(result.verdict)


def test_one_well_predicted_key_parameter_does_not_cover_for_another():
    a, noise, other = np.random.default_rng(0).normal(size=(3, 400))
    result = run({"a": a, "y": 5 + a + 0.1 * noise, "z": 50 + other}, roles={"y": "target", "z": "target"})
    assert not result.good
    assert unproven(load_model(result.files["model.zip"])) == ["z"]


def test_causes_that_explain_little_are_not_called_good_although_the_test_was_won():
    a, noise = np.random.default_rng(0).normal(size=(2, 2000))
    y = 50 + a + noise * np.where(np.arange(2000) < 1400, 5, 0.3)
    result = run({"a": a, "y": y}, roles={"y": "target"})
    off = result.tables["deviations"].row(0, named=True)
    assert off["network"] < 0.6 * min(off["setpoint"], off["recent"])
    assert not result.good
    assert "explain only" in str(result.verdict)


def test_the_model_file_predicts_with_honest_ranges(sample):
    fresh = line.sample(seed=9)
    scored = load_model(sample[1].files["model.zip"]).predict(fresh)
    for key in line.KEYS:
        assert 0.84 < fresh[key].is_between(scored[f"{key}_low"], scored[f"{key}_high"]).mean() < 0.96


def test_pgmpy_loads_the_download_and_has_the_same_distribution(sample):
    from pgmpy.models import LinearGaussianBayesianNetwork

    data, result = sample
    loaded = LinearGaussianBayesianNetwork.load(io.BytesIO(result.files["network.pgmpy.json"]))
    assert loaded.check_model()
    assert loaded == network_of(load_model(result.files["model.zip"])).to_pgmpy()
    cpd = loaded.get_cpds("Casing 2 moisture")
    errors = (data.numbers(cpd.variable) - cpd.beta[0] - data.matrix(cpd.evidence) @ cpd.beta[1:])[1000:]
    assert (errors.mean(), errors.std()) == pytest.approx((0, cpd.std), abs=0.01)


def test_rows_after_the_change_cannot_reach_the_tested_network():
    columns = chain()
    settings = {"roles": {"c": "target"}, "change": "301"}
    spoilt = columns | {"c": np.where(np.arange(400) >= 300, 1000 * columns["c"], columns["c"])}
    first, second = (run(each, **settings).tables["traces"]["network"].to_list() for each in (columns, spoilt))
    assert first == pytest.approx(second)


@pytest.mark.parametrize("method", ["orders", "mmhc"])
def test_renaming_and_reordering_change_nothing(method):
    values, _parents = random_network(9, 12, rows=150)
    first = run({f"x{i}": values[:, i] for i in range(9)}, method=method, bootstrap=5).tables["edges"]
    second = run({f"{9 - i}": values[:, i] for i in reversed(range(9))}, method=method, bootstrap=5).tables["edges"]
    second = second.with_columns(pl.col("from", "to").replace({f"{9 - i}": f"x{i}" for i in range(9)}))
    assert first[:, :4].sort("from", "to").equals(second[:, :4].sort("from", "to"))


def test_a_direction_that_data_cannot_tell_is_open_until_knowledge_tells_it():
    assert edges(run(chain())) == {frozenset("ab"), frozenset("bc")}
    assert edges(run(chain(), stages={"1": ["a"], "2": ["b", "c"]})) == {("a", "b"), ("b", "c")}
    assert edges(run(chain(), roles={"c": "adjustable", "b": "target"})) == {("c", "b"), ("b", "a")}


@pytest.mark.parametrize("method", ["orders", "mmhc"])
def test_required_and_forbidden_edges_hold(method):
    found = edges(run(chain(), method=method, required=[("c", "a")], forbidden=[("a", "b"), ("b", "a")]))
    assert ("c", "a") in found
    assert not found & {("a", "b"), ("b", "a"), frozenset("ab")}


def test_independent_slow_series_get_an_edge_only_by_rare_chance():
    generators = map(np.random.default_rng, range(8))
    results = [run({name: wander(rng, 1431, 0.98) for name in "abcdef"}) for rng in generators]
    assert sum(len(edges(result)) for result in results) <= 1
    assert not any(result.good for result in results)


def test_a_real_link_between_slow_series_survives():
    rng = np.random.default_rng(0)
    a, b, c = (wander(rng, 1431, 0.98) for _ in range(3))
    assert edges(run({"a": a, "b": b, "c": a + c})) == {frozenset("ac")}


@pytest.mark.parametrize("shift", [0.8, 5])
def test_pooling_two_standards_invents_no_edges(shift):
    values = np.random.default_rng(0).normal(size=(6, 1431)) + shift * (np.arange(1431) > 940)
    assert not edges(run(dict(zip("abcdef", values, strict=True))))


def test_mixed_brands_invent_no_edges_once_the_brand_is_named():
    rng = np.random.default_rng(0)
    brand = rng.integers(0, 2, 500)
    columns = {"brand": np.array(["A", "B"])[brand]} | {name: rng.normal(size=500) + 3 * brand for name in "ab"}
    assert edges(run(columns))
    assert not edges(run(columns, group="brand"))


def test_a_delayed_effect_in_fast_data_is_found():
    rng = np.random.default_rng(0)
    a, b = wander(rng, 30_000, 0.99), wander(rng, 30_000, 0.99)
    result = run({"a": a, "b": b, "c": np.roll(a, 8) + 0.3 * wander(rng, 30_000, 0.9)})
    assert edges(result) == {frozenset("ac")}
    assert "averaged" in notes(result)


def test_constant_copied_and_empty_columns_are_named_and_left_out():
    columns = chain()
    result = run(columns | {"flat": np.ones(400), "twin": 2 * columns["a"], "empty": np.full(400, np.nan)})
    assert len(edges(result)) == 2
    assert all(word in notes(result) for word in ("flat", "copy", "empty"))


def test_many_gaps_are_filled_without_inventing_edges():
    rng = np.random.default_rng(1)
    result = run({name: np.where(rng.random(1500) < 0.2, np.nan, v) for name, v in chain(1500).items()})
    assert edges(result) == {frozenset("ab"), frozenset("bc")}
    assert "filled" in notes(result)


@pytest.mark.parametrize("method", ["orders", "mmhc"])
def test_fewer_rows_than_tags_gives_a_result_and_says_so(method):
    values = np.random.default_rng(0).normal(size=(30, 20))
    result = run({f"x{i}": column for i, column in enumerate(values)}, method=method)
    assert "few for 30 tags" in notes(result)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"required": [("a", "b"), ("b", "a")]}, "contradict"),
        ({"required": [("b", "a")], "stages": {"1": ["a"], "2": ["b"]}}, "contradict"),
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "both required and forbidden"),
        ({"stages": {"1": ["a"], "2": ["a"]}}, "two stages"),
        ({"required": [("a", "b")], "roles": {"b": "ignored"}}, "left out"),
        ({"forbidden": [("a", "z")]}, "no column"),
        ({"change": "399999"}, "too few rows"),
        ({"roles": {"a": "ignored", "b": "ignored"}}, "at least two"),
    ],
)
def test_contradictions_are_explained(settings, said):
    with pytest.raises(SteadylineError, match=said):
        run(chain(), **settings)


def test_awkward_names_reach_the_edges_and_the_report_as_typed(cli, tmp_path):
    source = Path(__file__).parents[1] / "inputs" / "awkward-names.csv"
    assert cli("network", source, "--out", tmp_path, "--bootstrap", 5, "--report")[0] == 0
    found = pl.read_csv(tmp_path / "edges.csv")
    assert found.columns[:5] == ["from", "to", "directed", "strength", "coefficient"]
    assert len(found)
    assert {*found["from"], *found["to"]} <= set(pl.read_csv(source).columns)


def test_the_report_holds_every_section(sample):
    html = render([sample[1]], "html").decode()
    assert all(title in html for title in ("Key parameters", "All links", "Recent mean"))


def coverage(result, columns, name):
    predicted = load_model(result.files["model.zip"]).predict(pl.DataFrame(columns))
    return pl.Series(columns[name]).is_between(predicted[f"{name}_low"], predicted[f"{name}_high"]).mean()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("level", [0.0, 0.1])
def test_a_tag_that_only_moves_in_the_test_rows_leaves_the_ranges_sound(level):
    columns = chain() | {"late": np.r_[np.full(350, level), np.arange(50.0) % 7]}
    assert 0.8 <= coverage(run(columns, roles={"c": "target"}), columns, "c") <= 0.97


def test_the_ranges_are_for_single_rows_even_where_rows_were_averaged():
    rng = np.random.default_rng(0)
    a, b = wander(rng, 6000, 0.98), wander(rng, 6000, 0.98)
    columns = {"a": a, "b": b, "y": a + b + 0.5 * rng.normal(size=6000)}
    result = run(columns, roles={"y": "target"})
    assert "averaged" in notes(result)
    assert 0.86 <= coverage(result, columns, "y") <= 0.94


def test_a_gap_filled_from_the_key_parameter_does_not_predict_it():
    a, noise = np.random.default_rng(0).normal(size=(2, 1000))
    result = run({"a": np.where(np.arange(1000) < 700, a, np.nan), "y": a + 0.1 * noise}, roles={"y": "target"})
    assert result.tables["deviations"]["network_error"][0] > 0.7
    assert not result.good


def test_a_key_parameter_at_zero_in_the_test_rows_still_gets_a_per_cent():
    columns = chain()
    result = run(columns | {"c": columns["c"] * (np.arange(400) < 250)}, roles={"c": "target"}, change="260")
    assert np.isfinite(result.tables["deviations"].drop("key").to_numpy()).all()


def test_text_is_refused_as_a_key_parameter():
    with pytest.raises(SteadylineError, match="not numbers"):
        run(chain() | {"brand": ["A", "B"] * 200}, roles={"brand": "target"})


def test_a_change_given_with_a_zone_is_read_as_plant_time():
    data = Dataset.from_frame(pl.DataFrame(chain()).with_columns(clock(range(400), 60)), time="time")
    result = execute(data, Settings(roles={"c": "target"}, bootstrap=0, change="2026-03-02 12:00+08:00"))
    assert result.tables["traces"]["row"].min() == 240
