"""A distillery's steam state from seven tags at 2 s.

Three tags drive it. The header pressure is a near copy of one, the condensate follows the steam state, and the last
two have no effect.
"""

import numpy as np
import polars as pl

from sample_data.signals import clock, respond, wander

DELAYS = {"Steam pressure": 6, "Valve opening": 15, "Grain bed temperature": 30}  # rows


def sample(rows: int = 6000, seed: int = 1) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    pressure, valve, bed, water, room = (wander(rng, rows, memory) for memory in (0.97, 0.96, 0.98, 0.98, 0.995))
    state = (
        4.0 * respond(pressure, DELAYS["Steam pressure"], 3)
        + 4.5 * respond(np.tanh(valve), DELAYS["Valve opening"], 5)
        - 2.0 * respond(bed, DELAYS["Grain bed temperature"])
        + 0.5 * rng.standard_normal(rows)
    )
    return pl.DataFrame(
        {
            "time": clock(np.arange(rows), 2),
            "Steam pressure": (120 + 8 * pressure).round(1),
            "Header pressure": (165 + 9 * pressure + 1.2 * rng.standard_normal(rows)).round(1),
            "Valve opening": (55 + 9 * valve).round(1),
            "Grain bed temperature": (78 + 3 * bed).round(2),
            "Cooling water temperature": (24 + 1.5 * water).round(2),
            "Room temperature": (27 + 0.8 * room).round(2),
            "Condensate flow": (210 + 2.5 * respond(state, 20, 6) + 5 * rng.standard_normal(rows)).round(1),
            "Steam state": (60 + state).round(2),
        }
    ).rename({"time": "Time"})
