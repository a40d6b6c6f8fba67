"""Control charts against printed tables, hand-made patterns and series whose truth is known."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from steadyline.dataset import Dataset
from steadyline.spc.constants import c4, d2, d3
from steadyline.spc.options import Plan
from steadyline.spc.rules import episodes, nelson
from steadyline.spc.study import study


def autoregressive(n, seed, memory=0.9):
    """With an SD of one."""
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], np.random.default_rng(seed).normal(size=n + 200))[200:]


def chart(values, **plan):
    return study(Dataset.from_frame(pl.DataFrame({"x": values})), Plan("x", **plan)).stages[0]


@pytest.mark.parametrize(
    ("size", "printed"),
    [
        (2, (1.128, 0.853, 0.7979)),
        (5, (2.326, 0.864, 0.94)),
        (10, (3.078, 0.797, 0.9727)),
        (25, (3.931, 0.708, 0.9896)),
    ],
)
def test_constants_match_the_printed_tables(size, printed):
    assert (d2(size), d3(size), round(c4(size), 4)) == printed


@pytest.mark.parametrize(
    ("rule", "pattern"),
    [
        (1, [0, -3.1]),
        (2, [0.1] * 9),
        (3, [-0.5, -0.3, -0.1, 0.1, 0.3, 0.5]),
        (4, [0.5, -0.5] * 7),
        (5, [2.1, 0, 2.1]),
        (6, [-1.1, -1.1, 0, -1.1, -1.1]),
        (7, [0.5, 0.4, -0.3] * 5),
        (8, [1.5, 1.5, -1.5, 1.5] * 2),
        (9, [1.0] * 10),
    ],
)
def test_each_nelson_rule_marks_the_point_that_completes_its_pattern(rule, pattern):
    z = np.array(pattern)
    assert np.flatnonzero(nelson(z, [rule])[rule]).tolist() == [len(z) - 1]
    if rule > 1:
        after_a_stop = np.append(np.arange(len(z) - 1), 0)
        assert not nelson(z, [rule], after_a_stop)[rule].any()


@given(st.lists(st.booleans(), max_size=40), st.integers(1, 4))
def test_episodes_cover_every_mark_once(marks, gap):
    marked = np.array(marks, dtype=bool)
    firsts, lasts = episodes(marked, gap)
    assert sum(marked[a : b + 1].sum() for a, b in zip(firsts, lasts, strict=True)) == marked.sum()
    assert (firsts[1:] - lasts[:-1] > gap).all()


def test_independent_readings_get_the_textbook_limits():
    values = np.random.default_rng(1).normal(size=100)
    rows, moving = values.reshape(20, 5), np.abs(np.diff(values)).mean()
    ranges, sds = np.ptp(rows, axis=1).mean(), rows.std(axis=1, ddof=1).mean()
    factors = {"i-mr": (moving, 2.66, 3.267), "xbar-r": (ranges, 0.577, 2.114), "xbar-s": (sds, 1.427, 2.089)}
    for kind, (spread, level_factor, spread_factor) in factors.items():
        control = chart(values, chart=kind).control
        assert control.centre == pytest.approx(values.mean())
        assert control.reach == pytest.approx(level_factor * spread, rel=1e-3)
        assert control.spread_high == pytest.approx(spread_factor * spread, rel=1e-3)


def test_an_ewma_finds_a_one_sigma_shift_that_single_readings_miss():
    values = np.random.default_rng(2).normal(size=600) + (np.arange(600) >= 400)
    ewma, single = (chart(values, chart=kind).control for kind in ("ewma", "i-mr"))
    assert ewma.level[0] == pytest.approx(0.8 * ewma.centre + 0.2 * values[0])
    assert ewma.alarms[1][400:].mean() > 0.3 > 0.1 > single.alarms[1][400:].mean()


def test_an_autocorrelated_series_in_control_rarely_alarms_and_is_called_stable():
    stages = [chart(autoregressive(2000, seed)) for seed in range(60)]
    assert np.mean([stage.control.alarmed.mean() for stage in stages]) <= 0.005
    assert np.mean([stage.unstable is None for stage in stages]) >= 0.9
    assert chart(autoregressive(2000, 0), textbook=True).control.alarmed.mean() > 0.3


@pytest.mark.parametrize("kind", ["xbar-r", "xbar-s", "ewma"])
def test_the_other_charts_allow_for_autocorrelation_too(kind):
    assert np.mean([chart(autoregressive(4000, seed), chart=kind).control.alarmed.mean() for seed in range(10)]) < 0.008


@pytest.mark.parametrize("start", [500, 1500])
def test_a_three_sigma_shift_is_caught_within_thirty_points(start):
    shifted = [chart(autoregressive(2000, seed) + 3 * (np.arange(2000) >= start)) for seed in range(40)]
    assert np.mean([stage.control.alarmed[start : start + 30].any() for stage in shifted]) >= 0.9
    assert all(stage.unstable for stage in shifted)


def test_a_step_in_independent_readings_is_not_mistaken_for_autocorrelation():
    stage = chart(np.random.default_rng(3).normal(size=150) + 3 * (np.arange(150) >= 90))
    assert not stage.control.widened
    assert "row 91" in str(stage.unstable)


def test_a_random_walk_is_not_called_stable():
    assert all(chart(np.cumsum(np.random.default_rng(seed).normal(size=3000))).unstable for seed in range(10))


def test_a_shift_that_builds_up_slowly_is_caught_by_the_cusum():
    ramp = 3 * (1 - 0.9 ** np.maximum(np.arange(2000) - 1499, 0))
    controls = [chart(autoregressive(2000, seed) + ramp).control for seed in range(100)]
    caught = np.mean([control.alarmed[1500:1530].any() for control in controls])
    assert caught >= 0.85 > np.mean([control.alarms[1][1500:1530].any() for control in controls])


def test_the_cusum_stays_off_where_it_would_alarm_all_day():
    values = autoregressive(4000, 0, 0.98) + 0.7 * np.random.default_rng(1).normal(size=4000)
    assert 9 not in chart(values).control.alarms
