"""Times with a zone or an offset, as the plant's clocks showed them."""

import re
from datetime import timedelta
from typing import cast

import polars as pl

from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg

OFFSET = r"(:\d\d(?:\.\d+)?) ?(Z|UTC|GMT|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?)$"


def in_zone(values: pl.Series, zone: str) -> pl.Series:
    """Zoned or UTC times as the clocks of `zone` showed them."""
    try:
        return values.dt.convert_time_zone(zone).dt.replace_time_zone(None)
    except pl.exceptions.ComputeError:
        raise SteadylineError(
            msg("There is no time zone “{zone}”.", zone=zone), msg("Give a name such as Asia/Shanghai.")
        ) from None


def zone_note(written: str, zone: str | None) -> Message:
    if zone:
        return msg("Times were changed from {written} to {zone}.", written=written, zone=zone)
    if written == "UTC":
        return msg("Times are in UTC. Give the plant's time zone in the reading options (--zone) to see plant time.")
    return msg("Times are kept as the plant's clocks showed them ({written}).", written=written)


def plant_time(written: pl.Series, offsets: pl.Series, zone: str | None) -> tuple[pl.Series, Message]:
    """Clock time as written, which follows summer time. Rows from other zones move to the commonest offset."""
    minutes = offsets.replace_strict({text: _minutes(text) for text in offsets.drop_nulls().unique()}, default=None)
    usual = cast(int, minutes.drop_nulls().mode().max())
    minutes = minutes.fill_null(usual)
    utc = written - (minutes * 60_000_000).cast(pl.Duration("us"))
    seen = minutes.unique().sort().to_list()
    summer_time = len(seen) == 2 and seen[1] - seen[0] == 60
    note = zone_note(" / ".join(map(_label, seen if summer_time else [usual])), zone)
    if zone:
        return in_zone(utc, zone), note
    return (written if summer_time else utc + timedelta(minutes=usual)), note


def _minutes(offset: str) -> int:
    digits = re.sub(r"\D", "", offset).ljust(4, "0")
    return (-1 if "-" in offset else 1) * (60 * int(digits[:2]) + int(digits[2:]))


def _label(minutes: int) -> str:
    return f"UTC{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}" if minutes else "UTC"
