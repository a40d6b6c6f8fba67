"""Text to dates and times. The order of day and month comes from the data or from the user, never from chance."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import cast

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.sources.files.options import Question, ReadOptions
from steadyline.sources.files.zones import OFFSET, in_zone, plant_time, zone_note

CLOCK = r"^\d{1,2}(:\d\d(:\d\d([.,:]\d+)?)?|\.\d\d\.\d\d)( ?[AaPp][Mm])?$"
_MAYBE_CLOCK = re.compile(r"\d[:：时]|\d点\d|\d\.\d\d\.\d")
_SPELLINGS = 12  # in one column
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|\d{8}(?=[T ]\d\d?:?\d\d)"
    r"|\d\d?[-/ ][A-Za-z]{3,9}[-/ ](?:\d{4}|\d\d)|[A-Za-z]{3,9} \d\d?,? \d{4}"
)
_STAMP = re.compile(
    rf"(?P<date>{_DATE})(?:(?P<gap>,?[T _-] ?)(?P<clock>\d\d?(?:[:.-]\d\d?){{1,2}}|\d{{6}})"
    r"(?P<fraction>\.\d+)?(?P<half> ?[AaPp][Mm])?)?"
)
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? "
_DATE_START = re.compile(
    rf"""(?:'|=")?(?:{_WEEKDAY})?"""
    rf"""(({_DATE})($|"$|,? |[T_-]\d\d?[:.-]?\d\d)|\d{{2,4}} ?年 ?\d\d? ?月 ?\d|\d\d?-\d\d?月 ?-\d\d)"""
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_RESPELLED = (
    (rf"^(?:=\x22|{_WEEKDAY})|[,(]?(?:星期|周)[一二三四五六日天]\)?", " "),
    (r"(上午|下午)\s*(.*)$", " ${2} ${1}"),
    ("上午", "AM"),
    ("下午", "PM"),
    (r"\s*[年月]\s*", "-"),
    (r"[时点分](\d)", ":${1}"),
    (r"(\d)[时点]$", "${1}:00"),
    (r"[日分秒]|\s+", " "),
    (r" +", " "),
    (r"(:\d\d:\d\d)[,:](\d+)", "${1}.${2}"),
    (r"^['\x22 ]+|['\x22 ]+$", ""),
)
_FIRST, _LAST = datetime(1900, 1, 1), datetime(2200, 1, 1)


@dataclass(frozen=True)
class Times:
    values: pl.Series
    notes: tuple[Message, ...] = ()
    day_first: bool | None = None  # where the dates begin with a day or a month


def is_clock(cells: list[str]) -> bool:
    """Whether most of them are times of day."""
    if not any(map(_MAYBE_CLOCK.search, cells)):
        return False
    spelled = respelled(pl.Series(cells))
    return 2 * sum(bool(re.match(CLOCK, cell)) for cell in spelled) > len(cells)


def is_date(cell: str) -> bool:
    return _DATE_START.match(cell) is not None and not re.fullmatch(CLOCK, cell)


def parse(text: pl.Series, options: ReadOptions, days: pl.Series | None = None) -> Times:
    """Cells that cannot be read are null. `days` is each row's day of the month, where another column tells it."""
    if options.time_format:
        return _by_format(text.str.strip_chars(), options)
    first = str(text.first(ignore_nulls=True))
    if re.match(r"\d{4}", first) and (form := _format(first, "ymd")):
        values = _read(text, form)
        if values.null_count() == text.null_count():
            return Times(values)
    text = respelled(text)
    offsets = text.str.extract(OFFSET, 2)
    zoned = offsets.null_count() < len(text)
    times = _ordered(text.str.replace(OFFSET, "${1}") if zoned else text, options.day_first, days)
    if not zoned:
        return times
    values, note = plant_time(times.values, offsets, options.zone)
    return Times(values, (*times.notes, note), times.day_first)


def _by_format(text: pl.Series, options: ReadOptions) -> Times:
    try:
        values = text.str.to_datetime(options.time_format, time_unit="us", strict=False)
    except pl.exceptions.PolarsError:
        values = text.clear(len(text))
    if values.null_count() == len(values):
        raise SteadylineError(
            msg(
                "“{cell}” does not fit the time format “{form}”.",
                cell=text.first(ignore_nulls=True),
                form=options.time_format,
            ),
            msg("Give a format such as %y/%m/%d %H:%M:%S, or none."),
        )
    if cast(pl.Datetime, values.dtype).time_zone:
        return Times(in_zone(values, options.zone or "UTC"), (zone_note("UTC", options.zone),))
    return Times(values)


def respelled(text: pl.Series) -> pl.Series:
    if text.str.contains(rf"[^ -~]|  |^[ '\x22=]|^{_WEEKDAY}| $|:\d\d:\d\d[,:]").any():
        text = text.str.replace(r"^(\d\d) ?年", "20${1}年").str.normalize("NFKC")
        if text.str.contains(r"^\d\d?-\d\d?月").any():  # PI and Oracle write 16-4月-24 on a Chinese system
            for number, month in enumerate(_MONTHS, 1):
                text = text.str.replace(rf"-0?{number}月 ?-", f"-{month}-")
        for pattern, replacement in _RESPELLED:
            text = text.str.replace_all(pattern, replacement)
    return text


def _format(cell: str, order: str) -> str | None:
    """The strptime format of `cell`. `order`, such as "dmy", applies where the cell does not show its own."""
    if not (stamp := _STAMP.fullmatch(cell)):
        return None
    parts = re.split(r"([-/., ]+)", stamp["date"])
    fields = parts[::2]
    if len(fields) == 1:
        parts = ["%Y%m%d"]
    else:
        shown = "mdy" if fields[0].isalpha() else "ymd" if len(fields[0]) == 4 else None
        order = shown or ("dmy" if fields[1].isalpha() or (order == "ymd" and len(fields[2]) == 4) else order)
        parts[::2] = [
            "%B" if text.isalpha() else "%Y" if len(text) == 4 else f"%{code}"
            for code, text in zip(order, fields, strict=True)
        ]
    if clock := stamp["clock"]:
        codes = ["%I" if stamp["half"] else "%H", "%M", "%S"]
        marks = re.findall(r"[:.-]", clock)
        parts += [stamp["gap"], marks[0].join(codes[: len(marks) + 1]) if marks else "".join(codes)]
        parts += ["%.f" if stamp["fraction"] else "", re.sub(r"\w+", "%p", stamp["half"] or "")]
    return "".join(parts)


def _read(text: pl.Series, form: str) -> pl.Series:
    """The streaming engine shares one column out among the cores."""
    values = pl.first().str.to_datetime(form, time_unit="us", strict=False, cache=False)
    plausible = pl.when(pl.first().is_between(_FIRST, _LAST)).then(pl.first())
    return text.to_frame().lazy().select(values).select(plausible).collect(engine="streaming").to_series()


def _in_order(text: pl.Series, order: str) -> pl.Series:
    """Each spelling in turn: midnight is often written with no time, and whole seconds with no fraction."""
    midnight = text.str.contains(r"[T ]24:00(:00)?$").fill_null(False)
    if midnight.any():
        text = text.str.replace(r"([T ])24(:00(?::00)?)$", "${1}00${2}")
    values = pl.Series(dtype=pl.Datetime("us")).extend_constant(None, len(text))
    rows, tried = text.is_not_null().arg_true(), set()
    for _attempt in range(_SPELLINGS):
        left = text.gather(rows)
        examples = left.head(5000).filter(left.head(5000).str.replace_all(r"\d", "0").is_first_distinct())
        form = next((form for cell in examples if (form := _format(cell, order)) and form not in tried), None)
        if form is None:
            break
        tried.add(form)
        read = _read(left, form)
        values, rows = values.scatter(rows, read), rows.filter(read.is_null())
    return (values + timedelta(days=1)).zip_with(midnight, values)


def _ordered(text: pl.Series, day_first: bool | None, days: pl.Series | None) -> Times:
    open_rows = text.str.contains(r"^\d\d?[-/.]\d").fill_null(False)
    by_day = _in_order(text, "dmy")
    if not open_rows.any():
        return Times(by_day)
    by_month = _in_order(text, "mdy")
    cell = text.filter(open_rows)[0]
    if re.match(r"\d\d[-/]\d\d?[-/]\d\d?\b", cell) and _year_first(by_year := _in_order(text, "ymd"), by_day, by_month):
        return Times(by_year, (_reading_note(text, by_year, open_rows),))
    only_day, only_month = ((a.is_not_null() & b.is_null()).any() for a, b in ((by_day, by_month), (by_month, by_day)))
    differing = (by_day != by_month).fill_null(False)
    if only_day != only_month:
        day_first = only_day
    elif not (only_day or differing.any()):
        return Times(by_day)
    elif day_first is None:
        day_first = None if only_day else _evident(cell, by_day, by_month, days)
        if day_first is None:
            raise _which_order(text, by_day, by_month)
    values = by_day if day_first else by_month
    return Times(values, (_reading_note(text, values, differing if differing.any() else open_rows),), day_first)


def _evident(cell: str, by_day: pl.Series, by_month: pl.Series, days: pl.Series | None) -> bool | None:
    """Whether the day comes first, where something other than the numbers' size proves it."""
    if days is not None and len({(values.dt.day() == days).all() for values in (by_day, by_month)}) > 1:
        return bool((by_day.dt.day() == days).all())
    if _crosses_midnight(by_day) != _crosses_midnight(by_month):
        return _crosses_midnight(by_day)
    return True if re.match(r"\d+\.", cell) else None  # no country writes month.day.year with points


def _crosses_midnight(values: pl.Series) -> bool:
    """Whether readings, several a day, run on at their usual pace from most dates into the next."""
    times = values.drop_nulls().unique().sort()
    steps = times.diff().dt.total_seconds()
    usual = cast(float, steps.median() or 0)
    changes = steps.filter(times.dt.date().diff() > timedelta(0))
    return usual <= 12 * 3600 and 2 * (changes <= 1.5 * max(usual, 1)).sum() >= max(len(changes), 1)


def _year_first(by_year: pl.Series, *others: pl.Series) -> bool:
    """19/04/16 is in 2019 if the other readings fail, or put each day of the export in a year of its own."""
    readable = [other for other in others if other.null_count() <= by_year.null_count()]
    if by_year.null_count() == len(by_year) or any(other.null_count() < by_year.null_count() for other in others):
        return False
    return all(other.dt.year().n_unique() > 1 and _span(other) > 100 * _span(by_year) for other in readable) or (
        all(other.dt.year().n_unique() > 9 and _span(other) > 5 * _span(by_year) for other in readable)
    )


def _span(values: pl.Series) -> timedelta:
    return cast(datetime, values.max()) - cast(datetime, values.min())


def _reading_note(text: pl.Series, values: pl.Series, rows: pl.Series) -> Message:
    row = (rows & values.is_not_null()).arg_max() or 0
    return msg("Dates such as “{cell}” are read as {date}.", cell=text[row], date=_spelled(values[row]))


def _spelled(time: datetime) -> Message:
    return msg("year {year}, month {month}, day {day}", year=time.year, month=time.month, day=time.day)


def _which_order(text: pl.Series, by_day: pl.Series, by_month: pl.Series) -> SteadylineError:
    remedy = msg("Add --day-first or --month-first.")
    only_day, only_month = (
        text.filter(by_month.is_null() & by_day.is_not_null()),
        text.filter(by_day.is_null() & by_month.is_not_null()),
    )
    if len(only_day):
        cause = msg(
            "The dates mix two orders: “{a}” has the day first, and “{b}” the month.", a=only_day[0], b=only_month[0]
        )
        day, month = by_day.drop_nulls()[0], by_month.drop_nulls()[0]
    else:
        row = (by_day != by_month).arg_true()[0]
        cause = msg("The date “{cell}” could have the day or the month first.", cell=text[row])
        day, month = by_day[row], by_month[row]
    answers: list[tuple[object, Message]] = [
        (True, msg("Day first: {date}", date=_spelled(day))),
        (False, msg("Month first: {date}", date=_spelled(month))),
    ]
    return Question(cause, remedy, "day_first", answers)
