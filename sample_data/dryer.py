"""A cut-tobacco dryer at 10 s: batches of two brands, each with a head, a steady middle and a tail.

A batch's first rows come before the feed starts, and the line stops between batches. In the head the gas temperature
climbs along a curve that is higher for wetter tobacco. From then on a slow integral controller moves it to hold the
outlet moisture at the brand's set-point, and the feed weigher adds a cycle of five minutes.
"""

import numpy as np
import polars as pl

from sample_data.signals import Floats, clock, respond, wander

SET_POINTS = {"A": 12.5, "B": 13.0}  # outlet moisture by brand, per cent
HEAD, TAIL = 24, 12  # rows
CYCLE = 30  # rows
DELAYS = {"Gas temperature": 9, "Inlet moisture": 14, "Flow": 12, "Wall temperature": 5}  # rows, to outlet moisture
GAINS = {"Gas temperature": -0.08, "Inlet moisture": 0.6, "Flow": 0.002, "Wall temperature": -0.1}
_GAS_TIME_CONSTANT = 4  # rows
_CONTROLLER_GAIN = 0.15  # degrees a row, for each per cent of error


def sample(batches: int = 56, seed: int = 3) -> pl.DataFrame:
    return with_phases(batches, seed).drop("Phase")


def with_phases(batches: int, seed: int) -> pl.DataFrame:
    """The sample, with each row's true "Phase": stop, head, steady or tail."""
    rng = np.random.default_rng(seed)
    parts, step = [], 0
    for number in range(batches):
        brand = "B" if number % 6 in (2, 3) else "A"
        part = _batch(rng, SET_POINTS[brand])
        times = clock(step + np.arange(part.height), 10).alias("Time")
        parts.append(part.select(times, pl.lit(f"D{number + 1:02}").alias("Batch"), pl.lit(brand).alias("Brand"), "*"))
        step += part.height + int(rng.integers(90, 240))
    return pl.concat(parts)


def _batch(rng: np.random.Generator, set_point: float) -> pl.DataFrame:
    idle, steady = int(rng.integers(0, 5)), int(rng.integers(135, 175))
    phase = np.repeat(["stop", "head", "steady", "tail"], [idle, HEAD, steady, TAIL])
    rows = len(phase)
    age = np.arange(rows) - idle  # rows since the feed started
    feed = np.clip(np.minimum((age + 1) / 10, np.arange(rows, 0, -1) / TAIL), 0, 1)

    wetness = 0.5 * rng.standard_normal()
    swings = {
        "Inlet moisture": wetness + 0.3 * wander(rng, rows, 0.93),
        "Flow": 45 * wander(rng, rows, 0.8) + 50 * np.sin(2 * np.pi * age / CYCLE),
        "Wall temperature": 1.0 * wander(rng, rows, 0.92),
    }
    upset = 0.04 * wander(rng, rows, 0.9)
    for name, swing in swings.items():
        upset += GAINS[name] * respond(swing, DELAYS[name])
    planned = -GAINS["Inlet moisture"] / GAINS["Gas temperature"] * wetness + rng.normal(0, 0.8)
    gas, error = _control(upset, planned + 1.8 * wander(rng, rows, 0.9), closed=phase == "steady")

    warmth = 1 - np.exp(-np.maximum(age, 0) / rng.uniform(4.2, 4.8))
    settled = np.minimum(1 - np.exp(-np.maximum(age, 0) / 5), 0.45 + 0.55 * feed)  # the head and tail come out dry
    return pl.DataFrame(
        {
            "Flow": (feed * (4200 + swings["Flow"])).round().astype(int),
            "Inlet moisture": (20.5 + swings["Inlet moisture"]).round(2),
            "Wall temperature": (138 + swings["Wall temperature"]).round(1),
            "Gas temperature": (85 + warmth * (35 - 6 * (set_point - 12.5) + gas)).round(1),
            "Exhaust damper": (48 + 2 * wander(rng, rows, 0.95)).round(1),
            "Outlet moisture": (5 + settled * (set_point - 5 + error) + 0.03 * rng.standard_normal(rows)).round(2),
            "Phase": phase,
        }
    )


def _control(upset: Floats, planned: Floats, closed: np.ndarray) -> tuple[Floats, Floats]:
    """The gas temperature and the moisture, as departures from their usual values, with the loop `closed` or open."""
    gas, error = planned.copy(), np.zeros(len(upset))
    keep, felt, correction = np.exp(-1 / _GAS_TIME_CONSTANT), planned[0], 0.0
    for row in range(len(upset)):
        gas[row] += correction
        felt = keep * felt + (1 - keep) * gas[max(row - DELAYS["Gas temperature"], 0)]
        error[row] = upset[row] + GAINS["Gas temperature"] * felt
        correction += _CONTROLLER_GAIN * error[row] * closed[row]
    return gas, error
