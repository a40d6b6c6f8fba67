import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from steadyline.dataset import Dataset
from steadyline.evaluation.splits import split_rows


def test_the_default_is_seven_two_one():
    split = split_rows(Dataset.from_frame(pl.DataFrame({"y": range(100)})), np.arange(100))
    assert [len(split.train), len(split.validation), len(split.test)] == [70, 20, 10]


@given(st.integers(60, 500), st.integers(0, 8))
def test_parts_follow_in_time_with_a_gap_as_long_as_the_horizon(rows, horizon):
    split = split_rows(Dataset.from_frame(pl.DataFrame({"y": range(rows)})), np.arange(rows), horizon=horizon)
    assert split.train[-1] + horizon + 1 == split.validation[0]
    assert split.validation[-1] + horizon + 1 == split.test[0]


@given(st.lists(st.integers(4, 200), min_size=3, max_size=30), st.booleans(), st.integers(0, 99))
def test_batches_stay_whole_and_every_row_is_used_once(sizes, unordered, seed):
    batch = np.repeat([f"b{-i}" for i in range(len(sizes))], sizes)
    data = Dataset.from_frame(pl.DataFrame({"batch": batch}), batch="batch")
    split = split_rows(data, np.arange(len(batch)), unordered=unordered, seed=seed)
    parts = [split.train, split.validation, split.test]
    assert all(len(part) for part in parts)
    assert sum(len(set(batch[part])) for part in parts) == len(sizes)
    order = np.concatenate(parts)
    np.testing.assert_array_equal(np.sort(order) if unordered else order, np.arange(len(batch)))


def test_a_counter_orders_rows_inside_each_batch():
    data = Dataset.from_frame(pl.DataFrame({"batch": list("zzaa"), "clock": [1, 0, 1, 0]})).arranged("clock", "batch")
    assert data.to_frame().rows() == [("z", 0), ("z", 1), ("a", 0), ("a", 1)]
