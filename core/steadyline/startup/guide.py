"""A finished guide for one signal: plain numbers that a result stores and a page evaluates."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from steadyline.dataset import Floats
from steadyline.messages import Message, msg

_RUN = 3  # readings outside the band in a row, before a batch counts as having left it


@dataclass(frozen=True)
class Condition:
    name: str
    label: str
    usual: float
    low: float
    high: float
    slope: list[float]  # at each step, the signal's change for one unit of the condition


@dataclass(frozen=True)
class Curve:
    """A reference and its band, at the usual values of its conditions, if it has any."""

    method: str
    value: list[float]
    half_width: list[float]
    conditions: list[Condition] = field(default_factory=list)

    def at(self, given: dict[str, float]) -> pl.DataFrame:
        """`step`, `value`, `low` and `high`. A condition that is not given takes its usual value."""
        value = np.array(self.value)
        for condition in self.conditions:
            value += (given.get(condition.name, condition.usual) - condition.usual) * np.array(condition.slope)
        half = np.array(self.half_width) + 1e-9 * np.abs(value).max()  # rounding must not put a batch outside
        return pl.DataFrame({"step": np.arange(len(value)), "value": value, "low": value - half, "high": value + half})


@dataclass(frozen=True)
class Score:
    method: str
    validation: float | None  # RMSE
    rmse: float
    mae: float
    held: float  # the share of the test points inside the band that was drawn before each batch
    fit_seconds: float
    predict_seconds: float | None


@dataclass(frozen=True)
class Guide:
    signal: str
    label: str
    unit: str
    general: Curve  # for a batch whose initial conditions are not known
    adapted: Curve | None  # where they matter
    scores: list[Score]
    tested: int  # batches

    @property
    def best(self) -> Curve:
        return self.adapted or self.general

    def score(self, method: str) -> Score | None:
        return next((score for score in self.scores if score.method == method), None)

    def reference(self, given: dict[str, float]) -> pl.DataFrame:
        """The adapted curve where all its conditions are given, and otherwise the general one."""
        known = all(condition.name in given for condition in self.best.conditions)
        return (self.best if known else self.general).at(given)

    def table(self, given: dict[str, float]) -> pl.DataFrame:
        """`reference`, with the signal's name in every row."""
        return self.reference(given).with_columns(signal=pl.lit(self.signal))

    def unfamiliar(self, given: dict[str, float]) -> list[Message]:
        return [
            msg("“{name}” is outside what past batches started with, so the curve is a guess.", name=each.name)
            for each in self.best.conditions
            if not each.low <= given.get(each.name, each.usual) <= each.high
        ]


def departure(values: Floats, reference: pl.DataFrame) -> tuple[np.ndarray, int | None]:
    """Which readings are outside the band, and the step at which the batch first stayed outside."""
    outside = (values < reference["low"].to_numpy()) | (values > reference["high"].to_numpy())
    runs = np.flatnonzero(np.convolve(outside, np.ones(_RUN))[_RUN - 1 :] == _RUN)
    return outside, int(runs[0]) if len(runs) else None
