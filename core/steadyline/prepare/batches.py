"""Finding batches and stops: from a column, from pauses in time, or from a flow."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import polars as pl

from steadyline.dataset import Dataset
from steadyline.messages import Message, duration, msg
from steadyline.prepare.step import Mask, Outcome, Reach, Step, changes, keep_rows, latest, microseconds


def batch_firsts(data: Dataset) -> Mask:
    """True on each row whose batch is not that of the row before."""
    assert data.batch is not None
    return changes(data[data.batch].rle_id().to_numpy())


def _labelled(data: Dataset, name: str, firsts: Mask) -> Dataset:
    """A batch is named after its start, so that it has the same name in every export; without times, numbered."""
    numbers = pl.Series(np.cumsum(firsts))
    labels = numbers
    if data.time is not None:
        labels = data[data.time].filter(pl.Series(firsts)).dt.strftime("%Y-%m-%d %H:%M:%S%.f").gather(numbers - 1)
    return replace(data.with_column(name, labels), batch=name)


@dataclass(frozen=True, kw_only=True)
class BatchColumn(Step):
    kind: ClassVar[str] = "batch_column"

    column: str

    def title(self) -> Message:
        return msg("Batches from the column “{name}”", name=self.column)

    def reads(self) -> list[str]:
        return [self.column]

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        note = msg("{n:,} batches were found.", n=data[self.column].drop_nulls().n_unique())
        return Outcome(replace(data, batch=self.column), len(data), note)


@dataclass(frozen=True, kw_only=True)
class BatchGaps(Step):
    kind: ClassVar[str] = "batch_gaps"

    seconds: float
    name: str = "Batch"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(self.seconds > 0, "seconds")

    def title(self) -> Message:
        return msg("A new batch after each pause of over {time}", time=duration(self.seconds))

    def needs_time(self) -> bool:
        return True

    def makes(self) -> dict[str, list[str]]:
        return {self.name: []}

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        firsts = np.r_[True, np.diff(microseconds(data)) > self.seconds * 1e6]
        note = msg("{n:,} batches were found.", n=int(firsts.sum()))
        return Outcome(_labelled(data, self.name, firsts), len(data), note)


@dataclass(frozen=True, kw_only=True)
class Stops(Step):
    """Drops the rows where the flow is at or below `threshold`. A row without a reading is as the last one read."""

    kind: ClassVar[str] = "stops"

    column: str
    threshold: float
    name: str | None = None  # the batch column to make, if any
    pause: int = 6  # a stop of this many rows ends the batch; after a shorter one the batch goes on

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(self.pause >= 1, "pause")

    def title(self) -> Message:
        return msg("Running while “{name}” is above {value:g}", name=self.column, value=self.threshold)

    def reads(self) -> list[str]:
        return [self.column]

    def makes(self) -> dict[str, list[str]]:
        return {} if self.name is None else {self.name: [self.column]}

    def reach(self) -> Reach:
        return Reach(self.pause)

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        flow, starts = data.numbers(self.column), self.starts(data)
        read = latest(~np.isnan(flow))
        running = (read < starts) | (flow[read] > self.threshold)
        kept, dropped = keep_rows(data, running), int((~running).sum())
        if self.name is None or not len(kept):
            note = msg("{rows:,} rows were left out, where the line stood still.", rows=dropped)
            return Outcome(kept, dropped, note, self.column)
        firsts = changes(starts[running])
        firsts[1:] |= np.diff(np.flatnonzero(running)) > self.pause
        note = msg(
            "{n:,} batches were found; {rows:,} rows were left out, where the line stood still.",
            n=int(firsts.sum()),
            rows=dropped,
        )
        return Outcome(_labelled(kept, self.name, firsts), dropped, note, self.column)
