"""The newest batch's start-up, laid over the band that the Start-up page made."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from steadyline.dataset import Dataset
from steadyline.result import Result
from steadyline.startup.batches import cut, from_start

_LEAD_ROWS = 300  # a batch may idle this long before its start


@dataclass(frozen=True)
class Band:
    batch: str
    signal: str
    value: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    start_tag: str | None = None  # a batch starts where this tag passes `start_level`; otherwise at its first row
    start_level: float | None = None

    @classmethod
    def from_result(cls, result: Result) -> Self:
        curves = [tuple(result.tables["reference"][name]) for name in ("value", "low", "high")]
        return cls(result.settings["batch"], result.settings["signal"], *curves)

    @property
    def context(self) -> int:
        return len(self.value) + _LEAD_ROWS

    def follow(self, window: Dataset) -> dict[str, Any] | None:
        """What the chart needs; None unless the window holds the newest batch's beginning."""
        if not all(name in window for name in filter(None, (self.batch, self.signal, self.start_tag))):
            return None
        batches = cut(window, self.batch)
        if not batches.names or batches.first_rows[-1] == 0:
            return None
        batches = batches.only(np.arange(len(batches.names)) == len(batches.names) - 1)
        if self.start_tag and window[self.start_tag][batches.row].count():
            batches = from_start(batches, self.start_tag, self.start_level)
        if not batches.names:
            return None
        steps, length = len(self.value), int(batches.lengths[0])
        values = batches.curves(self.signal, steps)[0, :length]
        return {
            "batch": batches.names[0],
            "signal": window.column(self.signal).label,
            "values": [None if np.isnan(value) else value for value in values.tolist()],
            "running": length <= steps,
            **{name: getattr(self, name) for name in ("value", "low", "high")},
        }
