"""Each column of a dataset in one line: its kind, its gaps, its range and its course."""

from dataclasses import dataclass
from typing import Literal, cast

import polars as pl

from steadyline.dataset import Dataset

_COURSE_POINTS = 60
_EXAMPLES = 3


@dataclass(frozen=True)
class Summary:
    kind: Literal["number", "text", "time"]
    gaps: int
    span: str  # the range, or the first few values of text
    distinct: int | None = None  # of text
    course: list[float] | None = None  # of numbers: the means of equal stretches of rows


def summarise(data: Dataset) -> dict[str, Summary]:
    return {name: _summary(data[name]) for name in data.names}


def _summary(series: pl.Series) -> Summary:
    gaps, values = series.null_count(), series.drop_nulls()
    if series.dtype.is_temporal():
        return Summary("time", gaps, f"{str(values.min())[:16]} … {str(values.max())[:16]}" if len(values) else "")
    if not series.dtype.is_numeric():
        distinct = values.unique(maintain_order=True).cast(pl.String)
        return Summary(
            "text", gaps, ", ".join(distinct.head(_EXAMPLES)) + " …" * (len(distinct) > _EXAMPLES), len(distinct)
        )
    if values.is_empty():
        return Summary("number", gaps, "")
    width = -(-len(values) // _COURSE_POINTS)
    course = [cast(float, values.slice(start, width).mean()) for start in range(0, len(values), width)]
    low, high = cast(float, values.min()), cast(float, values.max())
    return Summary("number", gaps, f"{low:.7g} … {high:.7g}", course=course)
