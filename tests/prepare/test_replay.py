import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.prepare.batches import Stops
from steadyline.prepare.fill import Fill
from steadyline.prepare.filters import Period, Range, Values
from steadyline.prepare.flags import Frozen, Spikes
from steadyline.prepare.formula import Formula
from steadyline.prepare.grid import Grid
from steadyline.prepare.joins import join_batches
from steadyline.prepare.phases import Phases
from steadyline.prepare.replay import add, load, raw_names, reach, replay
from tests.support.tables import timed

CLEANING = [
    Spikes(columns=["x", "y"]),
    Frozen(columns=["x"], rows=4),
    Stops(column="flow", threshold=5, name="run"),
    Fill(columns=["x", "y"]),
    Formula(name="z", formula="MOVAVG([x], 3) / LAG([flow], 2)"),
]


def line(seed, rows=240):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows) + 50 * (rng.random(rows) < 0.03)
    x[60:70] = x[60]
    x[rng.random(rows) < 0.1] = np.nan
    flow = np.where(np.arange(rows) % 80 < 72, rng.normal(10, size=rows), 0)
    seconds = np.cumsum(rng.choice([10, 10, 10, 7, 13, 400], rows, p=[0.3, 0.3, 0.19, 0.1, 0.1, 0.01]))
    return timed(seconds, x=x, flow=flow, y=rng.normal(size=rows)).with_roles({"y": "target"})


def prepared(data, steps):
    for step in steps:
        data = add(data, step).data
    return data


def part(data, start, stop):
    return data.with_table(data.table[start:stop])


def test_steps_replay_from_json_to_the_same_table():
    done = prepared(line(0), [Grid(seconds=10), *CLEANING, Phases(head=30, tail=30)])
    assert replay(line(0), json.loads(json.dumps(done.steps))).fingerprint == done.fingerprint


@given(st.integers(0, 99), st.integers(1, 239), st.booleans())
def test_later_rows_never_change_earlier_results(seed, rows, grid):
    raw = line(seed)
    steps = prepared(raw, [Grid(seconds=10)] * grid + CLEANING).steps
    early = replay(part(raw, 0, rows), steps, scoring=True).to_frame().filter(pl.col("time") <= raw["time"][rows - 1])
    assert_frame_equal(early, replay(raw, steps, scoring=True).to_frame().head(early.height).select(early.columns))


@given(st.integers(0, 99), st.integers(40, 70))
def test_the_stated_reach_is_enough_to_prepare_the_newest_row(seed, last):
    raw = line(seed)
    steps = prepared(raw, CLEANING).steps
    whole = replay(part(raw, 0, last), steps, scoring=True)
    recent = replay(part(raw, last - 1 - reach(steps).rows, last), steps, scoring=True)
    assert_frame_equal(recent.to_frame().drop("run").tail(1), whole.to_frame().drop("run").tail(1))


def test_tomorrows_file_needs_no_target_and_is_not_emptied_by_training_filters():
    today = timed(x=[1, 2, 3, 4], y=[5, 6, 7, 8], brand=list("AAAB")).with_roles({"y": "target"})
    filters = [Period(start="2026-03-02", end="2026-03-03"), Range(column="y", low=6), Spikes(columns=["x", "y"])]
    steps = prepared(today, [*filters, Values(column="brand", values=["A"], always=True)]).steps
    tomorrow = timed([1e6, 1e6 + 10], x=[1, 2], brand=["A", "B"])
    assert replay(tomorrow, steps, scoring=True)["x"].to_list() == [1]
    assert len(replay(part(tomorrow, 1, 2), steps, scoring=True)) == 0
    with pytest.raises(SteadylineError, match="No rows"):
        replay(tomorrow, steps)


def test_the_running_batch_has_no_tail_yet():
    data = timed(x=range(6), lot=list("AAABBB"), batch="lot")
    steps = add(data, Phases(head=10, tail=10)).data.steps
    assert "".join(phase[0] for phase in replay(data, steps, scoring=True)["Phase"]) == "hsthss"


def test_a_new_batch_brings_its_own_joined_values():
    data = timed(lot=["a"])
    table = Dataset.from_frame(pl.DataFrame({"lot": ["a"], "kg": [5.0]}))
    steps = add(data, join_batches(data, "lot", table, "lot", ["kg"])).data.steps
    assert replay(timed(lot=["a", "b"], kg=[None, 7.0]), steps, scoring=True)["kg"].to_list() == [5, 7]


def test_a_derived_tag_is_traced_to_the_raw_tags():
    assert raw_names(prepared(line(0), CLEANING).steps, ["z", "x"]) == ["x", "flow"]


@pytest.mark.parametrize(
    "step",
    [
        "fill",
        {"kind": ["fill"]},
        {"kind": "run"},
        {"kind": "fill"},
        {"kind": "fill", "columns": "x"},
        {"kind": "fill", "columns": ["x"], "rows": True},
        {"kind": "fill", "columns": ["x"], "limit": 1},
        {"kind": "grid", "seconds": float("nan")},
        {"kind": "aggregate", "seconds": 60, "how": "map_batches"},
        {"kind": "period", "start": "soon", "end": "later"},
        {"kind": "join_lab", "times": [1], "table": {"y": []}},
    ],
)
def test_a_damaged_step_is_refused(step):
    with pytest.raises(SteadylineError, match="missing or wrong"):
        load([step])


def test_preparation_imports_nothing_that_a_model_file_does_not_ship():
    code = "import sys, steadyline.prepare.replay; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    own = {name.split(".")[1] for name in loaded if name.startswith("steadyline.")}
    assert own == {"prepare", "dataset", "errors", "messages"}
    assert not {"pydantic", "pandas", "scipy"} & set(loaded)
