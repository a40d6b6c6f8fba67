"""Specification limits by brand and effective date."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import polars as pl

from steadyline.dataset import Rows
from steadyline.errors import SteadylineError
from steadyline.messages import msg
from steadyline.spc.options import Limit


def check(limits: Sequence[Limit], dated: bool, branded: bool) -> None:
    for limit in limits:
        if not all(np.isfinite(value) for value in (limit.lower, limit.upper) if value is not None):
            raise SteadylineError(msg("A limit must be a number."), msg("Leave out a limit that does not apply."))
        if limit.lower is not None and limit.upper is not None and limit.lower >= limit.upper:
            raise SteadylineError(
                msg(
                    "The lower limit {low:g} is not below the upper limit {high:g}.", low=limit.lower, high=limit.upper
                ),
                msg("Correct the limits."),
            )
        if limit.since and not dated:
            raise SteadylineError(
                msg("A limit has an effective date, but the data has no time column."),
                msg("Clear the date, or choose the time column on the Data page."),
            )
        if limit.brand and not branded:
            raise SteadylineError(
                msg("A limit is for the brand “{brand}”, but no brand column is chosen.", brand=limit.brand),
                msg("Choose the brand column, or clear the brand of that limit."),
            )
    if len({(limit.brand, limit.since) for limit in limits}) < len(limits):
        raise SteadylineError(msg("Two limits have the same brand and date."), msg("Delete one of them."))


def in_force(limits: Sequence[Limit], brands: pl.Series, times: pl.Series) -> Rows:
    """For each row, the position of the limit that applies, or -1. A brand's own limit beats a general one."""
    chosen = np.full(len(brands), -1)
    for position, limit in sorted(enumerate(limits), key=lambda it: (bool(it[1].brand), it[1].since or datetime.min)):
        applies = np.ones(len(brands), dtype=bool)
        if limit.brand:
            applies &= brands.eq_missing(limit.brand).to_numpy()
        if limit.since:
            applies &= (times >= limit.since.replace(tzinfo=None)).fill_null(False).to_numpy()
        chosen[applies] = position
    return chosen
