"""A three-stage tobacco line, one row a batch: 22 settings and 6 key parameters, with one change of standard."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import polars as pl

from sample_data.signals import Floats, wander

NEW_STANDARD = 0.66  # the share of the batches made under the first standard

# name: usual value, standard deviation, and how many of those the new standard moved it by
SETTINGS = {
    "Conditioner feed": (5000, 60, 0),
    "Conditioner water": (260, 14, 2.0),
    "Conditioner steam": (310, 12, 0),
    "Conditioner air temperature": (62, 1.5, 1.5),
    "Conditioner drum speed": (9, 0.3, 0),
    "Conditioner exhaust damper": (40, 3, -1.0),
    "Conditioner fresh-air damper": (30, 3, 0),
    "Conditioner fan": (36, 1.2, 0),
    "Casing 1 feed": (5400, 60, 0),
    "Casing 1 ratio": (3.2, 0.08, 2.0),
    "Casing 1 water": (90, 8, 0),
    "Casing 1 steam": (140, 8, 1.5),
    "Casing 1 air temperature": (58, 1.5, 0),
    "Casing 1 exhaust damper": (35, 3, 0),
    "Casing 1 atomising pressure": (0.3, 0.015, 0),
    "Casing 2 feed": (5600, 60, 0),
    "Casing 2 ratio": (1.8, 0.06, -1.5),
    "Casing 2 water": (60, 6, 1.0),
    "Casing 2 steam": (120, 8, 0),
    "Casing 2 air temperature": (55, 1.5, 2.0),
    "Casing 2 exhaust damper": (32, 3, 0),
    "Casing 2 drum speed": (8, 0.3, 0),
}

# name: usual value, noise, and the true gain of each cause, in engineering units
KEYS: dict[str, tuple[float, float, dict[str, float]]] = {
    "Conditioner moisture": (
        17.5,
        0.09,
        {
            "Conditioner water": 0.014,
            "Conditioner feed": -0.0012,
            "Conditioner steam": 0.005,
            "Conditioner exhaust damper": -0.02,
        },
    ),
    "Conditioner temperature": (
        58,
        0.35,
        {"Conditioner air temperature": 0.4, "Conditioner steam": 0.035, "Conditioner fresh-air damper": -0.08},
    ),
    "Casing 1 moisture": (
        19.5,
        0.09,
        {
            "Conditioner moisture": 0.7,
            "Casing 1 water": 0.018,
            "Casing 1 ratio": 0.8,
            "Casing 1 exhaust damper": -0.018,
        },
    ),
    "Casing 1 temperature": (
        52,
        0.35,
        {
            "Conditioner temperature": 0.3,
            "Casing 1 steam": 0.06,
            "Casing 1 air temperature": 0.3,
            "Casing 1 feed": -0.002,
        },
    ),
    "Casing 2 moisture": (
        21,
        0.09,
        {"Casing 1 moisture": 0.75, "Casing 2 water": 0.02, "Casing 2 ratio": 0.8, "Casing 2 steam": 0.006},
    ),
    "Casing 2 temperature": (
        48,
        0.35,
        {
            "Casing 1 temperature": 0.3,
            "Casing 2 air temperature": 0.35,
            "Casing 2 steam": 0.05,
            "Casing 2 exhaust damper": -0.06,
        },
    ),
}


def plant(settings: Mapping[str, Any], noise: Mapping[str, Floats] | None = None) -> dict[str, Any]:
    """The true key parameters for `settings`, which are numbers or arrays. Advice is verified against this."""
    usual = {name: about[0] for name, about in (SETTINGS | KEYS).items()}
    values = dict(settings)
    for name, (level, _noise, gains) in KEYS.items():
        values[name] = level + sum(gain * (values[cause] - usual[cause]) for cause, gain in gains.items())
        values[name] += noise[name] if noise else 0.0
    return {name: values[name] for name in KEYS}


def setpoints() -> dict[str, float]:
    """The key parameters' set-points under the new standard."""
    centre = plant({name: usual + spread * shift for name, (usual, spread, shift) in SETTINGS.items()})
    return {name: round(value, 1) for name, value in centre.items()}


def sample(rows: int = 1431, seed: int = 3) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    new = np.arange(rows) >= NEW_STANDARD * rows
    moves = {name: wander(rng, rows, 0.5) for name in SETTINGS}
    moves["Conditioner fan"] = 0.6 * moves["Conditioner air temperature"] + 0.8 * moves["Conditioner fan"]
    moves["Casing 1 atomising pressure"] = 0.6 * moves["Casing 1 ratio"] + 0.8 * moves["Casing 1 atomising pressure"]
    settings = {
        name: (usual + spread * (moves[name] + shift * new)).round(1 - int(np.floor(np.log10(spread))))
        for name, (usual, spread, shift) in SETTINGS.items()
    }
    keys = plant(settings, {name: noise * wander(rng, rows, 0.2) for name, (_level, noise, _gains) in KEYS.items()})
    tags = settings | {name: values.round(2) for name, values in keys.items()}
    by_stage = {
        name: tags[name] for stage in ("Conditioner", "Casing 1", "Casing 2") for name in tags if name.startswith(stage)
    }
    times = datetime(2026, 1, 1, 8) + timedelta(hours=6) * np.arange(rows).astype(object)
    return pl.DataFrame({"time": times.tolist(), "batch": [f"B{i + 1:04}" for i in range(rows)]} | by_stage)
