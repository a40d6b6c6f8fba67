"""A simulated plant of any size, with known drivers, dead times, time constants and gains.

>>> made = plant(2000, 10, seed=1)
>>> made.frame.shape  # the time, ten tags and the target
(2000, 12)
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from sample_data.signals import Floats, clock, respond, wander
from steadyline.dataset import Dataset

STEP_SECONDS = 10
TARGET = "y"
SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda x: x,
    "saturating": lambda x: np.tanh(1.5 * x),
    "bowl": np.square,
    "threshold": lambda x: np.maximum(x, 0),
    "wave": lambda x: np.sin(2 * x),
}
_WARM_UP = 200


@dataclass(frozen=True)
class Driver:
    name: str
    delay: int  # rows from a move of the tag to the target's first response
    time_constant: float  # rows; 0 is no inertia
    gain: float  # the standard deviation of its effect on the target, with the effect's sign
    shape: str  # a key of SHAPES


@dataclass(frozen=True)
class Plant:
    frame: pl.DataFrame  # time, tag_01, tag_02, ..., y
    drivers: tuple[Driver, ...]  # strongest first
    copies: dict[str, str]  # a near copy -> the driver that it copies
    consequences: dict[str, int]  # a tag that follows the target -> its delay in rows
    noise: float  # the standard deviation of the target's noise: no model's RMSE can be lower
    target: str = TARGET

    def dataset(self) -> Dataset:
        data = Dataset.from_frame(self.frame, time="time", title="Simulated plant")
        return data.with_roles({self.target: "target"})


def plant(
    rows: int,
    tags: int,
    seed: int = 0,
    *,
    drivers: int = 4,
    longest_delay: int = 60,
    inertia: bool = True,
    nonlinear: bool = True,
    copies: int = 1,
    consequences: int = 1,
    noise: float = 0.2,
) -> Plant:
    """Autocorrelated tags at 10 s, of which a few drive the target `y`.

    With `inertia`, every second driver has a time constant. A consequence follows the target, so it predicts the
    target well without causing it. With few `tags`, drivers come first, then copies, then consequences.
    """
    rng = np.random.default_rng(seed)
    total = rows + _WARM_UP
    names = [f"tag_{i + 1:02}" for i in range(tags)]
    signals = {name: wander(rng, total, rng.uniform(0.9, 0.99)) for name in names}
    unused = (names[i] for i in rng.permutation(tags))
    truth = tuple(
        Driver(
            name,
            delay=int(rng.integers(0, min(longest_delay, rows // 10) + 1)),
            time_constant=round(rng.uniform(3, 12), 1) if inertia and i % 2 else 0.0,
            gain=float(rng.choice([-1, 1])) * 0.8**i,
            shape=list(SHAPES)[i % len(SHAPES)] if nonlinear else "linear",
        )
        for i, name in zip(range(drivers), unused, strict=False)
    )
    target = noise * rng.standard_normal(total)
    for driver in truth:
        effect = respond(SHAPES[driver.shape](signals[driver.name]), driver.delay, driver.time_constant)
        target += driver.gain * (effect - effect.mean()) / effect.std()

    copied = {name: driver.name for driver, name in zip(truth[:copies], unused, strict=False)}
    for name, original in copied.items():
        signals[name] = signals[original] + 0.1 * rng.standard_normal(total)
    following = {name: int(rng.integers(4, 12)) for _i, name in zip(range(consequences), unused, strict=False)}
    for name, delay in following.items():
        signals[name] = respond(target / target.std(), delay, 2.0) + 0.2 * rng.standard_normal(total)

    columns = {name: rng.uniform(20, 200) + rng.uniform(0.5, 5) * signals[name][_WARM_UP:] for name in names}
    frame = pl.DataFrame({"time": clock(np.arange(rows), STEP_SECONDS), **columns, TARGET: 12 + target[_WARM_UP:]})
    return Plant(frame, truth, copied, following, noise)
