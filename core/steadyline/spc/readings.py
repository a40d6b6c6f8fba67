"""One tag's readings, each with its time, batch, brand, limits and subgroup."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from steadyline.dataset import ROW, Dataset
from steadyline.errors import SteadylineError
from steadyline.messages import Message, msg
from steadyline.spc import limits as specification
from steadyline.spc.options import MAX_BRANDS, Limit
from steadyline.spc.steady import steady_rows


def context(data: Dataset, brand: str | None) -> pl.DataFrame:
    """Each row's `row` number, `time`, `batch`, `brand` and `segment`; null where the data has none."""

    def label(name: str | None) -> pl.Series:
        return data[name].cast(pl.String) if name else pl.repeat(None, len(data), dtype=pl.String, eager=True)

    if brand and data[brand].n_unique() > MAX_BRANDS:
        raise SteadylineError(
            msg("“{name}” has more than {n} different values, so it is not a brand.", name=brand, n=MAX_BRANDS),
            msg("Choose another brand column, or none."),
        )
    frame = pl.DataFrame(
        {
            "row": (data.table[ROW] if ROW in data.table.columns else pl.int_range(len(data), eager=True)) + 1,
            "time": data[data.time] if data.time else label(None).cast(pl.Datetime("us")),
            "batch": label(data.batch),
            "brand": label(brand),
            "segment": data.segment_starts(),
        }
    )
    return frame.with_columns(pl.col("row").cast(pl.Int64))


def readings(
    data: Dataset, column: str, limits: Sequence[Limit], brand: str | None, subgroup: str | None, steady: bool
) -> tuple[pl.DataFrame, list[Message]]:
    """`context`, with `order`, `value`, `limit` (a position, or -1), `lower`, `upper`, `stage` and subgroup `label`.

    A stage is one brand under one pair of limits. Each has its own centre line and its own capability.
    """
    specification.check(limits, data.time is not None, brand is not None)
    values = data.numbers(column)
    frame = context(data, brand)
    chosen = specification.in_force(limits, frame["brand"], frame["time"])
    bounds = pl.DataFrame(
        [(limit.lower, limit.upper) for limit in (Limit(), *limits)],
        schema={"lower": pl.Float64, "upper": pl.Float64},
        orient="row",
    )
    frame = frame.with_columns(
        *bounds[chosen + 1],
        value=values,
        limit=chosen,
        label=data[subgroup].cast(pl.String) if subgroup else pl.lit(""),
    )
    keep, notes = steady_rows(data, [column]) if steady else (np.ones(len(data), dtype=bool), [])
    if gaps := int((keep & np.isnan(values)).sum()):
        notes.append(msg("{n:,} rows with no value of “{name}” were left out.", n=gaps, name=column))
    frame = frame.filter(pl.Series(keep & np.isfinite(values)))
    if unlabelled := frame["label"].null_count():
        notes.append(msg("{n:,} rows with no value of “{name}” were left out.", n=unlabelled, name=subgroup))
    frame = frame.drop_nulls("label")
    unknown = sorted({limit.brand for limit in limits if limit.brand} - set(frame["brand"].unique()))
    if unknown:
        notes.append(msg("There are limits for brands that the data does not have: {names}.", names=unknown))
    if limits and (free := int((frame["limit"] < 0).sum())):
        notes.append(msg("No limits apply to {n:,} readings, because of their brand or date.", n=free))
    frame = frame.with_row_index("order").with_columns(stage=pl.col("order").min().over("brand", "limit"))
    return frame.with_columns(segment=pl.struct("segment", "stage").rle_id()), notes


def in_subgroups(stage: pl.DataFrame, size: int | None) -> pl.DataFrame:
    """Add `subgroup`: `size` readings in a row or, with None, the readings that share a `label`.

    A label that comes back later, as a shift's does, starts a new subgroup, unless the labels take turns row by row.
    """
    place = pl.int_range(pl.len())
    if size:
        joined = stage["segment"].n_unique() > 0.75 * len(stage)
        key = place // size if joined else pl.struct("segment", (place.over("segment") // size).alias("n")).rle_id()
    elif stage["label"].rle_id().n_unique() > 0.75 * len(stage):
        key = pl.col("order").min().over("label")
    else:
        key = pl.col("label").rle_id()
    grouped = stage.with_columns(subgroup=key.cast(pl.Int64))
    return grouped.filter(pl.len().over("subgroup") == size) if size else grouped
