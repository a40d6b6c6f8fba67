"""Columns from a second table. The table travels inside the step, so the step can be replayed without its file.

An export that already has a joined column keeps its own values, and the table only fills its gaps. That is how a
model is given the values of batches that the table does not know.
"""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import polars as pl

from steadyline.dataset import Dataset, Role
from steadyline.errors import SteadylineError
from steadyline.messages import Message, duration, msg
from steadyline.prepare.filters import as_text
from steadyline.prepare.step import Outcome, Step, changes, free_name, microseconds

MAX_CELLS = 500_000
Cells = list[float | None] | list[str | None]


@dataclass(frozen=True, kw_only=True)
class Join(Step):
    table: dict[str, Cells]
    units: dict[str, str] = field(default_factory=dict)

    def check_rows(self, rows: int) -> None:
        self.require(all(len(cells) == rows for cells in self.table.values()), "table")

    def add(self, data: Dataset, source: pl.Series, role: Role) -> Dataset:
        """`source` gives, for each row of `data`, its row in the table or null."""
        for name, cells in self.table.items():
            text = any(isinstance(cell, str) for cell in cells)
            values = pl.Series(cells, dtype=pl.String if text else pl.Float64).gather(source)
            if name in data:
                values = data[name].cast(values.dtype, strict=False).fill_null(values)
            data = data.with_column(name, values, self.units.get(name, ""), role)
        return data

    def first_tag(self, data: Dataset) -> str | None:
        return next((name for name in self.table if name in data.tags), None)


@dataclass(frozen=True, kw_only=True)
class JoinBatches(Join):
    kind: ClassVar[str] = "join_batches"

    column: str
    keys: list[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_rows(len(self.keys))
        self.require(len(set(self.keys)) == len(self.keys), "keys")

    def title(self) -> Message:
        return msg("Join {n} columns by “{name}”", n=len(self.table), name=self.column)

    def reads(self) -> list[str]:
        return [self.column]

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        own = as_text(data[self.column])
        source = own.replace_strict(self.keys, range(len(self.keys)), default=None, return_dtype=pl.Int64)
        if not source.count() and not scoring:
            raise SteadylineError(
                msg("No value of “{name}” was found in the other table.", name=self.column),
                msg("Choose the columns that hold the same batch numbers, such as “{key}”.", key=own[0]),
            )
        note = msg(
            "{found:,} batches were found in the joined table, and {lacking:,} were not.",
            found=source.drop_nulls().n_unique(),
            lacking=own.filter(source.is_null()).n_unique(),
        )
        joined = self.add(data, source, "measured")
        return Outcome(joined, source.count(), note, self.first_tag(joined))


@dataclass(frozen=True, kw_only=True)
class JoinLab(Join):
    """Each result goes on one row: the first at or after the moment that it describes. The others stay empty.

    The result was not known at that moment, so its column is a target and not an input.
    """

    kind: ClassVar[str] = "join_lab"

    times: list[int]  # microseconds of plant time since 1970
    delay: float = 0.0  # how many seconds after the process moment a result is stamped

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_rows(len(self.times))
        self.require(abs(self.delay) < 1e9, "delay")

    def title(self) -> Message:
        return msg("Join lab results {names}, {time} late", names=list(self.table)[:5], time=duration(self.delay))

    def needs_time(self) -> bool:
        return True

    def apply(self, data: Dataset, scoring: bool) -> Outcome:
        clock = np.maximum.accumulate(microseconds(data))
        moments = np.array(self.times, dtype=np.int64) - round(self.delay * 1e6)
        order = np.argsort(moments, kind="stable")
        rows = np.minimum(np.searchsorted(clock, moments[order]), len(clock) - 1)
        late = clock[rows] - moments[order]
        near = (late >= 0) & (late <= 2e6 * (self.step_seconds or 0))
        order, rows = order[near], rows[near]
        last = np.roll(changes(rows), -1)
        source = pl.repeat(None, len(data), dtype=pl.Int64, eager=True).scatter(rows[last], order[last])
        if not source.count() and not scoring:
            raise SteadylineError(
                msg("No lab result falls within the times of the data."), msg("Check the delay and the lab's dates.")
            )
        note = msg(
            "{placed:,} lab results were placed; {lacking:,} had no row of their own at their time.",
            placed=source.count(),
            lacking=len(self.times) - source.count(),
        )
        joined = self.add(data, source, "target")
        return Outcome(joined, source.count(), note, self.first_tag(joined))


def join_batches(data: Dataset, column: str, other: Dataset, key: str, names: list[str]) -> JoinBatches:
    """The step that adds `other`'s columns `names` to the rows of `data` whose `column` equals its `key`."""
    other = other.with_table(other.table.filter(other.col(key).is_not_null()))
    keys = as_text(other[key])
    if len(twice := keys.filter(keys.is_duplicated())):
        raise SteadylineError(
            msg("“{key}” is on more than one row of the other table.", key=twice[0]),
            msg("Join a table that has one row for each batch."),
        )
    table, units = _carried(data, other, names)
    return JoinBatches(column=column, keys=keys.to_list(), table=table, units=units)


def join_lab(data: Dataset, lab: Dataset, names: list[str], delay: float) -> JoinLab:
    """The step that adds `lab`'s columns `names` to `data`, `delay` seconds before their time stamps."""
    if lab.time is None:
        raise SteadylineError(
            msg("The lab file has no dates and times."), msg("Add the time of each sample, or join it by batch.")
        )
    lab = lab.with_table(lab.table.filter(lab.col(lab.time).is_not_null()))
    table, units = _carried(data, lab, names)
    return JoinLab(times=microseconds(lab).tolist(), delay=delay, table=table, units=units)


def _carried(data: Dataset, other: Dataset, names: list[str]) -> tuple[dict[str, Cells], dict[str, str]]:
    if len(other) * len(names) > MAX_CELLS:
        raise SteadylineError(
            msg("A joined table can have at most {cells:,} cells.", cells=MAX_CELLS), msg("Choose fewer columns.")
        )
    table, units = {}, {}
    for name in names:
        series, free = other[name], free_name(data, name)
        table[free] = series.cast(pl.Float64 if series.dtype.is_numeric() else pl.String).to_list()
        units[free] = other.column(name).unit
    return table, units
