"""Tables to InfluxDB's line protocol."""

from collections.abc import Sequence

import polars as pl

from steadyline.dataset import Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.progress import SILENT, Progress
from steadyline.sources.influx import Client, Refused

_CELLS_A_REQUEST = 100_000
_TAG_VALUES = 200  # a text column with more distinct values is proposed as a field


def proposed_tags(data: Dataset) -> list[str]:
    """The batch, and text columns with few values, such as the brand."""
    texts = [name for name in data.names if data[name].dtype in (pl.String, pl.Categorical) and name != data.batch]
    return [*filter(None, [data.batch]), *(name for name in texts if data[name].n_unique() <= _TAG_VALUES)]


def write_dataset(
    client: Client, data: Dataset, measurement: str, tags: Sequence[str], progress: Progress = SILENT
) -> list[Message]:
    """Store every row, creating the database if need be. Returns what was done."""
    if data.time is None:
        raise SteadylineError(msg("InfluxDB needs a time for each row."), msg("Choose the time column first."))
    if not measurement.strip() or not client.connection.database:
        raise SteadylineError(msg("The database or the measurement has no name."), msg("Give both a name."))
    notes = []
    keys = {name: name for name in data.names if name != data.time}
    if "time" in keys:
        keys["time"] = "time_"
        notes.append(msg("The column “time” is stored as “time_”, since InfluxDB keeps that name for itself."))
    times = utc_nanoseconds(data[data.time], client.connection.zone)
    labels = [data[name].alias(keys[name]) for name in tags if name != data.time]
    values = [data[name].alias(key) for name, key in keys.items() if name not in tags]
    if not values:
        raise SteadylineError(msg("Every column is a tag, so there are no values to store."), msg("Choose fewer tags."))
    _check_distinct(times, labels)
    if client.connection.database not in client.databases():
        client.create_database()
    written, size = 0, max(1, _CELLS_A_REQUEST // len(keys))
    for start in range(0, len(data), size):
        progress(start / len(data), msg("Writing to InfluxDB"))
        part = slice(start, start + size)
        text = lines(measurement, times[part], [s[part] for s in labels], [s[part] for s in values])
        _send(client, text, written)
        written += len(text)
    if written < len(data):
        notes.append(msg("{n:,} rows with no time or no value were left out.", n=len(data) - written))
    return [msg("{n:,} rows were written to “{name}”.", n=written, name=measurement), *notes]


def lines(
    measurement: str, nanoseconds: pl.Series, tags: Sequence[pl.Series], fields: Sequence[pl.Series]
) -> pl.Series:
    """One line for each row that has a time and a value. All numbers are floats, so that types never conflict."""
    frame = pl.DataFrame([s.alias(f"c{i}") for i, s in enumerate([*tags, *fields])] + [nanoseconds.alias("time")])
    texts = [_escaped(pl.col(f"c{i}").cast(pl.String), "[,= ]").replace("", None) for i in range(len(tags))]
    texts += [_field(pl.col(f"c{i}"), series.dtype) for i, series in enumerate(fields, len(tags))]
    keys = [_escaped(pl.lit(series.name), "[,= ]") for series in [*tags, *fields]]
    pairs = [pl.concat_str(key, text, separator="=") for key, text in zip(keys, texts, strict=True)]
    head = pl.concat_str(_escaped(pl.lit(measurement), "[, ]"), *pairs[: len(tags)], separator=",", ignore_nulls=True)
    body = pl.concat_str(pairs[len(tags) :], separator=",", ignore_nulls=True).replace("", None)
    return frame.select(pl.concat_str(head, body, pl.col("time"), separator=" ")).to_series().drop_nulls()


def _escaped(text: pl.Expr, special: str) -> pl.Expr:
    """A line break, and a backslash before a separator, cannot be written: they become a space and a slash."""
    plain = text.str.replace_all(r"[\r\n]+", " ").str.replace_all(r"\\([,= ]|$)", "/$1")
    return plain.str.replace_all(f"{special}|^#", r"\$0")


def _field(value: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if dtype.is_numeric():
        return value.cast(pl.Float64).fill_nan(None).cast(pl.String)
    if dtype == pl.Boolean:
        return value.cast(pl.String)
    return pl.concat_str(pl.lit('"'), value.cast(pl.String).str.replace_all(r'["\\]', r"\$0"), pl.lit('"'))


def utc_nanoseconds(times: pl.Series, zone: str) -> pl.Series:
    """In the hour that repeats at the end of summer time, rows after the clock went back are the later ones."""
    time = pl.col("time")
    went_back = (time < time.shift()).fill_null(False).cum_max().over(time.dt.date())
    which = pl.when(went_back).then(pl.lit("latest")).otherwise(pl.lit("earliest"))
    zoned = time.dt.replace_time_zone(zone, ambiguous=which, non_existent="null").dt.epoch("ns")
    found = times.to_frame("time").select(zoned).to_series()
    if found.null_count() > times.null_count():
        raise SteadylineError(
            msg("Some times do not exist in the time zone {zone}: the clocks went forward then.", zone=zone),
            msg("Choose the zone that the export's clock keeps, or UTC."),
        )
    return found


def _check_distinct(times: pl.Series, tags: Sequence[pl.Series]) -> None:
    points = pl.DataFrame([s.alias(f"c{i}") for i, s in enumerate([times, *tags])]).drop_nulls("c0")
    if repeats := points.height - points.n_unique():
        raise SteadylineError(
            msg("{n:,} rows repeat the time and tags of another row, and InfluxDB would keep only one.", n=repeats),
            msg("Add the column that tells them apart as a tag, or put the rows on a time grid first."),
        )


def _send(client: Client, text: pl.Series, written: int) -> None:
    if text.is_empty():
        return
    try:
        client.write(text.str.join("\n").item())
    except SteadylineError as error:
        if not written and not isinstance(error, Refused):
            raise
        raise SteadylineError(
            msg("Writing stopped after {n:,} rows; some more may be stored. {cause}", n=written, cause=error.cause),
            msg("Put that right, or choose a new measurement, and write again: no row is stored twice."),
        ) from None
