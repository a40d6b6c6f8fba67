"""Which column is the time, and the order of the rows."""

import re
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from typing import cast

import polars as pl

from steadyline.messages import msg
from steadyline.sources.files import numbers, times, zones
from steadyline.sources.files.options import Question, ReadOptions
from steadyline.sources.files.table import Table
from steadyline.sources.files.vocabulary import DATE, TIME

_SAMPLE = 50
_HOUR = 3_600_000_000
_SERIAL_1970 = 25569  # a spreadsheet's number for 1 January 1970
_SERIALS = (32874, 54789)  # 1990 to 2050
_EPOCH_SECONDS = (6.3e8, 2.6e9)
_EXCEL_DAY_ZERO = r"^1899-12-3[01] |^1900-01-01 |^1904-01-01 "
_CLOCK_CHANGE_MONTHS = [3, 4, 9, 10, 11]


def read_times(table: Table, options: ReadOptions) -> None:
    """Turn every column of dates into datetimes, and name the one that orders the rows."""
    wanted, joined = options.time, _join_date_and_clock(table, options)
    dated = [
        name for name, series in table.columns.items() if _holds_dates(series) and options.kinds.get(name) != "text"
    ]
    if wanted is None:
        full = [name for name in dated if 2 * table.columns[name].null_count() <= len(table)]
        wanted = TIME.first(full) or next(iter(full), None) or TIME.first(dated)
    counted = [wanted] if wanted else [] if wanted == "" else [name for name in table.columns if name in TIME]
    for name in dict.fromkeys([*counted, *dated]):
        if name in table.columns and not table.time and name in counted:
            table.time = name if _convert(table, name, options, name in dated, chosen=True) else None
        elif name in dated:
            _convert_other(table, name, options)
    for name, has_date in joined.items():
        if table.columns[name].dtype == pl.Datetime and not has_date.all():
            _pass_midnight(table, name, has_date)
    for name in [] if table.time or options.time else counted:
        if cells := [cell for cell in _sample(table.columns[name].cast(pl.String)) if not _is_number(cell)]:
            told = msg(
                "“{name}”: cells such as “{cell}” are not whole dates, so the rows stay in the file's order.",
                name=name,
                cell=cells[0][:40],
            )
            table.notes.append(told)


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"-?[\d.,]+([eE]-?\d+)?", cell) is not None


def _convert_other(table: Table, name: str, options: ReadOptions) -> None:
    """A second column of dates follows the first one's order. It stays text rather than raise a question."""
    day_first = table.found.get("day_first", options.day_first)
    alike = replace(options, day_first=day_first, time_format=options.time_format if name in TIME else None)
    try:
        _convert(table, name, alike, dated=True, chosen=False)
    except Question:
        table.notes.append(msg("“{name}” stays text, as its dates could have the day or the month first.", name=name))


def _convert(table: Table, name: str, options: ReadOptions, dated: bool, chosen: bool) -> bool:
    series = table.columns[name]
    read: times.Times | None
    if series.dtype.is_temporal():
        read = _from_typed(series, options.zone)
    elif dated or (options.time_format and series.dtype == pl.String):
        read = times.parse(series, options, _wincc_days(table))
    else:
        read = _from_numbers(series, name, options)
    if read is None or 2 * read.values.count() < max(series.count(), 1):
        return False
    lost = series.filter(read.values.is_null() & series.is_not_null())
    if len(lost):
        table.notes.append(
            msg(
                "“{name}”: cells such as “{word}” are not times: {n:,}.", name=name, word=str(lost[0])[:40], n=len(lost)
            )
        )
    table.columns[name] = read.values
    if chosen:
        table.notes += read.notes
    if read.day_first is not None:
        table.found.setdefault("day_first", read.day_first)
    return True


