import numpy as np
import polars as pl

from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task, pose
from steadyline.evaluation.trial import run_trial
from steadyline.models.registry import family


def test_two_scales_follow_a_broad_trend_with_a_ripple_in_one_input():
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (300, 4))
    y = 3 * x[:, 0] * x[:, 1] + 2 * x[:, 2] ** 2 + 0.4 * np.sin(6 * x[:, 3]) + random.normal(0, 0.03, 300)
    posed = pose(Dataset.from_frame(pl.DataFrame(x).with_columns(y=y)), Task(("y",), unordered=True))
    one, two = (run_trial(posed, family("gp"), {"scales": scales}).validation_error() for scales in (1, 2))
    assert two < 0.7 * one
