import numpy as np
import polars as pl
import pytest

from steadyline.dataset import Dataset


@pytest.fixture(scope="session")
def curved():
    """Simulated: `y` is a cubic in one tag, so the right degree is known."""
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, (400, 2))
    return Dataset.from_frame(
        pl.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": x[:, 0] ** 3 + random.normal(0, 0.1, 400)})
    )
