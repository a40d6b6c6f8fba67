import numpy as np
import pytest

from sample_data.signals import wander
from steadyline.evaluation.scores import gain, margins, score


def test_mape_leaves_out_a_zero_and_counts_it():
    scores = score(np.array([0.0, 10.0]), np.array([1.0, 11.0]))
    assert (scores.mae, scores.rmse, scores.mape, scores.mape_left_out, scores.r2) == (1, 1, 10, 1, 0.96)


def test_a_conformal_margin_covers_its_level_even_from_few_residuals():
    random = np.random.default_rng(0)
    half = margins(random.normal(size=(19, 5000)), 0.9)
    assert (np.abs(random.normal(size=5000)) <= half).mean() == pytest.approx(0.9, abs=0.015)


def test_equally_good_autocorrelated_errors_are_seldom_called_a_gain():
    random = np.random.default_rng(0)
    gains = [gain(wander(random, 600, 0.95), wander(random, 600, 0.95)) for _ in range(200)]
    assert np.mean([each.low > 0 for each in gains]) < 0.07


def test_half_the_error_is_a_clear_gain_of_a_half():
    random = np.random.default_rng(0)
    found = gain(random.normal(0, 1, 2000), random.normal(0, 2, 2000))
    assert 0.45 < found.low < found.value < found.high < 0.55
