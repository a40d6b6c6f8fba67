"""Small datasets written out in a test."""

from datetime import datetime, timedelta

import polars as pl

from steadyline.dataset import Dataset

START = datetime(2026, 3, 2, 8)


def timed(seconds=None, batch=None, **columns):
    """Rows at `seconds` after `START`; by default 10 s apart."""
    seconds = range(0, 10 * len(next(iter(columns.values()))), 10) if seconds is None else seconds
    times = [START + timedelta(seconds=float(second)) for second in seconds]
    return Dataset.from_frame(pl.DataFrame({"time": times, **columns}, strict=False), time="time", batch=batch)


def seconds_of(data):
    return [(time - START).total_seconds() for time in data["time"]]
