"""Where rows come from. A row's key, in its hidden `ROW` column, grows with time and is the same after a restart."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Protocol

import polars as pl

from steadyline.dataset import ROW, Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.prepare.grid import Statistic
from steadyline.sources import influx_read
from steadyline.sources.influx import Client
from steadyline.sources.influx_query import Selection, nanoseconds, select
from steadyline.sources.influx_read import TIME

ROUND_ROWS = 2000
_MOST_POINTS = 300_000
_OPENING_ROWS = 100  # a new monitor takes this many at once, so that it has something to show
_NOT_FUTURE = "time <= now() + 5m"  # one point from a wrong clock must not carry the monitor past all the others


class Feed(Protocol):
    last: int | None  # the key at which it ends; None for a live source

    def origin(self) -> int:
        """The key after which a new monitor starts."""

    def newest(self, after: int) -> int:
        """The key up to which rows are ready to be scored."""

    def window(self, after: int, until: int, context: int) -> Dataset:
        """The rows between two keys, `until` included, and `context` rows before them."""

    def refresh(self) -> None:
        """Notice tags that the source has gained, such as a lab's first result."""


class Replay:
    """A table, played at `speed` rows a second, or with 0 as fast as it can be scored."""

    def __init__(self, data: Dataset, first: int = 0, speed: float = 0) -> None:
        self.data = data.with_table(data.table.with_columns(pl.int_range(1, pl.len() + 1).alias(ROW)))
        self.first, self.speed = first, speed
        self.last: int | None = len(data)
        self._began: tuple[float, int] | None = None

    def origin(self) -> int:
        return self.first

    def newest(self, after: int) -> int:
        self._began = self._began or (time.monotonic(), after + _OPENING_ROWS * (after == self.first))
        due = self._began[1] + int((time.monotonic() - self._began[0]) * self.speed) if self.speed else len(self.data)
        return min(due, after + ROUND_ROWS, len(self.data))

    def window(self, after: int, until: int, context: int) -> Dataset:
        return self.data.with_table(self.data.table[max(after - context, 0) : until])

    def refresh(self) -> None:
        """A table gains no tags."""


def with_sparse(data: Dataset, targets: Sequence[str], every: int) -> Dataset:
    """Keep only each `every`th value of `targets`, as if they came from a lab."""
    for name in targets:
        if name in data:
            data = data.with_column(name, pl.when(pl.int_range(pl.len()) % every == every - 1).then(data.col(name)))
    return data


