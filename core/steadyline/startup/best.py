"""Which start-ups were the best, by a stated rule."""

from typing import Literal

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from steadyline.dataset import Floats
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.startup.batches import Batches

Rule = Literal["reach", "off_spec", "sd"]

_STAY = 5  # readings
_LONGEST = 2000  # steps searched for the limits to be reached


def steady_limits(batches: Batches, tag: str) -> tuple[float, float]:
    """The range that holds 95 % of the readings in the middle of the batches."""
    through = batches.step / batches.lengths[batches.number]
    values = batches.data.numbers(tag)[batches.row]
    middle = values[(through >= 0.4) & (through < 0.8) & np.isfinite(values)]
    if not len(middle):
        raise SteadylineError(msg("“{name}” has no readings.", name=tag), msg("Choose another tag."))
    low, high = np.quantile(middle, [0.025, 0.975])
    return float(low), float(high)


def rank(batches: Batches, tag: str, steps: int, limits: tuple[float, float], rule: Rule) -> pl.DataFrame:
    """One row a batch: the steps until `tag` stays within `limits` (`reach`), its mean distance outside them
    (`off_spec`) and its `sd` during the start-up, and the `rank` by `rule`. Less is better; a tie goes to less
    off-spec, then to the later batch.
    """
    curves = batches.curves(tag, max(min(int(batches.lengths.max()), _LONGEST), steps, _STAY))
    distance: Floats = np.maximum(np.maximum(limits[0] - curves, curves - limits[1]), 0)
    stays = np.asarray(sliding_window_view(distance == 0, _STAY, axis=1).all(2))
    head = np.ma.masked_invalid
    table = pl.DataFrame(
        {
            "batch": batches.names,
            "reach": np.where(stays.any(1), stays.argmax(1), np.nan),
            "off_spec": head(distance[:, :steps]).mean(1).filled(np.nan),
            "sd": head(curves[:, :steps]).std(1).filled(np.nan),
        },
        nan_to_null=True,
    )
    order = pl.arg_sort_by(pl.col(rule), pl.col("off_spec").alias("tie"), -pl.int_range(pl.len()), nulls_last=True)
    return table.with_columns(rank=order.arg_sort().cast(pl.Int64) + 1)
