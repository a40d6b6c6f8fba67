"""The scored batches in words: the verdict, and the alarms that concern a stretch of batches."""

from itertools import pairwise

import numpy as np
import polars as pl

from steadyline.balance.stages import Stage
from steadyline.messages import Message, msg

_NOTICEABLE = 0.0003  # a drift that has ended at less than this share of the outlet is history


def verdict(batches: pl.DataFrame, warnings: int) -> Message:
    losses = batches.filter(reason="loss")
    total = batches["row"].n_unique()
    if losses.is_empty():
        widest = batches.select((pl.col("limit") / pl.col("expected")).max()).item()
        if widest is None:
            return msg("There are too few batches of each brand to tell a loss from noise.")
        said = msg(
            "None of the {total} batches lost more than its limit. A loss under {share:.1%} could go unnoticed.",
            total=total,
            share=widest,
        )
    else:
        by_stage = losses.group_by("stage", maintain_order=True).agg(pl.col("unexplained").sum())
        said = msg(
            "{n} of {total} batches lost more than they should: {kg:,.0f} kg in all, the most at “{stage}”.",
            n=losses["row"].n_unique(),
            total=total,
            kg=losses["unexplained"].sum(),
            stage=by_stage.sort("unexplained")["stage"][-1],
        )
    return msg("{said} Other warnings: {n}.", said=said, n=warnings) if warnings else said


def lasting_alarms(batches: pl.DataFrame, stages: tuple[Stage, ...]) -> list[Message]:
    found = []
    for (brand,), rows in batches.drop_nulls("expected").group_by("brand", maintain_order=True):
        parts = [rows.filter(stage=stage.name) for stage in stages]
        told = [*_drifts(parts, stages), *(line for part in parts for line in _unstable(part))]
        found += [msg("Brand “{brand}”: {said}", brand=brand, said=said) if brand else said for said in told]
    return found


def _drifts(parts: list[pl.DataFrame], stages: tuple[Stage, ...]) -> list[Message]:
    """Opposite drifts on the two sides of a shared scale point at that scale."""
    now = [part["drift"][-1] / part["expected"][-1] if part.height else 0.0 for part in parts]
    since = {i: parts[i].filter("drifting")["batch"][0] for i, size in enumerate(now) if abs(size) > _NOTICEABLE}
    found = []
    for (i, before), (j, after) in pairwise(enumerate(stages)):
        if i in since and j in since and before.outlet == after.inlet and now[i] * now[j] < 0:
            found.append(
                msg(
                    "The scale “{scale}” has been drifting since about batch {batch}, and now reads {size:+.2%} off. "
                    "Have it calibrated.",
                    scale=before.outlet,
                    batch=since.pop(i),
                    size=(now[j] - now[i]) / 2,
                )
            )
            del since[j]
    return found + [
        msg(
            "The output of “{stage}” has drifted by {size:+.2%} since about batch {batch}. Check the scales “{inlet}” "
            "and “{outlet}”, then look for a steady leak.",
            stage=stages[i].name,
            size=-now[i],
            batch=batch,
            inlet=stages[i].inlet,
            outlet=stages[i].outlet,
        )
        for i, batch in since.items()
    ]


def _unstable(part: pl.DataFrame) -> list[Message]:
    """The latest unstable stretch; the table of batches marks them all."""
    edges = np.flatnonzero(np.diff(part["unstable"].to_numpy(), prepend=False, append=False))
    if not len(edges):
        return []
    return [
        msg(
            "The output of “{stage}” was unstable from about batch {first} to {last}: "
            "it scattered far more than usual.",
            stage=part["stage"][0],
            first=part["batch"][int(edges[-2])],
            last=part["batch"][int(edges[-1]) - 1],
        )
    ]
