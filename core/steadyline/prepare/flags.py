"""Bad readings: spikes, frozen sensors and impossible values. Each is judged from its own past alone."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Floats, Rows
from steadyline.messages import Message, msg
from steadyline.prepare.filters import outside, span
from steadyline.prepare.step import Mask, Outcome, Reach, Step, changes, latest, learning_rows, present

SPIKE_WINDOW = 5
_PACE = 4  # on a ramp the recent median trails by three rows' movement


def spikes(values: Floats, starts: Rows, limit: float) -> Mask:
    """Readings over `limit` further from the median of the five rows before than those rows' own pace explains."""
    found = np.zeros(len(values), dtype=bool)
    for back in range(1, SPIKE_WINDOW + 1):  # medians are slow, so they are taken only where a jump is possible
        found[back:] |= np.abs(values[back:] - values[:-back]) > limit
    rows = np.flatnonzero(found)
    rows = rows[rows - starts[rows] >= SPIKE_WINDOW]
    before = values[rows[:, None] - np.arange(1, SPIKE_WINDOW + 1)]
    pace = np.nan_to_num(np.abs(_medians(np.diff(before), 2)))
    found[:] = False
    found[rows] = np.abs(values[rows] - _medians(before, 3)) - _PACE * pace > limit
    return found


def _medians(table: Floats, fewest: int) -> Floats:
    """Each row's median; NaN where it has too few readings."""
    medians, enough = np.full(len(table), np.nan), np.isfinite(table).sum(axis=1) >= fewest
    if enough.any():
        medians[enough] = np.nanmedian(table[enough], axis=1)
    return medians


def noise(values: Floats) -> float:
    """The usual change between readings, as a standard deviation; 0 for a tag that mostly stands still."""
    moves = np.abs(np.diff(values))
    moves = moves[~np.isnan(moves)]
    return float(np.quantile(moves, 0.9)) / 1.645 if len(moves) else 0.0


def repeats(values: Floats, starts: Rows) -> Rows:
    """For each row, how many rows in a row have shown its value, itself included."""
    own = np.arange(len(values))
    return own - np.maximum(latest(changes(values)), starts) + 1


@dataclass(frozen=True, kw_only=True)
class Flag(Step):
    """Empties the bad cells or, given `mark`, leaves them and adds a column of that name: 1 on their rows, else 0."""

    columns: list[str]
    mark: str | None = None

    def bad(self, data: Dataset, name: str, starts: Rows) -> Mask:
        raise NotImplementedError

    def makes(self) -> dict[str, list[str]]:
        return {} if self.mark is None else {self.mark: self.columns}

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        starts, touched, cells = self.starts(data), np.zeros(len(data), dtype=bool), {}
        for name in present(data, self.columns, scoring):
            bad = self.bad(data, name, starts)
            touched |= bad
            cells[name] = int(bad.sum())
            if self.mark is None and cells[name]:
                data = data.with_column(name, pl.when(~pl.Series(bad)).then(data.col(name)))
        if self.mark is None:
            note = msg("{title}: {cells:,} cells were emptied.", title=self.title(), cells=sum(cells.values()))
        else:
            data = data.with_column(self.mark, pl.Series(touched).cast(pl.Int8), role="ignored")
            note = msg("{title}: {rows:,} rows were marked.", title=self.title(), rows=int(touched.sum()))
        return Outcome(data, int(touched.sum()), note, max(cells, key=cells.__getitem__, default=None))


@dataclass(frozen=True, kw_only=True)
class Spikes(Flag):
    """At the time, a real step change looks like a spike, so its first three rows are flagged too."""

    kind: ClassVar[str] = "spikes"

    times: float = 8.0  # a spike is this many times the tag's noise
    limits: dict[str, float] = field(default_factory=dict)  # in each tag's unit; set by `learn`

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(self.times > 0, "times")

    def title(self) -> Message:
        return msg("Spikes")

    def reach(self) -> Reach:
        return Reach(SPIKE_WINDOW)

    def learn(self, data: Dataset) -> Self:
        early = learning_rows(data)
        limits = {name: self.times * size for name in self.columns if (size := noise(early.numbers(name)))}
        return replace(super().learn(data), limits=limits)

    def bad(self, data: Dataset, name: str, starts: Rows) -> Mask:
        return spikes(data.numbers(name), starts, self.limits.get(name, np.inf))


@dataclass(frozen=True, kw_only=True)
class Frozen(Flag):
    """A value is flagged from its `rows`-th repeat on: before that, nobody could have known."""

    kind: ClassVar[str] = "frozen"

    rows: int = 30

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(self.rows >= 2, "rows")

    def title(self) -> Message:
        return msg("Frozen for {rows} rows or more", rows=self.rows)

    def reach(self) -> Reach:
        return Reach(self.rows)

    def bad(self, data: Dataset, name: str, starts: Rows) -> Mask:
        return repeats(data.numbers(name), starts) >= self.rows


@dataclass(frozen=True, kw_only=True)
class Limits(Flag):
    kind: ClassVar[str] = "limits"

    low: float | None = None
    high: float | None = None

    def title(self) -> Message:
        return msg("“{name}” outside {span}", name=self.columns, span=span(self.low, self.high))

    def bad(self, data: Dataset, name: str, starts: Rows) -> Mask:
        return outside(data, name, self.low, self.high)
