import numpy as np
import polars as pl
import pytest

from steadyline.dataset import ROW, Dataset
from steadyline.errors import SteadylineError
from steadyline.prepare.batches import BatchColumn, BatchGaps, Stops
from steadyline.prepare.fill import Fill
from steadyline.prepare.filters import Drop, Period, Range, RowRange, Values
from steadyline.prepare.flags import Frozen, Limits, Spikes
from steadyline.prepare.grid import Aggregate, Grid
from steadyline.prepare.joins import join_batches, join_lab
from steadyline.prepare.phases import Phases, phase_column
from steadyline.prepare.replay import add
from steadyline.prepare.summary import Summary
from tests.support.tables import seconds_of, timed

N = None


def test_a_grid_aligns_tags_logged_at_different_times_using_only_the_past():
    data = timed([1, 3, 11, 21, 23, 31, 41, 43], a=[1, N, 2, 3, N, 4, 5, N], b=[N, 10, N, N, 20, N, N, 30])
    grid = add(data, Grid(seconds=10)).data
    assert seconds_of(grid) == [10, 20, 30, 40, 50]
    assert grid["a"].to_list() == [1, 2, 3, 4, 5]
    assert grid["b"].to_list() == [10, 10, 20, 20, 30]
    assert ROW not in grid.table.columns


def test_a_grid_adds_missing_times_but_none_inside_a_stop_and_never_fills_a_target():
    data = timed([0, 20, 40, 60, 1000, 1020], x=[1, 2, 3, 4, N, 6], y=[7, N, 8, N, N, 9]).with_roles({"y": "target"})
    grid = add(data, Grid(seconds=10)).data
    assert seconds_of(grid) == [0, 10, 20, 30, 40, 50, 60, 1000, 1010, 1020]
    assert grid["x"].to_list() == [1, 1, 2, 2, 3, 3, 4, N, N, 6]
    assert grid["y"].drop_nulls().to_list() == [7, 8, 9]


def test_a_batch_logged_only_when_it_changes_lasts_until_the_next():
    data = timed(x=range(8), lot=["A", N, N, N, "B", N, N, N], batch="lot")
    assert add(data, Grid(seconds=10)).data["lot"].to_list() == list("AAAABBBB")


def test_an_average_never_mixes_two_batches():
    data = timed([10, 20, 30, 40, 50, 60, 70], x=[1, 1, 1, 5, 5, 5, 9], lot=list("AAABBBB"), batch="lot")
    minutes = add(data, Aggregate(seconds=60)).data
    assert minutes["x"].to_list() == [1, 5, 9]
    assert seconds_of(minutes) == [30, 60, 120]


def test_the_sum_of_no_readings_is_a_gap():
    assert add(timed([10, 20, 70], x=[1, 2, N]), Aggregate(seconds=60, how="sum")).data["x"].to_list() == [3, N]


def test_a_huge_grid_is_refused_before_it_is_made():
    with pytest.raises(SteadylineError, match="too many"):
        add(timed([0, 1e6, 2e6], x=[1, 2, 3]), Grid(seconds=0.001))


def test_filling_stops_at_its_limit_at_a_new_batch_and_at_a_target():
    data = timed(x=[1, N, N, N, 2, N, N], y=[1, N, N, N, N, N, N], lot=list("AAAAAAB"), batch="lot")
    outcome = add(data.with_roles({"y": "target"}), Fill(columns=["x", "y"], rows=2))
    assert outcome.data["x"].to_list() == [1, 1, 1, N, 2, 2, N]
    assert outcome.data["y"].count() == 1
    assert outcome.touched == 3
    assert "3 empty cells" in str(outcome.data.notes[-1])


def test_nothing_is_filled_across_a_filters_cut():
    cut = add(timed(x=[1, 2, N, N], brand=list("ABAA")), Values(column="brand", values=["A"])).data
    assert add(cut, Fill(columns=["x"])).data["x"].to_list() == [1, N, N]


def test_batches_come_from_a_column_a_pause_or_a_flow():
    data = timed([0, 10, 20, 30, 40, 50, 60, 500], flow=[9, 0, 9, 0, 0, 9, N, 9], lot=list("AAAAABBB"))
    assert add(data, BatchColumn(column="lot")).data.batch == "lot"
    paused = add(data, BatchGaps(seconds=60)).data
    assert paused["Batch"].to_list() == ["2026-03-02 08:00:00"] * 7 + ["2026-03-02 08:08:20"]
    running = add(data, Stops(column="flow", threshold=5, name="run", pause=2)).data
    assert seconds_of(running) == [0, 20, 50, 60, 500]
    assert running["run"].rle_id().to_list() == [0, 0, 1, 1, 2]
    assert running.segment_starts().tolist() == [0, 1, 2, 2, 4]


