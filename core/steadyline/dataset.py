"""A table of plant data, and what is known about its columns."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any, Literal, Self

import numpy as np
import numpy.typing as npt
import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg, to_json

Floats = npt.NDArray[np.float64]
Rows = npt.NDArray[np.int64]
Role = Literal["target", "adjustable", "measured", "ignored"]

ROW = "row"  # optional hidden column: each row's position in its source. Steps that reshape the table drop it.
BREAK = "break"  # optional hidden column: true on the first row after a stop, or after rows that were filtered out
STOP_STEPS = 10  # a pause of more than this many usual time steps is a stop


@dataclass(frozen=True)
class Column:
    id: str
    name: str
    unit: str = ""
    role: Role = "measured"

    @property
    def label(self) -> str:
        """The name with its unit, for an axis."""
        return f"{self.name} ({self.unit})" if self.unit and self.unit not in self.name else self.name


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows in time order. Inside `table` columns go by id, so a name is never read as a pattern or as code.

    Every method takes names. Numbers are numeric columns whose gaps are null, never NaN or infinity; `time` is a
    Datetime column in plant time, with no zone.
    """

    table: pl.DataFrame
    columns: tuple[Column, ...]
    time: str | None = None
    batch: str | None = None
    counter: str | None = None  # a numeric column that orders the rows, where there is no time
    title: str = ""
    notes: tuple[Message, ...] = ()  # every guess, dropped row and filled cell
    reading: Mapping[str, Any] = field(default_factory=dict)  # the options that read another export the same way
    steps: tuple[Mapping[str, Any], ...] = ()  # the preparation that has been applied

    @classmethod
    def from_frame(cls, frame: pl.DataFrame, units: Mapping[str, str] | None = None, **known: Any) -> Self:
        """Wrap a frame whose columns go by name. Rows stay in their order; see `arranged`."""
        columns = _numbered(tuple(frame.columns), tuple((units or {}).items()))
        table = frame.clone()
        table.columns = [column.id for column in columns]
        values = [*map(_clean, table.get_columns()), pl.Series(ROW, np.arange(frame.height))]
        return cls(pl.DataFrame(values), columns, **known)

    def __len__(self) -> int:
        return self.table.height

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> pl.Series:
        return self.table.get_column(self.column(name).id)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    @property
    def tags(self) -> list[str]:
        """The numeric columns, without the batch."""
        schema = self.table.schema
        return [c.name for c in self.columns if schema[c.id].is_numeric() and c.name != self.batch]

    def with_role(self, *roles: Role) -> list[str]:
        return [c.name for c in self.columns if c.role in roles and c.name not in (self.time, self.batch)]

    def column(self, name: str) -> Column:
        if name in self._by_name:
            return self._by_name[name]
        raise no_such_column(name, self.names)

    def col(self, name: str) -> pl.Expr:
        return pl.col(self.column(name).id)

    def numbers(self, name: str) -> Floats:
        """A numeric column, with NaN for its gaps. The array may be read-only."""
        return as_numbers(self[name], name)

    def matrix(self, names: Iterable[str]) -> Floats:
        """Numeric columns side by side, each contiguous in memory."""
        return np.array([self.numbers(name) for name in names], dtype=np.float64).reshape(-1, len(self)).T

    def to_frame(self) -> pl.DataFrame:
        """The table under the user's own names."""
        return pl.DataFrame([self[name].alias(name) for name in self.names])

    def with_table(self, table: pl.DataFrame) -> Self:
        return replace(self, table=table)

    def with_column(self, name: str, values: pl.Series | pl.Expr, unit: str = "", role: Role = "measured") -> Self:
        """Add a column, or replace the values of the one with that name."""
        new = Column(f"c{max((int(c.id[1:]) for c in self.columns), default=-1) + 1}", name, unit, role)
        column = self._by_name.get(name, new)
        table = self.table.with_columns(values.alias(column.id))
        table = table.with_columns(_clean(table.get_column(column.id)))
        return replace(self, table=table, columns=self.columns if name in self else (*self.columns, new))

    def with_roles(self, roles: Mapping[str, Role]) -> Self:
        return replace(self, columns=tuple(replace(c, role=roles.get(c.name, c.role)) for c in self.columns))

    def noted(self, *notes: Message) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def arranged(self, time: str | None, batch: str | None) -> Self:
        """Name the time and batch columns, and put the rows in time order. Equal times keep their order.

        A numeric `time`, such as a counter, orders the rows (inside each batch) and is then ignored as an input.
        A time with a zone keeps its clock reading, which is plant time.
        """
        if batch is not None:
            self.column(batch)
        if (time, batch) == (self.time or self.counter, self.batch) == (None, None):
            return self
        data = replace(self, time=None, batch=batch, counter=None)
        if time is None:
            return data
        if self[time].dtype.is_numeric():
            first = [pl.col("index").min().over(self.col(batch))] if batch else []
            numbered = self.table.with_row_index()
            ordered = numbered.sort(*first, self.col(time), maintain_order=True, nulls_last=True).drop("index")
            return replace(data, table=ordered, counter=time).with_roles({time: "ignored"})
        if self[time].dtype not in (pl.Datetime, pl.Date):
            raise SteadylineError(
                msg("“{name}” cannot be read as dates and times.", name=time),
                msg("Choose another time column, or none: the rows are then taken in file order."),
            )
        clock = self.col(time) if self[time].dtype == pl.Date else self.col(time).dt.replace_time_zone(None)
        data = replace(data, time=time).with_column(time, clock.cast(pl.Datetime("us")))
        if time == self.time or data[time].is_sorted():  # a repeated hour at the end of summer time stays as read
            return data
        return data.with_table(data.table.sort(self.col(time), maintain_order=True, nulls_last=True))

    @cached_property
    def step_seconds(self) -> float | None:
        """The usual time between rows."""
        if self.time is None:
            return None
        gaps = self[self.time].dt.epoch("us").diff()
        usual = gaps.filter(gaps > 0).median()
        return usual / 1e6 if isinstance(usual, float) else None

    def segment_starts(self, step_seconds: float | None = None) -> Rows:
        """For each row, the first row of its unbroken stretch. A new batch, a stop or a filter's cut starts one.

        No window, lag or fill may reach back past it. Where each batch is one row, batches form one series.
        """
        starts = np.zeros(len(self), dtype=bool)
        if self.batch is not None and not self.one_row_a_batch:
            starts |= self[self.batch].ne_missing(self[self.batch].shift()).to_numpy()
        step = step_seconds or self.step_seconds
        if self.time is not None and step:
            starts |= (self[self.time].dt.epoch("us").diff() > STOP_STEPS * step * 1e6).fill_null(False).to_numpy()
        if BREAK in self.table.columns:
            starts |= self.table.get_column(BREAK).fill_null(False).to_numpy()
        return np.maximum.accumulate(np.where(starts, np.arange(len(self)), 0))

    def batch_numbers(self) -> Rows:
        """Each row's batch, numbered from 0 by first appearance."""
        assert self.batch is not None
        rows = self[self.batch].to_frame("batch").with_row_index()
        return rows.select(pl.col("index").min().over("batch").rank("dense").cast(pl.Int64) - 1).to_series().to_numpy()

    @cached_property
    def one_row_a_batch(self) -> bool:
        return self.batch is not None and self[self.batch].n_unique() == len(self)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the names and every cell."""
        digest = sha256(to_json(self.names).encode())
        for series in self.table:
            plain = series.to_physical()
            digest.update(f"{series.name}{series.dtype}".encode())
            if plain.dtype.is_numeric():
                digest.update(np.ascontiguousarray(plain.fill_null(0).to_numpy()).data)
                digest.update(plain.is_null().arg_true().to_numpy().tobytes())
            else:
                digest.update(str(plain.cast(pl.String).fill_null("\0").str.join("\x1f").item()).encode())
        return digest.hexdigest()[:20]

    def recipe(self) -> dict[str, Any]:
        """How to turn another export into a dataset like this one."""
        return {
            "reading": dict(self.reading),
            "steps": list(self.steps),
            "time": self.time or self.counter,
            "batch": self.batch,
            "roles": {c.name: c.role for c in self.columns if c.role != "measured"},
        }


def as_numbers(series: pl.Series, name: str) -> Floats:
    if isinstance(series.dtype, pl.Float64):
        return series.to_numpy()
    if not (series.dtype.is_numeric() or series.dtype in (pl.Boolean, pl.Null)):
        raise SteadylineError(
            msg("“{name}” holds text or dates, not numbers.", name=name), msg("Choose a numeric column.")
        )
    return series.cast(pl.Float64).to_numpy()


def no_such_column(name: str, names: list[str]) -> SteadylineError:
    near = get_close_matches(name, names, n=1)
    return SteadylineError(
        msg("The data has no column “{name}”.", name=name),
        msg("Did you mean “{name}”?", name=near[0]) if near else msg("Its columns are: {names}.", names=names[:30]),
    )


@lru_cache(maxsize=8)  # a server is sent the same names for every row
def _numbered(names: tuple[str, ...], units: tuple[tuple[str, str], ...]) -> tuple[Column, ...]:
    known = dict(units)
    return tuple(Column(f"c{i}", name, known.get(name, "")) for i, name in enumerate(names))


def _clean(series: pl.Series) -> pl.Series:
    if series.dtype.is_float() and not math.isfinite(series.sum()):  # a sum is far quicker than a look at each value
        return series.set(~series.is_finite().fill_null(True), None)
    return series
