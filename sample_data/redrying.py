"""A leaf redryer: outlet moisture and temperature from 17 settings, in rows that have no order."""

import numpy as np
import polars as pl

# name: usual value, standard deviation, effect of one standard deviation on drying, and on heating
SETTINGS = {
    "Feed rate": (9000, 350, -0.45, -0.25),
    "Inlet moisture": (18.5, 0.6, -0.6, -0.1),
    "Inlet temperature": (38, 2, 0.1, 0.2),
    "Belt speed": (7.5, 0.4, -0.35, -0.1),
    "Zone 1 temperature": (62, 2.5, 0.2, 0.05),
    "Zone 2 temperature": (68, 2.5, 0.35, 0.1),
    "Zone 3 temperature": (72, 2.5, 0.5, 0.25),
    "Zone 4 temperature": (66, 2.5, 0.3, 0.45),
    "Exhaust damper": (45, 5, 0.25, -0.15),
    "Circulation fan": (38, 2, 0.0, 0.0),
    "Cooling air temperature": (35, 2, 0.0, 0.5),
    "Cooling fan": (32, 2, 0.0, -0.3),
    "Remoistening steam": (420, 30, -0.3, 0.6),
    "Remoistening water": (160, 12, -0.55, -0.2),
    "Atomising pressure": (0.35, 0.02, 0.0, 0.0),
    "Room temperature": (26, 2, 0.0, 0.1),
    "Room humidity": (62, 5, -0.1, 0.0),
}


def sample(rows: int = 480, seed: int = 2) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    usual, spread, on_drying, on_heating = np.array(list(SETTINGS.values())).T
    moves = rng.standard_normal((rows, len(SETTINGS)))
    drying, heating = moves @ on_drying, moves @ on_heating
    moisture = 11.8 - 1.1 * np.tanh(0.8 * drying) + 0.12 * heating**2 + 0.06 * rng.standard_normal(rows)
    temperature = 52 + 3.5 * np.tanh(0.7 * heating) + 0.5 * drying * heating + 0.25 * rng.standard_normal(rows)
    settings = {
        name: (usual[i] + spread[i] * moves[:, i]).round(1 - int(np.floor(np.log10(spread[i]))))
        for i, name in enumerate(SETTINGS)
    }
    return pl.DataFrame(settings | {"Outlet moisture": moisture.round(2), "Outlet temperature": temperature.round(1)})