def _sample(series: pl.Series) -> list[str]:
    cells = series.drop_nulls()
    return [cell.strip() for cell in cells.gather_every(len(cells) // _SAMPLE + 1) if cell.strip()]


def _holds_dates(series: pl.Series) -> bool:
    if series.dtype != pl.String:
        return series.dtype in (pl.Datetime, pl.Date)
    cells = _sample(series)
    return 2 * sum(map(times.is_date, cells)) > len(cells)


def _join_date_and_clock(table: Table, options: ReadOptions) -> dict[str, pl.Series]:
    """Make one column of a date and its time of day. Gives, for each such column, the rows that had their own date."""
    texts = [name for name, series in table.columns.items() if series.dtype in (pl.String, pl.Date, pl.Datetime)]
    clocks, joined = set(), {}
    for name in texts:
        series = table.columns[name]
        cells = [re.sub(_EXCEL_DAY_ZERO, "", cell) for cell in _sample(series)] if series.dtype == pl.String else []
        if times.is_clock(cells):
            clocks.add(name)
            table.columns[name] = series.str.strip_chars().str.replace(_EXCEL_DAY_ZERO, "")
    apart = [(date, clock) for date in texts for clock in texts if date in TIME and clock in TIME]
    for left, right in [*pairwise(texts), *pairwise(reversed(texts)), *apart]:
        usable = right in clocks and left not in clocks and options.kinds.get(right) != "text"
        if not usable or left in joined or not {left, right} <= table.columns.keys():
            continue
        dates = table.columns[left].cast(pl.String).str.strip_chars().str.replace(r"[ T]0?0:00(:00(\.0+)?)?$", "")
        cells = _sample(dates)
        plain = sum(
            (times.is_date(cell) or bool(re.fullmatch(r"(19|20)\d{6}", cell))) and ":" not in cell for cell in cells
        )
        if 2 * plain > len(cells):
            table.columns[right] = dates.forward_fill() + " " + table.columns[right]
            del table.columns[left]
            clocks.remove(right)
            table.notes.append(msg("“{date}” and “{clock}” were joined into one time.", date=left, clock=right))
            if dates.null_count():
                table.notes.append(msg("Rows with no date that take the date above them: {n:,}.", n=dates.null_count()))
            if options.time == left:
                table.rename({right: left})
            joined[left if options.time == left else right] = dates.is_not_null()
    return joined


def _pass_midnight(table: Table, name: str, has_date: pl.Series) -> None:
    """A night shift's log has its date on the first row only, and runs on into the next day."""
    frame = pl.DataFrame({"time": table.columns[name], "shift": has_date.cum_sum()})
    passed = (pl.col("time").forward_fill().diff() <= -timedelta(hours=12)).fill_null(False)
    frame = frame.with_columns(days=passed.cum_sum().over("shift"))
    if moved := (frame["days"] > 0).sum():
        table.columns[name] = frame.select(pl.col("time") + pl.duration(days="days")).to_series()
        table.notes.append(msg("Rows with no date that come after midnight, and so take a later day: {n:,}.", n=moved))


def _wincc_days(table: Table) -> pl.Series | None:
    """WinCC repeats each time in `Time_ms`, as a spreadsheet's serial number times a million."""
    if (series := table.columns.get("Time_ms")) is None:
        return None
    serial = series.cast(pl.String).str.extract(r"^(\d{5})\d{6}\b").cast(pl.Int32)
    return (serial - _SERIAL_1970).cast(pl.Date).dt.day()


def _from_typed(series: pl.Series, zone: str | None) -> times.Times:
    written = getattr(series.dtype, "time_zone", None)
    if written is None:
        return times.Times(series.cast(pl.Datetime("us")))
    return times.Times(
        zones.in_zone(series, zone or written).cast(pl.Datetime("us")), (zones.zone_note(written, zone),)
    )


def _from_numbers(series: pl.Series, name: str, options: ReadOptions) -> times.Times | None:
    """20190416080500, a count since 1970, or a spreadsheet's serial number. Other numbers are not times."""
    if series.dtype == pl.String:
        series = numbers.parse(series.str.replace(",", ".", literal=True), ".").values
    if not series.dtype.is_numeric() or 2 * series.null_count() > len(series):
        return None
    low, high = cast(float, series.min()), cast(float, series.max())
    integers = numbers.whole(series)
    form = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}.get(len(str(int(low))))
    if form and integers.dtype.is_integer() and str(int(low))[:2] in ("19", "20"):
        values = integers.cast(pl.String).str.to_datetime(form, time_unit="us", strict=False)
        return times.Times(values) if values.null_count() == series.null_count() else None
    if _SERIALS[0] <= low <= high <= _SERIALS[1] and (integers.dtype.is_float() or name in DATE):
        seconds = (series.cast(pl.Float64) - _SERIAL_1970) * 86400
        fine = cast(float, (seconds - seconds.round()).abs().max()) > 0.05 and (series != series.round(6)).any()
        values = ((seconds * 1000).round() if fine else seconds.round() * 1000).cast(pl.Int64) * 1000
        return times.Times(values.cast(pl.Datetime("us")), (msg("“{name}” is read as spreadsheet dates.", name=name),))
    for scale in (1, 1e3, 1e6, 1e9):
        if _EPOCH_SECONDS[0] <= low / scale <= high / scale <= _EPOCH_SECONDS[1]:
            utc = (series.cast(pl.Float64) * (1e6 / scale)).round().cast(pl.Int64).cast(pl.Datetime("us"))
            notes = msg("“{name}” is read as time since 1970.", name=name), zones.zone_note("UTC", options.zone)
            return times.Times(zones.in_zone(utc, options.zone or "UTC"), notes)
    return None


def drop_untimed(table: Table) -> None:
    if table.time and (untimed := table.columns[table.time].null_count()):
        table.keep(table.columns[table.time].is_not_null())
        table.notes.append(msg("Rows with no time that were left out: {n:,}.", n=untimed))


def order_key(values: pl.Series) -> pl.Series:
    """Numbers that sort `values` in time, with the hour that repeats when summer time ends after its first passing.

    That hour shows as one step back within a small hour of a spring or autumn Sunday, in rows otherwise in order.
    """
    frame = values.to_frame("time")
    time = pl.col("time")
    hour = time.dt.epoch("us") // _HOUR
    plain = time.dt.epoch("us") + hour * _HOUR
    night = (time.dt.weekday() == 7) & (time.dt.hour() <= 3) & time.dt.month().is_in(_CLOCK_CHANGE_MONTHS)
    back = (time < time.shift()).fill_null(False)
    frame = frame.with_columns(back=back, fold=back & night & (hour == hour.shift()), hour=hour)
    folds, backs = int(frame["fold"].sum()), int(frame["back"].sum())
    if not folds or backs - folds > len(frame) / 100:
        return frame.select(plain).to_series()
    return frame.select(plain + pl.col("fold").cum_max().over("hour").cast(pl.Int64) * _HOUR).to_series()


def oldest_first(table: Table) -> pl.Series | None:
    """Turn a table that begins with its newest row. Returns each row's old position, if it did."""
    steps = table.columns[str(table.time)].dt.epoch("us").diff()
    if (steps < 0).sum() <= 4 * (steps > 0).sum():
        return None
    rows = pl.int_range(len(table) - 1, -1, -1, eager=True)
    table.keep(rows)
    table.notes.append(msg("The newest row came first; the rows are now oldest first."))
    return rows


def sort(table: Table) -> pl.Series:
    """Put the rows in time order, and return each one's old position. Equal times keep their order."""
    rows = pl.int_range(len(table), eager=True)
    if table.time is None:
        return rows
    if table.columns[table.time].is_sorted():
        _count_repeats(table)
        return rows
    turned = oldest_first(table)
    key = order_key(table.columns[table.time])
    order = pl.DataFrame({"key": key, "row": rows}).sort("key", maintain_order=True)["row"]
    if not key.is_sorted():
        table.keep(order)
        table.notes.append(msg("The rows were put in time order."))
    if not table.columns[table.time].is_sorted():
        table.notes.append(msg("An hour repeats where summer time ends. Its rows all stay, in the order of the file."))
    _count_repeats(table)
    return order if turned is None else turned.gather(order)


def _count_repeats(table: Table) -> None:
    values = table.columns[str(table.time)]
    if repeats := (values == values.shift()).sum():
        table.notes.append(msg("Rows with the same time as the row before, all kept: {n:,}.", n=repeats))
