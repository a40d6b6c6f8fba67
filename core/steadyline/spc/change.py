"""SD, Cpk and Ppk for each batch, and before and after a date.

Both take readings with `value`, `stage`, `lower`, `upper`, `sigma` and `batch`. Each reading is measured from its own
stage's mean and against its own limits, so that a change of brand mix is not taken for a change in quality.
"""

import math

import numpy as np
import polars as pl
from scipy.special import stdtrit

from steadyline.dataset import Floats
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.spc.memory import memory

FEWEST = 10  # readings on each side of the date
MEASURES = ("sd", "cpk", "ppk")
_FEWEST_BLOCKS, _MOST_BLOCKS = 4, 30


def by_batch(readings: pl.DataFrame) -> pl.DataFrame:
    value = pl.col("value")
    offset = value - value.mean().over("batch", "stage")
    sums = (
        readings.drop_nulls("batch")
        .with_columns(offset=offset)
        .group_by("batch", maintain_order=True)
        .agg(
            *_sums(),
            pl.col("time", "brand").first(),
            mean=value.mean(),
            outside=100 * ((value < pl.col("lower")) | (value > pl.col("upper"))).fill_null(False).mean(),
        )
        .filter(pl.col("count") > 1)
    )
    known = pl.col("n_above") + pl.col("n_below") > 0
    return sums.select(
        "batch", "time", "brand", "count", "mean", *_measures(1), pl.when(known).then("outside").alias("outside")
    )


def before_and_after(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """Each measure on both sides, its change, and a 95 % interval from a jackknife over blocks of batches or rows."""
    if min(len(before), len(after)) < FEWEST:
        raise SteadylineError(
            msg(
                "There are {before:,} readings before that date and {after:,} after it.",
                before=len(before),
                after=len(after),
            ),
            msg("Choose a date with at least {n} readings on each side.", n=FEWEST),
        )
    (old, old_left_out), (new, new_left_out) = _side(before), _side(after)
    rows = []
    for measure in MEASURES:
        jackknives = [side[measure].to_numpy() for side in (old_left_out, new_left_out)]
        if all(np.isfinite(values).all() for values in jackknives) and None not in (old[measure], new[measure]):
            change, margin = new[measure] - old[measure], _margin(jackknives)
            rows.append((measure, old[measure], new[measure], change, change - margin, change + margin))
    schema = {"measure": pl.String} | dict.fromkeys(("before", "after", "change", "low", "high"), pl.Float64)
    return pl.DataFrame(rows, schema=schema, orient="row")


def _side(readings: pl.DataFrame) -> tuple[dict[str, float], pl.DataFrame]:
    """The measures of all the readings, and of all but each block in turn."""
    value = pl.col("value")
    readings = readings.with_columns(offset=value - value.mean().over("stage"))
    whole_batches = readings["batch"].n_unique() >= _FEWEST_BLOCKS
    unit = readings["batch"].rle_id().cast(pl.Int64).to_numpy() if whole_batches else np.arange(len(readings))
    worth = len(readings) / memory(readings["offset"].to_numpy()).for_mean
    blocks = int(np.clip(worth / 5, _FEWEST_BLOCKS, _MOST_BLOCKS))
    sums = (
        readings.group_by(pl.Series("block", unit * blocks // (unit[-1] + 1))).agg(_sums()).sort("block").drop("block")
    )
    stages = readings["stage"].n_unique()
    rest = sums.select(pl.all().sum() - pl.all())
    return sums.sum().select(_measures(stages)).row(0, named=True), rest.select(_measures(stages))


def _sums() -> list[pl.Expr]:
    """Totals that add across blocks, and from which every measure follows."""
    value, offset = pl.col("value"), pl.col("offset")
    parts = {"above": pl.col("upper") - value, "below": value - pl.col("lower"), "sigma": pl.col("sigma")}
    return [
        pl.len().alias("count"),
        offset.sum().alias("offsets"),
        (offset * offset).sum().alias("squares"),
        *(part.sum().alias(name) for name, part in parts.items()),
        *(part.count().alias(f"n_{name}") for name, part in parts.items()),
    ]


def _measures(means: int) -> list[pl.Expr]:
    """`means` is the number of means that the offsets were measured from."""

    def mean(name: str) -> pl.Expr:
        return pl.when(pl.col(f"n_{name}") > 0).then(pl.col(name) / pl.col(f"n_{name}"))

    def index(sigma: pl.Expr) -> pl.Expr:
        return pl.when(sigma > 0).then(pl.min_horizontal(mean("above"), mean("below")) / (3 * sigma))

    count = pl.col("count").cast(pl.Float64)
    sd = ((pl.col("squares") - pl.col("offsets") ** 2 / count).clip(0) / (count - means).clip(1)).sqrt()
    return [sd.alias("sd"), index(mean("sigma")).alias("cpk"), index(sd).alias("ppk")]


def _margin(jackknives: list[Floats]) -> float:
    """Half the interval on a difference, with Welch's degrees of freedom."""
    parts = [((len(values) - 1) * float(values.var()), len(values) - 1) for values in jackknives]
    variance = sum(part for part, _ in parts)
    if not variance:
        return 0.0
    freedom = variance**2 / sum(part**2 / count for part, count in parts)
    return float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
