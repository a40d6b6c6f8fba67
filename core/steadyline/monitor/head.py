"""The newest batch's start-up, laid over the band that the Start-up page made."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from steadyline.dataset import Dataset
from steadyline.result import Result
from steadyline.startup.batches import cut, from_start
from steadyline.startup.guide import Guide, departure
from steadyline.storage import parse

_LEAD_ROWS = 300  # a batch may idle this long before its start


@dataclass(frozen=True)
class Band:
    guide: Guide
    batch: str
    brand: tuple[str, str] | None = None  # the column and the value that the guide is for
    start_tag: str | None = None  # a batch starts where this tag passes `start_level`; otherwise at its first row
    start_level: float | None = None

    @classmethod
    def from_result(cls, result: Result) -> Self:
        """The band of a start-up run's first signal."""
        chosen = {name: result.settings[name] for name in ("brand", "start_tag")}
        batch = result.settings["batch"] or result.data["recipe"]["batch"]
        found = {"guide": result.facts["guides"][0], "start_level": result.facts["start_level"]}
        return parse(cls, chosen | found | {"batch": batch})

    @property
    def steps(self) -> int:
        return len(self.guide.general.value)

    @property
    def context(self) -> int:
        return self.steps + _LEAD_ROWS

    def follow(self, window: Dataset) -> dict[str, Any] | None:
        """What the chart needs; None unless the window holds the newest batch's beginning."""
        needed = (self.batch, self.guide.signal, self.start_tag, self.brand and self.brand[0])
        if not all(name in window for name in needed if name):
            return None
        batches = cut(window, self.batch, self.brand)
        if not batches.names or batches.first_rows[-1] == 0:
            return None
        batches = batches.only(np.arange(len(batches.names)) == len(batches.names) - 1)
        if self.start_tag and window[self.start_tag][batches.row].count():
            batches = from_start(batches, self.start_tag, self.start_level)
        if not batches.names:
            return None
        values = batches.curves(self.guide.signal, self.steps)[0]
        initial = {c.name: float(batches.initial(c.name)[0]) for c in self.guide.best.conditions if c.name in window}
        reference = self.guide.reference({name: value for name, value in initial.items() if np.isfinite(value)})
        return {
            "batch": batches.names[0],
            "signal": self.guide.label,
            "values": [None if np.isnan(value) else value for value in values[: batches.lengths[0]].tolist()],
            "left_at": departure(values, reference)[1],
            **{name: reference[name].to_list() for name in ("value", "low", "high")},
        }
