from datetime import datetime, timedelta

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from steadyline.dataset import Dataset
from steadyline.models.tabular import with_history
from steadyline.runtime.signals import Signals
from steadyline.runtime.views import Lagged, Term, Window

lengths = st.lists(st.integers(1, 30), min_size=1, max_size=5)
terms = st.builds(Term, st.integers(0, 1), st.integers(0, 9), st.sampled_from([0.0, 0.7, 3.0]), st.booleans())
views = st.builds(Lagged, st.lists(terms, min_size=1, max_size=8).map(tuple)) | st.builds(
    Window, st.just((1, 0)), st.integers(1, 9)
)


def stretches(lengths):
    start = np.repeat(np.cumsum([0, *lengths[:-1]]), lengths)
    return Signals(np.random.default_rng(0).normal(size=(len(start), 2)), start)


@given(lengths, views)
def test_a_row_sees_only_its_own_stretch_and_its_bounded_past(lengths, view):
    signals = stretches(lengths)
    whole = view.build(signals, np.arange(len(signals.x)))
    for row, start in enumerate(signals.start):
        past = signals.x[max(start, row - view.history) : row + 1]
        alone = view.build(Signals(past, np.zeros(len(past), int)), np.array([len(past) - 1]))
        np.testing.assert_array_equal(alone[0], whole[row])


def test_a_term_is_a_dead_time_and_a_first_order_lag():
    step = Signals(np.repeat([0.0, 1.0], [20, 80])[:, None], np.zeros(100, int))
    response = Lagged((Term(0, lag=5, tau=10),)).build(step, np.arange(100))[:, 0]
    assert response[24] == 0 < response[25]
    assert abs(response[34] - 0.632) < 0.005


def test_two_short_batches_a_day_apart_give_four_windows_not_seven():
    times = [datetime(2026, 1, day) + timedelta(seconds=10 * i) for day in (1, 2) for i in range(5)]
    start = Dataset.from_frame(pl.DataFrame({"t": times}), time="t").segment_starts()
    has_next = np.flatnonzero(start[1:] == start[:-1])
    assert with_history(start, has_next, Window((0,), 3).history).tolist() == [2, 3, 7, 8]


def test_a_long_table_gives_the_plain_weighted_average_across_runs_and_breaks():
    random = np.random.default_rng(0)
    x, rows = random.normal(size=(70_000, 1)), np.array([0, 5, 32_767, 32_768, 32_775, 40_000, 40_003, 69_999])
    start = np.where(np.arange(len(x)) < 40_000, 0, 40_000)
    weights = np.exp(-np.arange(16) / 4)
    earlier = np.maximum(rows[:, None] - 2 - np.arange(16), start[rows, None])
    built = Lagged((Term(0, 2, 4.0),)).build(Signals(x, start), rows)
    np.testing.assert_allclose(built[:, 0], x[earlier, 0] @ weights / weights.sum())
