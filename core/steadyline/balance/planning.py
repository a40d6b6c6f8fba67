"""From a feed weight to each stage's output, and back.

Recent ordinary batches are replayed at the planned size: each stage's model takes the output predicted for the stage
before, that batch's moistures and dosing, and that batch's own error. The range therefore carries the uncertainty of
every stage, and of conditions that are not yet known, with the correlations between them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from steadyline.balance.models import StageModel
from steadyline.balance.records import Readings
from steadyline.dataset import Floats
from steadyline.result import Result
from steadyline.storage import parse

REPLAYED = 300  # batches a brand
_QUANTILES = [0.05, 0.5, 0.95]


def replay_table(readings: Readings) -> pl.DataFrame:
    """Readings in the form that a result stores."""
    lists = {name: getattr(readings, name).tolist() for name in ("moisture", "added", "removed")}
    streams = pl.DataFrame(lists, schema=dict.fromkeys(lists, pl.List(pl.Float64)))
    return streams.with_columns(inlet=readings.inlet, outlet=readings.outlet)


@dataclass(frozen=True)
class Planner:
    names: list[str]
    models: list[StageModel]
    past: list[Readings]  # the same batches at each stage

    @classmethod
    def of(cls, result: Result, brand: str = "") -> Self:
        """The planner for one of `result.facts["planned"]`, the brands with enough batches that passed every stage."""
        entries = [entry for entry in result.facts["models"] if entry["brand"] == brand]
        table = result.tables["replay"].filter(brand=brand)
        parts = [table.filter(stage=entry["stage"]["name"]) for entry in entries]
        names = ("inlet", "outlet", "moisture", "added", "removed")
        return cls(
            [entry["stage"]["name"] for entry in entries],
            [parse(StageModel, entry["learnt"]["model"]) for entry in entries],
            [Readings(*(np.array(part[name].to_list()) for name in names)) for part in parts],
        )

    @property
    def feeds_seen(self) -> tuple[float, float, float]:
        """The least, the usual and the greatest feed."""
        feeds = self.past[0].inlet
        return float(feeds.min()), float(np.median(feeds)), float(feeds.max())

    def outputs(self, feed: float) -> pl.DataFrame:
        """Each stage's output in kg, with its 90 % range."""
        low, value, high = np.quantile(self._replay(feed), _QUANTILES, axis=1, method="weibull")
        return pl.DataFrame({"stage": self.names, "value": value, "low": low, "high": high})

    def feed_for(self, output: float, chance: float = 0.5) -> float:
        """The feed at which the last stage puts out at least `output`, with the given chance."""
        feed = self.feeds_seen[1]
        for _round in range(8):
            feed *= output / float(np.quantile(self._replay(feed)[-1], 1 - chance, method="weibull"))
        return feed

    def _replay(self, feed: float) -> Floats:
        """Beyond the sizes that a model has seen, its yield at the nearest size is used."""
        size = feed / self.past[0].inlet
        outputs = []
        for model, past in zip(self.models, self.past, strict=True):
            known = np.clip(past.inlet * size, past.inlet.min(), past.inlet.max())
            size = model.predict(past.fed(known)) / model.predict(past) * past.inlet * size / known
            outputs.append(past.outlet * size)
        return np.array(outputs)