class Live:
    """A measurement in InfluxDB. Keys are UTC microseconds.

    `inputs` and `targets` are raw tags; `time_name` and `batch` are what the models call those columns.
    """

    last: int | None = None

    def __init__(
        self,
        client: Client,
        selection: Selection,
        inputs: Sequence[str],
        targets: Sequence[str],
        time_name: str | None,
        batch: str | None,
    ) -> None:
        self.client, self.since, self.selection = client, selection.start, replace(selection, start=None, end=None)
        self.inputs, self.labs = list(inputs), [name for name in targets if name not in inputs]
        self.time_name, self.batch = time_name or TIME, batch
        self._span = selection.every_seconds * 10**6 or 1  # of a row, in microseconds
        self._seen = 0  # the newest time at the last look

    @cached_property
    def _layout(self) -> tuple[dict[str, str], list[str], list[str]]:
        kinds, tags = influx_read.layout(self.client, self.selection)
        signals = influx_read.signal_tags(self.client, self.selection)
        absent = [name for name in self.inputs if name not in (*kinds, *tags, self.time_name)]
        if absent and not signals:
            raise SteadylineError(
                msg("The measurement lacks tags that the model needs: {names}.", names=absent),
                msg("Choose the measurement that holds them, under the same names as in training."),
            )
        return kinds, tags, signals

    def origin(self) -> int:
        start = nanoseconds(self.since or datetime.now(UTC), self.client.connection.zone)
        if not self.since and (latest := self._rows(_NOT_FUTURE, "DESC", _OPENING_ROWS, _OPENING_ROWS)).height:
            start = latest[TIME][-1]
        return int(start // 1000 // self._span - 1) * self._span

    def newest(self, after: int) -> int:
        """The newest time waits one round, for tags that are written a moment after the others.

        The newest interval of an aggregation waits until the next has begun.
        """
        found = self._rows(f"time >= {self._edge(after)} AND {_NOT_FUTURE}", "ASC", 2, ROUND_ROWS)
        keys = (found[TIME] // 1000).unique().sort().to_list() if found.height else [after]
        settled, self._seen = keys[-1] == self._seen and not self.selection.every_seconds, keys[-1]
        return int(keys[-1] if settled else [after, *keys][-2])

    def window(self, after: int, until: int, context: int) -> Dataset:
        past = self._rows(f"time < {self._edge(after)}", "DESC", context, context).reverse()
        fresh = self._points(f"time >= {self._edge(after)} AND time < {self._edge(until)}", "ASC")
        return self._dataset(pl.concat([past, fresh], how="diagonal_relaxed"))

    def refresh(self) -> None:
        vars(self).pop("_layout", None)

    def _edge(self, key: int) -> int:
        """The nanosecond after a row's end."""
        return (key + self._span) * 1000

    def _rows(self, condition: str, order: str, rows: int, limit: int) -> pl.DataFrame:
        """`limit` points, or more where several make one row, so that there are at least `rows` rows."""
        while True:
            found = self._points(condition, order, limit)
            if found.height < limit or limit >= _MOST_POINTS or (times := found[TIME].n_unique()) >= rows:
                return found
            limit = min(int(1.2 * limit * rows / times) + 1, _MOST_POINTS)

    def _points(self, condition: str, order: str, limit: int = 0) -> pl.DataFrame:
        """Raw points, each stamped with the time of its row."""
        kinds, tags, _signals = self._layout
        query = select(replace(self.selection, every_seconds=0), kinds, tags, self.client.connection.zone, condition)
        found = influx_read.points(self.client, f"{query} ORDER BY time {order}" + f" LIMIT {limit}" * bool(limit))
        step = self._span * 1000
        return found.with_columns(pl.col(TIME) // step * step) if found.height else found

    def _dataset(self, points: pl.DataFrame) -> Dataset:
        kinds, _tags, signals = self._layout
        how: Statistic = self.selection.aggregate if self.selection.every_seconds else "last"
        if points.is_empty():
            points = pl.DataFrame(schema={TIME: pl.Int64})
        else:
            points = influx_read.widen(points, signals, list(kinds) if signals else [], how)
        columns = {name: pl.repeat(None, points.height, eager=True) for name in (*self.inputs, *self.labs)}
        columns |= {series.name: series.alias("") for series in points if series.name != TIME}
        columns[self.time_name] = influx_read.to_plant_time(points[TIME], self.client.connection.zone)
        typed = [(s.cast(pl.Float64) if s.dtype == pl.Null else s).alias(name) for name, s in columns.items()]
        data = Dataset.from_frame(pl.DataFrame(typed), time=self.time_name)
        data = data.with_table(data.table.with_columns((points[TIME] // 1000).alias(ROW)))
        return self._without_lab_rows(replace(data, batch=self.batch if self.batch in data else None))

    def _without_lab_rows(self, data: Dataset) -> Dataset:
        """A lab value stamped between two readings belongs to the earlier one, and is no row of its own."""
        measured = [data.col(name).is_not_null() for name in self.inputs if data[name].dtype.is_numeric()]
        reading = pl.any_horizontal(measured) if measured else pl.col(ROW).is_not_null()
        for name in self.labs:
            data = data.with_column(name, data.col(name).forward_fill().last().over(reading.cum_sum()))
        return data.with_table(data.table.filter(reading))
