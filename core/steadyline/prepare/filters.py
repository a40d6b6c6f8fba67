"""Choosing rows and columns."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import ClassVar

import numpy as np
import polars as pl

from steadyline.dataset import Dataset
from steadyline.messages import Message, msg
from steadyline.prepare.step import Mask, Outcome, Step, keep_rows


def as_text(series: pl.Series) -> pl.Series:
    """Labels for matching, such that batch 7 is the same whether it was read as 7, 7.0 or " 7"."""
    text = series.cast(pl.String).str.strip_chars()
    return text.str.strip_suffix(".0") if series.dtype.is_float() else text


def outside(data: Dataset, column: str, low: float | None, high: float | None) -> Mask:
    values = data.numbers(column)
    return (values < (-np.inf if low is None else low)) | (values > (np.inf if high is None else high))


def span(low: float | None, high: float | None) -> str:
    return " … ".join(end if value is None else f"{value:g}" for value, end in ((low, "−∞"), (high, "∞")))


@dataclass(frozen=True, kw_only=True)
class Filter(Step):
    exclude: bool = False  # leave the matching rows out, instead of keeping only them
    always: bool = False  # also filter the data that a model scores later

    def matches(self, data: Dataset) -> Mask:
        raise NotImplementedError

    def condition(self) -> Message:
        raise NotImplementedError

    def title(self) -> Message:
        if self.exclude:
            return msg("Leave out {rows}", rows=self.condition())
        return msg("Keep only {rows}", rows=self.condition())

    def for_scoring(self) -> bool:
        return self.always

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        keep = self.matches(data) != self.exclude
        dropped = int((~keep).sum())
        note = msg("{title}: {rows:,} rows were left out.", title=self.title(), rows=dropped)
        return Outcome(keep_rows(data, keep), dropped, note, next((n for n in self.reads() if n in data.tags), None))


@dataclass(frozen=True, kw_only=True)
class Values(Filter):
    kind: ClassVar[str] = "values"

    column: str
    values: list[str]

    def condition(self) -> Message:
        values = self.values if len(self.values) <= 5 else [*self.values[:5], "…"]
        return msg("rows where “{name}” is {values}", name=self.column, values=values)

    def reads(self) -> list[str]:
        return [self.column]

    def matches(self, data: Dataset) -> Mask:
        return as_text(data[self.column]).is_in(self.values).fill_null(False).to_numpy()


@dataclass(frozen=True, kw_only=True)
class Range(Filter):
    """A row without a reading stays either way, so that a range on a lab value does not drop all the rest."""

    kind: ClassVar[str] = "range"

    column: str
    low: float | None = None
    high: float | None = None

    def condition(self) -> Message:
        return msg("rows where “{name}” is within {span}", name=self.column, span=span(self.low, self.high))

    def reads(self) -> list[str]:
        return [self.column]

    def matches(self, data: Dataset) -> Mask:
        inside = ~outside(data, self.column, self.low, self.high)
        return inside & ~np.isnan(data.numbers(self.column)) if self.exclude else inside


@dataclass(frozen=True, kw_only=True)
class Period(Filter):
    """From one plant time to another, both included."""

    kind: ClassVar[str] = "period"

    start: str
    end: str

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, text in (("start", self.start), ("end", self.end)):
            try:
                self.require(datetime.fromisoformat(text).tzinfo is None, name)
            except ValueError:
                self.require(False, name)

    def condition(self) -> Message:
        return msg("{start} to {end}", start=self.start, end=self.end)

    def needs_time(self) -> bool:
        return True

    def matches(self, data: Dataset) -> Mask:
        assert data.time is not None
        start, end = map(datetime.fromisoformat, (self.start, self.end))
        return data[data.time].is_between(start, end).fill_null(False).to_numpy()


@dataclass(frozen=True, kw_only=True)
class RowRange(Filter):
    """Rows by their number, counted from 1, both ends included."""

    kind: ClassVar[str] = "rows"

    first: int
    last: int

    def condition(self) -> Message:
        return msg("rows {first:,} to {last:,}", first=self.first, last=self.last)

    def matches(self, data: Dataset) -> Mask:
        numbers = np.arange(1.0, len(data) + 1)
        return (numbers >= self.first) & (numbers <= self.last)


@dataclass(frozen=True, kw_only=True)
class Drop(Step):
    kind: ClassVar[str] = "drop"

    columns: list[str]

    def title(self) -> Message:
        return msg("Remove {n} columns", n=len(self.columns))

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        names = [name for name in self.columns if name in data and name not in (data.time, data.batch, data.counter)]
        table = data.table.drop(data.column(name).id for name in names)
        kept = replace(data, table=table, columns=tuple(c for c in data.columns if c.name not in names))
        return Outcome(kept, 0, msg("These columns were removed: {names}.", names=names))
