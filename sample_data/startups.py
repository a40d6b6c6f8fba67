"""Start-ups with a known truth, for tests and benchmarks: a temperature that climbs higher for a wetter feed."""

import numpy as np
import polars as pl

from sample_data.signals import clock, wander

GAIN = 4.0  # degrees at the end of the climb, for each point of inlet moisture


def startups(
    batches: int = 60, seed: int = 0, gain: float = GAIN, drift: float = 0.0, idle: int = 0, rows: int = 40
) -> pl.DataFrame:
    """Batches of `rows` to 1.5 times `rows` at 10 s, after up to `idle` rows of waiting. `drift` is degrees a batch."""
    rng = np.random.default_rng(seed)
    parts, now = [], 0
    for number in range(batches):
        age = np.arange(-rng.integers(idle + 1), rng.integers(rows, rows * 3 // 2))
        wetness = rng.normal(0, 0.7)
        rise = 35 + gain * wetness + drift * number + rng.normal(0, 0.6)
        columns = {
            "Time": clock(now + np.arange(len(age)), 10),
            "Batch": f"S{number + 1:03}",
            "Flow": (age >= 0) * rng.normal(4000, 40, len(age)),
            "Inlet moisture": 20 + wetness + rng.normal(0, 0.05, len(age)),
            "Pressure": rng.normal(3, 0.2) + rng.normal(0, 0.02, len(age)),
            "Temperature": 85 + rise * (1 - np.exp(-np.maximum(age, 0) / 4)) + 0.5 * wander(rng, len(age), 0.5),
        }
        parts.append(pl.DataFrame(columns))
        now += len(age) + 200
    return pl.concat(parts)
