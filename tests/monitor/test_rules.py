from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyline.monitor.alarms import Latch, beyond, frozen, silent
from steadyline.monitor.calibration import Calibration
from steadyline.monitor.plan import Limits, Rule


def test_a_blip_raises_nothing_and_a_value_that_hovers_at_the_limit_raises_once():
    values = np.array([5, 11, 11, 5, 11, 11, 11, 9.9, 9.9, 9.9, 11, 11, 11, 9, np.nan, 9, 9])
    changes = Latch().feed(beyond(values, Limits(0, 10), 0), Rule(delay=3, clear_after=2, deadband=0.05))
    assert list(changes) == [(6, True), (15, False)]


@given(st.lists(st.sampled_from([1.0, -0.01, -1.0, np.nan]), max_size=60), st.lists(st.integers(0, 60), max_size=8))
def test_alarms_do_not_depend_on_how_rows_are_split_into_rounds(excess, cuts):
    excess, rule, latch = np.array(excess), Rule(delay=2, clear_after=2), Latch()
    rounds = pairwise([0, *sorted(cuts), 60])
    in_pieces = [(start + row, raised) for start, end in rounds for row, raised in latch.feed(excess[start:end], rule)]
    assert in_pieces == list(Latch().feed(excess, rule))


def test_a_set_point_is_not_frozen_and_a_lab_value_is_not_silent():
    moving = np.random.default_rng(0).normal(size=200)
    assert (frozen(np.concatenate([moving, np.full(40, 1.0)]))[-39:] == 1).all()
    assert not (frozen(np.repeat([1.0, 2.0, 3.0], 80)) > 0).any()
    assert (silent(np.concatenate([moving, np.full(40, np.nan)]))[-40:] == 1).all()
    assert not (silent(np.where(np.arange(200) % 24, np.nan, moving)) > 0).any()


def corrected(errors, width):
    """What is left of each error, and whether the range held it."""
    calibration, left, held = Calibration(0.9), [], []
    for error in errors:
        issued = calibration.issue(0.0, width)
        left.append(error - issued.value)
        held.append(abs(left[-1]) <= issued.width)
        calibration.learn(error, issued, shift=True)
    return np.array(left), np.mean(held)


@pytest.mark.parametrize("width", [0.3, 1.6, 10])
@pytest.mark.parametrize("wander", [0, 0.05, 1])
def test_the_gain_suits_the_drift_and_the_range_keeps_its_coverage(wander, width):
    random = np.random.default_rng(1)
    left, coverage = corrected(np.cumsum(random.normal(0, wander, 2000)) + random.normal(size=2000), width)
    kalman = np.sqrt(1 + (wander**2 + np.sqrt(wander**4 + 4 * wander**2)) / 2)
    assert np.sqrt(np.mean(left**2)) < 1.08 * kalman
    assert 0.87 < coverage < 0.93


def test_one_mistyped_lab_value_does_little_harm():
    errors = np.random.default_rng(2).normal(size=300)
    errors[200] = 1e4
    assert np.abs(corrected(errors, 1.6)[0][201:]).max() < 5
