"""InfluxQL: building a query from choices, and making sure that a typed one only reads."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from steadyline.errors import SteadylineError
from steadyline.messages import msg

Aggregate = Literal["mean", "median", "min", "max", "last", "sum"]

# Quoted text is harmless. After a slash or a comment, quotes cannot be told from a regular expression's characters
# without a full parser, so all the rest is kept and checked as it stands.
_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|((?:/|--).*)""", re.DOTALL)
_WRITES = re.compile(r";|(?<![a-z_])into(?![a-z0-9_])", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Selection:
    """What to read: `query` if there is one, and otherwise the choices. Times are plant time; `end` is left out."""

    measurement: str = ""
    fields: tuple[str, ...] = ()  # none means all
    filters: dict[str, list[str]] = field(default_factory=dict)  # a tag's allowed values
    start: datetime | None = None
    end: datetime | None = None
    every_seconds: int = 0  # 0 keeps the raw points
    aggregate: Aggregate = "mean"
    query: str = ""


def check_read_only(query: str) -> None:
    bare = _QUOTED.sub(r" \1", query).rstrip("; \t\r\n")
    if not re.match(r"\s*(select|show)\b", bare, re.IGNORECASE) or _WRITES.search(bare):
        raise SteadylineError(
            msg("Only a query that reads is allowed."), msg("Write one SELECT or SHOW statement, without INTO.")
        )


def identifier(name: str) -> str:
    return _quoted(name, '"')


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n") + quote


def nanoseconds(moment: datetime, zone: str) -> int:
    aware = moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone))
    return round(aware.timestamp() * 1e6) * 1000


def source(selection: Selection, zone: str, *conditions: str) -> str:
    """The FROM and WHERE clauses."""
    bounds = {">=": selection.start, "<": selection.end}
    times = [f"time {sign} {nanoseconds(moment, zone)}" for sign, moment in bounds.items() if moment]
    tags = [
        "(" + " OR ".join(identifier(tag) + "::tag = " + _quoted(value, "'") for value in values) + ")"
        for tag, values in selection.filters.items()
        if values
    ]
    where = " AND ".join([*times, *tags, *conditions])
    return f"FROM {identifier(selection.measurement)}" + (f" WHERE {where}" if where else "")


def select(selection: Selection, kinds: dict[str, str], tags: list[str], zone: str, *conditions: str) -> str:
    """The query for a selection's choices. `kinds` gives the measurement's fields and their types."""
    chosen = {identifier(name): kinds[name] for name in selection.fields or kinds}
    if not selection.every_seconds:
        columns = [f"{name}::field" for name in chosen] + [f"{identifier(tag)}::tag" for tag in tags]
        return f"SELECT {', '.join(columns)} {source(selection, zone, *conditions)}"
    columns = [
        f"{'last' if kind in ('string', 'boolean') else selection.aggregate}({name}) AS {name}"
        for name, kind in chosen.items()
    ]
    groups = f"GROUP BY time({selection.every_seconds}s), * fill(none)"
    local = " tz(" + _quoted(zone, "'") + ")" if selection.every_seconds > 900 else ""  # days start at plant midnight
    return f"SELECT {', '.join(columns)} {source(selection, zone, *conditions)} {groups}{local}"
