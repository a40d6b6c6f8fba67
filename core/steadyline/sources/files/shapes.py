"""A historian's shapes, long tables and time/value pairs, as one column a tag."""

import re
from itertools import pairwise

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.sources.files import clock, numbers
from steadyline.sources.files.options import ReadOptions, check_shape
from steadyline.sources.files.table import Table, unique_names
from steadyline.sources.files.vocabulary import BATCH, LABEL, QUALITY, TAG, TIME, UNIT_LABEL, VALUE

_BAD_QUALITY = r"(?i)^(bad|uncertain|doubtful|questionable|invalid|false|坏|差|无效|不确定)"
_OPC_GOOD = 128  # and above
_INITIAL_VALUE = 133  # Wonderware's mark on the good reading that opens a period
_PAIR_SUFFIX = r"(?i)[ _.-]*(valuey?|time(stamp)?|zeit|数?值|时间)( \(\d+\))?$"
_HISTORIAN_OWN = r"(?i)vvalue|ww[a-z]+|startdatetime|time_ms|questionable|substituted|annotated|marker"


def widen(table: Table, options: ReadOptions) -> None:
    """Reshape `table` in place, if it is in one of these shapes."""
    if options.layout == "wide":
        return
    if long := _long_columns(table, options):
        _from_long(table, *long)
    elif len(groups := _pairs(table)) > 1:
        _from_pairs(table, groups)
    else:
        for value, quality in pairwise(list(table.columns)):
            own = quality.removeprefix(re.sub(_PAIR_SUFFIX, "", value)).lstrip(" ._-")
            if own in QUALITY and (own != quality or value in VALUE) and "status" not in own.lower():
                _mask(table, value, quality)


def align(parts: list[Table], time: str) -> dict[str, pl.Series]:
    """The parts' columns against all their times. Two readings of a tag at one time both stay, on two rows."""
    keyed = []
    for part in parts:
        times = part.columns[str(part.time)]
        keys = pl.DataFrame({"key": clock.order_key(times), "time": times})
        keyed.append(keys.with_columns(turn=pl.int_range(pl.len()).over("key")))
    grid = pl.concat(keyed).unique(["key", "turn"]).sort("key", "turn")
    check_shape(len(grid), sum(len(part.columns) - 1 for part in parts))
    columns = {time: grid["time"]}
    for part, keys in zip(parts, keyed, strict=True):
        rows = grid.join(keys.with_row_index(), on=["key", "turn"], how="left", maintain_order="left")["index"]
        columns |= {name: series.gather(rows) for name, series in part.columns.items() if name != part.time}
    return columns


def _long_columns(table: Table, options: ReadOptions) -> tuple[str, str] | None:
    for name in filter(None, (options.tag, options.value)):
        table.column(name)
    others = [name for name in table.columns if name != table.time]
    named = (name for name in others if name in TAG and ("tag" in name.lower() or not _is_reading(table, name)))
    tag = options.tag or ("_field" if "_field" in others else next(named, None))
    value = options.value or VALUE.first(others)
    rest = [name for name in others if name not in QUALITY and name not in UNIT_LABEL]
    if table.time and not (tag and value) and len(rest) == 2:
        for first, second in (rest, rest[::-1]):
            if (first == tag or second == value or _is_unnamed(second)) and _names_tags(table, first):
                tag, value = first, second
    if table.time and tag and value and tag != value:
        readings = [name for name in rest if name not in (tag, value) and _is_reading(table, name)]
        if options.layout or options.tag or len(readings) < 3:
            return tag, value
    if options.layout or options.tag:
        raise SteadylineError(
            msg("A long table needs a time, a tag and a value column."), msg("Name them (--time, --tag, --value).")
        )
    return None


def _is_reading(table: Table, name: str) -> bool:
    series = table.columns[name].head(100)
    numeric = series.dtype != pl.String or 2 * series.str.contains(r"^[-+]?[0-9][0-9.,eE+-]*$").sum() > len(series)
    return numeric and not (re.fullmatch(_HISTORIAN_OWN, name) or name in BATCH or name in LABEL)


def _names_tags(table: Table, name: str) -> bool:
    """Text that takes several values at most times, or at whose every change the time starts again."""
    series, times = table.columns[name], table.columns[str(table.time)]
    if name in BATCH or name in LABEL or _is_reading(table, name):
        return False
    restarts = (times < times.shift()).filter(series != series.shift())
    shared = pl.DataFrame({"time": times, "tag": series}).n_unique() >= 1.5 * times.n_unique()
    return shared or (len(restarts) > 0 and restarts.all() and not times.is_sorted(descending=True))


def _mask(table: Table, value: str, quality: str) -> None:
    """Make gaps of the readings that `quality` marks as bad, and drop it. Each historian has its own codes."""
    marks = table.columns.pop(quality).cast(pl.String).str.strip_chars()
    codes = marks.cast(pl.Float64, strict=False)
    if codes.null_count() == len(codes):
        bad = marks.str.contains(_BAD_QUALITY)
    elif quality.lower() == "validity":
        bad = codes != 1
    elif "opc" in quality.lower() or codes.is_in([128.0, 192.0]).any():
        bad = codes < _OPC_GOOD
    else:
        bad = (codes != codes.drop_nulls().mode().min()) & (codes != _INITIAL_VALUE)
    bad = bad.fill_null(False)
    if bad.any():
        table.columns[value] = table.columns[value].set(bad, None)
        table.notes.append(msg("Readings that “{name}” marks as bad, now gaps: {n:,}.", name=quality, n=bad.sum()))


