"""Each batch's head, steady middle and tail."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Floats
from steadyline.messages import Message, duration, msg
from steadyline.prepare.batches import batch_firsts
from steadyline.prepare.step import Mask, Outcome, Reach, Step, changes, microseconds

HEAD, STEADY, TAIL = PHASES = ("head", "steady", "tail")


def phase_column(data: Dataset) -> str | None:
    """The column whose values are `PHASES`, whether a step made it or the export had it."""
    for column in reversed(data.columns):
        series = data.table.get_column(column.id)
        if series.dtype == pl.String and series.first(ignore_nulls=True) in PHASES and series.is_in(PHASES).all():
            return column.name
    return None


def batch_or_stretch_firsts(data: Dataset, step_seconds: float | None) -> Mask:
    return changes(data.segment_starts(step_seconds)) if data.batch is None else batch_firsts(data)


def positions(data: Dataset, firsts: Mask, timed: bool) -> tuple[Floats, Floats]:
    """How far each row is from the start and from the end of its batch, in seconds or in rows."""
    clock = microseconds(data) if timed else np.arange(len(data))
    batch = np.cumsum(firsts) - 1
    scale = 1e6 if timed else 1.0
    return (clock - clock[firsts][batch]) / scale, (clock[np.roll(firsts, -1)][batch] - clock) / scale


@dataclass(frozen=True, kw_only=True)
class Phases(Step):
    """Without batches, each stretch between stops counts as one.

    A tail is known only once its batch has ended, so in scoring the last batch has none, and the column is never
    a model's input.
    """

    kind: ClassVar[str] = "phases"

    head: float
    tail: float
    unit: Literal["seconds", "rows"] = "seconds"
    name: str = "Phase"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(self.head >= 0, "head")
        self.require(self.tail >= 0, "tail")

    def title(self) -> Message:
        head, tail = (duration(n) if self.unit == "seconds" else msg("{n:g} rows", n=n) for n in (self.head, self.tail))
        return msg("Head of {head}, tail of {tail}", head=head, tail=tail)

    def makes(self) -> dict[str, list[str]]:
        return {self.name: []}

    def reach(self) -> Reach:
        return Reach(1, self.head) if self.unit == "seconds" else Reach(int(self.head) + 1)

    def needs_time(self) -> bool:
        return self.unit == "seconds"

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        firsts = batch_or_stretch_firsts(data, self.step_seconds)
        since, until = positions(data, firsts, self.needs_time())
        tail = until < self.tail
        if scoring:
            tail[np.flatnonzero(firsts)[-1] :] = False
        phase = np.where(since < self.head, 0, np.where(tail, 2, 1))
        counts = dict(zip(PHASES, np.bincount(phase, minlength=3).tolist(), strict=True))
        note = msg("{head:,} rows are head, {steady:,} steady and {tail:,} tail.", **counts)
        return Outcome(data.with_column(self.name, pl.Series(PHASES).gather(phase), role="ignored"), len(data), note)
