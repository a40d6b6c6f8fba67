"""Rows at regular times. Each is stamped with the end of its interval, so it holds nothing from the future."""

import math
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, Self

import numpy as np
import polars as pl

from steadyline.dataset import BREAK, Dataset, Rows
from steadyline.errors import SteadylineError
from steadyline.messages import Message, duration, msg
from steadyline.prepare.fill import held
from steadyline.prepare.step import Mask, Outcome, Reach, Step, changes, latest, learning_rows, microseconds

Statistic = Literal["mean", "median", "min", "max", "std", "sum", "first", "last"]
MAX_CELLS = 500_000_000


def statistic(column: pl.Expr, how: Statistic) -> pl.Expr:
    """`how` over the readings of a group; a gap where it has none."""
    if how in ("first", "last"):
        return column.first(ignore_nulls=True) if how == "first" else column.last(ignore_nulls=True)
    value: pl.Expr = getattr(column.cast(pl.Float64), how)()
    return pl.when(column.count() > 0).then(value) if how == "sum" else value


def intervals(data: Dataset, name: str) -> Rows:
    """The microseconds between one tag's readings."""
    gaps: Rows = np.diff(microseconds(data)[data[name].is_not_null().to_numpy()])
    return gaps[gaps > 0]


@dataclass(frozen=True, kw_only=True)
class Aggregate(Step):
    """An interval that two batches share gives a row to each; the earlier is stamped with its own last time."""

    kind: ClassVar[str] = "aggregate"

    seconds: float
    how: Statistic = "mean"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(0.001 <= self.seconds <= 1e8, "seconds")

    def title(self) -> Message:
        return msg("One row every {time}", time=duration(self.seconds))

    def needs_time(self) -> bool:
        return True

    def reach(self) -> Reach:
        return Reach(1, self.seconds)

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        combined = self._combined(data)
        note = msg(
            "{before:,} rows were combined into {after:,}, one every {time}.",
            before=len(data),
            after=len(combined),
            time=duration(self.seconds),
        )
        return Outcome(combined, len(data), note)

    def _combined(self, data: Dataset) -> Dataset:
        assert data.time is not None
        times, width = microseconds(data), round(self.seconds * 1e6)
        ends = -(-times // width) * width
        cut = changes(data.segment_starts(max(self.seconds, self.step_seconds or 0)))
        cut[1:] |= times[1:] < times[:-1]
        new = cut | changes(ends)
        stamps = ends[new]
        shared = np.flatnonzero(stamps[:-1] == stamps[1:])
        stamps[shared] = times[np.flatnonzero(new)[shared + 1] - 1]
        tags = set(data.tags)
        values = [statistic(data.col(name), self.how if name in tags else "last") for name in data.names]
        groups = data.table.with_columns(group=pl.Series(np.cumsum(new)).set_sorted())
        table = groups.group_by("group", maintain_order=True).agg(values).drop("group")
        time = pl.Series(data.column(data.time).id, stamps).cast(pl.Datetime("us"))
        return data.with_table(table.with_columns(time, pl.Series(BREAK, cut[new])))


@dataclass(frozen=True, kw_only=True)
class Grid(Aggregate):
    """Also adds the missing times inside each stretch, and holds a tag's last reading until its next is due."""

    kind: ClassVar[str] = "grid"

    unfilled: list[str] = field(default_factory=list)  # lab results and the like; targets are added by `learn`
    holds: dict[str, float] = field(default_factory=dict)  # seconds, by column

    def title(self) -> Message:
        return msg("Common time grid of {time}", time=duration(self.seconds))

    def fills(self) -> list[str]:
        return list(self.holds)

    def reach(self) -> Reach:
        return Reach(1, self.seconds + max(self.holds.values(), default=0))

    def learn(self, data: Dataset) -> Self:
        early, tags, holds = learning_rows(data), set(data.tags), {}
        unfilled = list(dict.fromkeys([*self.unfilled, *data.with_role("target")]))
        for name in data.names:
            if name in (data.time, *unfilled) or (name == data.batch and not _logged_now_and_then(early[name])):
                continue
            gaps = intervals(early, name)
            if not len(gaps):  # logged once: a setting that never changed
                gaps = np.array([np.ptp(microseconds(data))])
            lasting = name not in tags and _logged_now_and_then(early[name])
            holds[name] = 1.5 * float(gaps.max() if lasting else np.quantile(gaps, 0.95)) / 1e6
        return replace(super().learn(data), unfilled=unfilled, holds=holds)

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        before = len(data)
        if data.batch in self.holds:
            data = data.with_column(data.batch, data.col(data.batch).forward_fill())
        data = self._spread(self._combined(data))
        starts, cells = latest(data.table.get_column(BREAK).to_numpy()), {}
        for name, seconds in self.holds.items():
            if name in data:
                series, filled = held(data[name], starts, math.floor(min(seconds / self.seconds, len(data))))
                data = data.with_table(data.table.with_columns(series))
                cells[name] = int(filled.sum())
        note = msg(
            "{before:,} rows became {after:,}, one every {time}; {cells:,} cells hold their tag's last reading.",
            before=before,
            after=len(data),
            time=duration(self.seconds),
            cells=sum(cells.values()),
        )
        return Outcome(
            data, before, note, max(filter(cells.__contains__, data.tags), key=cells.__getitem__, default=None)
        )

    def _spread(self, data: Dataset) -> Dataset:
        """Add an empty row for each interval without a reading."""
        assert data.time is not None
        times, width = microseconds(data), round(self.seconds * 1e6)
        cut: Mask = data.table.get_column(BREAK).to_numpy()
        places = np.cumsum(np.where(cut, 1, np.diff(-(-times // width), prepend=0))) - 1
        total = int(places[-1]) + 1
        if total * len(data.columns) > MAX_CELLS:
            raise SteadylineError(
                msg("That grid would have {rows:,} rows, which is too many.", rows=total), msg("Choose a longer step.")
            )
        if total == len(data):
            return data
        source = np.searchsorted(places, np.arange(total), side="right") - 1
        beyond = np.arange(total) - places[source]
        table = data.table[source].with_columns(added=pl.Series(beyond > 0))
        emptied = [pl.when(~pl.col("added")).then(data.col(name)) for name in data.names if name != data.batch]
        table = table.with_columns(*emptied, pl.col(BREAK) & ~pl.col("added")).drop("added")
        return data.with_table(table).with_column(
            data.time, pl.Series(times[source] + beyond * width).cast(pl.Datetime("us"))
        )


def _logged_now_and_then(series: pl.Series) -> bool:
    """Whether most readings are followed by an empty row, as a brand is in a long export."""
    return bool((series.is_not_null() & series.shift(-1).is_null()).sum() > series.count() / 2)
