"""Every batch of every stage against its model: the unexplained loss, the alarm and the reason for it."""

import numpy as np
import polars as pl

from steadyline.balance.learning import Learnt
from steadyline.balance.models import shortfall
from steadyline.balance.records import Readings
from steadyline.balance.trends import find_drift, unsteady

_MIRRORED = 0.5  # how nearly a loss and the gain next to it must cancel, as a share of the larger
_JOINT_EVIDENCE = 3.6  # standard deviations
_FEWEST_JOINT = 30  # batches


def score(learnt: Learnt, readings: Readings, judged: bool = True) -> pl.DataFrame:
    """One row a batch. `reason` is "loss" or "gain" for a batch that stands out from its neighbours, and "drift" for
    one that a drift has carried past the limits. With `judged` false there are no limits and no alarms.
    """
    expected, errors = learnt.model.predict(readings), shortfall(learnt.model, readings)
    found = find_drift(errors, learnt.anchor(readings)) if judged else None
    drift = found.curve if found else np.zeros(len(errors))
    if found and abs(np.median(errors[-8:])) < abs(drift[-1]) / 3:  # the model stands at the latest level
        drift = drift - drift[-1]
    elif found:
        drift = drift + np.median(errors - drift)
    limit = learnt.limit if judged else np.inf
    sudden = errors - drift
    reason = np.select([sudden > limit, sudden < -limit, np.abs(errors) > limit], ["loss", "gain", "drift"], "")
    return pl.DataFrame(
        {
            "expected": expected,
            "unexplained": expected - readings.outlet,
            "limit": pl.Series(expected * limit if judged else [None] * len(errors), dtype=pl.Float64),
            "reason": reason,
            "drift": drift * expected,
            "drifting": np.arange(len(errors)) >= (found.onset if found else len(errors)),
            "unstable": unsteady(sudden / learnt.noise) & judged,
            "outside": learnt.model.outside(readings),
        }
    )


def with_alarms(batches: pl.DataFrame, shared_scale: list[int]) -> pl.DataFrame:
    """Add `alarm`. `shared_scale` lists the stages, by position, whose outlet is also the next one's inlet.

    One wrong weighing there shows as a loss on one side and a like gain on the other. Both are marked "weighing", and
    only the loss alarms, so that one fault gives one alarm.
    """
    share, reason = pl.col("unexplained") / pl.col("expected"), pl.col("reason")
    sudden = reason.is_in(["loss", "gain"])

    def mirrors(step: int) -> pl.Expr:
        other = _beside(pl.when(sudden).then(share), step, shared_scale)
        cancel = (share + other).abs() < _MIRRORED * pl.max_horizontal(share.abs(), other.abs())
        return (sudden & cancel).fill_null(False)

    mirrored = mirrors(1) | mirrors(-1)
    return _with_hidden_losses(batches, shared_scale).with_columns(
        alarm=~reason.is_in(["", "missing"]) & ~(mirrored & (reason == "gain")),
        reason=pl.when(mirrored).then(pl.lit("weighing")).otherwise(reason),
    )


def _with_hidden_losses(batches: pl.DataFrame, shared_scale: list[int]) -> pl.DataFrame:
    """Mark the losses that scale errors have brought just inside the limits.

    A shared scale that hides part of a loss shows its error in the next stage, so adding half of each neighbour's
    shortfall cancels much of the noise.
    """
    own, joint, limit = pl.col("own"), pl.col("joint"), pl.col("limit") / pl.col("expected")
    ordinary = (pl.col("reason") == "") & limit.is_not_null()
    neighbours = pl.sum_horizontal(_beside(own, step, shared_scale) for step in (1, -1))
    sigmas = (
        batches.with_columns(own=pl.when(ordinary).then((pl.col("unexplained") - pl.col("drift")) / pl.col("expected")))
        .with_columns(joint=own + neighbours / 2)
        .with_columns(pl.when(joint.count() >= _FEWEST_JOINT).then(joint / joint.std()).over("brand", "position"))
    )
    strongest = joint > pl.max_horizontal(_beside(joint, step, shared_scale) for step in (1, -1))
    hidden = strongest & (joint > _JOINT_EVIDENCE) & (own > limit / 2)
    return batches.with_columns(sigmas.select(reason=pl.when(hidden).then(pl.lit("loss")).otherwise("reason")))


def _beside(value: pl.Expr, step: int, shared_scale: list[int]) -> pl.Expr:
    """`value` for the same batch at the next (1) or the previous (-1) stage; null unless they share a scale."""
    return pl.when((pl.col("position") + min(step, 0)).is_in(shared_scale)).then(value.shift(-step).over("row"))
