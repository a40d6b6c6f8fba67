"""All that is worked out for one brand under one pair of limits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from steadyline.messages import Message, msg
from steadyline.spc.capability import Capability
from steadyline.spc.control import Control
from steadyline.spc.memory import Memory
from steadyline.spc.options import Limit
from steadyline.spc.points import Points

_BINS = 36


@dataclass(frozen=True)
class Stage:
    readings: pl.DataFrame
    limit: Limit
    points: Points
    memory: Memory
    control: Control
    capability: Capability
    unstable: Message | None  # the reason

    @property
    def brand(self) -> str | None:
        brand: str | None = self.readings["brand"][0]
        return brand

    @property
    def name(self) -> Message | None:
        since = f"{self.limit.since:%Y-%m-%d %H:%M}".removesuffix(" 00:00") if self.limit.since else None
        if self.brand is not None and since:
            return msg("Brand {brand}, limits of {since}", brand=self.brand, since=since)
        if self.brand is not None:
            return msg("Brand {brand}", brand=self.brand)
        return msg("Limits of {since}", since=since) if since else None

    def summary(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "lower": self.limit.lower,
            "upper": self.limit.upper,
            "unstable": self.unstable,
            "lag1": self.memory.lag1,
            "widened": self.control.widened,
            "points": len(self.points),
            "baseline": self.control.baseline,
            "alarms": int(self.control.alarmed.sum()),
            "histogram": self._histogram(),
            **vars(self.capability),
            "indices": {name: vars(estimate) for name, estimate in self.capability.indices.items()},
        }

    def chart(self) -> pl.DataFrame:
        """One row a point. Bit k of `rules` is set where the point broke rule k."""
        control = self.control
        return (
            self.readings[self.points.last]
            .select("order", "row", "time", "batch", "brand", "segment", "stage")
            .with_columns(
                level=control.level,
                centre=control.centre,
                low=control.centre - control.reach,
                high=control.centre + control.reach,
                lower=pl.lit(self.limit.lower, pl.Float64),
                upper=pl.lit(self.limit.upper, pl.Float64),
                spread=self.points.spread,
                spread_centre=control.spread_centre,
                spread_low=control.spread_low,
                spread_high=control.spread_high,
                rules=np.sum([marked.astype(np.int64) << rule for rule, marked in control.alarms.items()], axis=0),
            )
            .fill_nan(None)
        )

    def with_sigmas(self) -> pl.DataFrame:
        """The readings, with each point's estimate of the short-term sigma on its last reading."""
        sigmas = np.full(len(self.readings), np.nan)
        sigmas[self.points.last] = self.points.sigmas
        return self.readings.with_columns(pl.Series("sigma", sigmas, nan_to_null=True))

    def _histogram(self) -> dict[str, list[float]]:
        """Bins are a whole number of the gauge's steps wide, so that rounded readings draw no comb."""
        values = self.readings["value"].to_numpy()
        distinct = np.unique(values)
        step = max(float(np.diff(distinct).min()), 1e-6 * float(np.ptp(distinct)))
        wanted = np.ptp(distinct) / min(_BINS, max(np.sqrt(len(values)), 6))
        width, start = step * max(round(wanted / step), 1), distinct[0] - step / 2
        counts = np.bincount(((values - start) / width).astype(int))
        return {"edges": (start + width * np.arange(len(counts) + 1)).tolist(), "counts": counts.tolist()}


def place(readings: pl.DataFrame, index: int) -> Message | str:
    """A reading as the user would look it up: by its time, or else by its row."""
    time = readings["time"][index]
    return f"{time:%Y-%m-%d %H:%M:%S}" if time else msg("row {n:,}", n=readings["row"][index])
