"""A small simulated plant whose truth is known, and models of it."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

import numpy as np
import polars as pl

from steadyline.dataset import Dataset
from steadyline.evaluation.task import Task
from steadyline.prepare.replay import replay
from steadyline.workflow import compare, execute

START = datetime(2024, 3, 1, 8)


def plant(rows=600, seed=0, gain=2.0, first=0):
    """`moisture` follows `steam` two rows later and `feed` at once. A batch is 100 rows, 10 s apart."""
    random = np.random.default_rng(seed)
    steam, feed = np.sin(np.arange(rows + 2) / 9) + random.uniform(-0.3, 0.3, rows + 2), random.uniform(-1, 1, rows)
    frame = pl.DataFrame(
        {
            "when": [START + timedelta(seconds=10 * (first + i)) for i in range(rows)],
            "batch": [f"B{(first + i) // 100}" for i in range(rows)],
            "steam": steam[2:],
            "feed": feed,
            "moisture": 12 + gain * steam[:-2] + 0.3 * feed + random.normal(0, 0.1, rows),
        }
    )
    return Dataset.from_frame(frame, time="when", batch="batch", title="line")


def changed(data, name, rows, value):
    return data.with_column(name, data[name].clone().scatter(list(rows), value))


def joined(*parts):
    return replace(parts[0], table=pl.concat([part.table for part in parts]))


def trained(data, horizon=0):
    return execute(data, compare.Settings(Task(("moisture",), horizon=horizon), ("linear",), {"linear": {"memory": 8}}))


@cache
def result(horizon=0):
    return trained(plant(1500), horizon)


def model_file(folder, horizon=0, steps=None):
    made = trained(replay(plant(3000), steps), horizon) if steps else result(horizon)
    (path := folder / f"model{horizon}.zip").write_bytes(made.files["model.zip"])
    return path
