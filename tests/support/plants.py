"""Small simulated tables whose truth fits in a line."""

import numpy as np
import polars as pl

from sample_data.signals import wander

BATCH_ROWS = 50


def small_plant(batches=12, seed=0):
    """y = 2a - b + 1 for brand B, plus a little noise; with gaps in b, and a constant."""
    random, rows = np.random.default_rng(seed), batches * BATCH_ROWS
    a, b, batch = wander(random, rows, 0.95), wander(random, rows, 0.9), np.arange(rows) // BATCH_ROWS
    y = 2 * a - b + batch % 2 + random.normal(0, 0.05, rows)
    b[random.random(rows) < 0.03] = np.nan
    columns = {"batch": batch, "brand": np.where(batch % 2, "B", "A"), "a": a + 100, "b": b, "still": 5.0, "y": y + 20}
    return pl.DataFrame(columns).fill_nan(None)


def noise(rows, columns, seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, columns + 1))
    return pl.DataFrame(values, schema=[*(f"x{i}" for i in range(columns)), "y"])
