"""InfluxDB's points to a table in plant time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

import polars as pl

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.prepare.grid import Statistic, statistic
from steadyline.progress import SILENT, Progress
from steadyline.sources import rows
from steadyline.sources.files.vocabulary import BATCH
from steadyline.sources.influx import Client
from steadyline.sources.influx_query import Selection, identifier, select, source

TIME = "time"
_SAMPLE_POINTS = 2000


def read(client: Client, selection: Selection, progress: Progress = SILENT, limit: int | None = None) -> Dataset:
    """With `limit`, only the first rows, as a preview."""
    zone = client.connection.zone
    notes = [msg("Times are in the time zone {zone}.", zone=zone)]
    query, last = selection.query, None
    tags: list[str] = []
    if not query:
        kinds, tags = layout(client, selection)
        if selection.every_seconds or progress.watcher:
            selection, last = _bounded(client, selection)
        query = select(selection, kinds, tags, zone) + (f" LIMIT {limit}" if limit else "")
    frame = rows.gather(_pieces(client, query, tags, progress, selection.start if last else None, last), limit)
    rows.check_not_empty(frame)
    title = selection.measurement or client.connection.database
    if TIME not in frame.columns:
        return Dataset.from_frame(frame, title=title)
    if by := [] if selection.query else signal_tags(client, selection):
        frame = widen(frame, by, [name for name in frame.columns if name not in (TIME, *tags)])
        notes.append(msg("Each value of {names} became a column.", names=by))
    frame = frame.sort(TIME, maintain_order=True)
    batch = next((tag for tag in tags if tag in frame.columns and tag in BATCH), None)
    if batch:
        notes.append(msg("“{name}” was taken as the batch column.", name=batch))
    frame = frame.with_columns(to_plant_time(frame[TIME], zone))
    return Dataset.from_frame(frame, title=title, time=TIME, batch=batch, notes=tuple(notes))


def points(client: Client, query: str) -> pl.DataFrame:
    """A query's rows as they come, with `time` in UTC nanoseconds."""
    return rows.gather(_pieces(client, query, [], SILENT, None, None))


def layout(client: Client, selection: Selection) -> tuple[dict[str, str], list[str]]:
    """The measurement's fields with their types, and its tags."""
    kinds = client.fields(selection.measurement) if selection.measurement else {}
    if not kinds:
        raise SteadylineError(
            msg("The database has no measurement “{name}”.", name=selection.measurement),
            msg("Choose one of: {names}.", names=client.measurements()[:30]),
        )
    for names, known in (
        (selection.fields, list(kinds)),
        (selection.filters, tags := client.tags(selection.measurement)),
    ):
        if unknown := [name for name in names if name not in known]:
            raise SteadylineError(
                msg("The measurement has no “{name}”.", name=unknown[0]),
                msg("Choose one of: {names}.", names=known[:30]),
            )
    return kinds, [tag for tag in tags if tag not in kinds]


def span(client: Client, selection: Selection) -> tuple[datetime, datetime] | None:
    """The plant times of the first and the last point that match."""
    zone = client.connection.zone
    fields = ", ".join(map(identifier, selection.fields)) or "*"
    ends = [
        points(client, f"SELECT {fields} {source(selection, zone)} ORDER BY time {o} LIMIT 1") for o in ("ASC", "DESC")
    ]
    if ends[0].is_empty():
        return None
    first, last = (to_plant_time(end[TIME], zone).item() for end in ends)
    return first, last


def to_plant_time(nanoseconds: pl.Series, zone: str) -> pl.Series:
    utc = (nanoseconds // 1000).cast(pl.Datetime("us", "UTC"))
    return utc.dt.convert_time_zone(zone).dt.replace_time_zone(None)


def widen(frame: pl.DataFrame, by: Sequence[str], fields: Sequence[str], how: Statistic = "last") -> pl.DataFrame:
    """One row a time, in time order. Each value of the tags `by` gets its own copy of `fields`, named after it."""
    table = _by_time(frame, [name for name in frame.columns if name not in (TIME, *by, *fields)], how)
    for key, part in frame.partition_by(by, as_dict=True).items() if by else []:
        for name in fields:
            label = " ".join([*filter(None, key), *([name] if len(fields) > 1 or not any(key) else [])])
            if part.get_column(name).count():
                table = table.join(_by_time(part, [name], how).rename({name: label}), on=TIME, how="left")
    return table.sort(TIME)


def _by_time(frame: pl.DataFrame, names: Sequence[str], how: Statistic) -> pl.DataFrame:
    plain = pl.DataFrame([frame[TIME], *(frame.get_column(name).alias(f"c{i}") for i, name in enumerate(names))])
    columns = [statistic(pl.col(s.name), how if s.dtype.is_numeric() else "last") for s in plain.drop(TIME)]
    merged = plain.group_by(TIME).agg(columns)
    return pl.DataFrame([series.alias(name) for series, name in zip(merged, [TIME, *names], strict=True)])


def signal_tags(client: Client, selection: Selection) -> list[str]:
    """The tags that name a signal, not a period such as a batch: most times have several values of them."""
    kinds, tags = layout(client, selection)
    raw = select(replace(selection, every_seconds=0), kinds, tags, client.connection.zone)
    sample = points(client, f"{raw} ORDER BY time DESC LIMIT {_SAMPLE_POINTS}") if tags else pl.DataFrame()
    if sample.is_empty():
        return []
    pairs = {tag: pl.DataFrame([sample[TIME], sample.get_column(tag).alias("tag")]).drop_nulls() for tag in tags}
    return [tag for tag, pair in pairs.items() if pair.n_unique() > 1.5 * sample[TIME].n_unique()]


def _bounded(client: Client, selection: Selection) -> tuple[Selection, datetime | None]:
    """Without a start, InfluxDB would count out every interval since 1970."""
    found = span(client, selection)
    if found is None:
        return selection, None
    return replace(selection, start=selection.start or found[0]), found[1]


def _pieces(
    client: Client, query: str, tags: list[str], progress: Progress, first: datetime | None, last: datetime | None
) -> Iterator[pl.DataFrame]:
    """Tags that the reply groups by become columns, and are added to `tags`."""
    count = 0
    for piece in client.series(query):
        frame = rows.frame_of(piece["columns"], piece["values"])
        whole = [s.cast(pl.Float64) for s in frame if s.dtype.is_integer() and s.name != TIME]  # JSON writes 3.0 as 3
        labels = {tag: value for tag, value in piece.get("tags", {}).items() if tag not in frame.columns}
        tags.extend(tag for tag in labels if tag not in tags)
        yield frame.with_columns(
            *whole, *(pl.lit(value or None, pl.String).alias(tag) for tag, value in labels.items())
        )
        count += frame.height
        done = 0.0
        if first and last and last > first:
            done = (to_plant_time(frame[TIME].tail(1), client.connection.zone).item() - first) / (last - first)
        progress(done, msg("Read {n:,} rows", n=count))
