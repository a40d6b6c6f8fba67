"""The ranking, through its workflow, its report and the command line."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sample_data import redrying
from sample_data.signals import respond, wander
from sample_data.simulator import plant
from steadyline import workflow
from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.report.document import Chart, Table, sections
from steadyline.workflow.rank import Settings

AWKWARD = Path(__file__).parents[1] / "inputs" / "awkward-names.csv"


def rank(data, target="y", **options):
    data = data if isinstance(data, Dataset) else Dataset.from_frame(pl.DataFrame(data))
    return workflow.execute(data, Settings(target, **options))


def order(result):
    return result.tables["ranking"]["column"].to_list()


def drawn(result):
    blocks = [block for section in sections(result) for block in section.blocks]
    tables = [block.labelled() for block in blocks if isinstance(block, Table)]
    return [block.draw().to_dict() for block in blocks if isinstance(block, Chart)], tables


@pytest.mark.parametrize("seed", [11, 12])
def test_drivers_come_first_and_copies_and_consequences_are_marked(seed):
    made = plant(8000, 26, seed)
    result = rank(made.dataset())
    ranking = result.tables["ranking"]
    assert set(order(result)[:4]) == {driver.name for driver in made.drivers}
    assert dict(ranking.drop_nulls("copy_of")["column", "copy_of"].rows()) == made.copies
    assert ranking.filter(relation="follows")["column"].to_list() == list(made.consequences)
    assert ranking["importance"].is_sorted(descending=True)
    assert (ranking["lag_seconds"] == 10 * ranking["lag"]).all()
    assert result.good and result.facts["worth_taking"] == 4
    assert len(drawn(result)[0]) == 2


@pytest.mark.parametrize("options", [{}, {"sweep": True}])
def test_test_rows_times_1000_change_nothing(options):
    frame = plant(600, 6, seed=3).frame
    spoilt = frame.with_columns(pl.col(pl.Float64) * pl.when(pl.int_range(pl.len()) >= 540).then(1000).otherwise(1))
    before, after = (rank(Dataset.from_frame(each, time="time"), **options) for each in (frame, spoilt))
    assert before.tables.keys() == after.tables.keys()
    assert all(table.equals(after.tables[name]) for name, table in before.tables.items())


def test_the_order_of_columns_changes_nothing():
    frame = plant(500, 6, seed=4).frame.drop("time")
    assert rank(frame).tables["ranking"].equals(rank(frame.select(frame.columns[::-1])).tables["ranking"])


def test_the_sweep_ranks_with_its_best_settings():
    result = rank(plant(400, 4, seed=5).dataset(), sweep=True)
    best = result.tables["sweep"].sort("rmse", maintain_order=True).row(0)
    assert tuple(result.facts["trees"].values()) == best[:3]
    assert len(drawn(result)[0]) == 3


def test_a_brand_ranks_beside_tags_with_gaps():
    rng = np.random.default_rng(0)
    brand, x = np.repeat(list("ABC" * 8), 25), rng.standard_normal(600)
    y = 4.0 * (brand == "B") + x
    x[::10] = np.nan
    result = rank({"brand": brand, "x": x, "idle": rng.standard_normal(600), "fixed": np.ones(600), "y": y})
    assert order(result)[:2] == ["brand", "x"]
    assert any("60 empty input cells" in str(note) for note in result.notes)


def test_a_target_that_answers_a_change_and_not_a_level():
    rng = np.random.default_rng(2)
    x = wander(rng, 2000, 0.99)
    result = rank({"x": x, "idle": wander(rng, 2000, 0.99), "y": x - respond(x, 1, 3)})
    assert order(result)[0] == "x" and result.facts["explained"] > 0.8


def test_a_dead_time_past_the_limit_is_pointed_out():
    rng = np.random.default_rng(3)
    x = respond(wander(rng, 2000, 0.95), 0, 5)
    result = rank({"x": x, "y": respond(x, 12) + 0.1 * rng.standard_normal(2000)}, longest_lag=10)
    assert any("may be longer: x" in str(note) for note in result.notes)


def test_unordered_rows_get_no_dead_times():
    result = rank(redrying.sample().drop("Outlet moisture"), "Outlet temperature", unordered=True)
    assert order(result)[0] == "Remoistening steam"
    assert result.good and not result.tables["ranking"]["lag"].max()
    assert "Dead times" not in [section.title for section in sections(result)]


def test_noise_random_walks_and_batch_constants_claim_no_skill():
    rng = np.random.default_rng(1)
    assert not rank({f"x{i}": rng.standard_normal(60) for i in range(500)} | {"y": rng.standard_normal(60)}).good
    assert not rank({name: rng.standard_normal(1000).cumsum() for name in "abcdefy"}).good
    constants = pl.DataFrame({"batch": range(20), "x": rng.standard_normal(20), "y": rng.standard_normal(20)})
    assert not rank(Dataset.from_frame(constants[np.repeat(range(20), 50)], batch="batch")).good


@settings(max_examples=25)
@given(st.integers(10, 70), st.integers(1, 9), st.floats(0, 0.6), st.booleans(), st.integers(0, 999))
def test_any_small_table_ranks_or_says_why_not(rows, batch_rows, gaps, unordered, seed):
    rng = np.random.default_rng(seed)
    columns = {name: np.where(rng.random(rows) < gaps, np.nan, rng.integers(0, 3, rows)) for name in "aby"}
    frame = pl.DataFrame(columns | {"batch": np.arange(rows) // batch_rows, "kind": rng.choice(["p", "q"], rows)})
    try:
        result = rank(Dataset.from_frame(frame, batch="batch"), unordered=unordered)
    except SteadylineError as error:
        assert "target" in str(error)
    else:
        assert result.tables["ranking"]["importance"].is_between(0, 1).all()


@pytest.mark.parametrize(
    ("y", "cause"),
    [(["a", "b"] * 20, "text"), ([1.0] * 40, "never changes"), ([1.0, 2.0] + [None] * 38, "Only 2 rows")],
)
def test_a_target_that_cannot_be_explained_is_refused(y, cause):
    with pytest.raises(SteadylineError, match=cause):
        rank({"x": range(40), "y": y})


def test_the_command_prints_json_with_every_name_as_typed(cli):
    code, out, _err = cli("rank", AWKWARD, "--target", "y", "--json")
    ranking = json.loads(out)["ranking"]
    assert code == 0
    assert {row["column"] for row in ranking} == set(pl.read_csv(AWKWARD).columns) - {"y"}
    assert all(isinstance(row["lag"], int) and row["importance"] >= 0 for row in ranking)


def test_the_command_names_a_missing_target(cli):
    code, out, err = cli("rank", AWKWARD, "--target", "nothing")
    assert (code, out) == (1, "") and "nothing" in err


def test_ambient_temperature_leads_for_a_gas_turbines_nox(cli, public_data):
    _code, out, _err = cli("rank", public_data / "raw" / "gt_2014.csv", "--target", "NOX", "--json")
    assert json.loads(out)["ranking"][0]["column"] == "AT"