def test_phases_are_counted_from_each_end_of_a_batch():
    data = timed(x=range(10), lot=list("AAAAAABBBB"), batch="lot")
    labelled = add(data, Phases(head=20, tail=10, name="阶段")).data
    assert "".join(phase[0] for phase in labelled["阶段"]) == "hhsssthhst"
    assert phase_column(labelled) == "阶段"
    assert phase_column(data) is None


@pytest.mark.parametrize(
    ("step", "left"),
    [
        (Values(column="lot", values=["7"]), [0, 10]),
        (Values(column="lot", values=["7"], exclude=True), [20, 30]),
        (Range(column="x", low=2), [10, 20, 30]),
        (Range(column="x", low=2, exclude=True), [0, 20]),
        (Period(start="2026-03-02 08:00:10", end="2026-03-02 08:00:20"), [10, 20]),
        (RowRange(first=2, last=3, exclude=True), [0, 30]),
    ],
)
def test_filters(step, left):
    assert seconds_of(add(timed(x=[1, 2, N, 4], lot=[7.0, 7.0, 8.0, N]), step).data) == left


def test_a_filter_that_leaves_nothing_is_refused():
    with pytest.raises(SteadylineError, match="No rows would be left"):
        add(timed(x=[1, 2]), Range(column="x", low=5))


def test_spikes_are_emptied_and_a_ramp_is_not():
    x = np.random.default_rng(0).normal(size=600)
    x[400:430] += 3 * np.arange(30)
    x[430:] += 90
    x[[100, 300, 301]] += 40
    cleaned = add(timed(x=x), Spikes(columns=["x"])).data
    assert cleaned["x"].is_null().arg_true().to_list() == [100, 300, 301]


def test_thresholds_never_see_the_last_rows():
    x = np.random.default_rng(0).normal(size=100)
    wild = np.r_[x[:70], 1000 * x[70:]]
    assert add(timed(x=x), Spikes(columns=["x"])).data.steps == add(timed(x=wild), Spikes(columns=["x"])).data.steps


def test_frozen_and_impossible_values_are_emptied_or_marked():
    data = timed(x=[1, 2, 2, 2, 2, -200])
    assert add(data, Frozen(columns=["x"], rows=3)).data["x"].to_list() == [1, 2, 2, N, N, -200]
    marked = add(data, Limits(columns=["x"], low=0, mark="bad")).data
    assert marked["bad"].to_list() == [0, 0, 0, 0, 0, 1]
    assert marked["x"].null_count() == 0


def test_a_batch_table_joins_whether_its_keys_were_read_as_text_or_numbers():
    data = timed(x=[1, 2, 3], lot=["7", "8", "9"])
    other = Dataset.from_frame(pl.DataFrame({"no": [8.0, 7.0], "x": [80, 70], "brand": ["B", "A"]}))
    joined = add(data, join_batches(data, "lot", other, "no", ["x", "brand"]))
    assert joined.data["x 2"].to_list() == [70, 80, N]
    assert joined.data["brand"].to_list() == ["A", "B", N]
    assert "1 were not" in str(joined.note)
    with pytest.raises(SteadylineError, match="more than one row"):
        join_batches(data, "lot", timed(no=[1, 1]), "no", [])


def test_a_lab_result_lands_on_one_row_before_its_delay_and_is_a_target():
    data, lab = timed(x=range(8)), timed([600, 635, 9000], lab=[11.5, 12.5, 13.5])
    joined = add(data, join_lab(data, lab, ["lab"], 590)).data
    assert joined["lab"].to_list() == [N, 11.5, N, N, N, 12.5, N, N]
    assert joined.with_role("target") == ["lab"]
    assert add(joined, Grid(seconds=10)).data["lab"].count() == 2


def test_a_summary_has_one_row_a_batch():
    data = timed(range(0, 300, 60), x=[1, 3, 0, 5, 9], lot=["A", "A", N, "B", "B"], brand=list("ppqqq"), batch="lot")
    summary = add(data, Summary(more=["max"])).data
    assert summary.to_frame().drop("time").rows() == [(2, "A", "p", 1, 3), (7, "B", "q", 1, 9)]
    assert summary.one_row_a_batch


def test_columns_can_be_removed_but_not_the_time():
    assert add(timed(x=[1], y=[2]), Drop(columns=["x", "time"])).data.names == ["time", "y"]
