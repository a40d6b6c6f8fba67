"""A five-stage tobacco line, one row a batch, with planted losses.

Dry matter is conserved but for a small usual loss at each stage. Each scale errs by 0.1 % of its load and each moisture
meter by 0.03 points; the scale after one stage is the scale before the next. A loss is real: later stages get less.
"""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import polars as pl

from sample_data.signals import START


@dataclass(frozen=True)
class _Step:
    name: str
    moisture: float  # per cent, at the outlet
    usual_loss: float
    stream: str = ""
    share: float = 0.0  # of the inlet weight; negative where the stream is removed
    solids: float = 0.0  # of what is added


_STEPS = (
    _Step("Conditioning", 18.0, 0.002, "water", 0.06),
    _Step("Casing", 20.5, 0.001, "added", 0.04, 0.35),
    _Step("Cutting", 20.0, 0.003, "sieved", -0.008),
    _Step("Drying", 12.8, 0.004),
    _Step("Flavouring", 12.6, 0.001, "added", 0.006, 0.6),
)
STAGES = [step.name for step in _STEPS]


@dataclass(frozen=True)
class Simulated:
    frame: pl.DataFrame
    losses: set[tuple[str, str]]  # batch, stage


def sample() -> pl.DataFrame:
    return simulate(drift=0.003).frame


def simulate(batches: int = 188, seed: int = 7, loss_rate: float = 0.012, drift: float = 0.0) -> Simulated:
    """A share `loss_rate` of all balances lose 1 %. Over the last third, the scale after cutting drifts by `drift`."""
    rng = np.random.default_rng(seed)
    ids = [f"P{number + 1:03}" for number in range(batches)]
    lost = rng.random((len(_STEPS), batches)) < loss_rate
    ramp = np.clip(np.linspace(-2, 1, batches), 0, None)
    weight, moisture = rng.normal(5000, 150, batches), rng.normal(12.0, 0.5, batches)

    def weighed(true: np.ndarray) -> np.ndarray:
        return np.asarray(true * (1 + rng.normal(0, 0.001, batches))).round(1)

    def metered(true: np.ndarray) -> np.ndarray:
        return np.asarray(true + rng.normal(0, 0.03, batches)).round(2)

    columns = {"Feed weight": weighed(weight), "Feed moisture": metered(moisture)}
    for step, planted in zip(_STEPS, lost, strict=True):
        stream = weight * step.share * rng.normal(1, 0.1, batches)
        if step.stream:
            columns[f"{step.name} {step.stream}"] = weighed(np.abs(stream))
        dry = weight * (1 - moisture / 100) + stream * (step.solids if step.share > 0 else 1 - moisture / 100)
        moisture = rng.normal(step.moisture, 0.3, batches)
        weight = dry * (1 - step.usual_loss) * (1 - 0.01 * planted) / (1 - moisture / 100)
        columns[f"{step.name} out weight"] = weighed(weight * (1 + drift * ramp * (step.name == "Cutting")))
        columns[f"{step.name} out moisture"] = metered(moisture)
    times = [START + timedelta(hours=8 * number) for number in range(batches)]
    losses = {(ids[batch], STAGES[stage]) for stage, batch in np.argwhere(lost)}
    return Simulated(pl.DataFrame({"Time": times, "Batch": ids} | columns), losses)