def _from_long(table: Table, tag: str, value: str) -> None:
    time = str(table.time)
    table.columns[tag] = numbers.whole(table.columns[tag]).cast(pl.String).str.strip_chars()
    tagged = ~table.columns[tag].str.contains(r"^\$RT_|^$").fill_null(True)  # WinCC logs its own starts and stops
    if not tagged.all():
        table.notes.append(msg("Rows with no tag that were left out: {n:,}.", n=(~tagged).sum()))
        table.keep(tagged)
    clock.drop_untimed(table)
    if not len(table):
        return
    clock.oldest_first(table)
    qualities = sorted(
        (name for name in table.columns if name in QUALITY), key=lambda name: not re.search("(?i)opc|detail", name)
    )
    if qualities:
        _mask(table, value, qualities[0])
    if "vValue" in table.columns:  # where Wonderware keeps the readings of text tags
        texts = table.columns["vValue"].cast(pl.String)
        words = table.columns[value].is_null() & texts.cast(pl.Float64, strict=False).is_null()
        table.columns[value] = texts.zip_with(words, table.columns[value].cast(pl.String))
    extras = [name for name in table.columns if name not in (time, tag, value)]
    keys, carried = _extras(table, tag, [name for name in extras if name not in qualities])
    frame = pl.DataFrame({"tag": table.columns[tag], "time": table.columns[time], "value": table.columns[value]})
    for name in keys:
        frame = frame.with_columns(tag=frame["tag"] + " " + table.columns[name].cast(pl.String).fill_null(""))
    check_shape(frame["time"].n_unique(), frame["tag"].n_unique())
    groups = frame.partition_by("tag")
    names = unique_names([time, *carried, *(group["tag"][0].strip() for group in groups)])[1 + len(carried) :]
    parts = [
        Table({time: group["time"], name: group["value"]}, time=time) for name, group in zip(names, groups, strict=True)
    ]
    if unit := UNIT_LABEL.first(extras):
        units = dict(zip(frame["tag"], table.columns[unit].cast(pl.String), strict=True))
        table.units = {name: units[group["tag"][0]] or "" for name, group in zip(names, groups, strict=True)}
    columns = align(parts, time)
    for name in carried:
        known = pl.DataFrame({"time": frame["time"], "cell": table.columns[name]}).drop_nulls().unique("time")
        columns[name] = columns[time].replace_strict(known["time"], known["cell"], default=None)
    table.columns = columns
    table.found |= {"layout": "long", "tag": tag, "value": value}
    table.notes.append(
        msg("The file has one reading a row. Each “{tag}” became a column: {n:,}.", tag=tag, n=len(parts))
    )
    if unused := [name for name in extras if name not in (*keys, *carried, unit)]:
        table.notes.append(msg("Columns that were left out: {names}.", names=unused))


def _extras(table: Table, tag: str, names: list[str]) -> tuple[list[str], list[str]]:
    """The columns that tell apart series of one tag, such as the line, and those that hold for a whole row of tags."""
    keys, carried = [], []
    for name in names:
        if name in UNIT_LABEL or re.fullmatch(_HISTORIAN_OWN, name) or _is_reading(table, name):
            continue
        frame = pl.DataFrame(
            {"time": table.columns[str(table.time)], "tag": table.columns[tag], "cell": table.columns[name]}
        )
        frame = frame.drop_nulls()
        describes_tag = frame["cell"].n_unique() > 1 and frame.n_unique(["tag", "cell"]) == frame["tag"].n_unique()
        if frame.is_empty() or describes_tag:
            continue
        if frame.n_unique() > 1.1 * frame.n_unique(["time", "tag"]):
            keys.append(name)
        elif frame.n_unique(["time", "cell"]) <= 1.1 * frame["time"].n_unique() and name != "_measurement":
            carried.append(name)
    return keys, carried


def _pairs(table: Table) -> list[list[str]]:
    """The columns in groups of a time, a value and perhaps a quality, if that is all that the table holds."""
    groups: list[list[str]] = []
    for name, series in table.columns.items():
        if series.dtype == pl.Datetime or (groups and name in TIME and series.null_count() == len(series)):
            groups.append([name])
        elif groups:
            groups[-1].append(name)
        else:
            return []
    return groups if all(map(_is_pair, groups)) else []


def _is_pair(group: list[str]) -> bool:
    time, *rest = group
    if not rest or len(rest) > 1 + (rest[-1] in QUALITY) or re.search(r"(?i)\b(start|end)|开始|结束", time):
        return False
    return bool(re.search(_PAIR_SUFFIX, time)) or time in TIME or _is_unnamed(time) or _is_unnamed(rest[0])


def _is_unnamed(name: str) -> bool:
    return re.fullmatch(r"Column \d+", name) is not None


def _from_pairs(table: Table, groups: list[list[str]]) -> None:
    stems = []
    for time, value, *quality in groups:
        if quality:
            _mask(table, value, quality[0])
        stem = re.sub(_PAIR_SUFFIX, "", time) if time not in TIME and not _is_unnamed(time) else ""
        generic = _is_unnamed(value) or value.removeprefix(stem).strip(" ._-") in VALUE
        stems.append(stem if stem and generic else value)
    first = groups[0][0]
    time_name, *names = unique_names([first if first in TIME else "Time", *stems])
    parts = []
    for name, (time, value, *_quality) in zip(names, groups, strict=True):
        part = Table(
            {time_name: table.columns[time].cast(pl.Datetime("us")), name: table.columns[value]}, time=time_name
        )
        part.keep(part.columns[time_name].is_not_null() | part.columns[name].is_not_null())
        clock.drop_untimed(part)
        clock.oldest_first(part)
        table.notes += part.notes
        table.units[name] = table.units.get(value, "")
        table.words[name] = table.words.pop(value, table.words[name])
        parts.append(part)
    table.columns, table.time = align(parts, time_name), time_name
    table.notes.append(msg("Each of {n} tags has its own time column. They were lined up by time.", n=len(parts)))
